package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/user"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/manifest"
	"boatyard.io/boatyard/internal/wish"
)

// checkAgainstStore validates a set with the objects that are stored already, and gives those by namespace.
func (s *session) checkAgainstStore(ctx context.Context, set *manifest.Set) (map[string]*wish.Snapshot, error) {
	stored := map[string]*wish.Snapshot{}
	for _, namespace := range set.NamespacesUsed() {
		snapshot, err := wish.Load(ctx, s.api, namespace)
		if err != nil {
			return nil, err
		}
		stored[namespace] = snapshot
	}
	return stored, s.check(set, stored)
}

func (a *app) check(set *manifest.Set, stored map[string]*wish.Snapshot) error {
	notices, err := set.Validate(stored)
	for _, notice := range notices {
		a.say("notice: %s", notice)
	}
	if err != nil {
		return badInput{err}
	}
	return nil
}

// write applies a set on the server's side, so that what controllers own in an object stays.
func (s *session) write(ctx context.Context, set *manifest.Set, stored map[string]*wish.Snapshot) error {
	for _, name := range set.NamespacesUsed() {
		if err := s.api.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	for _, host := range set.Hosts {
		if old := stored[host.Namespace].Host(host.Name); old != nil {
			manifest.KeepPins(host, old)
		}
		host.Spec.Claim = nil
	}
	for _, object := range set.Objects() {
		kind := strings.ToLower(object.GetObjectKind().GroupVersionKind().Kind)
		body, err := json.Marshal(object)
		if err != nil {
			return err
		}
		result := object.DeepCopyObject().(client.Object)
		if err := s.api.Patch(ctx, result, client.RawPatch(types.ApplyPatchType, body), client.ForceOwnership); err != nil {
			return fmt.Errorf("%s %s: %w", kind, object.GetName(), err)
		}
	}
	return nil
}

// request asks a Cluster's controller for a run.
func request(cluster *v1beta1.Cluster) {
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1beta1.RequestAnnotation, strings.ToLower(rand.Text()[:12]))
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1beta1.RequestedByAnnotation, whoAmI())
}

// askAgain makes a request of a stored Cluster.
func (s *session) askAgain(ctx context.Context, cluster *v1beta1.Cluster) error {
	before := cluster.DeepCopy()
	request(cluster)
	return s.api.Patch(ctx, cluster, client.MergeFrom(before))
}

func whoAmI() string {
	name := "unknown"
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return cmp.Or(os.Getenv("SUDO_USER"), name)
}
