package apiserver

import (
	"cmp"
	"net/http"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apiserver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
	"k8s.io/apiserver/pkg/endpoints/handlers/negotiation"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"

	"boatyard.io/boatyard/internal/apiserver/collector"
)

// servedCRDs returns the established CRDs, by name. They belong to the informer's cache.
func (a *api) servedCRDs() []*apiextensionsv1.CustomResourceDefinition {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, item := range a.crds().Informer().GetStore().List() {
		if crd := item.(*apiextensionsv1.CustomResourceDefinition); established(crd) {
			crds = append(crds, crd)
		}
	}
	slices.SortFunc(crds, func(a, b *apiextensionsv1.CustomResourceDefinition) int { return cmp.Compare(a.Name, b.Name) })
	return crds
}

func servedVersions(crd *apiextensionsv1.CustomResourceDefinition) []schema.GroupVersion {
	var versions []schema.GroupVersion
	for _, v := range crd.Spec.Versions {
		if v.Served {
			versions = append(versions, schema.GroupVersion{Group: crd.Spec.Group, Version: v.Name})
		}
	}
	return versions
}

func (a *api) customResources() []collector.Resource {
	var resources []collector.Resource
	for _, crd := range a.servedCRDs() {
		if versions := servedVersions(crd); len(versions) > 0 {
			resources = append(resources, collector.Resource{GroupVersionResource: versions[0].WithResource(crd.Spec.Names.Plural), Kind: crd.Spec.Names.Kind})
		}
	}
	return resources
}

// installDiscovery serves /apis, which apiextensions-apiserver leaves to an aggregator.
func (a *api) installDiscovery() {
	plain := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		versions := []schema.GroupVersion{apiextensionsv1.SchemeGroupVersion, coordinationv1.SchemeGroupVersion}
		for _, crd := range a.servedCRDs() {
			versions = append(versions, servedVersions(crd)...)
		}
		responsewriters.WriteObjectNegotiated(extensions.Codecs, negotiation.DefaultEndpointRestrictions,
			schema.GroupVersion{}, w, r, http.StatusOK, groupList(versions), false)
	})
	both := aggregated.WrapAggregatedDiscoveryToHandler(plain, a.GenericAPIServer.AggregatedDiscoveryGroupManager, nil)
	a.GenericAPIServer.Handler.GoRestfulContainer.Add(both.GenerateWebService("/apis", metav1.APIGroupList{}))
}

// groupList prefers each group's most mature version.
func groupList(versions []schema.GroupVersion) *metav1.APIGroupList {
	slices.SortFunc(versions, func(a, b schema.GroupVersion) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), version.CompareKubeAwareVersionStrings(b.Version, a.Version))
	})
	list := &metav1.APIGroupList{}
	for _, v := range slices.Compact(versions) {
		entry := metav1.GroupVersionForDiscovery{GroupVersion: v.String(), Version: v.Version}
		if n := len(list.Groups); n == 0 || list.Groups[n-1].Name != v.Group {
			list.Groups = append(list.Groups, metav1.APIGroup{Name: v.Group, PreferredVersion: entry})
		}
		group := &list.Groups[len(list.Groups)-1]
		group.Versions = append(group.Versions, entry)
	}
	return list
}
