package hostcheck

import (
	"slices"
	"strings"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/protocol"
)

// nearlyFullMiB is too little for any step to finish.
const nearlyFullMiB = 100

// neededMiB is what an install puts into a folder, with room to start.
func (v *verdict) neededMiB(use protocol.FolderUse) int64 {
	controlPlane := v.roles.Has(v1beta1.RoleControlPlane)
	switch {
	case use == protocol.ForEtcd && !v.roles.Has(v1beta1.RoleEtcd):
		return 0
	case use == protocol.ForContainerd && controlPlane:
		return 2048
	case use == protocol.ForContainerd, use == protocol.ForEtcd, use == protocol.ForArtifacts && controlPlane:
		return 1024
	case use == protocol.ForArtifacts, use == protocol.ForPrograms:
		return 512
	default:
		return 128
	}
}

// folders are those that the host's roles use.
func (v *verdict) folders() []protocol.Folder {
	return slices.DeleteFunc(slices.Clone(v.Facts.Folders), func(f protocol.Folder) bool { return v.neededMiB(f.Use) == 0 })
}

// checkDiskSpace adds up the needs of the folders that share a file system.
func (v *verdict) checkDiskSpace() {
	folders := v.folders()
	for i, disk := range folders {
		sameDisk := func(f protocol.Folder) bool { return f.Device == disk.Device }
		if slices.ContainsFunc(folders[:i], sameDisk) {
			continue
		}
		var needed int64
		var paths []string
		evicts := false
		for _, folder := range folders[i:] {
			if sameDisk(folder) {
				needed += v.neededMiB(folder.Use)
				paths = append(paths, folder.Path)
				evicts = evicts || v.evictsPods(folder)
			}
		}
		where := strings.Join(paths, ", ")
		switch {
		case v.stage == fresh && disk.FreeMiB < needed:
			v.fail("the disk that holds %s has %d MiB free, and needs %d MiB", where, disk.FreeMiB, needed).
				fix("free some space on it, or move data folders with spec.dataDirs")
		case disk.FreeMiB < nearlyFullMiB:
			// How much of the need a half-installed host has used already cannot be told.
			v.report(!v.settled(), "the disk that holds %s is full: it has %d MiB free", where, disk.FreeMiB).fix("free some space on it")
		case evicts:
			v.warn("the disk that holds %s is %d%% full, at which the kubelet evicts pods", where, 100-100*disk.FreeMiB/disk.SizeMiB).
				fix("free some space on it, or set the kubelet's evictionHard")
		}
	}
}

// evictsPods reports whether a folder's disk is past a threshold that the kubelet has by default.
func (v *verdict) evictsPods(folder protocol.Folder) bool {
	past := func(signal string, percent int64) bool {
		return v.roles.IsNode() && v.Machine.Kubelet.EvictionHard[signal] == "" && 100*folder.FreeMiB < percent*folder.SizeMiB
	}
	return (folder.Use == protocol.ForKubelet && past("nodefs.available", 10)) ||
		(folder.Use == protocol.ForContainerd && past("imagefs.available", 15))
}

func (v *verdict) checkFolders() {
	// Another cluster's data needs no mention of its own.
	explained := slices.ContainsFunc(v.Facts.Foreign, isKind(protocol.ForeignCluster)) ||
		slices.ContainsFunc(v.Facts.Foreign, isKind(protocol.ForeignRuntime))
	for _, folder := range v.folders() {
		programs := folder.Use == protocol.ForPrograms || folder.Use == protocol.ForCNI
		data := !programs && folder.Use != protocol.ForArtifacts
		switch {
		case folder.ReadOnly:
			v.fail("%s is on a read-only file system", folder.Path).fix("mount it writable")
		case folder.NoExec && programs:
			v.fail("%s is on a file system mounted noexec, and must hold programs", folder.Path).fix("mount it without noexec")
		case folder.Overlay && folder.Use == protocol.ForContainerd:
			v.fail("%s is on an overlay file system, on which containerd cannot stack its own", folder.Path).
				fix("mount a disk there, or set spec.dataDirs.containerd")
		case folder.Occupied && data && v.stage == fresh && !explained:
			v.fail("the data folder %s is not empty, and deleting the cluster would empty it", folder.Path).
				fix("move its content away, or set spec.dataDirs.%s", folder.Use)
		}
	}
}
