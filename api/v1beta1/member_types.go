package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Conditions of a Member.
const (
	MemberJoined = "Joined"
	MemberReady  = "Ready"
)

// Phases of a Member.
const (
	MemberPending  Phase = "Pending"
	MemberRunning  Phase = "Running"
	MemberNotReady Phase = "NotReady"
)

// Member is one host's place in one cluster. The cluster's controller makes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=boatyard
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Host",type=string,JSONPath=`.spec.host`
// +kubebuilder:printcolumn:name="Roles",type=string,JSONPath=`.spec.roles`
// +kubebuilder:printcolumn:name="Zone",type=string,JSONPath=`.spec.zone`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Member struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the place.
	Spec MemberSpec `json:"spec"`
	// Status says how the host fills it.
	// +optional
	Status MemberStatus `json:"status,omitzero"`
}

// MemberSpec is a host's place in a cluster.
type MemberSpec struct {
	// Cluster is the name of the Cluster.
	Cluster string `json:"cluster"`
	// Host is the name of the Host and of its node.
	Host string `json:"host"`
	// Pool is the pool that the host is in.
	Pool string `json:"pool"`
	// Roles are the host's jobs.
	Roles Roles `json:"roles"`
	// Zone is the host's label topology.kubernetes.io/zone.
	// +optional
	Zone string `json:"zone,omitempty"`
}

// MemberStatus says how a host fills its place.
type MemberStatus struct {
	Progress `json:",inline"`

	// Version is the Kubernetes version on the host.
	// +optional
	Version string `json:"version,omitempty"`
	// Address is the host's address in the cluster.
	// +optional
	Address string `json:"address,omitempty"`
}

// MemberList is a list of Members.
// +kubebuilder:object:root=true
type MemberList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Member `json:"items"`
}

// Progress gives the step engine its part of the status.
func (m *Member) Progress() *Progress { return &m.Status.Progress }

// MemberName is the name of a host's Member in a cluster. A cluster's name has no dot, so no two are alike.
func MemberName(cluster, host string) string { return cluster + "." + host }
