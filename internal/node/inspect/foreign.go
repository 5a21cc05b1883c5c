//go:build linux

package inspect

import (
	"path"
	"slices"

	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/node/system"
)

// foreign finds other clusters, runtimes and pod networks on a host that no cluster has claimed.
func foreign(h *host.Host) []protocol.Foreign {
	var found []protocol.Foreign
	for _, cluster := range []struct {
		name     string
		patterns []string
	}{
		{"k3s", []string{"/var/lib/rancher/k3s/*", host.UnitDir + "/k3s*.service"}},
		{"RKE2", []string{"/var/lib/rancher/rke2/*"}},
		{"k0s", []string{"/var/lib/k0s/*"}},
		{"MicroK8s", []string{"/var/snap/microk8s/*"}},
		{"kubeadm", []string{
			"/etc/kubernetes/kubelet.conf", "/etc/kubernetes/admin.conf", "/etc/kubernetes/manifests/*.yaml", "/etc/kubernetes/pki/ca.crt",
		}},
		// A packaged kubelet's drop-ins would apply to Boatyard's unit too.
		{"kubelet", []string{
			host.UnitDir + "/kubelet.service", "/usr/lib/systemd/system/kubelet.service", "/lib/systemd/system/kubelet.service",
		}},
	} {
		for _, pattern := range cluster.patterns {
			if matches := h.Glob(pattern); len(matches) > 0 {
				found = append(found, protocol.Foreign{Kind: protocol.ForeignCluster, Name: cluster.name, Path: matches[0]})
				break
			}
		}
	}
	for _, runtime := range [][2]string{{"Docker", "dockerd"}, {"containerd", "containerd"}, {"CRI-O", "crio"}} {
		if program := h.Which(runtime[1]); program != "" {
			found = append(found, protocol.Foreign{Kind: protocol.ForeignRuntime, Name: runtime[0], Path: program})
		}
	}
	// containerd uses the first configuration by name.
	for _, config := range h.Glob(system.CNIConfigDir + "/*") {
		if name := path.Base(config); name < "10-boatyard" && slices.Contains([]string{".conf", ".conflist", ".json"}, path.Ext(name)) {
			found = append(found, protocol.Foreign{Kind: protocol.ForeignNetwork, Name: name, Path: config})
		}
	}
	return found
}
