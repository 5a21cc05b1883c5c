package workload

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boatyard.io/boatyard/internal/fault"
)

// WaitControllers waits until a new cluster's controller manager has begun its work, of
// which publishing the CA in each namespace is the first sign.
//
// A kubelet that starts earlier waits for its certificate anyway. Meanwhile its watches
// back off, and its first pods can then fail and back off too, for ten seconds more.
func (c *Cluster) WaitControllers(ctx context.Context) error {
	for start := time.Now(); time.Since(start) < fullPatience; {
		err := retry(ctx, transient, func() error {
			_, err := c.client.CoreV1().ConfigMaps(namespace).Get(ctx, "kube-root-ca.crt", metav1.GetOptions{})
			return err
		})
		if !apierrors.IsNotFound(err) {
			return err
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
	return fault.New("kube-controller-manager has not begun its work after %v", fullPatience).
		WithFix("read its log, in /var/log/pods on the first control plane")
}
