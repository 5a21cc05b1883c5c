package steps

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/testenv"
)

var key = client.ObjectKey{Namespace: "default", Name: "shop"}

// bench is an engine with the steps A, B and C, which continue unless answerB is set.
type bench struct {
	Engine[*v1beta1.Cluster]
	t       *testing.T
	steps   []Step[*v1beta1.Cluster]
	answerB func(*v1beta1.Cluster) (Result, error)
	ran     string
	outcome Outcome
}

func newBench(t *testing.T) *bench {
	scheme := runtime.NewScheme()
	testenv.Must(t, errors.Join(corev1.AddToScheme(scheme), v1beta1.AddToScheme(scheme)))
	cluster := &v1beta1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Generation: 1}}
	b := &bench{t: t}
	b.Client = fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster).WithStatusSubresource(cluster).Build()
	b.New = func() *v1beta1.Cluster { return &v1beta1.Cluster{} }
	b.Steps = func(*v1beta1.Cluster) []Step[*v1beta1.Cluster] { return b.steps }
	b.Phase = func(_ *v1beta1.Cluster, outcome Outcome) v1beta1.Phase {
		b.outcome = outcome
		return v1beta1.Phase("At" + outcome.Condition)
	}
	for _, name := range []string{"A", "B", "C"} {
		b.steps = append(b.steps, Step[*v1beta1.Cluster]{Condition: name, Run: func(_ context.Context, cluster *v1beta1.Cluster) (Result, error) {
			if b.ran += name; name == "B" && b.answerB != nil {
				return b.answerB(cluster)
			}
			return Continue("Done", "done"), nil
		}})
	}
	return b
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (b *bench) try() (time.Duration, error) {
	b.ran = ""
	result, err := b.Reconcile(b.t.Context(), reconcile.Request{NamespacedName: key})
	return result.RequeueAfter, err
}

func (b *bench) reconcile() time.Duration {
	b.t.Helper()
	again, err := b.try()
	testenv.Must(b.t, err)
	return again
}

func (b *bench) stored() *v1beta1.Cluster {
	cluster := b.New()
	testenv.Must(b.t, b.Client.Get(b.t.Context(), key, cluster))
	return cluster
}

func (b *bench) changeSpec() {
	cluster := b.stored()
	cluster.Generation++
	cluster.Spec.Description += "x"
	testenv.Must(b.t, b.Client.Update(b.t.Context(), cluster))
}

func (b *bench) conditions() string {
	var words []string
	for _, condition := range b.stored().Status.Conditions {
		words = append(words, condition.Type+"="+string(condition.Status)+"/"+condition.Reason)
	}
	return strings.Join(words, " ")
}

func (b *bench) events() (events []string) {
	var list corev1.EventList
	testenv.Must(b.t, b.Client.List(b.t.Context(), &list))
	for _, event := range list.Items {
		events = append(events, event.InvolvedObject.Kind+" "+event.Type+" "+event.Message)
	}
	return events
}

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		result          Result
		err             error
		ran, conditions string
		outcome         Outcome
		again           time.Duration
	}{
		"continue": {Continue("Fine", ""), nil, "ABC", "B=True/Fine C=True/Done", Outcome{}, 0},
		"wait":     {Wait("Busy", ""), nil, "AB", "B=Unknown/Busy C=Unknown/NotReached", Outcome{"B", "Busy", "", false}, waitAtMost},
		"stop":     {Stop("Bad", ""), nil, "AB", "B=False/Bad C=Unknown/NotReached", Outcome{"B", "Bad", "", true}, 0},
		"error":    {Continue("Fine", ""), errors.New("down"), "AB", "B=Unknown/Retrying C=Unknown/NotReached", Outcome{"B", "Retrying", "down", false}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.answerB = func(*v1beta1.Cluster) (Result, error) { return c.result, c.err }
			if again, err := b.try(); !errors.Is(err, c.err) || again != c.again {
				t.Errorf("got %v and %v, want %v and %v", again, err, c.again, c.err)
			}
			equal(t, "steps", b.ran, c.ran)
			equal(t, "conditions", b.conditions(), "A=True/Done "+c.conditions)
			equal(t, "outcome", b.outcome, c.outcome)
			equal(t, "phase", b.stored().Status.Phase, v1beta1.Phase("At"+c.outcome.Condition))
		})
	}
}

