//go:build linux

package inspect

import (
	"compress/gzip"
	"io"
	"strings"
	"sync"

	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/node/system"
)

// unifiedControllers exists only where cgroup v2 is the whole hierarchy.
const unifiedControllers = "/sys/fs/cgroup/cgroup.controllers"

// CgroupVersion is 1 or 2. The hybrid layout counts as 1, as it does for the kubelet.
func CgroupVersion(h *host.Host) int32 {
	if h.Exists(unifiedControllers) {
		return 2
	}
	return 1
}

func cgroupControllers(h *host.Host) []string {
	if CgroupVersion(h) == 2 {
		return strings.Fields(h.Read(unifiedControllers))
	}
	var enabled []string
	for line := range strings.Lines(h.Read("/proc/cgroups")) {
		if fields := strings.Fields(line); len(fields) == 4 && fields[3] == "1" {
			enabled = append(enabled, fields[0])
		}
	}
	return enabled
}

func kernelRelease(h *host.Host) string {
	return strings.TrimSpace(h.Read("/proc/sys/kernel/osrelease"))
}

var features = []struct{ module, option string }{
	{protocol.ModuleOverlay, "CONFIG_OVERLAY_FS"},
	{protocol.ModuleBridge, "CONFIG_BRIDGE"},
	{protocol.ModuleBridgeNetfilter, "CONFIG_BRIDGE_NETFILTER"},
	{protocol.ModuleVeth, "CONFIG_VETH"},
	{protocol.ModuleVXLAN, "CONFIG_VXLAN"},
	{protocol.ModuleConntrack, "CONFIG_NF_CONNTRACK"},
	{protocol.ModuleNFTables, "CONFIG_NF_TABLES"},
	{protocol.ModuleIPTables, "CONFIG_NETFILTER_XT_MATCH_CONNTRACK"},
}

// missingModules lists a feature only on evidence: a host that shows neither its modules
// nor its kernel's configuration gets the benefit of the doubt.
func missingModules(h *host.Host) []string {
	dir, container := "/lib/modules/"+kernelRelease(h), h.SharesKernel()
	index := sync.OnceValue(func() string { return h.Read(dir+"/modules.builtin") + h.Read(dir+"/modules.dep") })
	config := sync.OnceValue(func() string { return kernelConfig(h) })
	available := func(module, option string) bool {
		switch {
		case system.ModuleActive(h, module):
			return true
		case container && module == protocol.ModuleBridgeNetfilter:
			// Nothing loads this one on demand, and a container must not.
			return false
		case index() != "":
			return strings.Contains(index(), "/"+module+".ko")
		case strings.Contains(config(), "\n"+option+"=m"):
			// The modules are not here, but the machine around a container has its own.
			return container
		default:
			return config() == "" || strings.Contains(config(), "\n"+option+"=y")
		}
	}
	var missing []string
	for _, feature := range features {
		if !available(feature.module, feature.option) {
			missing = append(missing, feature.module)
		}
	}
	return missing
}

func kernelConfig(h *host.Host) string {
	if plain, err := gzip.NewReader(strings.NewReader(h.Read("/proc/config.gz"))); err == nil {
		if text, err := io.ReadAll(plain); err == nil {
			return string(text)
		}
	}
	return h.Read("/boot/config-" + kernelRelease(h))
}
