package template

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/template"
	"boatyard.io/boatyard/internal/testenv"
)

// After an upgrade, every command that starts finds the copies out of date.
func TestCommandsThatStartTogetherRenewTheBuiltIn(t *testing.T) {
	scheme := runtime.NewScheme()
	testenv.Must(t, errors.Join(corev1.AddToScheme(scheme), v1beta1.AddToScheme(scheme)))
	current := template.BuiltIn()[0]
	stored := current.DeepCopy()
	stored.Namespace, stored.Spec.Description = metav1.NamespaceDefault, "of an earlier release"
	api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(stored).WithStatusSubresource(stored).Build()

	first := &Reconciler{API: api}
	second := &Reconciler{API: interceptor.NewClient(api, interceptor.Funcs{
		Update: func(ctx context.Context, api client.WithWatch, object client.Object, options ...client.UpdateOption) error {
			testenv.Must(t, first.StoreBuiltIn(ctx))
			return api.Update(ctx, object, options...)
		},
	})}
	testenv.Must(t, second.StoreBuiltIn(t.Context()))
	testenv.Must(t, api.Get(t.Context(), client.ObjectKeyFromObject(stored), stored))
	if stored.Spec.Description != current.Spec.Description || stored.Status.Phase != v1beta1.TemplateAvailable {
		t.Errorf("the copy says %q, and is %q", stored.Spec.Description, stored.Status.Phase)
	}
}
