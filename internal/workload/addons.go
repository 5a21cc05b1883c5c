package workload

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	rbac "k8s.io/client-go/applyconfigurations/rbac/v1"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/protocol"
)

// EnsureAddons puts in the cluster what Boatyard adds to kubeadm's own objects.
func (c *Cluster) EnsureAddons(ctx context.Context, cluster protocol.Cluster, log func(string)) error {
	var group errgroup.Group
	if cluster.Foundation.NodeEndpoint == protocol.LocalEndpoint {
		log("letting the nodes' balancers see the control planes")
		group.Go(func() error { return c.ensureBalancerAccess(ctx) })
	}
	if cluster.Foundation.Plugin == v1beta1.PluginFlannel {
		log("applying flannel")
		group.Go(func() error { return c.ensureFlannel(ctx, cluster) })
	}
	proxyErr := c.configureKubeProxy(ctx, cluster.Components.KubeProxy, log)
	return errors.Join(group.Wait(), proxyErr)
}

func (c *Cluster) ensureBalancerAccess(ctx context.Context) error {
	role, binding := balancerAccess()
	if err := apply(ctx, "the balancers' Role", c.client.RbacV1().Roles(*role.Namespace).Apply, role); err != nil {
		return err
	}
	return apply(ctx, "the balancers' RoleBinding", c.client.RbacV1().RoleBindings(*binding.Namespace).Apply, binding)
}

// balancerAccess lets nodes read the one EndpointSlice that lists the API servers.
func balancerAccess() (*rbac.RoleApplyConfiguration, *rbac.RoleBindingApplyConfiguration) {
	const name = "boatyard:balancer"
	role := rbac.Role(name, metav1.NamespaceDefault).WithLabels(managed()).WithRules(rbac.PolicyRule().
		WithAPIGroups("discovery.k8s.io").WithResources("endpointslices").WithResourceNames("kubernetes").WithVerbs("watch"))
	binding := rbac.RoleBinding(name, metav1.NamespaceDefault).WithLabels(managed()).
		WithRoleRef(rbac.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind("Role").WithName(name)).
		WithSubjects(rbac.Subject().WithAPIGroup(rbacv1.GroupName).WithKind(rbacv1.GroupKind).WithName("system:nodes"))
	return role, binding
}

func managed() map[string]string { return map[string]string{managedByLabel: fieldManager} }

// apply sends one object with the Apply method of its typed client.
func apply[Wish, Object any](ctx context.Context, what string, send func(context.Context, Wish, metav1.ApplyOptions) (Object, error), wish Wish) error {
	err := retry(ctx, transientOrMissing, func() error {
		_, err := send(ctx, wish, applyOptions)
		return err
	})
	if err != nil {
		return fmt.Errorf("apply %s: %w", what, err)
	}
	return nil
}
