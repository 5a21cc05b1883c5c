package core

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"boatyard.io/boatyard/internal/apiserver/collector"
)

var namespaces = kind[*corev1.Namespace]{
	empty:         &corev1.Namespace{},
	emptyList:     &corev1.NamespaceList{},
	plural:        "namespaces",
	shortNames:    []string{"ns"},
	clusterScoped: true,
	columns: []column[*corev1.Namespace]{
		nameColumn[*corev1.Namespace](),
		{name: "Status", cell: func(n *corev1.Namespace) string { return string(phase(n)) }},
		ageColumn[*corev1.Namespace](),
	},
	validName:  validation.ValidateNamespaceName,
	defaults:   func(n *corev1.Namespace) { n.Status = corev1.NamespaceStatus{Phase: phase(n)} },
	prepare:    prepareNamespace,
	selectable: func(n *corev1.Namespace) fields.Set { return fields.Set{"status.phase": string(phase(n))} },
}

// phase is derived at every read, so deleting a Namespace is one write like any other deletion.
func phase(n *corev1.Namespace) corev1.NamespacePhase {
	if n.DeletionTimestamp != nil {
		return corev1.NamespaceTerminating
	}
	return corev1.NamespaceActive
}

func prepareNamespace(n *corev1.Namespace) {
	metav1.SetMetaDataLabel(&n.ObjectMeta, corev1.LabelMetadataName, n.Name)
	if n.DeletionTimestamp == nil && !slices.Contains(n.Finalizers, collector.NamespaceFinalizer) {
		n.Finalizers = append(n.Finalizers, collector.NamespaceFinalizer)
	}
}
