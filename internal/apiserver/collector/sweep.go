package collector

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// writers is how many writes are in flight at once, so that etcd can share an fsync among them.
const writers = 8

// Sweep collects until nothing is left to do.
func (c *Collector) Sweep(ctx context.Context) error {
	for {
		resources := c.resources()
		objects, err := c.snapshot(ctx, resources)
		if err != nil {
			return err
		}
		actions := decide(resources, objects)
		if len(actions) == 0 {
			return nil
		}
		var group errgroup.Group
		group.SetLimit(writers)
		for _, a := range actions {
			group.Go(func() error {
				// An object that changed since the snapshot is judged again in the next round.
				if err := c.perform(ctx, a); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
					return fmt.Errorf("collecting %s %s/%s: %w", a.resource.Kind, a.Namespace, a.Name, err)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

// snapshot lists every resource at the revision of the first. They share one etcd, so revisions compare.
func (c *Collector) snapshot(ctx context.Context, resources []Resource) ([]object, error) {
	var objects []object
	var at metav1.ListOptions
	for _, r := range resources {
		list, err := c.metadata.Resource(r.GroupVersionResource).List(ctx, at)
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", r.Resource, err)
		}
		at = metav1.ListOptions{ResourceVersion: list.ResourceVersion, ResourceVersionMatch: metav1.ResourceVersionMatchExact}
		for i := range list.Items {
			objects = append(objects, object{ObjectMeta: &list.Items[i].ObjectMeta, resource: r})
		}
	}
	return objects, nil
}

// perform writes only if the object is still as the snapshot had it.
func (c *Collector) perform(ctx context.Context, a action) error {
	client := c.metadata.Resource(a.resource.GroupVersionResource).Namespace(a.Namespace)
	if a.propagation != "" {
		return client.Delete(ctx, a.Name, metav1.DeleteOptions{
			PropagationPolicy: &a.propagation,
			Preconditions:     &metav1.Preconditions{UID: &a.UID, ResourceVersion: &a.ResourceVersion},
		})
	}
	if a.waitsFor(NamespaceFinalizer) && !slices.Contains(a.finalizers, NamespaceFinalizer) {
		if err := c.events.Events(a.Name).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
			return err
		}
	}
	var patch struct {
		Metadata struct {
			ResourceVersion string                  `json:"resourceVersion"`
			Owners          []metav1.OwnerReference `json:"ownerReferences"`
			Finalizers      []string                `json:"finalizers"`
		} `json:"metadata"`
	}
	patch.Metadata.ResourceVersion, patch.Metadata.Owners, patch.Metadata.Finalizers = a.ResourceVersion, a.owners, a.finalizers
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = client.Patch(ctx, a.Name, types.MergePatchType, body, metav1.PatchOptions{})
	return err
}
