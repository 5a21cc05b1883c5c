package manager_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/journal"
	"boatyard.io/boatyard/internal/plan"
)

// begun gives a yard with the first run of the cluster shop under way.
func begun(t *testing.T, hosts int) (*yard, *run) {
	t.Helper()
	y := newYard(t, hosts)
	y.start(nil)
	y.create(cluster("shop", "n1", "n2"))
	return y, y.next("shop-1")
}

// hold keeps a run in the middle of a step until release is called.
func (r *run) hold() (release func()) {
	r.midStep.Lock()
	release = sync.OnceFunc(r.midStep.Unlock)
	r.t.Cleanup(release)
	return release
}

func setWorkers(names ...string) func(*v1beta1.Cluster) {
	return func(c *v1beta1.Cluster) { c.Spec.Pools[1].Hosts = names }
}

func cancel(o *v1beta1.Operation) { o.Spec.Cancel = true }

func verification(name string) *v1beta1.Operation {
	return &v1beta1.Operation{ObjectMeta: named(name), Spec: v1beta1.OperationSpec{Action: v1beta1.ActionVerify, Owner: new(v1beta1.ClusterReference("shop"))}}
}

func TestFailureWaitsForARequest(t *testing.T) {
	y, r := begun(t, 2)
	r.pass(plan.StageInspect, plan.StageCheck)
	r.fail("the disk is full")
	shop := await[v1beta1.Cluster](y, "shop", v1beta1.ClusterFailed)
	equal(y, "conditions", conditions(shop), "Accepted=Valid HostsClaimed=Claimed HostsChecked=Passed Installed=Failed")
	equal(y, "the message", meta.FindStatusCondition(shop.Status.Conditions, v1beta1.Installed).Message, "host n1: the disk is full")

	edit(y, "shop", func(c *v1beta1.Cluster) { c.Spec.Tags = []string{"seen"} })
	equal(y, "the last Operation", await[v1beta1.Cluster](y, "shop", v1beta1.ClusterFailed).Status.Operation, "shop-1")

	y.ask("shop", "again")
	y.next("shop-2").succeed()
	equal(y, "the request handled", await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady).Status.HandledRequest, "again")
}

func TestMendedSecretStartsARun(t *testing.T) {
	y, r := begun(t, 2)
	r.fail("the password is wrong")
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterFailed)
	edit(y, "login", func(s *corev1.Secret) { s.Data[v1beta1.SecretPassword] = []byte("second-password") })
	y.next("shop-2").succeed()
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
}

func TestRequestInMidRunJoinsIt(t *testing.T) {
	y, r := begun(t, 2)
	y.ask("shop", "me-too")
	eventually(y, "the run's request", "me-too", func() string { return get[v1beta1.Operation](y, "shop-1").Spec.Request })
	r.succeed()
	equal(y, "the request handled", await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady).Status.HandledRequest, "me-too")
	equal(y, "Operations", y.names(&v1beta1.OperationList{}), "shop-1")
}

func TestChangeInMidRunSupersedesIt(t *testing.T) {
	for name, test := range map[string]struct {
		edits  [][]string
		claims string
	}{
		"A to B":      {[][]string{{"n2", "n3"}}, "n1 n2 n3"},
		"A to B to A": {[][]string{{"n2", "n3"}, {"n2"}}, "n1 n2"},
	} {
		t.Run(name, func(t *testing.T) {
			y, r := begun(t, 3)
			release := r.hold()
			for _, workers := range test.edits {
				edit(y, "shop", setWorkers(workers...))
				equal(y, "conditions", conditions(await[v1beta1.Cluster](y, "shop", v1beta1.ClusterChecking)), "Accepted=Valid HostsClaimed=Claimed HostsChecked=Stopping")
			}
			receive(y, r.stopping, "the run to be told to stop")
			equal(y, "Operations before the safe point", y.names(&v1beta1.OperationList{}), "shop-1")
			release()
			y.next("shop-2").succeed()
			await[v1beta1.Operation](y, "shop-1", v1beta1.OperationCancelled)
			await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
			equal(y, "claims", y.claimed("shop"), test.claims)
		})
	}
}

