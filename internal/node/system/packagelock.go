//go:build linux

package system

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
)

// waitForPackageLock waits until no other program installs packages, and says for whom.
func waitForPackageLock(ctx context.Context, h *host.Host, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for announced := ""; ; {
		holder := packageLockHolder(h)
		if holder == "" {
			return nil
		}
		if holder != announced {
			h.Logf("waiting up to %s for %s", time.Until(deadline).Round(time.Second), holder)
			announced = holder
		}
		if time.Now().After(deadline) {
			return fault.New("no package can be installed: waited %s for %s", patience, holder).WithFix("let it finish, or stop it")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func packageLockHolder(h *host.Host) string {
	describe := func(pid int, lock string) string {
		if name := strings.TrimSpace(h.Read(fmt.Sprintf("/proc/%d/comm", pid))); name != "" {
			return fmt.Sprintf("%s (process %d), which holds the package manager's lock %s", name, pid, lock)
		}
		return "another program, which holds the package manager's lock " + lock
	}
	for _, path := range []string{
		"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock",
		"/var/lib/rpm/.rpm.lock",
	} {
		file, err := os.Open(h.Path(path))
		if err != nil {
			continue
		}
		lock := unix.Flock_t{Type: unix.F_WRLCK}
		err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock)
		file.Close()
		if err == nil && lock.Type != unix.F_UNLCK {
			return describe(int(lock.Pid), path)
		}
	}
	for _, path := range []string{
		"/var/lib/dnf/rpmdb_lock.pid", "/var/cache/dnf/metadata_lock.pid", "/var/cache/dnf/download_lock.pid", "/run/yum.pid",
	} {
		if pid, err := strconv.Atoi(strings.TrimSpace(h.Read(path))); err == nil && h.Exists(fmt.Sprintf("/proc/%d", pid)) {
			return describe(pid, path)
		}
	}
	return ""
}
