package journal

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boatyard.io/boatyard/api/v1beta1"
)

// Table is the state of a run, folded from its entries. The zero value is empty.
type Table struct {
	// Stages are those of the latest start: a restarted run plans afresh.
	Stages []v1beta1.StageStatus
	// Steps are all that ever started, in that order.
	Steps []v1beta1.StepStatus

	running map[stepKey]int
}

type stepKey struct{ stage, host, step string }

func keyOf(entry Entry) stepKey { return stepKey{entry.Stage, entry.Host, entry.Step} }

// Add folds in the next entry.
func (t *Table) Add(entry Entry) {
	// The API keeps microseconds, and a finer time would always differ from the stored one.
	at := &metav1.MicroTime{Time: entry.Time.Truncate(time.Microsecond)}
	switch entry.Kind {
	case Begun:
		for _, i := range t.running {
			t.Steps[i].State = v1beta1.StepInterrupted
		}
		t.Stages, t.running = nil, nil
	case Planned:
		t.Stages = append(t.Stages, v1beta1.StageStatus{Name: entry.Stage, State: v1beta1.StepPending, Total: entry.Total})
	case Started:
		if t.running == nil {
			t.running = map[stepKey]int{}
		}
		t.running[keyOf(entry)] = len(t.Steps)
		t.Steps = append(t.Steps, v1beta1.StepStatus{Stage: entry.Stage, Host: entry.Host, Name: entry.Step, State: v1beta1.StepRunning, StartedAt: at})
		t.count(entry.Stage, v1beta1.StepRunning)
	case Succeeded:
		t.finish(entry, v1beta1.StepSucceeded, at)
	case Failed:
		t.finish(entry, v1beta1.StepFailed, at)
	case Interrupted:
		t.finish(entry, v1beta1.StepInterrupted, at)
	case Output, Problem, Notice:
	}
}

// Running gives the step that an entry belongs to, if that has started and not ended.
func (t *Table) Running(entry Entry) (v1beta1.StepStatus, bool) {
	i, found := t.running[keyOf(entry)]
	if !found {
		return v1beta1.StepStatus{}, false
	}
	return t.Steps[i], true
}

func (t *Table) finish(entry Entry, state v1beta1.StepState, at *metav1.MicroTime) {
	if i, found := t.running[keyOf(entry)]; found {
		t.Steps[i].State, t.Steps[i].FinishedAt = state, at
		delete(t.running, keyOf(entry))
		t.count(entry.Stage, state)
	}
}

func (t *Table) count(name string, step v1beta1.StepState) {
	i := slices.IndexFunc(t.Stages, func(stage v1beta1.StageStatus) bool { return stage.Name == name })
	if i < 0 {
		return
	}
	stage := &t.Stages[i]
	if step == v1beta1.StepSucceeded {
		stage.Done++
	}
	switch {
	case stage.State == v1beta1.StepFailed:
	case step == v1beta1.StepFailed, step == v1beta1.StepInterrupted:
		stage.State = step
	case stage.Done == stage.Total:
		stage.State = v1beta1.StepSucceeded
	case stage.State == v1beta1.StepPending:
		stage.State = v1beta1.StepRunning
	}
}
