package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TemplateValid is the condition of a ClusterTemplate.
const TemplateValid = "Valid"

// Phases of a ClusterTemplate.
const (
	TemplateAvailable Phase = "Available"
	TemplateInvalid   Phase = "Invalid"
)

// ClusterTemplate is a kind of cluster. Its name is the id that a Cluster's spec.template holds.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=boatyard,shortName=template;templates
// +kubebuilder:printcolumn:name="Min nodes",type=integer,JSONPath=`.spec.minNodes`
// +kubebuilder:printcolumn:name="Max nodes",type=integer,JSONPath=`.spec.maxNodes`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Description",type=string,JSONPath=`.spec.description`
type ClusterTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec describes the kind of cluster.
	Spec ClusterTemplateSpec `json:"spec"`
	// Status says whether the template can be used.
	// +optional
	Status ClusterTemplateStatus `json:"status,omitzero"`
}

// ClusterTemplateSpec describes a kind of cluster.
type ClusterTemplateSpec struct {
	// DisplayName is the name for people.
	// +optional
	DisplayName string `json:"displayName,omitempty"`
	// Description says in a line what the template is for.
	// +optional
	Description string `json:"description,omitempty"`
	// Details is the longer description, as plain text.
	// +optional
	Details string `json:"details,omitempty"`
	// Logo is a picture, as a data URI.
	// +optional
	Logo string `json:"logo,omitempty"`
	// MinNodes is the fewest hosts that a cluster may have.
	// +kubebuilder:validation:Minimum=1
	MinNodes int32 `json:"minNodes"`
	// MaxNodes is the most hosts that a cluster may have. Without it there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxNodes int32 `json:"maxNodes,omitempty"`
	// ControlPlanes lists the numbers of control-plane hosts that a new cluster may have.
	// Without it, any number is allowed.
	// +optional
	// +listType=set
	ControlPlanes []int32 `json:"controlPlanes,omitempty"`
	// Topology is the smallest cluster of this kind. It gives the default roles: a pool
	// without roles takes those of the group in the same position, or is a pool of workers.
	// +listType=atomic
	Topology []NodeGroup `json:"topology"`
	// Parameters are the settings that a Cluster may give in spec.parameters.
	// +optional
	// +listType=map
	// +listMapKey=name
	Parameters []Parameter `json:"parameters,omitempty"`
}

// NodeGroup is a number of hosts with the same roles.
type NodeGroup struct {
	// Name is the default name of the group's pool.
	Name string `json:"name"`
	// Roles are the jobs of each host.
	Roles Roles `json:"roles"`
	// Count is the number of hosts to start with.
	// +kubebuilder:validation:Minimum=0
	Count int32 `json:"count"`
}

// Component is a program of a cluster that can be configured.
// +kubebuilder:validation:Enum=kube-apiserver;kube-controller-manager;kube-scheduler;etcd;kubelet;kube-proxy;flannel
type Component string

// The components.
const (
	APIServer         Component = "kube-apiserver"
	ControllerManager Component = "kube-controller-manager"
	Scheduler         Component = "kube-scheduler"
	Etcd              Component = "etcd"
	Kubelet           Component = "kubelet"
	KubeProxy         Component = "kube-proxy"
	Flannel           Component = "flannel"
)

// ParameterType says how a parameter's value is read.
// +kubebuilder:validation:Enum=string;integer;boolean;duration;cidr;enum
type ParameterType string

// The types of parameters.
const (
	ParameterString   ParameterType = "string"
	ParameterInteger  ParameterType = "integer"
	ParameterBoolean  ParameterType = "boolean"
	ParameterDuration ParameterType = "duration"
	ParameterCIDR     ParameterType = "cidr"
	ParameterEnum     ParameterType = "enum"
)

// Parameter declares a setting. Its value reaches the component as the flag of the same
// name, except for the few names that Boatyard itself acts on.
type Parameter struct {
	// Name is the key in a Cluster's spec.parameters.
	Name string `json:"name"`
	// Component is the program that the setting is for.
	Component Component `json:"component"`
	// Type says how the value is read.
	Type ParameterType `json:"type"`
	// Default is the value when a Cluster gives none. Without it the component keeps its own.
	// +optional
	Default string `json:"default,omitempty"`
	// Description says what the setting does.
	// +optional
	Description string `json:"description,omitempty"`
	// Minimum is the lowest value of an integer or a duration.
	// +optional
	Minimum string `json:"minimum,omitempty"`
	// Maximum is the highest value of an integer or a duration.
	// +optional
	Maximum string `json:"maximum,omitempty"`
	// Values are the choices of an enum.
	// +optional
	// +listType=set
	Values []string `json:"values,omitempty"`
}

// ClusterTemplateStatus says whether a template can be used.
type ClusterTemplateStatus struct {
	Progress `json:",inline"`
}

// ClusterTemplateList is a list of ClusterTemplates.
// +kubebuilder:object:root=true
type ClusterTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []ClusterTemplate `json:"items"`
}

// Progress gives the step engine its part of the status.
func (t *ClusterTemplate) Progress() *Progress { return &t.Status.Progress }
