package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/wish"
)

// syncMembers leaves one Member for each seat, and no other.
func (p *pass) syncMembers(ctx context.Context, cluster *v1beta1.Cluster, seats []wish.Seat) error {
	var list v1beta1.MemberList
	if err := p.API.List(ctx, &list, ownedBy(cluster)...); err != nil {
		return err
	}
	surplus := map[string]*v1beta1.Member{}
	for i := range list.Items {
		surplus[list.Items[i].Name] = &list.Items[i]
	}
	for _, seat := range seats {
		wanted := &v1beta1.Member{
			ObjectMeta: childOf(cluster, v1beta1.MemberName(cluster.Name, seat.Host.Name)),
			Spec:       v1beta1.MemberSpec{Cluster: cluster.Name, Host: seat.Host.Name, Pool: seat.Pool, Roles: seat.Roles, Zone: seat.Zone},
		}
		stored := surplus[wanted.Name]
		delete(surplus, wanted.Name)
		var err error
		switch {
		case stored == nil:
			err = p.API.Create(ctx, wanted)
		case !equality.Semantic.DeepEqual(stored.Spec, wanted.Spec) || !metav1.IsControlledBy(stored, cluster):
			stored.Spec, stored.OwnerReferences = wanted.Spec, wanted.OwnerReferences
			err = p.API.Update(ctx, stored)
		}
		if err != nil {
			return err
		}
	}
	for _, member := range surplus {
		if err := p.API.Delete(ctx, member); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func childOf(cluster *v1beta1.Cluster, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       cluster.Namespace,
		Name:            name,
		Labels:          map[string]string{v1beta1.ClusterLabel: cluster.Name},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(cluster, v1beta1.GroupVersion.WithKind(v1beta1.KindCluster))},
	}
}

func ownedBy(cluster *v1beta1.Cluster) []client.ListOption {
	return []client.ListOption{client.InNamespace(cluster.Namespace), client.MatchingLabels{v1beta1.ClusterLabel: cluster.Name}}
}
