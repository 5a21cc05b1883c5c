//go:build linux

package system

import (
	"context"
	"net/netip"
	"os"
	"path"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

// SysctlFile sorts after 99-sysctl.conf, in which openEuler and Kylin turn forwarding off.
const SysctlFile = "/etc/sysctl.d/99-zz-boatyard.conf"

// ModuleActive reports whether the running kernel shows a feature, loaded or built in.
// Some that are built in do not show.
func ModuleActive(h *host.Host, module string) bool {
	switch module {
	case protocol.ModuleOverlay:
		return slices.Contains(strings.Fields(h.Read("/proc/filesystems")), "overlay")
	case protocol.ModuleBridgeNetfilter:
		return h.Exists("/proc/sys/net/bridge")
	default:
		return h.Exists("/sys/module/" + module)
	}
}

// loadModules loads those that the kernel does not reliably load on demand.
func loadModules(ctx context.Context, h *host.Host, r *protocol.Request) error {
	if h.SharesKernel() {
		return nil
	}
	modules := []string{protocol.ModuleOverlay}
	if r.Machine.Roles.IsNode() {
		modules = append(modules, protocol.ModuleBridgeNetfilter)
	}
	config := "# Written by Boatyard.\n" + strings.Join(modules, "\n") + "\n"
	if _, err := h.WriteFile("/etc/modules-load.d/boatyard.conf", []byte(config), 0o644); err != nil {
		return err
	}
	for _, module := range modules {
		if ModuleActive(h, module) {
			continue
		}
		if err := h.Run(ctx, "modprobe", module); err != nil {
			return fault.New("kernel module %s cannot be loaded: %w", module, err).
				WithFix("install the running kernel's modules, and see that nothing in /etc/modprobe.d forbids this one")
		}
	}
	return nil
}

// sysctl is a setting by its path below /proc/sys. All of them belong to the host's own
// network namespace, so a container may set them too.
type sysctl struct{ path, value string }

// key swaps dots and slashes, as sysctl.d does for an interface like eth0.100.
func (s sysctl) key() string { return strings.NewReplacer("/", ".", ".", "/").Replace(s.path) }

func wishedSysctls(h *host.Host, r *protocol.Request) []sysctl {
	settings := []sysctl{{"net/ipv4/ip_forward", "1"}, {"net/bridge/bridge-nf-call-iptables", "1"}}
	if !slices.ContainsFunc(protocol.Ranges(r.Cluster.Foundation.PodCIDR), func(p netip.Prefix) bool { return p.Addr().Is6() }) {
		return settings
	}
	// With forwarding on, an interface drops the routes that routers advertised, unless it is at 2 first.
	for _, file := range h.Glob("/proc/sys/net/ipv6/conf/*/accept_ra") {
		link := path.Base(path.Dir(file))
		ofPods := link == "cni0" || strings.HasPrefix(link, "flannel") || strings.HasPrefix(link, "veth")
		if !ofPods && !slices.Contains([]string{"all", "default", "lo"}, link) && strings.TrimSpace(h.Read(file)) != "0" {
			settings = append(settings, sysctl{strings.TrimPrefix(file, "/proc/sys/"), "2"})
		}
	}
	return append(settings, sysctl{"net/bridge/bridge-nf-call-ip6tables", "1"},
		sysctl{"net/ipv6/conf/all/forwarding", "1"}, sysctl{"net/ipv6/conf/default/forwarding", "1"})
}

func setSysctls(ctx context.Context, h *host.Host, r *protocol.Request) error {
	if !r.Machine.Roles.IsNode() {
		return nil
	}
	settings := wishedSysctls(h, r)
	config := "# Written by Boatyard.\n"
	for _, setting := range settings {
		config += setting.key() + " = " + setting.value + "\n"
	}
	if _, err := h.WriteFile(SysctlFile, []byte(config), 0o644); err != nil {
		return err
	}
	// "sysctl --system" and tuned apply /etc/sysctl.conf last of all.
	err := disableLines(ctx, h, sysctlConf, func(line string) bool {
		key, value, _ := strings.Cut(line, "=")
		return slices.ContainsFunc(settings, func(s sysctl) bool {
			return s.key() == strings.TrimSpace(key) && s.value != strings.TrimSpace(value)
		})
	})
	if err != nil {
		return err
	}
	for _, setting := range settings {
		file := "/proc/sys/" + setting.path
		if strings.TrimSpace(h.Read(file)) == setting.value {
			continue
		}
		if err := os.WriteFile(h.Path(file), []byte(setting.value+"\n"), 0o644); err != nil {
			return fault.New("sysctl %s cannot be set: %w", setting.key(), err).
				WithFix("in a container, make /proc/sys/net writable and load br_netfilter on the machine that runs it")
		}
		h.Logf("set %s to %s", setting.key(), setting.value)
	}
	return nil
}
