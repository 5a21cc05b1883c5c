package template

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/steps"
	"boatyard.io/boatyard/internal/template"
	"boatyard.io/boatyard/internal/validate"
)

// Reconciler keeps ClusterTemplates.
type Reconciler struct {
	API client.Client
}

// Engine gives the controller's engine.
func (r *Reconciler) Engine() *steps.Engine[*v1beta1.ClusterTemplate] {
	return &steps.Engine[*v1beta1.ClusterTemplate]{
		Client: r.API,
		New:    func() *v1beta1.ClusterTemplate { return &v1beta1.ClusterTemplate{} },
		Steps: func(*v1beta1.ClusterTemplate) []steps.Step[*v1beta1.ClusterTemplate] {
			return []steps.Step[*v1beta1.ClusterTemplate]{{Condition: v1beta1.TemplateValid, Run: valid}}
		},
		Phase: func(_ *v1beta1.ClusterTemplate, outcome steps.Outcome) v1beta1.Phase {
			if outcome.Stopped {
				return v1beta1.TemplateInvalid
			}
			return v1beta1.TemplateAvailable
		},
	}
}

// SetUp adds the controller to a manager.
func (r *Reconciler) SetUp(manager ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(manager).For(&v1beta1.ClusterTemplate{}).Complete(r.Engine())
}

func valid(_ context.Context, object *v1beta1.ClusterTemplate) (steps.Result, error) {
	for _, finding := range validate.Object(object, object, nil) {
		if !finding.Notice {
			return steps.Stop("Invalid", "%s", finding), nil
		}
	}
	return steps.Continue("Valid", "clusters can use it"), nil
}

// StoreBuiltIn brings the copies in the default namespace in line with this release.
// A user's own template of the same name stays.
func (r *Reconciler) StoreBuiltIn(ctx context.Context) error {
	for _, wanted := range template.BuiltIn() {
		wanted.Namespace = metav1.NamespaceDefault
		// Commands that start together all do this.
		if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return r.store(ctx, &wanted) }); err != nil {
			return err
		}
		if err := r.Engine().Settle(ctx, client.ObjectKeyFromObject(&wanted)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reconciler) store(ctx context.Context, wanted *v1beta1.ClusterTemplate) error {
	var stored v1beta1.ClusterTemplate
	err := r.API.Get(ctx, client.ObjectKeyFromObject(wanted), &stored)
	switch {
	case apierrors.IsNotFound(err):
		return client.IgnoreAlreadyExists(r.API.Create(ctx, wanted))
	case err == nil && template.IsBuiltIn(&stored) && !equality.Semantic.DeepEqual(stored.Spec, wanted.Spec):
		stored.Spec = wanted.Spec
		return r.API.Update(ctx, &stored)
	}
	return err
}
