//go:build linux

package containerd

import (
	"fmt"
	"strings"
	"unicode"

	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/node/system"
)

// settings are all that containerd's unit and configuration depend on.
type settings struct {
	dataDir      string
	sandboxImage string
	registries   []protocol.Registry
	node         bool
	confined     bool
	selinux      bool
}

func (s settings) config() string {
	var text strings.Builder
	fmt.Fprintf(&text, `# Written by Boatyard. Put your own settings in /etc/containerd/conf.d.
version = 3
root = %s
imports = ["/etc/containerd/conf.d/*.toml"]
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.cri.v1.runtime"]
enable_selinux = %t
`, quote(s.dataDir), s.selinux)
	if s.confined {
		text.WriteString("restrict_oom_score_adj = true\ndisable_hugetlb_controller = true\ndisable_apparmor = true\n")
	}
	fmt.Fprintf(&text, `
[plugins."io.containerd.cri.v1.runtime".cni]
use_internal_loopback = true

[plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc.options]
BinaryName = %s
SystemdCgroup = true

[plugins."io.containerd.cri.v1.images".pinned_images]
sandbox = %s

[plugins."io.containerd.cri.v1.images".registry]
config_path = %s
`, quote(host.BinDir+"/runc"), quote(s.sandboxImage), quote(registriesDir))
	// hosts.toml can only send a fixed header, which a registry that hands out tokens refuses.
	for _, registry := range s.registries {
		if registry.Username != "" {
			fmt.Fprintf(&text, `
[plugins."io.containerd.cri.v1.images".registry.configs.%s.auth]
username = %s
password = %s
`, quote(serverOf(registry.Host)), quote(registry.Username), quote(registry.Password))
		}
	}
	return text.String()
}

func (s settings) unit() string {
	var extra string
	if s.node {
		// Containers often mask the service that applies sysctls at boot.
		extra += "ExecStartPre=-/lib/systemd/systemd-sysctl " + system.SysctlFile + "\n"
	}
	if !s.confined {
		extra += "LimitNPROC=infinity\nLimitCORE=infinity\nOOMScoreAdjust=-999\n"
	}
	return `# Written by Boatyard.
[Unit]
Description=containerd container runtime
Documentation=https://containerd.io
After=network.target dbus.service
RequiresMountsFor="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`).Replace(s.dataDir) + `"

[Service]
Type=notify
EnvironmentFile=-` + environmentFile + `
ExecStart=` + host.BinDir + `/containerd
Restart=always
RestartSec=2
Delegate=yes
KillMode=process
TasksMax=infinity
` + extra + `
[Install]
WantedBy=multi-user.target
`
}

// quote makes a TOML string. Go's own quoting has escapes that TOML lacks.
func quote(value string) string {
	var text strings.Builder
	for _, r := range value {
		switch {
		case r == '"' || r == '\\':
			text.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&text, `\u%04X`, r)
		default:
			text.WriteRune(r)
		}
	}
	return `"` + text.String() + `"`
}
