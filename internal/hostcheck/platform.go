package hostcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/protocol"
)

func (v *verdict) checkPlatform() {
	if protocol.FamilyOf(v.Facts.OS) == "" {
		v.fail("it runs %s, which is not supported", cmp.Or(v.Facts.OS.Name, "an unknown distribution")).
			fix("use Debian, Ubuntu, or the RHEL family with openEuler and Kylin")
	}
	if arch := v.Facts.Architecture; arch != "amd64" && arch != "arm64" {
		v.fail("its architecture is %s", arch).fix("use an amd64 or arm64 host")
	}
	if !v.Facts.Systemd {
		v.fail("it was not booted with systemd").fix("use a host that runs systemd")
	}
}

func (v *verdict) checkSize() {
	// A control plane's are kubeadm's limits. The kernel keeps some of a host's 1 or 2 GiB for itself.
	cpus, memoryMiB, role := int32(1), int64(700), "a host"
	if v.roles.Has(v1beta1.RoleControlPlane) {
		cpus, memoryMiB, role = 2, 1700, "a control plane"
	}
	if v.Facts.CPUs < cpus {
		v.fail("it has %d CPU, and %s needs %d", v.Facts.CPUs, role, cpus).fix("give it more processors")
	}
	if v.Facts.MemoryMiB < memoryMiB {
		v.fail("it has %d MiB of memory, and %s needs %d MiB", v.Facts.MemoryMiB, role, memoryMiB).fix("give it more memory")
	}
}

// atLeast compares the start of a kernel's release or a Kubernetes version.
func atLeast(version string, major, minor int) bool {
	var haveMajor, haveMinor int
	_, err := fmt.Sscanf(version, "%d.%d", &haveMajor, &haveMinor)
	return err == nil && cmp.Or(cmp.Compare(haveMajor, major), cmp.Compare(haveMinor, minor)) >= 0
}

// ProxyMode is the mode of kube-proxy that suits all of these nodes.
func ProxyMode(facts []*protocol.Facts) string {
	for _, f := range facts {
		if f != nil && (!atLeast(f.Kernel, 5, 13) || slices.Contains(f.MissingModules, protocol.ModuleNFTables)) {
			return protocol.ProxyIPTables
		}
	}
	return protocol.ProxyNFTables
}

func (v *verdict) checkKernel() {
	kernel, mode := v.Facts.Kernel, v.cluster.Foundation.ProxyMode
	switch {
	case !atLeast(kernel, 4, 18):
		v.fail("its kernel is %s, and Kubernetes needs 4.18 or later", kernel).fix("upgrade its kernel")
	case v.roles.IsNode() && mode == protocol.ProxyNFTables && !atLeast(kernel, 5, 13):
		v.fail("its kernel is %s, and kube-proxy's nftables mode needs 5.13 or later", kernel).
			fix("upgrade its kernel, or create the cluster with kube-proxy in iptables mode")
	case !atLeast(kernel, 5, 4):
		v.warn("its kernel is %s, which is older than those that Kubernetes is tested on", kernel).fix("upgrade to 5.4 or later when you can")
	}

	needed := []string{protocol.ModuleOverlay}
	if v.roles.IsNode() {
		needed = append(needed, protocol.ModuleBridge, protocol.ModuleBridgeNetfilter, protocol.ModuleVeth, protocol.ModuleConntrack)
		if v.cluster.UsesVXLAN() {
			needed = append(needed, protocol.ModuleVXLAN)
		}
		if cmp.Or(mode, protocol.ProxyAuto) == protocol.ProxyAuto {
			mode = ProxyMode([]*protocol.Facts{v.Facts})
		}
		if mode == protocol.ProxyNFTables {
			needed = append(needed, protocol.ModuleNFTables)
		} else {
			needed = append(needed, protocol.ModuleIPTables)
		}
	}
	missing := slices.DeleteFunc(needed, func(module string) bool { return !slices.Contains(v.Facts.MissingModules, module) })
	if len(missing) == 0 {
		return
	}
	lack := v.fail("its kernel lacks %s", strings.Join(missing, ", "))
	if v.Facts.Container {
		lack.fix("run on the machine that this container is on: modprobe -a %s", strings.Join(missing, " "))
	} else {
		lack.fix("install all modules of kernel %s (often a package with modules-extra in its name), or reboot if the kernel was upgraded", kernel)
	}
}

func (v *verdict) checkCgroups() {
	needed := []string{"cpu", "cpuset", "memory", "pids"}
	if v.Facts.CgroupVersion == 1 {
		needed = append(needed, "cpuacct", "devices", "freezer")
		if version := v.cluster.Foundation.Version; atLeast(version, 1, 35) {
			v.warn("it uses cgroup v1, which is deprecated in Kubernetes %s", version).
				fix("boot it with systemd.unified_cgroup_hierarchy=1")
		}
	}
	missing := slices.DeleteFunc(needed, func(controller string) bool { return slices.Contains(v.Facts.CgroupControllers, controller) })
	if len(missing) == 0 {
		return
	}
	lack := v.fail("the kubelet needs cgroup controllers that are off: %s", strings.Join(missing, ", "))
	if v.Facts.Container {
		lack.fix("delegate them to this container")
	} else {
		lack.fix("enable them on the kernel's command line, as in cgroup_enable=%s, and reboot", missing[0])
	}
}

func (v *verdict) checkSwap() {
	swap := strings.Join(v.Facts.Swap, ", ")
	switch {
	case swap == "":
	case v.Facts.Container:
		v.warn("the machine that this container is on has swap (%s), which Boatyard leaves on", swap).
			fix("turn it off there if pods must never be swapped out")
	default:
		v.warn("it has swap (%s), which Boatyard turns off for as long as the host is in a cluster", swap).
			fix("see that its memory is enough without it")
	}
}

func (v *verdict) checkPackages() {
	if len(v.Facts.MissingPackages) > 0 {
		v.warn("it lacks %s, which Boatyard installs from the bundle or the host's repositories", strings.Join(v.Facts.MissingPackages, ", ")).
			fix("if it cannot reach them, use a bundle with packages for %s", v.Facts.OS.Name)
	}
}
