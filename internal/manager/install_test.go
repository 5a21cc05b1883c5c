package manager_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/manager"
	"boatyard.io/boatyard/internal/plan"
	"boatyard.io/boatyard/internal/runner"
)

func TestInstall(t *testing.T) {
	y := newYard(t, 3)
	y.start(nil)
	y.create(cluster("shop", "n1", "n2"))
	y.ask("shop", "one")
	r := y.next("shop-1")
	shop := await[v1beta1.Cluster](y, "shop", v1beta1.ClusterChecking)
	equal(y, "conditions", conditions(shop), "Accepted=Valid HostsClaimed=Claimed HostsChecked=Running")
	equal(y, "claims", y.claimed("shop"), "n1 n2")
	await[v1beta1.Member](y, "shop.n2", v1beta1.MemberPending)

	r.pass(plan.StageInspect, plan.StageCheck)
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterInstalling)
	r.pass(plan.StageVerifyHosts)
	shop = await[v1beta1.Cluster](y, "shop", v1beta1.ClusterVerifying)
	equal(y, "the request handled in mid-run", shop.Status.HandledRequest, "")
	r.succeed()

	shop = await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
	equal(y, "conditions", conditions(shop), "Accepted=Valid HostsClaimed=Claimed HostsChecked=Passed Installed=Installed Verified=Verified Healthy=Healthy")
	status := shop.Status
	equal(y, "the record", strings.Join([]string{status.Version, status.Ready, status.Endpoint, status.Operation, status.HandledRequest, status.Components[0].Name}, " "),
		"1.34.3 2/2 https://198.51.100.1:6443 shop-1 one kube-apiserver")
	equal(y, "Secrets", y.names(&corev1.SecretList{}), "login shop-ca shop-etcd shop-kubeconfig shop-proxy shop-sa")

	operation := await[v1beta1.Operation](y, "shop-1", v1beta1.OperationSucceeded)
	equal(y, "who asked", operation.Spec.RequestedBy, "tester")
	if s := operation.Status; !s.Finished || !s.Succeeded || !s.Changed || s.FinishedAt == nil || len(s.Steps) != 3 || s.Steps[2].FinishedAt == nil {
		t.Errorf("the Operation's status is %+v", s)
	}
	member := await[v1beta1.Member](y, "shop.n2", v1beta1.MemberRunning)
	equal(y, "the Member", strings.Join([]string{member.Spec.Pool, member.Spec.Zone, member.Status.Address, member.Status.Version}, " "), "workers b 198.51.100.2 1.34.3")
	await[v1beta1.Host](y, "n1", v1beta1.HostClaimed)
	await[v1beta1.Host](y, "n3", v1beta1.HostUnchecked)

	eventually(y, "events", "Claimed Healthy Installed Passed Valid Verified", func() string {
		var events corev1.EventList
		y.must(y.api.List(t.Context(), &events, client.MatchingFields{"involvedObject.uid": string(shop.UID)}))
		var reasons []string
		for _, event := range events.Items {
			reasons = append(reasons, event.Reason)
		}
		return strings.Join(slices.Sorted(slices.Values(reasons)), " ")
	})

	// A change that no host would see needs no run.
	edit(y, "shop", func(c *v1beta1.Cluster) { c.Spec.Description = "商店" })
	shop = await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
	for _, condition := range shop.Status.Conditions {
		equal(y, "the generation of "+condition.Type, condition.ObservedGeneration, 2)
	}
	equal(y, "Operations", y.names(&v1beta1.OperationList{}), "shop-1")
}

func TestHealthFollowsReports(t *testing.T) {
	y := newYard(t, 2)
	y.start(nil)
	y.create(cluster("shop", "n1", "n2"))
	r := y.next("shop-1")
	r.succeed()
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)

	report := r.report()
	report.Nodes["n2"] = v1beta1.HealthBad
	r.observed(y.key("shop"), report)
	equal(y, "ready", await[v1beta1.Cluster](y, "shop", v1beta1.ClusterDegraded).Status.Ready, "1/2")
	await[v1beta1.Member](y, "shop.n2", v1beta1.MemberNotReady)

	r.observed(y.key("shop"), runner.Report{Err: errors.New("no answer")})
	eventually(y, "why it is not healthy", "no answer", func() string {
		return meta.FindStatusCondition(get[v1beta1.Cluster](y, "shop").Status.Conditions, v1beta1.Healthy).Message
	})

	r.observed(y.key("shop"), r.report())
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
	await[v1beta1.Member](y, "shop.n2", v1beta1.MemberRunning)
	equal(y, "Operations", y.names(&v1beta1.OperationList{}), "shop-1")
}

