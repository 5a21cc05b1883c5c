package lab

import (
	_ "embed"
	"io/fs"

	"github.com/opencontainers/runtime-spec/specs-go"
)

const (
	// cgroupPrefix and a host's name make the name of its cgroup.
	cgroupPrefix = "boatyard-lab-"
	memoryLimit  = 4 << 30
	pidLimit     = 4096

	searchPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

//go:embed entry.sh
var entryScript string

// capabilities leave out SYS_BOOT, SYS_MODULE, SYS_TIME and SYS_RAWIO, which act on
// the whole machine. They also leave out SYS_RESOURCE, so that no process of a host
// can shield itself from the OOM killer at the cost of the machine's own.
var capabilities = []string{
	"CAP_AUDIT_CONTROL", "CAP_AUDIT_READ", "CAP_AUDIT_WRITE", "CAP_BPF", "CAP_CHOWN",
	"CAP_DAC_OVERRIDE", "CAP_DAC_READ_SEARCH", "CAP_FOWNER", "CAP_FSETID", "CAP_IPC_LOCK",
	"CAP_IPC_OWNER", "CAP_KILL", "CAP_LEASE", "CAP_LINUX_IMMUTABLE", "CAP_MKNOD", "CAP_NET_ADMIN",
	"CAP_NET_BIND_SERVICE", "CAP_NET_BROADCAST", "CAP_NET_RAW", "CAP_PERFMON", "CAP_SETFCAP",
	"CAP_SETGID", "CAP_SETPCAP", "CAP_SETUID", "CAP_SYS_ADMIN", "CAP_SYS_CHROOT", "CAP_SYS_NICE",
	"CAP_SYS_PTRACE", "CAP_SYS_TTY_CONFIG",
}

// maskedUnits would act on the machine's kernel, clock, disks or consoles.
var maskedUnits = []string{
	"getty.target", "getty@.service", "getty-static.service", "console-getty.service",
	"container-getty@.service", "serial-getty@.service",
	"systemd-sysctl.service", "systemd-binfmt.service", "systemd-modules-load.service",
	"systemd-remount-fs.service", "systemd-timesyncd.service", "systemd-pstore.service",
	"systemd-random-seed.service", "systemd-journald-audit.socket",
	"systemd-udevd.service", "systemd-udevd-control.socket", "systemd-udevd-kernel.socket",
	"systemd-udev-trigger.service",
	"fstrim.service", "fstrim.timer", "e2scrub_all.service", "e2scrub_all.timer", "e2scrub_reap.service",
	"sys-kernel-debug.mount", "sys-kernel-tracing.mount", "sys-kernel-config.mount",
	"dev-hugepages.mount", "sys-fs-fuse-connections.mount",
	"proc-sys-fs-binfmt_misc.mount", "proc-sys-fs-binfmt_misc.automount",
}

// containerSpec describes the host to runc.
func (h *Host) containerSpec() *specs.Spec {
	return &specs.Spec{
		Version:  specs.Version,
		Hostname: h.Name,
		Root:     &specs.Root{Path: h.path(rootDir)},
		Process: &specs.Process{
			Args:         []string{"/bin/sh", "-c", entryScript},
			Env:          []string{"container=oci", searchPath},
			Cwd:          "/",
			Capabilities: &specs.LinuxCapabilities{Bounding: capabilities, Effective: capabilities, Permitted: capabilities},
		},
		Mounts: []specs.Mount{
			mount("proc", "/proc", "nosuid", "nodev", "noexec"),
			mount("sysfs", "/sys", "nosuid", "nodev", "noexec", "ro"),
			mount("cgroup", "/sys/fs/cgroup", "nosuid", "nodev", "noexec", "rw"),
			mount("tmpfs", "/dev", "nosuid", "mode=755", "size=64m"),
			mount("devpts", "/dev/pts", "nosuid", "noexec", "newinstance", "ptmxmode=0666", "mode=0620", "gid=5"),
			mount("tmpfs", "/dev/shm", "nosuid", "nodev", "mode=1777", "size=256m"),
			mount("mqueue", "/dev/mqueue", "nosuid", "nodev", "noexec"),
			mount("tmpfs", "/run", "nosuid", "nodev", "mode=755", "size=512m"),
			// containerd's overlays cannot sit on an overlay.
			{Type: "bind", Source: h.path(varLibDir), Destination: "/var/lib", Options: []string{"bind", "rprivate"}},
		},
		Linux: &specs.Linux{
			Namespaces: []specs.LinuxNamespace{
				{Type: specs.PIDNamespace}, {Type: specs.MountNamespace}, {Type: specs.UTSNamespace},
				{Type: specs.IPCNamespace}, {Type: specs.CgroupNamespace}, {Type: specs.NetworkNamespace},
			},
			// A relative path keeps the host inside the limits of whoever starts it.
			CgroupsPath: cgroupPrefix + h.Name,
			Resources: &specs.LinuxResources{
				Memory: &specs.LinuxMemory{Limit: new(int64(memoryLimit))},
				Pids:   &specs.LinuxPids{Limit: new(int64(pidLimit))},
				// Privileged pods ask for every device, and do not start with less.
				Devices: []specs.LinuxDeviceCgroup{{Allow: true, Access: "rwm"}},
			},
			// The kubelet needs a /dev/kmsg, and a copy of the null device will do.
			Devices:           []specs.LinuxDevice{{Path: "/dev/kmsg", Type: "c", Major: 1, Minor: 3, FileMode: new(fs.FileMode(0o644))}},
			RootfsPropagation: "rprivate",
			ReadonlyPaths:     []string{"/proc/sys", "/proc/bus", "/proc/fs", "/proc/irq"},
			MaskedPaths:       []string{"/proc/sysrq-trigger", "/proc/kcore", "/proc/kmsg", "/sys/firmware"},
			// CAP_SYS_ADMIN, which a host cannot do without, would allow these two.
			Seccomp: &specs.LinuxSeccomp{
				DefaultAction: specs.ActAllow,
				Syscalls:      []specs.LinuxSyscall{{Names: []string{"swapon", "swapoff"}, Action: specs.ActErrno}},
			},
		},
	}
}

func mount(filesystem, destination string, options ...string) specs.Mount {
	return specs.Mount{Type: filesystem, Source: filesystem, Destination: destination, Options: options}
}
