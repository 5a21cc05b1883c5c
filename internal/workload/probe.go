package workload

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/probe"
	"boatyard.io/boatyard/internal/node/protocol"
)

const (
	// probePatience leaves the client time to start, to give up and to say why.
	probePatience = probe.Patience + 45*time.Second
	// earlyPatience is how long a first try may outlast the wait for the nodes, so that a broken network is not waited for twice.
	earlyPatience = 30 * time.Second
)

// ProbeNetwork proves that a pod on the first node reaches, by its DNS name, a Service
// whose pod is on the second. It removes what it made, and what a killed run left.
func (c *Cluster) ProbeNetwork(ctx context.Context, cluster protocol.Cluster, machines []protocol.Machine, log func(string)) (err error) {
	if cluster.Foundation.Plugin.ComesLater() {
		log("the pod network is installed afterwards, so it is not probed")
		return nil
	}
	nodes := onlyNodes(machines)
	if len(nodes) == 0 {
		return errors.New("the cluster has no node on which to probe its network")
	}
	// A name that was never asked for cannot be in a cache of missing names.
	p := renderProbe(probeName+"-"+rand.String(6), cluster.Foundation.DNSDomain, nodes[0].Name, nodes[min(1, len(nodes)-1)].Name)
	defer func() {
		ctx, cancel := forCleanUp(ctx)
		defer cancel()
		if leftover := retry(ctx, transient, func() error { return c.removeProbes(ctx) }); leftover != nil {
			err = errors.Join(err, fmt.Errorf("remove the network probe: %w", leftover))
		}
	}()
	if err := c.startProbe(ctx, p); err != nil {
		return fmt.Errorf("start the network probe: %w", err)
	}
	if err := c.awaitProbe(ctx, cluster, p); err != nil {
		return err
	}
	log(fmt.Sprintf("a pod on %s reached a Service by name, served from %s", p.client.Spec.NodeName, p.server.Spec.NodeName))
	return nil
}

// waitNodesAndProbe runs the network test beside the wait, which saves the seconds that pods
// take to start and to report. Only a pass counts: a failure may be for want of a Ready node.
func (c *Cluster) waitNodesAndProbe(ctx context.Context, run Run, log func(string)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var early sync.WaitGroup
	early.Go(func() {
		var said string
		if current, err := c.read(ctx, addonPods); err == nil && !current.rolling() &&
			c.ProbeNetwork(ctx, run.Cluster, run.Machines, func(line string) { said = line }) == nil {
			c.probed = said
		}
	})
	err := c.WaitNodes(ctx, run.Cluster, run.Machines, log)
	if err != nil {
		cancel()
	}
	defer time.AfterFunc(earlyPatience, cancel).Stop()
	early.Wait()
	return err
}

// startProbe makes the Service first, so that DNS knows it before the client asks.
func (c *Cluster) startProbe(ctx context.Context, p probeObjects) error {
	if err := create(ctx, c.client.CoreV1().Services(namespace).Create, p.service); err != nil {
		return err
	}
	var group errgroup.Group
	for _, pod := range []*corev1.Pod{p.server, p.client} {
		group.Go(func() error { return create(ctx, c.client.CoreV1().Pods(namespace).Create, pod) })
	}
	return group.Wait()
}

// create takes an object that exists for one of an attempt whose answer was lost.
func create[Object any](ctx context.Context, send func(context.Context, Object, metav1.CreateOptions) (Object, error), object Object) error {
	return retry(ctx, transient, func() error {
		if _, err := send(ctx, object, metav1.CreateOptions{FieldManager: fieldManager}); !apierrors.IsAlreadyExists(err) {
			return err
		}
		return nil
	})
}

func (c *Cluster) awaitProbe(ctx context.Context, cluster protocol.Cluster, p probeObjects) error {
	pods := c.client.CoreV1().Pods(namespace)
	for start := time.Now(); ; {
		var client, server *corev1.Pod
		if err := retry(ctx, transient, func() (err error) {
			if client, err = pods.Get(ctx, p.client.Name, metav1.GetOptions{}); err == nil {
				server, err = pods.Get(ctx, p.server.Name, metav1.GetOptions{})
			}
			return err
		}); err != nil {
			return fmt.Errorf("follow the network probe: %w", err)
		}
		if done, err := judgeProbe(cluster, client, server, time.Since(start)); done {
			return err
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

// judgeProbe blames a pod that did not run before it blames the network.
func judgeProbe(cluster protocol.Cluster, client, server *corev1.Pod, waited time.Duration) (done bool, _ error) {
	if client.Status.Phase == corev1.PodSucceeded {
		return true, nil
	}
	over := waited >= probePatience || finished(client) || finished(server)
	for _, pod := range []*corev1.Pod{server, client} {
		if pod == client && exitMessage(client) != "" {
			break
		}
		if patience, err := checkPod("the network probe", pod); err != nil && (over || patience == noPatience) {
			// The pod is removed before anyone could look at it.
			return true, &NodeError{Node: pod.Spec.NodeName, Err: fault.New("%w", err).
				WithFix("look at: kubectl -n %s get events --field-selector involvedObject.name=%s", namespace, pod.Name)}
		}
	}
	if !over {
		return false, nil
	}
	reason, fix := exitMessage(client), fmt.Sprintf("see that UDP port %d is open between all nodes, and that no firewall drops forwarded packets", protocol.VXLANPort)
	if cluster.FlannelBackend == "host-gw" {
		fix = "see that the nodes share one layer 2 network that lets pod addresses through, and that no firewall drops forwarded packets"
	}
	switch dnsLogs := fmt.Sprintf("look at: kubectl -n %s logs -l %s=%s", namespace, appLabel, dnsApp); {
	case strings.Contains(reason, probe.UnknownName):
		fix = "see that CoreDNS reaches the API; " + dnsLogs
	case strings.Contains(reason, probe.DNSFailure):
		fix += "; then " + dnsLogs
	}
	if reason == "" {
		reason = fmt.Sprintf("it gave no result in %s", probePatience)
	}
	return true, &NodeError{Node: client.Spec.NodeName, Err: fault.New(
		"a pod on it cannot reach a Service that is served from %s: %s", server.Spec.NodeName, reason).WithFix("%s", fix)}
}

// exitMessage is the last line of a probe that ran and gave up.
func exitMessage(pod *corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if exit := container.State.Terminated; exit != nil && exit.Reason == "Error" {
			return lastLine("", exit.Message)
		}
	}
	return ""
}

func (c *Cluster) removeProbes(ctx context.Context) error {
	all := metav1.ListOptions{LabelSelector: appLabel + "=" + probeName}
	pods, services := c.client.CoreV1().Pods(namespace), c.client.CoreV1().Services(namespace)
	podList, err := pods.List(ctx, all)
	if err != nil {
		return err
	}
	serviceList, err := services.List(ctx, all)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(parallelism)
	for _, pod := range podList.Items {
		group.Go(func() error { return ignoreNotFound(pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))) })
	}
	for _, service := range serviceList.Items {
		group.Go(func() error { return ignoreNotFound(services.Delete(ctx, service.Name, metav1.DeleteOptions{})) })
	}
	return group.Wait()
}
