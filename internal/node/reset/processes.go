//go:build linux

package reset

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
)

const (
	patience     = 30 * time.Second
	pollInterval = 20 * time.Millisecond
)

type process struct {
	pid, parent int
	name        string
	args        []string
	// cgroups is the content of /proc/<pid>/cgroup.
	cgroups string
}

// killPods ends every container and shim, and waits until they have let go of their
// ports and files. It needs no containerd, which may be what is broken.
func killPods(ctx context.Context, h *host.Host) error {
	for deadline := time.Now().Add(patience); ; {
		victims := podProcesses(listProcesses(h), os.Getpid())
		if len(victims) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fault.New("%s (process %d) of a pod does not end; it may be waiting for a volume", victims[0].name, victims[0].pid).
				WithFix("reboot the host")
		}
		for _, victim := range victims {
			if err := unix.Kill(victim.pid, unix.SIGKILL); err != nil && !errors.Is(err, unix.ESRCH) {
				return fmt.Errorf("killing %s (process %d): %w", victim.name, victim.pid, err)
			}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollInterval):
		return nil
	}
}

func listProcesses(h *host.Host) []process {
	var processes []process
	for _, dir := range h.Glob("/proc/[0-9]*") {
		status := map[string]string{}
		for line := range strings.Lines(h.Read(dir + "/status")) {
			name, value, _ := strings.Cut(line, ":")
			status[name] = strings.TrimSpace(value)
		}
		// A zombie holds nothing, unless other threads of it still run.
		if len(status) == 0 || (strings.HasPrefix(status["State"], "Z") && status["Threads"] == "1") {
			continue
		}
		p := process{name: status["Name"], cgroups: h.Read(dir + "/cgroup")}
		p.pid, _ = strconv.Atoi(path.Base(dir))
		p.parent, _ = strconv.Atoi(status["PPid"])
		// Reading the arguments of a process that hangs can hang too, so only a shim's are read.
		if strings.HasPrefix(p.name, "containerd-shim") {
			p.args = strings.Split(h.Read(dir+"/cmdline"), "\x00")
		}
		processes = append(processes, p)
	}
	return processes
}

// podProcesses picks the shims of Boatyard's containerd, all that descends from them, and
// all in the kubelet's cgroups.
func podProcesses(processes []process, self int) []process {
	byID := map[int]process{}
	for _, p := range processes {
		byID[p.pid] = p
	}
	// The host may itself run in a pod, so its cgroups count from where its init is.
	var podCgroups []string
	for line := range strings.FieldsSeq(byID[1].cgroups) {
		podCgroups = append(podCgroups, "\n"+strings.TrimSuffix(strings.TrimSuffix(line, "/init.scope"), "/")+"/kubepods")
	}
	ofPod := func(p process) bool {
		if slices.ContainsFunc(podCgroups, func(prefix string) bool { return strings.Contains("\n"+p.cgroups, prefix) }) {
			return true
		}
		// The list is no snapshot, so a reused id could close a circle.
		for depth := 0; p.pid > 1 && depth < len(processes); depth, p = depth+1, byID[p.parent] {
			if slices.Contains(p.args, host.RuntimeSocket) {
				return true
			}
		}
		return false
	}
	return slices.DeleteFunc(slices.Clone(processes), func(p process) bool { return p.pid <= 1 || p.pid == self || !ofPod(p) })
}
