package steps

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"boatyard.io/boatyard/api/v1beta1"
)

// Hold puts Boatyard's finalizer on an object or takes it off, leaving alone the
// status that the steps have built so far.
func Hold[T Object](ctx context.Context, c client.Client, object T, hold bool) error {
	if controllerutil.ContainsFinalizer(object, v1beta1.Finalizer) == hold || hold && object.GetDeletionTimestamp() != nil {
		return nil
	}
	changed := object.DeepCopyObject().(T)
	if hold {
		controllerutil.AddFinalizer(changed, v1beta1.Finalizer)
	} else {
		controllerutil.RemoveFinalizer(changed, v1beta1.Finalizer)
	}
	if err := c.Patch(ctx, changed, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{})); err != nil {
		return client.IgnoreNotFound(err)
	}
	object.SetFinalizers(changed.GetFinalizers())
	object.SetResourceVersion(changed.GetResourceVersion())
	return nil
}
