package steps

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"boatyard.io/boatyard/api/v1beta1"
)

const (
	// waitAtMost is the safety net under the watches that end a wait.
	waitAtMost = 30 * time.Second
	// afterConflict leaves the cache time to catch up with the write that won.
	afterConflict = 20 * time.Millisecond
	// mostRaces is how many Settle may lose in a row.
	mostRaces = 50
	// maxMessage keeps a condition within the API's limit.
	maxMessage = 16 << 10
	// ReasonRetrying marks the condition of a step that returned an error.
	ReasonRetrying = "Retrying"
	// reasonNotReached marks the conditions after the one that did not continue.
	reasonNotReached = "NotReached"
)

// Engine reconciles objects of one kind.
type Engine[T Object] struct {
	Client client.Client
	// New makes an empty object.
	New func() T
	// InScope, if set, picks the objects that this process is in charge of.
	InScope func(T) bool
	// Steps lists the steps for one reconcile.
	Steps func(T) []Step[T]
	// Phase sums up the outcome. It is the last to see the status before it is written.
	Phase func(T, Outcome) v1beta1.Phase
	// Summary, if set, gives the conditions that another's contract asks for, and no step owns.
	Summary func(T, Outcome) []metav1.Condition
	// Paused, if set, keeps the condition Paused. While it says so, no step runs and the other conditions stand.
	Paused func(context.Context, T) (bool, error)
}

// Reconcile runs the steps and writes the status, if it changed.
func (e *Engine[T]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	again, err := e.pass(ctx, request.NamespacedName)
	if LostRace(err) {
		return reconcile.Result{RequeueAfter: afterConflict}, nil
	}
	return reconcile.Result{RequeueAfter: again}, err
}

// Settle is Reconcile for a caller that has no queue: after a lost race it goes again by itself.
func (e *Engine[T]) Settle(ctx context.Context, key client.ObjectKey) error {
	return retry.OnError(wait.Backoff{Steps: mostRaces, Duration: afterConflict, Jitter: 1}, LostRace, func() error {
		_, err := e.pass(ctx, key)
		return err
	})
}

// LostRace reports whether a write failed because another came first.
func LostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

func (e *Engine[T]) pass(ctx context.Context, key client.ObjectKey) (again time.Duration, err error) {
	object := e.New()
	if err := e.Client.Get(ctx, key, object); err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	if e.InScope != nil && !e.InScope(object) {
		return 0, nil
	}
	before := object.DeepCopyObject().(T)

	switch paused, err := e.pause(ctx, before, object); {
	case err != nil:
		return 0, client.IgnoreNotFound(err)
	case paused:
		return waitAtMost, nil
	}
	outcome, again, stepErr := e.run(ctx, object)
	if LostRace(stepErr) {
		return 0, stepErr
	}
	object.Progress().ObservedGeneration = before.GetGeneration()
	object.Progress().Phase = e.Phase(object, outcome)

	own := slices.Clone(object.Progress().Conditions)
	e.sumUp(before, object, outcome)
	if err := cmp.Or(client.IgnoreNotFound(e.write(ctx, before, object, own)), stepErr); err != nil {
		return 0, err
	}
	return again, nil
}

// run leaves the object with exactly the steps' conditions, in their order.
func (e *Engine[T]) run(ctx context.Context, object T) (outcome Outcome, again time.Duration, err error) {
	soonest := func(period time.Duration) {
		if period > 0 && (again == 0 || period < again) {
			again = period
		}
	}
	var conditions []metav1.Condition
	for _, step := range e.Steps(object) {
		soonest(step.Every)
		known := meta.FindStatusCondition(object.Progress().Conditions, step.Condition)
		if known != nil {
			conditions = append(conditions, *known)
		}
		result := Wait(reasonNotReached, "")
		if outcome.Condition == "" {
			done := known != nil && known.Status == metav1.ConditionTrue && known.ObservedGeneration == object.GetGeneration()
			if done && !step.Always && step.Every == 0 {
				continue
			}
			if result, err = step.Run(ctx, object); err != nil {
				result = Wait(ReasonRetrying, "%v", err)
			}
			if result.status != metav1.ConditionTrue {
				outcome = Outcome{Condition: step.Condition, Reason: result.reason, Message: result.brief(), Stopped: result.Stopped()}
			}
			if result.status == metav1.ConditionUnknown {
				soonest(waitAtMost)
			}
		}
		meta.SetStatusCondition(&conditions, metav1.Condition{
			Type:               step.Condition,
			Status:             result.status,
			Reason:             result.reason,
			Message:            result.brief(),
			ObservedGeneration: object.GetGeneration(),
		})
	}
	object.Progress().Conditions = conditions
	return outcome, again, err
}

// write fails with a conflict if the object changed while the steps ran, so a status
// never describes a spec that the steps did not see. Changes among the steps' own conditions become events.
func (e *Engine[T]) write(ctx context.Context, before, object T, own []metav1.Condition) error {
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// The next pass would find the conditions unchanged, so a stop must not come between a status and its events.
	ctx = context.WithoutCancel(ctx)
	if err := e.Client.Status().Update(ctx, object); err != nil {
		return err
	}
	for _, condition := range own {
		old := meta.FindStatusCondition(before.Progress().Conditions, condition.Type)
		if condition.Status == metav1.ConditionUnknown || old != nil && old.Status == condition.Status && old.Reason == condition.Reason {
			continue
		}
		if err := e.announce(ctx, object, condition); err != nil {
			return err
		}
	}
	return nil
}

// announce writes the event at once. A recorder would queue it, and a command that
// exits when its target is done would lose the very events that say so.
func (e *Engine[T]) announce(ctx context.Context, object T, condition metav1.Condition) error {
	kind, err := e.Client.GroupVersionKindFor(object)
	if err != nil {
		return err
	}
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), GenerateName: object.GetName() + "-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
			Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		},
		Type:           corev1.EventTypeNormal,
		Reason:         condition.Reason,
		Message:        condition.Type + ": " + condition.Message,
		Source:         corev1.EventSource{Component: "boatyard"},
		FirstTimestamp: metav1.Now(),
		LastTimestamp:  metav1.Now(),
		Count:          1,
	}
	if condition.Status == metav1.ConditionFalse {
		event.Type = corev1.EventTypeWarning
	}
	// A namespace that is being deleted takes no new objects.
	if err := e.Client.Create(ctx, event); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	return nil
}
