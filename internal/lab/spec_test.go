package lab

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opencontainers/runtime-spec/specs-go"
)

// A host shares the machine's kernel. Each test here holds one of the rules that keep
// it from harming the machine.

func exampleSpec() *specs.Spec { return newLab("/lab", exampleState(1)).Hosts[0].containerSpec() }

func mountAt(t *testing.T, destination string) specs.Mount {
	t.Helper()
	mounts := exampleSpec().Mounts
	i := slices.IndexFunc(mounts, func(m specs.Mount) bool { return m.Destination == destination })
	if i < 0 {
		t.Fatalf("nothing is mounted at %s", destination)
	}
	return mounts[i]
}

func TestHostHasItsOwnNamespaces(t *testing.T) {
	spec := exampleSpec()
	for _, kind := range []specs.LinuxNamespaceType{"pid", "mount", "uts", "ipc", "cgroup", "network"} {
		if !slices.Contains(spec.Linux.Namespaces, specs.LinuxNamespace{Type: kind}) {
			t.Errorf("no new %s namespace", kind)
		}
	}
	if !slices.Contains(spec.Process.Env, "container=oci") {
		t.Error("systemd is not told that it runs in a container")
	}
	if spec.Linux.RootfsPropagation != "rprivate" {
		t.Error("the host's mounts can propagate to the machine")
	}
}

func TestHostIsLimited(t *testing.T) {
	linux := exampleSpec().Linux
	if !filepath.IsLocal(linux.CgroupsPath) {
		t.Errorf("the cgroup %q is not relative", linux.CgroupsPath)
	}
	if memory, pids := *linux.Resources.Memory.Limit, *linux.Resources.Pids.Limit; memory <= 0 || pids <= 0 {
		t.Errorf("the limits are %d bytes and %d processes", memory, pids)
	}
}

func TestHostCannotRebootOrChangeKernelClockOrSwap(t *testing.T) {
	spec := exampleSpec()
	c := spec.Process.Capabilities
	held := slices.Concat(c.Bounding, c.Effective, c.Permitted, c.Inheritable, c.Ambient)
	for _, capability := range []string{"CAP_SYS_BOOT", "CAP_SYS_MODULE", "CAP_SYS_TIME", "CAP_SYS_RAWIO", "CAP_SYS_RESOURCE"} {
		if slices.Contains(held, capability) {
			t.Errorf("the host has %s", capability)
		}
	}
	for _, call := range []string{"swapon", "swapoff"} {
		if !slices.ContainsFunc(spec.Linux.Seccomp.Syscalls, func(s specs.LinuxSyscall) bool {
			return s.Action == specs.ActErrno && slices.Contains(s.Names, call)
		}) {
			t.Errorf("the host may call %s", call)
		}
	}
}

func TestHostSeesNoDiskOrFolderOfTheMachine(t *testing.T) {
	if m := mountAt(t, "/dev"); m.Type != "tmpfs" {
		t.Errorf("/dev is %v", m)
	}
	spec := exampleSpec()
	for _, device := range spec.Linux.Devices {
		if device.Type != "c" || device.Major != 1 || device.Minor != 3 {
			t.Errorf("%s is not a copy of the null device", device.Path)
		}
	}
	for _, m := range spec.Mounts {
		if filepath.IsAbs(m.Source) && !strings.HasPrefix(m.Source, "/lab/lab-hosts/n1/") {
			t.Errorf("the machine's %s is mounted", m.Source)
		}
	}
}

func TestKernelSettingsAreReadOnly(t *testing.T) {
	if m := mountAt(t, "/sys"); !slices.Contains(m.Options, "ro") {
		t.Errorf("/sys is %v", m)
	}
	linux := exampleSpec().Linux
	if !slices.Contains(linux.ReadonlyPaths, "/proc/sys") {
		t.Error("/proc/sys is writable")
	}
	if !slices.Contains(linux.MaskedPaths, "/proc/sysrq-trigger") {
		t.Error("/proc/sysrq-trigger is not masked")
	}
	if len(linux.Sysctl) > 0 {
		t.Errorf("runc is asked to set %v", linux.Sysctl)
	}
}

func TestEntryScriptShieldsTheMachineBeforeSystemd(t *testing.T) {
	args := exampleSpec().Process.Args
	before, _, found := strings.Cut(args[len(args)-1], "\nexec /lib/systemd/systemd\n")
	if !found {
		t.Fatal("the script does not start systemd")
	}
	lines := strings.Split(before, "\n")
	for _, want := range []string{
		"set -eu",
		"pretend /proc/sys/vm/overcommit_memory 1",
		"pretend /proc/sys/vm/panic_on_oom 0",
		"pretend /proc/sys/kernel/panic 10",
		"pretend /proc/sys/kernel/panic_on_oops 1",
		"pretend /proc/sys/kernel/keys/root_maxkeys 1000000",
		"pretend /proc/sys/kernel/keys/root_maxbytes 25000000",
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("the script lacks %q", want)
		}
	}
	for _, line := range lines {
		if strings.Contains(line, "remount") && !strings.HasSuffix(line, " /proc/sys/net") {
			t.Errorf("the script makes more than the network settings writable: %s", line)
		}
	}
}
