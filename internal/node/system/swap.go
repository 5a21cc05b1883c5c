//go:build linux

package system

import (
	"context"
	"path"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

// ActiveSwap lists the swap devices and files in use.
func ActiveSwap(h *host.Host) []string {
	var devices []string
	for line := range strings.Lines(h.Read("/proc/swaps")) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "Filename" {
			devices = append(devices, fields[0])
		}
	}
	return devices
}

// turnSwapOff closes each way by which swap comes back at boot, where it would keep the
// kubelet from starting, and then turns it off.
func turnSwapOff(ctx context.Context, h *host.Host, _ *protocol.Request) error {
	if h.SharesKernel() {
		return nil
	}
	err := disableLines(ctx, h, fstab, func(line string) bool {
		fields := strings.Fields(line)
		return len(fields) >= 3 && fields[2] == "swap"
	})
	if err != nil {
		return err
	}
	active, units := ActiveSwap(h), swapUnits(h)
	if len(active) == 0 && len(units) == 0 {
		return nil
	}
	// The target also pulls in what generators find later, such as a swap partition by its GPT type.
	for _, unit := range append(units, "swap.target") {
		if err := h.Symlink(path.Join(host.UnitDir, unit), "/dev/null"); err != nil {
			return err
		}
	}
	if err := h.Run(ctx, "systemctl", "daemon-reload"); err != nil || len(active) == 0 {
		return err
	}
	if err := h.OnReset("swapon", "--all"); err != nil {
		return err
	}
	h.Logf("turning off swap on %s", strings.Join(active, ", "))
	if err := h.Run(ctx, "swapoff", "--all"); err != nil {
		return fault.New("swap cannot be turned off: %w", err).WithFix("free enough memory to hold what is swapped out, or reboot the host")
	}
	return nil
}

// swapUnits lists the swap units, written or generated, and the services that set up swap.
func swapUnits(h *host.Host) []string {
	var units []string
	for _, dir := range []string{host.UnitDir, "/usr/lib/systemd/system", "/lib/systemd/system", "/run/systemd/generator*"} {
		for _, name := range []string{"*.swap", "zramswap.service", "zram-swap.service", "zram-config.service", "dphys-swapfile.service"} {
			for _, file := range h.Glob(path.Join(dir, name)) {
				units = append(units, path.Base(file))
			}
		}
	}
	slices.Sort(units)
	return slices.Compact(units)
}
