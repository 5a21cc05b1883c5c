package collector

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// NamespaceFinalizer keeps a deleted Namespace until it is empty.
const NamespaceFinalizer = "boatyard.io/empty-namespace"

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

// Resource is a kind whose objects are collected.
type Resource struct {
	schema.GroupVersionResource
	Kind string
}

func (r Resource) groupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

type object struct {
	*metav1.ObjectMeta
	resource Resource
}

func (o object) waitsFor(finalizer string) bool {
	return o.DeletionTimestamp != nil && slices.Contains(o.Finalizers, finalizer)
}

// action is one write: a deletion if propagation is set, else new owners and finalizers.
type action struct {
	object
	propagation metav1.DeletionPropagation
	owners      []metav1.OwnerReference
	finalizers  []string
}

// graph is every object at one moment.
type graph struct {
	kinds      map[schema.GroupKind]bool
	byUID      map[types.UID]object
	dependents map[types.UID][]object
	namespaces map[string]object
	occupied   map[string]bool
}

// decide returns the next write for each object that needs one. Deciding and writing
// in turn ends with nothing to collect, or with only others' finalizers in the way.
func decide(resources []Resource, objects []object) []action {
	g := graph{
		kinds: map[schema.GroupKind]bool{}, byUID: map[types.UID]object{}, dependents: map[types.UID][]object{},
		namespaces: map[string]object{}, occupied: map[string]bool{},
	}
	for _, r := range resources {
		g.kinds[r.groupKind()] = true
	}
	for _, o := range objects {
		g.byUID[o.UID] = o
		g.occupied[o.Namespace] = true
		if o.resource.groupKind() == namespaceKind {
			g.namespaces[o.Name] = o
		}
		for _, ref := range o.OwnerReferences {
			g.dependents[ref.UID] = append(g.dependents[ref.UID], o)
		}
	}
	var actions []action
	for _, o := range objects {
		if a, needed := g.next(o); needed {
			actions = append(actions, a)
		}
	}
	return actions
}

func (g graph) next(o object) (action, bool) {
	owners, abandoned := g.remainingOwners(o)
	if o.DeletionTimestamp == nil && (abandoned || g.evicted(o)) {
		return action{object: o, propagation: g.propagation(o)}, true
	}
	if abandoned {
		// It is on its way out. Its references stay, since they are what its owners wait on.
		owners = slices.DeleteFunc(slices.Clone(o.OwnerReferences), g.orphans)
	}
	finalizers := slices.DeleteFunc(slices.Clone(o.Finalizers), func(f string) bool { return g.finished(o, f) })
	changed := len(owners) != len(o.OwnerReferences) || len(finalizers) != len(o.Finalizers)
	return action{object: o, owners: owners, finalizers: finalizers}, changed
}

// remainingOwners returns the references that still hold, and whether o has lost
// all of its owners with none of them asking that it be kept.
func (g graph) remainingOwners(o object) (owners []metav1.OwnerReference, abandoned bool) {
	orphaned := false
	for _, ref := range o.OwnerReferences {
		owner, exists := g.byUID[ref.UID]
		switch {
		case !g.kinds[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()]:
			// An owner that cannot be looked up is not known to be gone.
			owners = append(owners, ref)
		case g.orphans(ref):
			orphaned = true
		case exists && !owner.waitsFor(metav1.FinalizerDeleteDependents):
			owners = append(owners, ref)
		}
	}
	return owners, len(o.OwnerReferences) > 0 && len(owners) == 0 && !orphaned
}

func (g graph) orphans(ref metav1.OwnerReference) bool {
	owner, exists := g.byUID[ref.UID]
	return exists && owner.waitsFor(metav1.FinalizerOrphanDependents)
}

// evicted also covers a missing namespace: a create can be admitted just before its namespace goes.
func (g graph) evicted(o object) bool {
	namespace, exists := g.namespaces[o.Namespace]
	return o.Namespace != "" && (!exists || namespace.DeletionTimestamp != nil)
}

// propagation honours a policy that o carries as a finalizer, and passes a foreground deletion on down.
func (g graph) propagation(o object) metav1.DeletionPropagation {
	awaited := slices.ContainsFunc(o.OwnerReferences, func(ref metav1.OwnerReference) bool {
		owner, exists := g.byUID[ref.UID]
		return exists && owner.waitsFor(metav1.FinalizerDeleteDependents)
	})
	switch {
	case slices.Contains(o.Finalizers, metav1.FinalizerOrphanDependents):
		return metav1.DeletePropagationOrphan
	case slices.Contains(o.Finalizers, metav1.FinalizerDeleteDependents), awaited && len(g.dependents[o.UID]) > 0:
		return metav1.DeletePropagationForeground
	default:
		return metav1.DeletePropagationBackground
	}
}

// finished reports whether finalizer is the collector's and its work is done.
func (g graph) finished(o object, finalizer string) bool {
	if o.DeletionTimestamp == nil {
		return false
	}
	switch finalizer {
	case metav1.FinalizerOrphanDependents:
		return len(g.dependents[o.UID]) == 0
	case metav1.FinalizerDeleteDependents:
		// A dependent that itself waits for o would hold it for ever.
		return !slices.ContainsFunc(g.blockers(o), func(d object) bool { return !g.awaits(d, o, map[types.UID]bool{}) })
	case NamespaceFinalizer:
		return o.resource.groupKind() == namespaceKind && !g.occupied[o.Name]
	default:
		return false
	}
}

// blockers returns the dependents that a foreground deletion of o waits for.
func (g graph) blockers(o object) []object {
	return slices.DeleteFunc(slices.Clone(g.dependents[o.UID]), func(d object) bool {
		return !slices.ContainsFunc(d.OwnerReferences, func(ref metav1.OwnerReference) bool {
			return ref.UID == o.UID && ptr.Deref(ref.BlockOwnerDeletion, false)
		})
	})
}

// awaits reports whether a chain of foreground deletions leads from o to target.
func (g graph) awaits(o, target object, seen map[types.UID]bool) bool {
	if seen[o.UID] || !o.waitsFor(metav1.FinalizerDeleteDependents) {
		return false
	}
	seen[o.UID] = true
	return slices.ContainsFunc(g.blockers(o), func(d object) bool { return d.UID == target.UID || g.awaits(d, target, seen) })
}
