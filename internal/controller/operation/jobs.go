package operation

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/journal"
	"boatyard.io/boatyard/internal/runner"
	"boatyard.io/boatyard/internal/steps"
)

const (
	// flushEvery is how far the stored log may lag, and so the most that a SIGKILL loses of it.
	flushEvery = 150 * time.Millisecond
	// flushesPerStatus makes the status, which is costlier to write, follow at a slower pace.
	flushesPerStatus = 5
)

// jobs are the runs of this process.
type jobs struct {
	api      client.Client
	run      func(context.Context, *v1beta1.Operation, *journal.Writer) runner.Result
	progress *steps.Bell

	mu      sync.Mutex
	byName  map[client.ObjectKey]*job
	stopped bool
}

type job struct {
	operation *v1beta1.Operation
	log       *journal.Writer
	cancel    context.CancelFunc
	// queued are the Operations that wait for this one.
	queued map[client.ObjectKey]bool
	// result may be read once done is closed.
	done   chan struct{}
	result runner.Result
}

func newJobs(api client.Client, run func(context.Context, *v1beta1.Operation, *journal.Writer) runner.Result) *jobs {
	return &jobs{api: api, run: run, progress: &steps.Bell{}, byName: map[client.ObjectKey]*job{}}
}

// Start lasts as long as the manager, and then until every run has reached a safe point.
func (j *jobs) Start(ctx context.Context) error {
	<-ctx.Done()
	j.mu.Lock()
	j.stopped = true
	active := slices.Collect(maps.Values(j.byName))
	j.mu.Unlock()
	for _, job := range active {
		job.cancel()
	}
	for _, job := range active {
		<-job.done
	}
	return nil
}

func (j *jobs) stopping() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.stopped
}

func (j *jobs) find(operation *v1beta1.Operation) *job {
	j.mu.Lock()
	defer j.mu.Unlock()
	if job := j.byName[client.ObjectKeyFromObject(operation)]; job != nil && job.operation.UID == operation.UID {
		return job
	}
	return nil
}

// start runs an Operation unless it runs already, or names the one that it has to wait for.
func (j *jobs) start(ctx context.Context, operation *v1beta1.Operation) (ahead string, err error) {
	if j.find(operation) != nil {
		return "", nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stopped {
		return "the next manager", nil
	}
	key := client.ObjectKeyFromObject(operation)
	for otherKey, other := range j.byName {
		if _, ended := other.outcome(); !ended && (otherKey == key || sameOwner(other.operation, operation)) {
			other.queued[key] = true
			return otherKey.Name, nil
		}
	}
	started := &job{operation: operation.DeepCopy(), queued: map[client.ObjectKey]bool{}, done: make(chan struct{})}
	if started.log, err = journal.OpenWriter(ctx, j.api, started.operation); err != nil {
		return "", err
	}
	ctx, started.cancel = context.WithCancel(context.WithoutCancel(ctx))
	j.byName[key] = started
	go j.work(ctx, started)
	return "", nil
}

func sameOwner(a, b *v1beta1.Operation) bool {
	return a.Namespace == b.Namespace && a.Spec.Owner != nil && b.Spec.Owner != nil && *a.Spec.Owner == *b.Spec.Owner
}

// work stores the whole log before the job counts as ended, so whoever sees a finished
// Operation can read its last line.
func (j *jobs) work(ctx context.Context, job *job) {
	defer job.cancel()
	key := client.ObjectKeyFromObject(job.operation)
	result := make(chan runner.Result, 1)
	go func() { result <- j.run(ctx, job.operation, job.log) }()

	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for tick, ended, news := 1, false, false; !ended; tick++ {
		select {
		case job.result = <-result:
			ended = true
		case <-ticker.C:
		}
		wrote, err := job.log.Flush(context.WithoutCancel(ctx))
		if err != nil {
			slog.Error("storing the log", "operation", key, "error", err)
		}
		if news = news || wrote; news && tick%flushesPerStatus == 0 {
			j.progress.Ring(key)
			news = false
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	close(job.done)
	j.progress.Ring(key)
	for waiting := range job.queued {
		j.progress.Ring(waiting)
	}
}

// dropStale stops the job of an Operation that was deleted, and forgets one whose end is stored.
func (j *jobs) dropStale(ctx context.Context, key client.ObjectKey) error {
	j.mu.Lock()
	job := j.byName[key]
	j.mu.Unlock()
	if job == nil {
		return nil
	}
	var stored v1beta1.Operation
	if err := j.api.Get(ctx, key, &stored); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	if stored.UID == job.operation.UID && !stored.Status.Finished {
		return nil
	}
	job.cancel()
	if _, ended := job.outcome(); ended {
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.byName, key)
	}
	return nil
}

func (j *job) outcome() (result runner.Result, ended bool) {
	select {
	case <-j.done:
		return j.result, true
	default:
		return runner.Result{}, false
	}
}
