package kubeadm

// What the steps note on the host.
const (
	// foundingNote is a digest of the cluster that an unfinished Init or Etcd was founding.
	foundingNote = "kubeadm/founding"
	// joiningNote is a digest of the settings with which the host began to become a control plane.
	joiningNote = "kubeadm/joining"
	// keysNote is set once all keys are in place.
	keysNote = "kubeadm/keys"
	// kubeletNote and podsNote are digests of what the kubelet and the static pods last started with.
	kubeletNote = "kubeadm/kubelet"
	podsNote    = "kubeadm/pods"
	// namesNote is a digest of the extra names in the API server's certificate.
	namesNote = "kubeadm/names"
)
