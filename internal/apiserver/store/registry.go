package store

import (
	"path"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/apiserver/pkg/storage/value/encrypt/identity"
	"k8s.io/client-go/tools/cache"
)

// Registry returns storage for resources that codec encodes.
func (s *Store) Registry(codec runtime.Codec) generic.RESTOptionsGetter {
	return registry{store: s, codec: codec}
}

type registry struct {
	store *Store
	codec runtime.Codec
}

func (r registry) GetRESTOptions(resource schema.GroupResource, _ runtime.Object) (generic.RESTOptions, error) {
	config := storagebackend.NewDefaultConfig("/registry", r.codec).ForResource(resource)
	config.Transformer = identity.NewEncryptCheckTransformer()
	if resource == corev1.Resource("secrets") {
		// The whole object is encrypted, so kubectl's copy of it in an annotation is too.
		config.Transformer = r.store.cipher
	}
	return generic.RESTOptions{
		StorageConfig:           config,
		Decorator:               r.store.newStorage,
		ResourcePrefix:          path.Join("/", resource.Group, resource.Resource),
		EnableGarbageCollection: true,
		DeleteCollectionWorkers: 4,
	}, nil
}

// newStorage shares one connection among all resources, and has no watch cache:
// with etcd in the same process, one would only cost memory and start-up time.
func (s *Store) newStorage(
	c *storagebackend.ConfigForResource, prefix string, _ func(runtime.Object) (string, error),
	newObject, newList func() runtime.Object, _ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	versioner := storage.APIObjectVersioner{}
	backend, err := etcd3.New(s.client, nil, c.Codec, newObject, newList, c.Prefix, prefix, c.GroupResource,
		c.Transformer, c.LeaseManagerConfig, etcd3.NewDefaultDecoder(c.Codec, versioner), versioner)
	if err != nil {
		return nil, nil, err
	}
	return backend, backend.Close, nil
}
