//go:build linux

package kubeadm

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
)

const (
	// kubeadm keeps the runtime's socket in this file from 1.34 on, and before that in an annotation of the node.
	instanceConfig   = "/var/lib/kubelet/instance-config.yaml"
	socketAnnotation = `{"metadata": {"annotations": {"kubeadm.alpha.kubernetes.io/cri-socket": "unix://` + host.RuntimeSocket + `"}}}`
)

// nameSocket puts the runtime's socket where kubeadm looks for it, which otherwise refuses to upgrade.
// The annotation is missing if a join was cut short, or if the kubelet has registered its node anew.
func nameSocket(ctx context.Context, h *host.Host, node string) error {
	if h.Read(instanceConfig) != "" {
		return nil
	}
	// A power cut or a full disk may have left it empty.
	if err := remove(h, instanceConfig); err != nil {
		return err
	}
	var last error
	err := wait.PollUntilContextTimeout(ctx, time.Second, serviceTimeout, true, func(ctx context.Context) (bool, error) {
		last = patchNode(ctx, h, node, socketAnnotation)
		return last == nil, nil
	})
	if err != nil {
		return fault.New("its node cannot be annotated for kubeadm: %w", last).WithFix("see that its kubelet reaches the API")
	}
	return nil
}

// patchNode acts as the kubelet.
func patchNode(ctx context.Context, h *host.Host, node, patch string) error {
	config, err := clientcmd.BuildConfigFromFlags("", h.Path(kubeletKubeconfig))
	if err != nil {
		return err
	}
	config.Timeout = 10 * time.Second
	client, err := coreclient.NewForConfig(config)
	if err != nil {
		return err
	}
	_, err = client.Nodes().Patch(ctx, node, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	return err
}
