package lab

import (
	"errors"
	"os"
	"runtime"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netns"
	"golang.org/x/sys/unix"
)

// routerSettings apply to the bridge's namespace alone.
var routerSettings = map[string]string{
	// A new namespace inherits the machine's value.
	"/proc/sys/net/ipv4/ip_forward": "0",
	// Every DNS query is refused at once, not only the first few of a burst.
	"/proc/sys/net/ipv4/icmp_ratemask": "0",
}

// createNamespace makes a network namespace that lives as long as it is mounted at path.
func createNamespace(path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		machine, err := netns.Get()
		if err != nil {
			done <- err
			return
		}
		defer machine.Close()
		err = enterNewNamespace(path)
		// The thread is never unlocked, so no other code can run in the wrong namespace.
		// It goes back all the same: Go keeps the main thread, and it would pin the new one.
		done <- errors.Join(err, netns.Set(machine))
	}()
	return <-done
}

func enterNewNamespace(path string) error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return os.NewSyscallError("unshare", err)
	}
	for file, value := range routerSettings {
		if err := os.WriteFile(file, []byte(value), 0); err != nil {
			return err
		}
	}
	return os.NewSyscallError("mount", unix.Mount("/proc/thread-self/ns/net", path, "", unix.MS_BIND, ""))
}

func isNamespace(path string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && stat.Type == unix.NSFS_MAGIC
}

// namespace is an open network namespace.
type namespace struct {
	*netlink.Handle
	file netns.NsHandle
}

func openNamespace(path string) (namespace, error) {
	file, err := netns.GetFromPath(path)
	if err != nil {
		return namespace{}, &os.PathError{Op: "open", Path: path, Err: err}
	}
	handle, err := netlink.NewHandleAt(file, unix.NETLINK_ROUTE)
	if err != nil {
		return namespace{}, errors.Join(err, file.Close())
	}
	return namespace{Handle: handle, file: file}, nil
}

func (n namespace) close() {
	n.Close()
	_ = n.file.Close()
}
