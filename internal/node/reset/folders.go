//go:build linux

package reset

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/system"
)

// emptyFolders removes what the cluster stored. It deletes nothing until nothing is mounted
// below any of the folders, since a mount there is a user's volume. A folder that is itself
// a mount point or a link stays one.
func emptyFolders(h *host.Host, folders []string) error {
	var prefixes, doomed []string
	for _, folder := range folders {
		if !filepath.IsAbs(folder) || slices.Contains(systemFolders, folder) {
			return fault.New("the host's record names %s as a data folder, which a reset would empty", folder).
				WithFix("correct dataDirs in %s/state.json", host.StateDir)
		}
		prefixes = append(prefixes, resolved(h, folder)+"/")
	}
	const podNamespaces = "cni-"
	prefixes = append(prefixes, resolved(h, "/run/netns")+"/"+podNamespaces)
	if err := unmountBelow(h, prefixes); err != nil {
		return err
	}
	for _, folder := range folders {
		entries, err := os.ReadDir(h.Path(folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); entry.Name() != "lost+found" && !system.Kept(h, path) {
				doomed = append(doomed, path)
			}
		}
	}
	for _, path := range slices.Concat(doomed, h.Glob("/run/netns/"+podNamespaces+"*"), h.Glob(system.CNIConfigDir+"/10-boatyard*")) {
		if err := os.RemoveAll(h.Path(path)); err != nil {
			return err
		}
	}
	return nil
}

// systemFolders are never emptied, whatever the record says.
var systemFolders = strings.Fields("/ /bin /boot /dev /etc /home /lib /proc /root /run /sbin /sys /usr /usr/local /var /var/lib /var/log")

// resolved gives a folder as the mount table spells it.
func resolved(h *host.Host, folder string) string {
	if target, err := filepath.EvalSymlinks(h.Path(folder)); err == nil {
		return target
	}
	return h.Path(folder)
}

// unmountBelow detaches each mount whose path starts with one of the prefixes, and fails
// unless the kernel then lists none.
func unmountBelow(h *host.Host, prefixes []string) error {
	var lastErr error
	for previous := -1; ; {
		table, err := os.ReadFile(h.Path("/proc/self/mountinfo"))
		if err != nil && (live(h) || h.Root == "") {
			return err
		}
		mounts := slices.DeleteFunc(mountPoints(string(table)), func(mount string) bool {
			return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(mount, prefix) })
		})
		if len(mounts) == 0 {
			return nil
		}
		if len(mounts) == previous || !live(h) {
			cause := fault.New("%s is still mounted, so nothing was deleted", mounts[0])
			if lastErr != nil {
				cause = fault.New("%s is still mounted, so nothing was deleted: %w", mounts[0], lastErr)
			}
			return cause.WithFix("unmount it, or reboot the host")
		}
		previous = len(mounts)
		// Sorted, a mount comes before those inside it, which it takes along.
		slices.Sort(mounts)
		for i, mount := range mounts {
			if err := detach(mount, mounts[i+1:]); err != nil {
				lastErr = err
			}
		}
	}
}

func detach(mount string, others []string) error {
	// Unmounting inside a shared bind mount would unmount at its source too.
	if slices.ContainsFunc(others, func(other string) bool { return strings.HasPrefix(other, mount+"/") }) {
		if err := unix.Mount("", mount, "", unix.MS_PRIVATE|unix.MS_REC, ""); err != nil {
			return err
		}
	}
	// A lazy unmount does not wait for a storage server that is gone.
	return unix.Unmount(mount, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)
}

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

func mountPoints(mountinfo string) []string {
	var points []string
	for line := range strings.Lines(mountinfo) {
		if fields := strings.Split(line, " "); len(fields) > 5 {
			points = append(points, unescapeMount.Replace(fields[4]))
		}
	}
	return points
}
