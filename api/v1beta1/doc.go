// Package v1beta1 holds the boatyard.io/v1beta1 objects. The CRDs in config/crd
// and the API reference in docs are generated from these types.
//
// +kubebuilder:object:generate=true
// +groupName=boatyard.io
package v1beta1
