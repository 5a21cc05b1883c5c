package host

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"boatyard.io/boatyard/api/v1beta1"
)

// OS reads os-release.
func (h *Host) OS() v1beta1.OperatingSystem {
	release := Variables(cmp.Or(h.Read("/etc/os-release"), h.Read("/usr/lib/os-release")))
	os := v1beta1.OperatingSystem{
		ID:      strings.ToLower(release["ID"]),
		Version: release["VERSION_ID"],
		Name:    cmp.Or(release["PRETTY_NAME"], release["NAME"], release["ID"]),
	}
	os.Like = slices.AppendSeq(os.Like, strings.FieldsSeq(strings.ToLower(release["ID_LIKE"])))
	return os
}

// Variables parses lines of NAME=value, as in os-release and /etc/environment.
func Variables(text string) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		if name, value, found := strings.Cut(line, "="); found && !strings.HasPrefix(name, "#") {
			variables[name] = strings.Trim(value, `"'`)
		}
	}
	return variables
}

// Confined reports whether root cannot raise limits or lower OOM scores here.
func (h *Host) Confined() bool {
	const capSysResource = 24
	for line := range strings.Lines(h.Read("/proc/self/status")) {
		if hex, found := strings.CutPrefix(line, "CapBnd:"); found {
			if set, err := strconv.ParseUint(strings.TrimSpace(hex), 16, 64); err == nil && set&(1<<capSysResource) == 0 {
				return true
			}
		}
	}
	// The kernel asks for the capability in the first user namespace, which maps every id to itself.
	ids := strings.Fields(h.Read("/proc/self/uid_map"))
	return len(ids) > 0 && !slices.Equal(ids, []string{"0", "0", "4294967295"})
}

// SharesKernel reports whether the host is a container, whose swap and kernel modules
// belong to another machine.
func (h *Host) SharesKernel() bool {
	return h.Exists("/run/systemd/container") || h.Confined()
}

// SELinux is enforcing or permissive, and empty where it is off.
func (h *Host) SELinux() string {
	switch strings.TrimSpace(h.Read("/sys/fs/selinux/enforce")) {
	case "1":
		return "enforcing"
	case "0":
		return "permissive"
	default:
		return ""
	}
}

// Relabel gives paths the labels that SELinux's policy has for them. A new file only
// inherits its folder's.
func (h *Host) Relabel(ctx context.Context, paths ...string) error {
	if len(paths) == 0 || h.SELinux() == "" {
		return nil
	}
	return h.Run(ctx, append([]string{"restorecon", "-i"}, paths...)...)
}
