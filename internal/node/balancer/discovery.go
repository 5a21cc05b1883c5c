package balancer

import (
	"context"
	"net/netip"
	"os"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	discoveryclient "k8s.io/client-go/kubernetes/typed/discovery/v1"
	"k8s.io/client-go/tools/clientcmd"
)

// watchLifetime is how long one watch lasts. Each reads the kubelet's credentials
// anew, and begins with the current list.
const watchLifetime = 10 * time.Minute

// discover keeps the memory and the pool in line with the servers that the API lists,
// until ctx ends. It reaches the API at endpoint, which is the balancer itself.
func discover(ctx context.Context, kubeconfig, endpoint string, known *memory, servers *pool) {
	var lastFailure string
	for {
		err := watchServers(ctx, kubeconfig, endpoint, func(listed []netip.AddrPort) {
			lastFailure = ""
			known.observe(listed, time.Now())
			known.save()
			servers.set(ctx, known.addresses())
		})
		if !sleep(ctx, servers.timing.rewatch) {
			return
		}
		if err != nil && err.Error() != lastFailure {
			lastFailure = err.Error()
			servers.log.Info("cannot learn the API servers for now", "reason", err)
		}
	}
}

func watchServers(ctx context.Context, kubeconfig, endpoint string, onList func([]netip.AddrPort)) error {
	if _, err := os.Stat(kubeconfig); err != nil {
		return err
	}
	// The kubelet of a control plane is pointed at its own API server, which may be the one that is down.
	config, err := clientcmd.BuildConfigFromFlags("https://"+endpoint, kubeconfig)
	if err != nil {
		return err
	}
	client, err := discoveryclient.NewForConfig(config)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, watchLifetime)
	defer cancel()
	// Nodes may read this one slice only, and RBAC takes its name from the selector.
	watcher, err := client.EndpointSlices(metav1.NamespaceDefault).Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=kubernetes"})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type == watch.Error && ctx.Err() == nil {
			return apierrors.FromObject(event.Object)
		}
		if slice, ok := event.Object.(*discoveryv1.EndpointSlice); ok && event.Type != watch.Deleted {
			onList(listedServers(slice))
		}
	}
	return nil
}

func listedServers(slice *discoveryv1.EndpointSlice) []netip.AddrPort {
	if len(slice.Ports) == 0 || slice.Ports[0].Port == nil {
		return nil
	}
	var servers []netip.AddrPort
	for _, endpoint := range slice.Endpoints {
		for _, text := range endpoint.Addresses {
			if address, err := netip.ParseAddr(text); err == nil {
				servers = append(servers, netip.AddrPortFrom(address, uint16(*slice.Ports[0].Port)))
			}
		}
	}
	return servers
}
