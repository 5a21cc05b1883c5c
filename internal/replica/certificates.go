package replica

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/apiserver/authority"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/front"
	"boatyard.io/boatyard/internal/install"
	"boatyard.io/boatyard/internal/steps"
)

const (
	// authorityKey carries the format's version: a certificate and its key, in PEM.
	authorityKey = "authority.v1.pem"
	// trustEvery is how soon the webhook is mended after its manifest was put back in place.
	trustEvery = 10 * time.Second
)

// sharedAuthority gives the one from which every replica issues its own certificate, making or renewing it if need be.
func sharedAuthority(ctx context.Context, api client.Client, now time.Time) (ca *authority.Authority, err error) {
	err = retry.OnError(retry.DefaultBackoff, steps.LostRace, func() error {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: front.AccessNamespace, Name: install.AuthoritySecret}}
		switch err := api.Get(ctx, client.ObjectKeyFromObject(secret), secret); {
		case apierrors.IsNotFound(err):
			ca = nil
		case err != nil:
			return err
		default:
			if ca, err = authority.Parse(secret.Data[authorityKey]); err != nil {
				return fault.New("the Secret %s in the namespace %s is damaged: %w", secret.Name, secret.Namespace, err).WithFix("delete it, and restart the manager's pods")
			}
		}
		renewed, err := authority.Renew(ca, now)
		if renewed == nil {
			return err
		}
		if ca, err = authority.Parse(renewed); err != nil {
			return err
		}
		if secret.Data = map[string][]byte{authorityKey: renewed}; secret.ResourceVersion == "" {
			return api.Create(ctx, secret)
		}
		return api.Update(ctx, secret)
	})
	return ca, err
}

// keepTrusted has the API server trust the authority, now and until ctx ends.
func keepTrusted(ctx context.Context, api client.Client) error {
	if err := trust(ctx, api); err != nil {
		return err
	}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := trust(ctx, api); err != nil && ctx.Err() == nil {
			slog.Error("Admission may not be trusted", "error", err)
		}
	}, trustEvery)
	return nil
}

// trust reads the authority anew, so that replicas from before and after a renewal do not undo each other.
func trust(ctx context.Context, api client.Client) error {
	ca, err := sharedAuthority(ctx, api, time.Now())
	if err != nil {
		return err
	}
	validating, mutating := &registration.ValidatingWebhookConfiguration{}, &registration.MutatingWebhookConfiguration{}
	err = amend(ctx, api, validating, func() {
		for i := range validating.Webhooks {
			validating.Webhooks[i].ClientConfig.CABundle = ca.Cert()
		}
	})
	if err != nil {
		return err
	}
	// Only an installation for Cluster API has this one.
	return client.IgnoreNotFound(amend(ctx, api, mutating, func() {
		for i := range mutating.Webhooks {
			mutating.Webhooks[i].ClientConfig.CABundle = ca.Cert()
		}
	}))
}

// amend reads the installation's configuration of one kind, and writes what change has made of it.
func amend(ctx context.Context, api client.Client, stored client.Object, change func()) error {
	if err := api.Get(ctx, client.ObjectKey{Name: install.Name}, stored); err != nil {
		return fmt.Errorf("reading the webhook configuration %s: %w", install.Name, err)
	}
	before := stored.DeepCopyObject().(client.Object)
	if change(); equality.Semantic.DeepEqual(before, stored) {
		return nil
	}
	return api.Patch(ctx, stored, client.StrategicMergeFrom(before), client.FieldOwner(v1beta1.ControllerFieldManager))
}
