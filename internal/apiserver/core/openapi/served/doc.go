// Package served is input for openapi-gen, which otherwise describes all of
// core/v1 or nothing. Each type stands for the core/v1 type of the same name.
//
// +k8s:openapi-gen=true
package served