func TestNoWritesAtRest(t *testing.T) {
	y := newYard(t, 3)
	stop := y.start(nil)
	y.create(cluster("shop", "n1", "n2"))
	y.next("shop-1").succeed()
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady)
	stop()
	y.must(manager.Settle(t.Context(), y.api, namespace))

	versions := func() (all string) {
		for _, object := range []client.Object{get[v1beta1.Host](y, "n1"), get[v1beta1.Host](y, "n3"), get[v1beta1.Member](y, "shop.n1")} {
			all += object.GetResourceVersion() + " "
		}
		return all
	}
	before := versions()
	y.must(manager.Settle(t.Context(), y.api, namespace))
	equal(y, "versions after a second Settle", versions(), before)

	// A manager that starts reconciles everything, and one with a scope does so again as it stops.
	y.writes.Store(0)
	stop = y.start(&manager.Scope{Clusters: []client.ObjectKey{y.key("shop"), y.key("marker")}})
	marker := cluster("marker", "n3")
	marker.Spec.Draft = true
	y.create(marker)
	await[v1beta1.Cluster](y, "marker", v1beta1.ClusterDraft)
	eventually(y, "writes: the marker's status and event", 2, y.writes.Load)
	stop()
	equal(y, "writes: the marker's status and event", y.writes.Load(), 2)
}

func TestDraftIsNotActedOn(t *testing.T) {
	y := newYard(t, 2)
	y.start(nil)
	draft := cluster("shop", "n1", "n2")
	draft.Spec.Draft = true
	y.create(draft)
	y.ask("shop", "one")
	eventually(y, "the request handled", "one", func() string { return await[v1beta1.Cluster](y, "shop", v1beta1.ClusterDraft).Status.HandledRequest })
	equal(y, "what it made", y.claimed("shop")+y.names(&v1beta1.OperationList{})+y.names(&v1beta1.MemberList{}), "")
	equal(y, "Secrets", y.names(&corev1.SecretList{}), "login")

	edit(y, "shop", func(c *v1beta1.Cluster) { c.Spec.Draft = false })
	y.next("shop-1")
	edit(y, "shop", func(c *v1beta1.Cluster) { c.Spec.Draft = true })
	await[v1beta1.Operation](y, "shop-1", v1beta1.OperationCancelled)
}

func TestLostKeysAreNotMadeAgain(t *testing.T) {
	y := installed(t, 2)
	ca := get[corev1.Secret](y, "shop-ca")
	remove[corev1.Secret](y, "shop-ca")
	equal(y, "conditions", conditions(await[v1beta1.Cluster](y, "shop", v1beta1.ClusterFailed)), "Accepted=Valid HostsClaimed=KeysMissing")

	y.create(&corev1.Secret{ObjectMeta: named(ca.Name), Data: ca.Data})
	equal(y, "the last Operation", await[v1beta1.Cluster](y, "shop", v1beta1.ClusterReady).Status.Operation, "shop-1")
}

func TestScopeLeavesOtherClustersAlone(t *testing.T) {
	y := newYard(t, 4)
	y.create(cluster("shop", "n1", "n2"))
	y.create(cluster("other", "n3", "n4"))
	y.create(&v1beta1.Operation{ObjectMeta: named("check"), Spec: v1beta1.OperationSpec{Action: v1beta1.ActionCheck, Hosts: []string{"n3"}}})
	stop := y.start(&manager.Scope{Clusters: []client.ObjectKey{y.key("shop")}})
	y.next("shop-1").succeed()
	await[v1beta1.Operation](y, "shop-1", v1beta1.OperationSucceeded)
	stop()
	equal(y, "the phase of shop", get[v1beta1.Cluster](y, "shop").Status.Phase, v1beta1.ClusterReady)
	equal(y, "the phase of check", get[v1beta1.Operation](y, "check").Status.Phase, "")

	y.start(&manager.Scope{Operations: []client.ObjectKey{y.key("check")}})
	y.next("check").fail("no luck")
	await[v1beta1.Operation](y, "check", v1beta1.OperationFailed)
	equal(y, "the phase of other", get[v1beta1.Cluster](y, "other").Status.Phase, "")
	equal(y, "the claims of other", y.claimed("other"), "")
}

// A write that a stopping manager has given up on may still arrive, in the middle of its last reconcile.
func TestALateWriteLeavesNoStaleStatus(t *testing.T) {
	y := newYard(t, 2)
	var behind atomic.Bool
	late := sync.OnceValue(func() error {
		return y.api.Patch(t.Context(), cluster("shop", "n1"), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"late":"yes"}}}`)))
	})
	y.config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transport(func(request *http.Request) (*http.Response, error) {
			if !behind.Load() || !strings.HasSuffix(request.URL.Path, "/clusters/shop") {
				return next.RoundTrip(request)
			}
			// Every reconcile hangs but the last, which alone cannot be cancelled.
			if stopped := request.Context().Done(); stopped != nil {
				<-stopped
				return nil, request.Context().Err()
			}
			response, err := next.RoundTrip(request)
			return response, errors.Join(err, late())
		})
	})
	y.create(cluster("shop", "n1", "n2"))
	stop := y.start(&manager.Scope{Clusters: []client.ObjectKey{y.key("shop")}})
	r := y.next("shop-1")
	await[v1beta1.Cluster](y, "shop", v1beta1.ClusterChecking)
	behind.Store(true)
	r.succeed()
	await[v1beta1.Operation](y, "shop-1", v1beta1.OperationSucceeded)
	stop()
	shop := get[v1beta1.Cluster](y, "shop")
	equal(y, "the late write", shop.Labels["late"], "yes")
	equal(y, "the phase", shop.Status.Phase, v1beta1.ClusterReady)
}
