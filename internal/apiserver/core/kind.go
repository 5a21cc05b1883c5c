package core

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/names"
)

type object interface {
	runtime.Object
	metav1.Object
}

// kind is all that sets one built-in kind apart. The functions after validName are optional.
type kind[T object] struct {
	empty         T
	emptyList     runtime.Object
	plural        string
	shortNames    []string
	clusterScoped bool
	// uncollected kinds are not seen by the garbage collector, so they must never wait for it.
	uncollected bool
	columns     []column[T]
	validName   validation.ValidateNameFunc

	// defaults runs on every object that is decoded, from a request or from the store.
	defaults func(T)
	// prepare sets, before each write, what a client has no say in.
	prepare        func(T)
	validate       func(T) field.ErrorList
	validateChange func(updated, old T) field.ErrorList
	// selectable lists the fields to select by, beside name and namespace.
	selectable func(T) fields.Set
}

func (k kind[T]) name() string { return reflect.TypeFor[T]().Elem().Name() }

func (k kind[T]) register(scheme *runtime.Scheme, version schema.GroupVersion) error {
	// The server converts through an internal version. With one version served, the same type is both.
	scheme.AddKnownTypes(version, k.empty, k.emptyList)
	scheme.AddKnownTypes(schema.GroupVersion{Group: version.Group, Version: runtime.APIVersionInternal}, k.empty, k.emptyList)
	if k.defaults != nil {
		scheme.AddTypeDefaultingFunc(k.empty, func(o any) { k.defaults(o.(T)) })
	}
	known := k.fields(k.empty)
	return scheme.AddFieldLabelConversionFunc(version.WithKind(k.name()), func(label, value string) (string, string, error) {
		if !known.Has(label) {
			return "", "", fmt.Errorf("%s cannot be selected by the field %q", k.plural, label)
		}
		return label, value, nil
	})
}

func (k kind[T]) fields(o T) fields.Set {
	set := fields.Set{"metadata.name": o.GetName(), "metadata.namespace": o.GetNamespace()}
	if k.selectable == nil {
		return set
	}
	return generic.MergeFieldsSets(set, k.selectable(o))
}

func (k kind[T]) attributes(o runtime.Object) (labels.Set, fields.Set, error) {
	return o.(T).GetLabels(), k.fields(o.(T)), nil
}

func (k kind[T]) serve(scheme *runtime.Scheme, version schema.GroupVersion, options generic.RESTOptionsGetter) (string, rest.Storage, error) {
	rules := strategy[T]{ObjectTyper: scheme, NameGenerator: names.SimpleNameGenerator, kind: k}
	store := &registry.Store{
		NewFunc:                   k.empty.DeepCopyObject,
		NewListFunc:               k.emptyList.DeepCopyObject,
		DefaultQualifiedResource:  version.WithResource(k.plural).GroupResource(),
		SingularQualifiedResource: version.WithResource(strings.ToLower(k.name())).GroupResource(),
		PredicateFunc: func(l labels.Selector, f fields.Selector) storage.SelectionPredicate {
			return storage.SelectionPredicate{Label: l, Field: f, GetAttrs: k.attributes}
		},
		CreateStrategy: rules,
		UpdateStrategy: rules,
		DeleteStrategy: rules,
		TableConvertor: table[T](k.columns),
	}
	err := store.CompleteWithOptions(&generic.StoreOptions{RESTOptions: options, AttrFunc: k.attributes})
	return k.plural, resource{Store: store, shortNames: k.shortNames}, err
}

type resource struct {
	*registry.Store
	shortNames []string
}

func (r resource) ShortNames() []string { return r.shortNames }
