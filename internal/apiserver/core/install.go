package core

import (
	"fmt"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/server"
)

// Storage returns where to keep resources that codec encodes.
type Storage func(codec runtime.Codec) generic.RESTOptionsGetter

// Install adds the built-in kinds to api, and returns a reader of its Namespaces.
func Install(api *server.GenericAPIServer, storage Storage) (rest.Getter, error) {
	legacy, err := newGroup(corev1.SchemeGroupVersion, storage, secrets, configMaps, namespaces, events)
	if err != nil {
		return nil, err
	}
	if err := api.InstallLegacyAPIGroup(server.DefaultLegacyAPIPrefix, legacy); err != nil {
		return nil, err
	}
	coordination, err := newGroup(coordinationv1.SchemeGroupVersion, storage, leases)
	if err != nil {
		return nil, err
	}
	return legacy.VersionedResourcesStorageMap["v1"][namespaces.plural].(rest.Getter), api.InstallAPIGroup(coordination)
}

// servable is a kind, whatever its Go type.
type servable interface {
	register(*runtime.Scheme, schema.GroupVersion) error
	serve(*runtime.Scheme, schema.GroupVersion, generic.RESTOptionsGetter) (resource string, _ rest.Storage, _ error)
}

func newGroup(version schema.GroupVersion, storage Storage, kinds ...servable) (*server.APIGroupInfo, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	if version != corev1.SchemeGroupVersion {
		metav1.AddToGroupVersion(scheme, version)
	}
	for _, k := range kinds {
		if err := k.register(scheme, version); err != nil {
			return nil, err
		}
	}
	if err := scheme.SetVersionPriority(version); err != nil {
		return nil, err
	}

	group := server.NewDefaultAPIGroupInfo(version.Group, scheme, metav1.ParameterCodec, serializer.NewCodecFactory(scheme))
	resources := map[string]rest.Storage{}
	for _, k := range kinds {
		name, resource, err := k.serve(scheme, version, storage(StorageCodec(scheme, version)))
		if err != nil {
			return nil, fmt.Errorf("serving %s: %w", name, err)
		}
		resources[name] = resource
	}
	group.VersionedResourcesStorageMap[version.Version] = resources
	return &group, nil
}

// StorageCodec stores the types of scheme at version, in protobuf as kube-apiserver does.
func StorageCodec(scheme *runtime.Scheme, version schema.GroupVersion) runtime.Codec {
	wire := protobuf.NewSerializer(scheme, scheme)
	return serializer.NewCodecFactory(scheme).CodecForVersions(wire, wire, version, runtime.InternalGroupVersioner)
}
