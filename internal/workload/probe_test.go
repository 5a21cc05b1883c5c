package workload

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/probe"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/testenv"
)

func TestRenderedProbe(t *testing.T) {
	p := renderProbe("boatyard-probe-x", "cluster.local", "w1", "c1")
	golden(t, "probe", p.service, p.server, p.client)
}

func TestProbeNamesTheCauseAndCleansUp(t *testing.T) {
	running, starting := readyPod("", "", "").Status, waiting("ContainerCreating", "")
	succeeded := corev1.PodStatus{Phase: corev1.PodSucceeded}
	gaveUp := corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{State: exited("DNS failed: i/o timeout\n")}}}
	for _, test := range []struct {
		client, server corev1.PodStatus
		want           string
	}{
		{succeeded, running, ""},
		{gaveUp, running, "node w1: a pod on it cannot reach a Service that is served from c1: DNS failed: i/o timeout"},
		{gaveUp, starting, "node c1: the network probe has not started"},
		{starting, running, "node w1: the network probe has not started"},
		{running, running, "it gave no result"},
		{running, waiting("ErrImageNeverPull", "absent"), "node c1: the network probe cannot start: the host lacks the image"},
	} {
		synctest.Test(t, func(t *testing.T) {
			killed := renderProbe("boatyard-probe-killed", "cluster.local", "w1", "c1")
			c, client := newFake(killed.service, killed.server, readyPod("w1", "app", "bystander"))
			client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
				pod := action.(clienttesting.CreateAction).GetObject().(*corev1.Pod)
				if pod.Status = test.client; slices.Contains(pod.Spec.Containers[0].Args, "serve") {
					pod.Status = test.server
				}
				return true, pod, client.Tracker().Add(pod)
			})
			err := c.ProbeNetwork(t.Context(), shop, []protocol.Machine{etcdOnly, worker, control}, discard)
			if test.want == "" {
				succeed(t, err)
			} else {
				expectFault(t, err, test.want)
			}
			pods := testenv.Value(client.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{})).Items
			services := testenv.Value(client.CoreV1().Services(namespace).List(t.Context(), metav1.ListOptions{})).Items
			if len(pods) != 1 || len(services) != 0 {
				t.Errorf("%d pods and %d Services are left", len(pods), len(services))
			}
		})
	}
}

func TestOnlyAnUnreachableDNSPointsAtTheFirewall(t *testing.T) {
	for said, want := range map[string]bool{probe.DNSFailure: true, probe.UnknownName: false} {
		client := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{State: exited(said)}}}}
		_, err := judgeProbe(shop, client, readyPod("", "", ""), 0)
		if fix := fault.Problem(err).Fix; strings.Contains(fix, "firewall") != want || !strings.Contains(fix, "logs -l k8s-app=kube-dns") {
			t.Errorf("%s: the fix is %q", said, fix)
		}
	}
}

func TestAFirstTryThatHangsIsGivenUpEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := newFake(slices.Collect(maps.Values(healthy()))...)
		start := time.Now()
		succeed(t, c.waitNodesAndProbe(t.Context(), Run{Cluster: shop, Machines: allMachines}, discard))
		if waited := time.Since(start); waited != earlyPatience || c.probed != "" {
			t.Errorf("after %s it has proved %q", waited, c.probed)
		}
	})
}
