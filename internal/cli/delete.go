package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/controller/host"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/fleet"
	"boatyard.io/boatyard/internal/manager"
	"boatyard.io/boatyard/internal/template"
	"boatyard.io/boatyard/internal/wish"
)

func (a *app) deleteCommand() *cobra.Command {
	var yes, keep bool
	command := &cobra.Command{
		Use:   "delete [KIND] NAME...",
		Short: "Remove a cluster from its hosts, or delete another object",
		Long: `Remove a cluster from its hosts, or delete another object.

Deleting a cluster erases Kubernetes and its data on every host, and frees the hosts.
Deleting a host only makes Boatyard forget it.`,
		Example:           "  boatyard delete shop\n  boatyard delete shop --keep-running\n  boatyard delete host n4 n5",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeKindAndName,
		RunE: a.connected(func(ctx context.Context, s *session, args []string) error {
			k, names, err := s.kindAndNames(ctx, args)
			if err != nil {
				return err
			}
			objects, err := s.findAll(ctx, k, names)
			if err != nil {
				return err
			}
			if k.resource == clusterKind.resource {
				return s.deleteClusters(ctx, objects, keep, yes)
			}
			for _, object := range objects {
				if err := s.mayDelete(ctx, object); err != nil {
					return err
				}
			}
			if err := s.confirm(ctx, yes, "This deletes %s.", listed(k.words[0], names)); err != nil {
				return err
			}
			return s.deleteObjects(ctx, k, objects)
		}),
	}
	addYesFlag(command, &yes)
	command.Flags().BoolVar(&keep, "keep-running", false, "delete only the Cluster object; its keys and claims stay, so applying it again takes it back")
	return command
}

func (s *session) deleteClusters(ctx context.Context, objects []client.Object, keep, yes bool) error {
	snapshot, err := wish.Load(ctx, s.api, s.namespace)
	if err != nil {
		return err
	}
	policy := v1beta1.DeletionReset
	if keep {
		policy = v1beta1.DeletionKeep
	}
	for _, object := range objects {
		warning := fmt.Sprintf("This deletes the record of the cluster %s, and changes no host.", object.GetName())
		if hosts := hostsOf(object.(*v1beta1.Cluster), snapshot); !keep && len(hosts) > 0 {
			warning = fmt.Sprintf("This erases the cluster %s and all its data on %s.", object.GetName(), listed("host", hosts))
		}
		if err := s.confirm(ctx, yes, "%s", warning); err != nil {
			return err
		}
	}
	var targets []client.ObjectKey
	since := time.Now()
	for _, object := range objects {
		cluster := object.(*v1beta1.Cluster)
		before := cluster.DeepCopy()
		cluster.Spec.DeletionPolicy = policy
		// No controller may have seen the Cluster yet, and unheld it would go without its reset.
		if cluster.DeletionTimestamp == nil && len(hostsOf(cluster, snapshot)) > 0 {
			controllerutil.AddFinalizer(cluster, v1beta1.Finalizer)
		}
		if err := s.api.Patch(ctx, cluster, client.MergeFrom(before)); err != nil {
			return err
		}
		if err := s.api.Delete(ctx, cluster); client.IgnoreNotFound(err) != nil {
			return err
		}
		// The request comes after the deletion, where it cannot be taken for a request to apply.
		if err := s.askAgain(ctx, cluster); client.IgnoreNotFound(err) != nil {
			return err
		}
		targets = append(targets, client.ObjectKeyFromObject(cluster))
	}
	return s.converge(ctx, targets, since)
}

// hostsOf names the hosts that a cluster answers for. A draft that was never anything else
// has none, even if it bears the name of a cluster that was left running.
func hostsOf(cluster *v1beta1.Cluster, snapshot *wish.Snapshot) (names []string) {
	if cluster.Spec.Draft && !controllerutil.ContainsFinalizer(cluster, v1beta1.Finalizer) {
		return nil
	}
	for _, host := range fleet.Claimed(cluster, snapshot) {
		names = append(names, host.Name)
	}
	return names
}

// mayDelete spares the user a deletion that would hang, or be undone at once.
func (s *session) mayDelete(ctx context.Context, object client.Object) error {
	switch object := object.(type) {
	case *v1beta1.Host:
		cluster, err := host.UsedBy(ctx, s.api, object)
		if cluster == nil {
			return err
		}
		if cluster.DeletionTimestamp != nil {
			return badInput{beingDeleted(s.app, cluster.Name)}
		}
		return badInput{fault.New("the cluster %s uses the host %s", cluster.Name, object.Name).WithFix("take it out of its pool and apply, or delete the cluster")}
	case *v1beta1.Member:
		return badInput{fault.New("a member follows from its cluster's pools").WithFix("take the host %s out of its pool, and apply", object.Spec.Host)}
	case *v1beta1.ClusterTemplate:
		if template.IsBuiltIn(object) {
			return badInput{fault.New("the template %s is built in", object.Name).WithFix("to replace it, apply one of your own with that name")}
		}
	}
	return nil
}

func (s *session) deleteObjects(ctx context.Context, k kind, objects []client.Object) error {
	var lines []string
	for _, object := range objects {
		if err := s.api.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return err
		}
		lines = append(lines, fmt.Sprintf("%s %s is deleted", k.words[0], object.GetName()))
	}
	if err := manager.Settle(ctx, s.api, s.namespace); err != nil {
		return err
	}
	return s.result(objects, lines...)
}
