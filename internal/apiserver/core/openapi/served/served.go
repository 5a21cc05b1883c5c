package served

import corev1 "k8s.io/api/core/v1"

// Secret holds credentials. It is encrypted in the store, and its values may total 1 MiB.
type Secret corev1.Secret

// SecretList is a list of Secrets.
type SecretList corev1.SecretList

// ConfigMap holds settings or files that are not secret. Its values may total 1 MiB.
type ConfigMap corev1.ConfigMap

// ConfigMapList is a list of ConfigMaps.
type ConfigMapList corev1.ConfigMapList

// Namespace is a scope for names. Deleting it deletes everything in it.
type Namespace corev1.Namespace

// NamespaceList is a list of Namespaces.
type NamespaceList corev1.NamespaceList

// NamespaceSpec is the wished state of a Namespace.
type NamespaceSpec corev1.NamespaceSpec

// NamespaceStatus is the observed state of a Namespace.
type NamespaceStatus corev1.NamespaceStatus

// NamespaceCondition is one aspect of the state of a Namespace.
type NamespaceCondition corev1.NamespaceCondition

// Event reports something that happened to an object. It is kept for a limited time.
type Event corev1.Event

// EventList is a list of Events.
type EventList corev1.EventList

// EventSeries counts the repeats of an Event.
type EventSeries corev1.EventSeries

// EventSource is the reporter of an Event.
type EventSource corev1.EventSource

// ObjectReference identifies an object.
// +structType=atomic
type ObjectReference corev1.ObjectReference