func TestDoneStepsAreSkippedUntilTheSpecChanges(t *testing.T) {
	b := newBench(t)
	b.reconcile()
	b.reconcile()
	equal(t, "steps at rest", b.ran, "")
	b.changeSpec()
	b.reconcile()
	equal(t, "steps after a change", b.ran, "ABC")
	equal(t, "observed generation", b.stored().Status.ObservedGeneration, 2)
}

func TestRepeatedStepsWriteNothingAtRest(t *testing.T) {
	b := newBench(t)
	b.steps[0].Always, b.steps[2].Every = true, time.Minute
	b.reconcile()
	before := b.stored()
	equal(t, "period", b.reconcile(), time.Minute)
	equal(t, "steps", b.ran, "AC")
	equal(t, "object", b.stored(), before)
}

func TestEventsTellOfChangesOnly(t *testing.T) {
	b := newBench(t)
	for _, result := range []Result{Wait("Busy", "busy"), Stop("Bad", "bad"), Stop("Bad", "still bad"), Continue("Fine", "fine")} {
		b.answerB = func(*v1beta1.Cluster) (Result, error) { return result, nil }
		b.reconcile()
	}
	equal(t, "events", b.events(), []string{"Cluster Normal A: done", "Cluster Warning B: bad", "Cluster Normal B: fine", "Cluster Normal C: done"})
}

func TestAStopStoresAStatusWithItsEventsOrNotAtAll(t *testing.T) {
	b := newBench(t)
	ctx, stop := context.WithCancel(t.Context())
	b.answerB = func(*v1beta1.Cluster) (Result, error) { stop(); return Stop("Cut", "cut short"), nil }
	if err := b.Settle(ctx, key); !errors.Is(err, context.Canceled) || b.conditions() != "" {
		t.Errorf("a stop among the steps gives %v and stores %q", err, b.conditions())
	}

	b.answerB = nil
	ctx, stop = context.WithCancel(t.Context())
	defer stop()
	b.Client = interceptor.NewClient(b.Client.(client.WithWatch), interceptor.Funcs{
		Create: func(ctx context.Context, api client.WithWatch, event client.Object, options ...client.CreateOption) error {
			if stop(); ctx.Err() != nil {
				return ctx.Err()
			}
			return api.Create(ctx, event, options...)
		},
	})
	testenv.Must(t, b.Settle(ctx, key))
	equal(t, "events", b.events(), []string{"Cluster Normal A: done", "Cluster Normal B: done", "Cluster Normal C: done"})
}

var races = map[string]func(*bench) error{
	"the spec changes under the steps": func(b *bench) error { b.changeSpec(); return nil },
	"a step loses a race":              func(*bench) error { return apierrors.NewConflict(schema.GroupResource{}, "n1", nil) },
	"a step's object is there":         func(*bench) error { return apierrors.NewAlreadyExists(schema.GroupResource{}, "n1") },
}

func TestConflictsWriteNothingAndComeBackSoon(t *testing.T) {
	for name, answer := range races {
		b := newBench(t)
		b.answerB = func(*v1beta1.Cluster) (Result, error) { return Continue("Fine", ""), answer(b) }
		equal(t, name, b.reconcile(), afterConflict)
		equal(t, name, b.conditions(), "")
		equal(t, name, b.events(), nil)
	}
}

func TestSettleGoesAgainAfterALostRace(t *testing.T) {
	for name, answer := range races {
		b := newBench(t)
		b.answerB = func(*v1beta1.Cluster) (Result, error) {
			b.answerB = nil
			return Continue("Fine", ""), answer(b)
		}
		testenv.Must(t, b.Settle(t.Context(), key))
		equal(t, name, b.conditions(), "A=True/Done B=True/Done C=True/Done")
	}
}

func TestSettleSaysSoWhenItNeverWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		b.answerB = func(*v1beta1.Cluster) (Result, error) { b.changeSpec(); return Continue("Fine", ""), nil }
		if err := b.Settle(t.Context(), key); !apierrors.IsConflict(err) {
			t.Errorf("got %v, want a conflict", err)
		}
	})
}

func TestConditionsAreExactlyTheSteps(t *testing.T) {
	b := newBench(t)
	b.reconcile()
	b.steps = []Step[*v1beta1.Cluster]{b.steps[2], b.steps[0]}
	b.reconcile()
	equal(t, "conditions", b.conditions(), "C=True/Done A=True/Done")
}

func TestLongMessageIsCutBetweenCharacters(t *testing.T) {
	b := newBench(t)
	b.answerB = func(*v1beta1.Cluster) (Result, error) {
		return Stop("Bad", "%s", strings.Repeat("船", maxMessage)), nil
	}
	b.reconcile()
	if message := b.stored().Status.Conditions[1].Message; len(message) > maxMessage || !strings.HasSuffix(message, "船") || !utf8.ValidString(message) {
		t.Errorf("got %d bytes", len(message))
	}
}

func TestObjectsOutOfScopeAreLeftAlone(t *testing.T) {
	b := newBench(t)
	b.InScope = func(*v1beta1.Cluster) bool { return false }
	b.reconcile()
	equal(t, "steps and conditions", b.ran+b.conditions(), "")
}

func TestHoldKeepsTheStatusAndLetsGo(t *testing.T) {
	b := newBench(t)
	b.steps[1].Always = true
	b.answerB = func(cluster *v1beta1.Cluster) (Result, error) {
		cluster.Status.ID = "5ca1ab1e"
		return Continue("Fine", ""), Hold(t.Context(), b.Client, cluster, cluster.DeletionTimestamp == nil)
	}
	b.reconcile()
	equal(t, "finalizers", b.stored().Finalizers, []string{v1beta1.Finalizer})
	equal(t, "status", b.stored().Status.ID, "5ca1ab1e")

	testenv.Must(t, b.Client.Delete(t.Context(), b.stored()))
	b.reconcile()
	if err := b.Client.Get(t.Context(), key, b.New()); !apierrors.IsNotFound(err) {
		t.Errorf("the object is not gone: %v", err)
	}
	b.reconcile()
	equal(t, "steps for an object that is gone", b.ran, "")
}

func TestAPauseKeepsTheConditionsAndRunsNoStep(t *testing.T) {
	b, paused := newBench(t), false
	b.Paused = func(context.Context, *v1beta1.Cluster) (bool, error) { return paused, nil }
	b.Summary = func(_ *v1beta1.Cluster, outcome Outcome) []metav1.Condition {
		return []metav1.Condition{Is("Ready", outcome.Condition == "", outcome.Message)}
	}
	b.answerB = func(*v1beta1.Cluster) (Result, error) { return Stop("Broken", "mend it"), nil }
	stored := func() (version, conditions string) {
		var cluster v1beta1.Cluster
		testenv.Must(t, b.Client.Get(t.Context(), key, &cluster))
		for _, condition := range cluster.Status.Conditions {
			conditions += condition.Type + "=" + string(condition.Status) + " "
		}
		return cluster.ResourceVersion, conditions
	}
	for _, test := range []struct {
		paused    bool
		ran, want string
	}{
		{false, "AB", "A=True B=False C=Unknown Ready=False Paused=False "},
		{true, "", "A=True B=False C=Unknown Ready=False Paused=True "},
		{false, "B", "A=True B=False C=Unknown Ready=False Paused=False "},
	} {
		paused = test.paused
		b.reconcile()
		equal(t, "the steps that ran", b.ran, test.ran)
		version, conditions := stored()
		equal(t, "the conditions", conditions, test.want)
		b.reconcile()
		again, _ := stored()
		equal(t, "the version after a second pass", again, version)
	}
	var events corev1.EventList
	testenv.Must(t, b.Client.List(t.Context(), &events))
	equal(t, "the number of events, which are A's and B's", len(events.Items), 2)
}
