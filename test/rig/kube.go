//go:build lab

package rig

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

// Kube reaches the installed cluster as a user does, with "boatyard kubeconfig".
func (r *Rig) Kube() *kubernetes.Clientset {
	r.T.Helper()
	return r.KubeFrom(r.Run("kubeconfig", Name).Stdout(), "")
}

// KubeFrom makes a client from a kubeconfig, at another server if one is given.
func (r *Rig) KubeFrom(kubeconfig, server string) *kubernetes.Clientset {
	r.T.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
	r.Must(err)
	if server != "" {
		config.Host = server
	}
	config.QPS, config.Timeout = -1, 10*time.Second
	client, err := kubernetes.NewForConfig(config)
	r.Must(err)
	return client
}

// AwaitReady waits until there are this many nodes, all Ready, and every replica of CoreDNS
// is available. That is where the plain script ends.
func (r *Rig) AwaitReady(kube *kubernetes.Clientset, nodes int) {
	r.T.Helper()
	r.Eventually("the nodes and DNS are ready", func() error {
		dns, err := kube.AppsV1().Deployments(metav1.NamespaceSystem).Get(r.T.Context(), "coredns", metav1.GetOptions{})
		if err != nil {
			return err
		}
		if !Available(dns) {
			return fmt.Errorf("%d replicas of CoreDNS are available", dns.Status.AvailableReplicas)
		}
		list, err := kube.CoreV1().Nodes().List(r.T.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		ready := 0
		for _, node := range list.Items {
			for _, condition := range node.Status.Conditions {
				if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue {
					ready++
				}
			}
		}
		if ready != nodes || len(list.Items) != nodes {
			return fmt.Errorf("%d of %d nodes are ready, want %d", ready, len(list.Items), nodes)
		}
		return nil
	})
}

// Available reports whether all of a Deployment's replicas are.
func Available(deployment *appsv1.Deployment) bool {
	return deployment.Status.AvailableReplicas == *deployment.Spec.Replicas
}
