package workload

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apps "k8s.io/client-go/applyconfigurations/apps/v1"
	core "k8s.io/client-go/applyconfigurations/core/v1"

	"boatyard.io/boatyard/api/v1beta1"
)

const kubeProxyName = "kube-proxy"

// configureKubeProxy owns only the fields that it adds to kubeadm's DaemonSet, so the
// API server takes away those that a later wish leaves out.
func (c *Cluster) configureKubeProxy(ctx context.Context, settings v1beta1.ComponentSettings, log func(string)) error {
	daemonSets, wish := c.client.AppsV1().DaemonSets(namespace), kubeProxyExtras(settings)
	err := retry(ctx, transientOrMissing, func() error {
		current, err := daemonSets.Get(ctx, kubeProxyName, metav1.GetOptions{})
		if apierrors.IsNotFound(err) && wish.Spec == nil {
			return nil
		}
		if err != nil {
			return err
		}
		owned, err := apps.ExtractDaemonSet(current, fieldManager)
		if err != nil || reflect.DeepEqual(owned.Spec, wish.Spec) {
			return err
		}
		log("changing kube-proxy's arguments and volumes")
		_, err = daemonSets.Apply(ctx, wish, applyOptions)
		return err
	})
	if err != nil {
		return fmt.Errorf("configure kube-proxy: %w", err)
	}
	return nil
}

func kubeProxyExtras(settings v1beta1.ComponentSettings) *apps.DaemonSetApplyConfiguration {
	daemons := apps.DaemonSet(kubeProxyName, namespace)
	if len(settings.ExtraArgs) == 0 && len(settings.ExtraVolumes) == 0 {
		return daemons
	}
	// kubeadm puts its own flags in the command, which leaves the arguments free.
	pod, container := core.PodSpec(), core.Container().WithName(kubeProxyName)
	for _, arg := range settings.ExtraArgs {
		// The kubelet would expand $(NAME).
		container.WithArgs(strings.ReplaceAll("--"+arg.Name+"="+arg.Value, "$", "$$"))
	}
	for _, volume := range settings.ExtraVolumes {
		// The prefix keeps clear of kubeadm's volumes.
		name := "extra-" + volume.Name
		pod.WithVolumes(core.Volume().WithName(name).WithHostPath(core.HostPathVolumeSource().WithPath(volume.HostPath)))
		mount := core.VolumeMount().WithName(name).WithMountPath(volume.MountPath)
		if volume.ReadOnly {
			mount.WithReadOnly(true)
		}
		container.WithVolumeMounts(mount)
	}
	return daemons.WithSpec(apps.DaemonSetSpec().WithTemplate(core.PodTemplateSpec().WithSpec(pod.WithContainers(container))))
}
