package workload

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/protocol"
)

const (
	// dnsApp is the appLabel of CoreDNS.
	dnsApp = "kube-dns"
	// addonPods selects the few pods of kube-system that verification polls.
	addonPods = appLabel + " in (" + dnsApp + "," + kubeProxyName + "," + flannelName + ")"
)

// snapshot is one reading of a cluster's nodes and of kube-system.
type snapshot struct {
	nodes map[string]*corev1.Node
	// pods maps a node's name to its pods, and "" to those that have no node yet.
	pods       map[string][]*corev1.Pod
	daemonSets []appsv1.DaemonSet
}

func (c *Cluster) read(ctx context.Context, selector string) (snapshot, error) {
	var (
		nodes      *corev1.NodeList
		pods       *corev1.PodList
		daemonSets *appsv1.DaemonSetList
		group      errgroup.Group
	)
	group.Go(func() (err error) {
		nodes, err = c.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		return err
	})
	group.Go(func() (err error) {
		pods, err = c.client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
		return err
	})
	group.Go(func() (err error) {
		daemonSets, err = c.client.AppsV1().DaemonSets(namespace).List(ctx, metav1.ListOptions{LabelSelector: addonPods})
		return err
	})
	if err := group.Wait(); err != nil {
		return snapshot{}, fmt.Errorf("read the cluster's nodes and system pods: %w", err)
	}
	return newSnapshot(nodes.Items, pods.Items, daemonSets.Items), nil
}

func newSnapshot(nodes []corev1.Node, pods []corev1.Pod, daemonSets []appsv1.DaemonSet) snapshot {
	s := snapshot{nodes: map[string]*corev1.Node{}, pods: map[string][]*corev1.Pod{}, daemonSets: daemonSets}
	for i, node := range nodes {
		s.nodes[node.Name] = &nodes[i]
	}
	for i, pod := range pods {
		if pod.DeletionTimestamp == nil {
			s.pods[pod.Spec.NodeName] = append(s.pods[pod.Spec.NodeName], &pods[i])
		}
	}
	return s
}

// pod finds a pod on a node by a label, and prefers a ready one. It gives nil if there is none.
func (s snapshot) pod(node, label, value string) *corev1.Pod {
	var found *corev1.Pod
	for _, pod := range s.pods[node] {
		if pod.Labels[label] == value && !podReady(found) {
			found = pod
		}
	}
	return found
}

// serves reports whether an add-on works on a node. The pods of a node that went
// silent keep their last status, so the node counts too.
func (s snapshot) serves(node, app string) bool {
	return nodeReady(s.nodes[node]) && podReady(s.pod(node, appLabel, app))
}

func (s snapshot) dnsServes() bool {
	for node := range s.nodes {
		if s.serves(node, dnsApp) {
			return true
		}
	}
	return false
}

// daemons are the add-ons that run on every node.
func daemons(cluster protocol.Cluster) []string {
	if cluster.Foundation.Plugin == v1beta1.PluginFlannel {
		return []string{flannelName, kubeProxyName}
	}
	return []string{kubeProxyName}
}

// readyCondition is empty for a node that is nil or has yet to report.
func readyCondition(node *corev1.Node) corev1.NodeCondition {
	if node != nil {
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady {
				return condition
			}
		}
	}
	return corev1.NodeCondition{}
}

func nodeReady(node *corev1.Node) bool { return readyCondition(node).Status == corev1.ConditionTrue }

func kubeletGone(node *corev1.Node) bool {
	return readyCondition(node).Status == corev1.ConditionUnknown
}

func podReady(pod *corev1.Pod) bool {
	return pod != nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
