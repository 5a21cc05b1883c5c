package manager_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"boatyard.io/boatyard/api/v1beta1"
)

func (y *yard) deleteWithReset() {
	y.t.Helper()
	edit(y, "shop", func(c *v1beta1.Cluster) { c.Spec.DeletionPolicy = v1beta1.DeletionReset })
	remove[v1beta1.Cluster](y, "shop")
}

func TestDeletionKeepsTheRealCluster(t *testing.T) {
	y := installed(t, 2)
	id := get[v1beta1.Cluster](y, "shop").Status.ID
	remove[v1beta1.Cluster](y, "shop")
	awaitGone[v1beta1.Cluster](y, "shop")
	awaitGone[v1beta1.Operation](y, "shop-1")
	equal(y, "claims", y.claimed("shop"), "n1 n2")
	equal(y, "Members", y.names(&v1beta1.MemberList{}), "")

	// A Cluster that goes before its status is written does not give the hosts away either.
	brief := cluster("shop", "n1", "n2")
	brief.Spec.Draft, brief.Finalizers = true, []string{v1beta1.Finalizer}
	y.create(brief)
	remove[v1beta1.Cluster](y, "shop")
	awaitGone[v1beta1.Cluster](y, "shop")
	equal(y, "claims", y.claimed("shop"), "n1 n2")

	y.create(cluster("shop", "n1", "n2"))
	r := y.next("shop-1")
	equal(y, "the action", r.operation.Spec.Action, v1beta1.ActionApply)
	r.succeed()
	equal(y, "the id", await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady).Status.ID, id)
}

func TestDeletionWaitsForTheRunAndFreesBlankHosts(t *testing.T) {
	y, r := begun(t, 2)
	release := r.hold()
	remove[v1beta1.Cluster](y, "shop")
	equal(y, "conditions", conditions(await[v1beta1.Cluster](y, "shop", v1beta1.ClusterDeleting)), "HostsReleased=Stopping")
	equal(y, "claims", y.claimed("shop"), "n1 n2")
	release()
	awaitGone[v1beta1.Cluster](y, "shop")
	equal(y, "claims", y.claimed("shop"), "")
}

func TestResetFailsAndIsRetried(t *testing.T) {
	y := installed(t, 2)
	y.deleteWithReset()
	r := y.next("shop-2")
	equal(y, "the action", r.operation.Spec.Action, v1beta1.ActionReset)
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterDeleting)
	r.fail("a mount is busy")
	equal(y, "conditions", conditions(await[v1beta1.Cluster](y, "shop", v1beta1.ClusterFailed)), "HostsReleased=Failed")
	equal(y, "claims", y.claimed("shop"), "n1 n2")

	y.ask("shop", "again")
	y.next("shop-3").succeed()
	awaitGone[v1beta1.Cluster](y, "shop")
	await[v1beta1.Host](y, "n1", v1beta1.HostFree)
	await[v1beta1.Host](y, "n2", v1beta1.HostFree)
	equal(y, "Secrets", y.names(&corev1.SecretList{}), "login")
	eventually(y, "what it owned", "", func() string {
		return y.names(&v1beta1.OperationList{}) + y.names(&v1beta1.MemberList{}) + y.names(&corev1.ConfigMapList{})
	})
}

// This is what "kubectl delete -f" does with a file that holds them all.
func TestHostsDeletedWithTheirClusterAreResetFirst(t *testing.T) {
	y := installed(t, 2)
	for _, name := range []string{"n1", "n2"} {
		await[v1beta1.Host](y, name, v1beta1.HostClaimed)
		remove[v1beta1.Host](y, name)
	}
	y.deleteWithReset()
	r := y.next("shop-2")
	eventually(y, "conditions", "Unused=Resetting", func() string { return conditions(get[v1beta1.Host](y, "n2")) })

	// One that is gone for good does not hold up the rest.
	y.saw("n2", false, func(*v1beta1.HostStatus) {})
	r.fail("n2 does not answer")
	awaitGone[v1beta1.Host](y, "n2")
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterFailed)
	equal(y, "claims", y.claimed("shop"), "n1")

	y.ask("shop", "again")
	y.next("shop-3").succeed()
	awaitGone[v1beta1.Cluster](y, "shop")
	awaitGone[v1beta1.Host](y, "n1")
}
