package workload

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "k8s.io/client-go/applyconfigurations/core/v1"

	"boatyard.io/boatyard/internal/fault"
)

const (
	recordName    = "boatyard"
	recordVersion = "1"

	fixNewerFormat = "use the release of Boatyard that last managed this cluster, or a newer one"
)

// Revision gives what SetRevision last stored in the cluster, or "".
func (c *Cluster) Revision(ctx context.Context) (string, error) {
	record, err := c.client.CoreV1().ConfigMaps(namespace).Get(ctx, recordName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("read the cluster's revision: %w", err)
	}
	if version := record.Data["version"]; version != recordVersion {
		return "", fault.New("ConfigMap %s/%s has format %q, and this Boatyard reads format %s", namespace, recordName, version, recordVersion).
			WithFix(fixNewerFormat)
	}
	return record.Data["revision"], nil
}

// SetRevision stores an opaque digest in the cluster, where it outlives the manager's status.
func (c *Cluster) SetRevision(ctx context.Context, revision string) error {
	return apply(ctx, "the cluster's revision", c.client.CoreV1().ConfigMaps(namespace).Apply,
		core.ConfigMap(recordName, namespace).WithLabels(managed()).
			WithData(map[string]string{"version": recordVersion, "revision": revision}))
}