func TestCancel(t *testing.T) {
	y, _ := begun(t, 2)
	edit(y, "shop-1", cancel)
	shop := await[v1beta1.Cluster](y, "shop", v1beta1.ClusterFailed)
	equal(y, "the message", meta.FindStatusCondition(shop.Status.Conditions, v1beta1.HostsChecked).Message,
		"shop-1 was cancelled; to go on, run: boatyard retry shop -n team")

	// A request that comes while a cancelled run is still stopping is not lost with it.
	y.ask("shop", "again")
	release := y.next("shop-2").hold()
	edit(y, "shop-2", cancel)
	y.ask("shop", "once-more")
	eventually(y, "the revision of the run that stops", "", func() string { return get[v1beta1.Operation](y, "shop-2").Spec.Revision })
	release()
	y.next("shop-3").succeed()
	equal(y, "the request handled", await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady).Status.HandledRequest, "once-more")
}

func TestRestartResumesTheOperationAndItsLog(t *testing.T) {
	y := newYard(t, 2)
	stop := y.start(nil)
	y.create(cluster("shop", "n1", "n2"))
	y.next("shop-1").pass(plan.StageInspect)
	startedAt := await[v1beta1.Operation](y, "shop-1", v1beta1.OperationRunning).Status.StartedAt
	stop()
	equal(y, "finished", get[v1beta1.Operation](y, "shop-1").Status.Finished, false)

	y.start(nil)
	r := y.next("shop-1")
	r.pass(plan.StageCheck)
	r.succeed()
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
	operation := get[v1beta1.Operation](y, "shop-1")
	equal(y, "the start time is the first", operation.Status.StartedAt.Equal(startedAt), true)
	var log []string
	y.must(journal.NewReader(y.api, operation).Read(t.Context(), func(entry journal.Entry) { log = append(log, string(entry.Kind)) }))
	equal(y, "the log", strings.Join(log, " "), "begun planned started succeeded begun planned started succeeded")
}

func TestOneRunAtATimeForACluster(t *testing.T) {
	y, r := begun(t, 2)
	for _, name := range []string{"dropped", "queued"} {
		y.create(verification(name))
		equal(y, "conditions", conditions(await[v1beta1.Operation](y, name, v1beta1.OperationPending)), "Started=Queued")
	}
	edit(y, "dropped", cancel)
	await[v1beta1.Operation](y, "dropped", v1beta1.OperationCancelled)
	r.succeed()
	y.next("queued").succeed()
	await[v1beta1.Operation](y, "queued", v1beta1.OperationSucceeded)
}

func TestDeletedOperationStopsBeforeTheNextStarts(t *testing.T) {
	y, r := begun(t, 2)
	release := r.hold()
	remove[v1beta1.Operation](y, "shop-1")
	receive(y, r.stopping, "the run to be told to stop")
	await[v1beta1.Operation](y, "shop-1", v1beta1.OperationPending)
	release()
	y.next("shop-1").succeed()
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
}

func TestUsersOperationMayHaveTheNextName(t *testing.T) {
	y := installed(t, 2)
	y.create(verification("shop-2"))
	y.next("shop-2").succeed()
	y.ask("shop", "again")
	y.next("shop-3")
}

func TestOldOperationsArePrunedWithTheirLogs(t *testing.T) {
	y := installed(t, 2)
	var kept []string
	for i := 10; i < 22; i++ {
		name := fmt.Sprint("verify-", i)
		y.create(verification(name))
		y.next(name).fail("no luck")
		await[v1beta1.Operation](y, name, v1beta1.OperationFailed)
		kept = append(kept, name)
	}
	want := "shop-1 " + strings.Join(kept[2:], " ")
	equal(y, "Operations", y.names(&v1beta1.OperationList{}), want)
	eventually(y, "logs", want, func() string {
		var chunks corev1.ConfigMapList
		y.must(y.api.List(t.Context(), &chunks))
		var owners []string
		for _, chunk := range chunks.Items {
			owners = append(owners, chunk.Labels[v1beta1.OperationLabel])
		}
		return strings.Join(owners, " ")
	})
}
