package workload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/protocol"
)

const (
	// ownedAnnotation lists the labels and taints that Boatyard set. Server-side apply
	// cannot keep that record: it gives all of a node's taints to one owner.
	ownedAnnotation = "boatyard.io/node-settings"
	ownedVersion    = 1
	// controlPlaneTaint is kubeadm's, as key:effect.
	controlPlaneTaint = "node-role.kubernetes.io/control-plane:NoSchedule"
)

// owned is the format of ownedAnnotation.
type owned struct {
	Version int      `json:"version"`
	Labels  []string `json:"labels,omitempty"`
	Taints  []string `json:"taints,omitempty"`
}

// SyncNodes gives each node its labels and taints, and leaves those of others alone.
// Its error joins one *NodeError for each node that failed.
func (c *Cluster) SyncNodes(ctx context.Context, machines []protocol.Machine, log func(string)) error {
	machines = onlyNodes(machines)
	changed, failures := make([]bool, len(machines)), make([]error, len(machines))
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i, machine := range machines {
		group.Go(func() error {
			// kubeadm may return from a join before the kubelet has registered.
			err := retry(ctx, transientOrMissing, func() (err error) {
				changed[i], err = c.editNode(ctx, machine.Name, func(node *corev1.Node) error { return applySettings(node, machine) })
				return err
			})
			if apierrors.IsNotFound(err) {
				err = errNotJoined
			}
			if err != nil {
				failures[i] = &NodeError{Node: machine.Name, Err: fmt.Errorf("set its labels and taints: %w", err)}
			}
			return failures[i]
		})
	}
	failed := group.Wait()
	for i, machine := range machines {
		if changed[i] {
			log("set the labels and taints of node " + machine.Name)
		}
	}
	if failed != nil {
		return errors.Join(failures...)
	}
	return nil
}

// editNode writes what edit changes, if anything. It fails with a conflict if the
// node has changed since it was read.
func (c *Cluster) editNode(ctx context.Context, name string, edit func(*corev1.Node) error) (changed bool, err error) {
	nodes := c.client.CoreV1().Nodes()
	before, err := nodes.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false, err
	}
	after := before.DeepCopy()
	if err := edit(after); err != nil || equality.Semantic.DeepEqual(before, after) {
		return false, err
	}
	// Unlike an update, a patch keeps the fields of a newer Kubernetes. The
	// resourceVersion is made to differ so that the patch holds it, as a precondition.
	before.ResourceVersion = ""
	beforeJSON, beforeErr := json.Marshal(before)
	afterJSON, afterErr := json.Marshal(after)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return false, err
	}
	patch, err := strategicpatch.CreateTwoWayMergePatch(beforeJSON, afterJSON, corev1.Node{})
	if err != nil {
		return false, err
	}
	_, err = nodes.Patch(ctx, name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	return err == nil, err
}

func applySettings(node *corev1.Node, machine protocol.Machine) error {
	// A run may have begun to drain a node that is wished again.
	uncordon(node)
	stale := owned{Version: ownedVersion}
	if text, found := node.Annotations[ownedAnnotation]; found {
		if err := json.Unmarshal([]byte(text), &stale); err != nil {
			return fault.New("its annotation %s is damaged: %w", ownedAnnotation, err).
				WithFix("remove it: kubectl annotate node %s %s-", node.Name, ownedAnnotation)
		}
		if stale.Version != ownedVersion {
			return fault.New("its annotation %s has format %d, and this Boatyard reads format %d", ownedAnnotation, stale.Version, ownedVersion).
				WithFix(fixNewerFormat)
		}
	}
	if machine.Roles.Has(v1beta1.RoleControlPlane) && machine.Roles.Has(v1beta1.RoleWorker) {
		stale.Labels = append(stale.Labels, corev1.LabelNodeExcludeBalancers)
		stale.Taints = append(stale.Taints, controlPlaneTaint)
	}

	wished := owned{Version: ownedVersion, Labels: slices.Sorted(maps.Keys(machine.Node.Labels))}
	for _, key := range stale.Labels {
		delete(node.Labels, key)
	}
	for key, value := range machine.Node.Labels {
		metav1.SetMetaDataLabel(&node.ObjectMeta, key, value)
	}

	for _, taint := range machine.Node.Taints {
		wished.Taints = append(wished.Taints, taintID(taint))
		if i := slices.IndexFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) }); i >= 0 {
			node.Spec.Taints[i].Value = taint.Value
		} else {
			node.Spec.Taints = append(node.Spec.Taints, taint)
		}
	}
	slices.Sort(wished.Taints)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return slices.Contains(stale.Taints, taintID(t)) && !slices.Contains(wished.Taints, taintID(t))
	})

	record, err := json.Marshal(wished)
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, ownedAnnotation, string(record))
	return err
}

func taintID(taint corev1.Taint) string { return taint.Key + ":" + string(taint.Effect) }

// DeleteNode removes a node from the API. One that is gone already is fine.
func (c *Cluster) DeleteNode(ctx context.Context, node string) error {
	err := retry(ctx, transient, func() error {
		return ignoreNotFound(c.client.CoreV1().Nodes().Delete(ctx, node, metav1.DeleteOptions{}))
	})
	if err != nil {
		return fmt.Errorf("delete node %s: %w", node, err)
	}
	return nil
}

func onlyNodes(machines []protocol.Machine) []protocol.Machine {
	return slices.DeleteFunc(slices.Clone(machines), func(m protocol.Machine) bool { return !m.Roles.IsNode() })
}
