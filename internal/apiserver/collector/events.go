package collector

import (
	"context"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// EventTTL is how long an Event is kept after it was last seen.
const EventTTL = 24 * time.Hour

// LastSeen is the latest time that an Event speaks of, else when it was stored.
func LastSeen(e *corev1.Event) time.Time {
	switch {
	case e.Series != nil && !e.Series.LastObservedTime.IsZero():
		return e.Series.LastObservedTime.Time
	case !e.LastTimestamp.IsZero():
		return e.LastTimestamp.Time
	case !e.EventTime.IsZero():
		return e.EventTime.Time
	default:
		return e.CreationTimestamp.Time
	}
}

// ExpireEvents deletes old Events, now and from time to time, until ctx ends. etcd's
// leases cannot do it: they start afresh with each process, and commands are short.
func (c *Collector) ExpireEvents(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := c.deleteEventsBefore(ctx, time.Now().Add(-EventTTL)); err != nil && ctx.Err() == nil {
			slog.Warn("Old events could not be deleted", "error", err)
		}
	}, EventTTL/24)
}

func (c *Collector) deleteEventsBefore(ctx context.Context, cutoff time.Time) error {
	for page := (metav1.ListOptions{Limit: 500}); ; {
		list, err := c.events.Events(metav1.NamespaceAll).List(ctx, page)
		if err != nil {
			return err
		}
		for _, e := range list.Items {
			if LastSeen(&e).After(cutoff) {
				continue
			}
			err := c.events.Events(e.Namespace).Delete(ctx, e.Name, *metav1.NewRVDeletionPrecondition(e.ResourceVersion))
			if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
				return err
			}
		}
		if page.Continue = list.Continue; page.Continue == "" {
			return nil
		}
	}
}
