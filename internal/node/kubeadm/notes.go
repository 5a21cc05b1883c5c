package kubeadm

import (
	"maps"
	"strings"

	"boatyard.io/boatyard/internal/node/host"
)

// What the steps note on the host.
const (
	// foundingNote is a digest of the cluster that an unfinished Init or Etcd was founding.
	foundingNote = "kubeadm/founding"
	// foundingDirNote is where that attempt keeps etcd's data.
	foundingDirNote = "kubeadm/founding-dir"
	// joiningNote is a digest of the settings with which the host began to become a control plane.
	joiningNote = "kubeadm/joining"
	// keysNote is set once all keys are in place.
	keysNote = "kubeadm/keys"
	// kubeletNote and podsNote are digests of what the kubelet and the static pods last started with.
	kubeletNote = "kubeadm/kubelet"
	podsNote    = "kubeadm/pods"
	// etcdNote is a digest of what etcd last started with.
	etcdNote = "kubeadm/etcd"
	// namesNote is a digest of the extra names in the API server's certificate.
	namesNote = "kubeadm/names"
)

// Forget drops the notes, before a reset makes them untrue. The caller saves.
func Forget(h *host.Host) {
	maps.DeleteFunc(h.State.Notes, func(key, _ string) bool { return strings.HasPrefix(key, "kubeadm/") })
}
