package openapi

import (
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Definitions describes every built-in type that the API serves, under its Kubernetes name.
func Definitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	all := apiextensions.GetOpenAPIDefinitions(ref)
	for name, definition := range GetOpenAPIDefinitions(func(name string) spec.Ref { return ref(modelName(name)) }) {
		for i, dependency := range definition.Dependencies {
			definition.Dependencies[i] = modelName(dependency)
		}
		all[modelName(name)] = definition
	}
	return all
}

// modelName translates the Go import paths that openapi-gen gives to the
// stand-ins, and to types of packages that are not among its inputs.
func modelName(name string) string {
	if !strings.Contains(name, "/") {
		return name
	}
	return util.ToRESTFriendlyName(strings.Replace(name, "boatyard.io/boatyard/internal/apiserver/core/openapi/served", "k8s.io/api/core/v1", 1))
}
