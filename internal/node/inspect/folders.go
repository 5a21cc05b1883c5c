//go:build linux

package inspect

import (
	"fmt"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/node/system"
)

func folders(h *host.Host, r *protocol.Request) ([]protocol.Folder, error) {
	dirs := system.DataDirs(h, r)
	folders := []protocol.Folder{
		{Use: protocol.ForArtifacts, Path: host.StateDir},
		{Use: protocol.ForPrograms, Path: host.BinDir},
		{Use: protocol.ForCNI, Path: host.CNIDir},
		{Use: protocol.ForContainerd, Path: dirs.Containerd},
		{Use: protocol.ForKubelet, Path: dirs.Kubelet},
		{Use: protocol.ForEtcd, Path: dirs.Etcd},
	}
	for i := range folders {
		if err := measure(h, &folders[i]); err != nil {
			return nil, fmt.Errorf("measuring the disk of %s: %w", folders[i].Path, err)
		}
	}
	return folders, nil
}

func measure(h *host.Host, folder *protocol.Folder) error {
	folder.Occupied = occupied(h, folder.Path)
	nearest := folder.Path
	var file unix.Stat_t
	for unix.Stat(h.Path(nearest), &file) != nil && nearest != path.Dir(nearest) {
		nearest = path.Dir(nearest)
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(h.Path(nearest), &disk); err != nil {
		return err
	}
	folder.Device = file.Dev
	folder.FreeMiB = int64(disk.Bavail) * disk.Frsize >> 20
	folder.SizeMiB = int64(disk.Blocks) * disk.Frsize >> 20
	folder.ReadOnly = disk.Flags&unix.ST_RDONLY != 0
	folder.NoExec = disk.Flags&unix.ST_NOEXEC != 0
	folder.Overlay = disk.Type == unix.OVERLAYFS_SUPER_MAGIC
	return nil
}

func occupied(h *host.Host, folder string) bool {
	dir, err := os.Open(h.Path(folder))
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(2)
	return slices.ContainsFunc(names, func(name string) bool { return name != "lost+found" })
}
