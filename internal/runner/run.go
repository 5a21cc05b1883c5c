package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/bundle"
	"boatyard.io/boatyard/internal/driver"
	"boatyard.io/boatyard/internal/driver/ansible"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/fleet"
	"boatyard.io/boatyard/internal/journal"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/pki"
	"boatyard.io/boatyard/internal/plan"
	"boatyard.io/boatyard/internal/wish"
	"boatyard.io/boatyard/internal/workload"
)

// run is one start of an Operation. The fields above mu are set between plans, and only read during one.
type run struct {
	*Runner
	operation *v1beta1.Operation
	log       *journal.Writer

	*access
	driver driver.Driver
	// ansible is nil unless it is the driver, or there are hooks.
	ansible *ansible.Driver
	hooks   hooks
	// object is the Cluster, which a Check lacks.
	object *v1beta1.Cluster
	wish   plan.Wish
	// away holds the members in maintenance, as last seen.
	away      map[string]plan.Observed
	restoring restoring
	keys      *pki.Set
	artifacts *bundle.Set
	plan      plan.Plan
	token     string
	changed   bool
	backup    *v1beta1.Backup

	mu       sync.Mutex
	facts    map[string]*protocol.Facts
	problems []v1beta1.Problem
	// cluster is used by actions alone, which run one at a time.
	cluster *workload.Cluster
}

func (r *run) close() {
	r.restoring.close()
	if r.cluster != nil {
		r.cluster.Close()
	}
	if r.access != nil {
		r.ssh.Close()
	}
}

func (r *run) owner(ctx context.Context) (*v1beta1.Cluster, *wish.Snapshot, error) {
	owner := *r.operation.Spec.Owner
	if owner != v1beta1.ClusterReference(owner.Name) {
		return nil, nil, fmt.Errorf("an Operation cannot act on a %s.%s", owner.Kind, owner.APIGroup)
	}
	object, snapshot, keys, err := r.read(ctx, client.ObjectKey{Namespace: r.operation.Namespace, Name: owner.Name})
	r.object, r.keys = object, keys
	return object, snapshot, err
}

func (r *Runner) read(ctx context.Context, key client.ObjectKey) (*v1beta1.Cluster, *wish.Snapshot, *pki.Set, error) {
	var object v1beta1.Cluster
	if err := r.API.Get(ctx, key, &object); err != nil {
		return nil, nil, nil, err
	}
	snapshot, err := wish.LoadAround(ctx, r.API, key)
	if err != nil {
		return nil, nil, nil, err
	}
	snapshot.Narrow(&object)
	keys, err := pki.Load(ctx, r.API, key)
	return &object, snapshot, keys, err
}

func (r *run) load(ctx context.Context) (*fleet.Cluster, error) {
	object, snapshot, err := r.owner(ctx)
	if err != nil {
		return nil, err
	}
	if object.Spec.Draft {
		return nil, fault.New("the cluster %s is a draft", object.Name).WithFix("remove spec.draft")
	}
	cluster, err := fleet.Assemble(object, snapshot, r.keys)
	if err != nil {
		return nil, err
	}
	for _, seat := range cluster.Seats {
		if !wish.Claims(object, seat.Host) {
			return nil, fault.New("the cluster has not claimed the host %s", seat.Host.Name).WithFix("apply the cluster")
		}
	}
	r.wish, r.away = cluster.Wish, map[string]plan.Observed{}
	r.wish.Occasion = cluster.Occasion(r.operation.Spec.Errand)
	for name, last := range cluster.LastSeen().Machines {
		if slices.Contains(r.wish.Maintenance, name) {
			r.away[name] = last
		}
	}
	return cluster, r.declare(ctx, cluster.Revision())
}

// declare puts in the Operation the revision that this run has read, if the wish changed
// since the Operation was made. The owner's controller then judges the run by what it does.
func (r *run) declare(ctx context.Context, revision string) error {
	return retry.RetryOnConflict(conflictBackoff, func() error {
		var stored v1beta1.Operation
		if err := r.API.Get(ctx, client.ObjectKeyFromObject(r.operation), &stored); err != nil || stored.Spec.Revision == "" || stored.Spec.Revision == revision {
			return err
		}
		stored.Spec.Revision = revision
		return r.API.Update(ctx, &stored)
	})
}

// inspect gathers facts, and resolves the wish with them.
func (r *run) inspect(ctx context.Context, snapshot *wish.Snapshot, hosts []*v1beta1.Host) (err error) {
	if r.access, err = r.newAccess(ctx, r.operation.Namespace, snapshot, hosts); err != nil {
		return err
	}
	r.log.Hide(secretsOf(snapshot)...)
	r.facts = map[string]*protocol.Facts{}
	if err := r.chooseDriver(ctx, snapshot, hosts); err != nil {
		return err
	}
	err = r.walk(ctx, r.hooks.Into(plan.Inspect(slices.Sorted(maps.Keys(r.hosts)))))
	r.wish = plan.Resolve(r.wish, r.observe())
	return err
}

// check judges the hosts that answered even if others did not, so that all problems come at once.
func (r *run) check(ctx context.Context, snapshot *wish.Snapshot, hosts []*v1beta1.Host) error {
	err := r.inspect(ctx, snapshot, hosts)
	if ctx.Err() != nil || err != nil && len(r.facts) == 0 {
		return cmp.Or(err, ctx.Err())
	}
	if err != nil {
		// After a failure nothing is to be changed, by a hook or otherwise.
		return errors.Join(err, r.walk(ctx, plan.Check()))
	}
	return r.walk(ctx, r.hooks.Into(plan.Check()))
}

// observe gives what was seen of the hosts: now, or for one in maintenance the last time.
func (r *run) observe() plan.Observation {
	seen := plan.Observe(r.facts)
	maps.Copy(seen.Machines, r.away)
	return seen
}

// carryOut adds the hooks to a plan, finds what it needs, and walks it.
func (r *run) carryOut(ctx context.Context, next plan.Plan) error {
	next = r.hooks.Into(next)
	if r.changed = next.Changes; !r.changed {
		r.notice("nothing to change")
	}
	if next.NeedsArtifacts() {
		if err := r.findArtifacts(ctx); err != nil {
			return err
		}
	}
	if err := r.walk(ctx, next); err != nil {
		return err
	}
	return r.forgetHooks(ctx)
}

func (r *run) noticeOf(host, text string) {
	r.log.Add(journal.Entry{Kind: journal.Notice, Host: host, Text: text})
}

func (r *run) notice(format string, args ...any) {
	r.log.Add(journal.Entry{Kind: journal.Notice, Text: fmt.Sprintf(format, args...)})
}
