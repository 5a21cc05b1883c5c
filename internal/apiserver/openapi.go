package apiserver

import (
	"fmt"
	"net/http"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/server/mux"
	"k8s.io/apiserver/pkg/server/routes"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/handler"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// documents serves /openapi. Only kubectl and its like read it, so it is built on
// demand; the generic server would build it at the start of every command.
type documents struct {
	api *api
	v2  *common.Config
	v3  *common.OpenAPIV3Config

	mu        sync.Mutex
	handler   http.Handler
	builtFrom []*apiextensionsv1.CustomResourceDefinition
}

func (d *documents) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	current, err := d.current()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	current.ServeHTTP(w, r)
}

func (d *documents) current() (http.Handler, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	// The informer replaces an object that changes, so comparing pointers is enough.
	if crds := d.api.servedCRDs(); d.handler == nil || !slices.Equal(crds, d.builtFrom) {
		built, err := d.build(crds)
		if err != nil {
			return nil, fmt.Errorf("building the OpenAPI documents: %w", err)
		}
		d.handler, d.builtFrom = built, crds
	}
	return d.handler, nil
}

func (d *documents) build(crds []*apiextensionsv1.CustomResourceDefinition) (http.Handler, error) {
	var customV2 []*spec.Swagger
	customV3 := map[schema.GroupVersion][]*spec3.OpenAPI{}
	for _, crd := range crds {
		for _, version := range servedVersions(crd) {
			v2, err := builder.BuildOpenAPIV2(crd, version.Version, builder.Options{V2: true, IncludeSelectableFields: true})
			if err != nil {
				return nil, err
			}
			v3, err := builder.BuildOpenAPIV3(crd, version.Version, builder.Options{IncludeSelectableFields: true})
			if err != nil {
				return nil, err
			}
			v2.Definitions = handler.PruneDefaults(v2.Definitions)
			customV2, customV3[version] = append(customV2, v2), append(customV3[version], v3)
		}
	}

	paths := mux.NewPathRecorderMux("openapi")
	builtIn, container := routes.OpenAPI{Config: d.v2, V3Config: d.v3}, d.api.GenericAPIServer.Handler.GoRestfulContainer
	serviceV3 := builtIn.InstallV3(container, paths)
	for version, specs := range customV3 {
		merged, err := builder.MergeSpecsV3(specs...)
		if err != nil {
			return nil, err
		}
		serviceV3.UpdateGroupVersion("apis/"+version.String(), merged)
	}
	serviceV2, static := builtIn.InstallV2(container, paths)
	merged, err := builder.MergeSpecs(static, customV2...)
	if err != nil {
		return nil, err
	}
	return paths, serviceV2.UpdateSpec(merged)
}
