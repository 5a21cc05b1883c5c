package core

import (
	"context"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
)

// strategy presents a kind to the generic registry.
type strategy[T object] struct {
	runtime.ObjectTyper
	names.NameGenerator
	kind kind[T]
}

func (s strategy[T]) NamespaceScoped() bool { return !s.kind.clusterScoped }

func (s strategy[T]) PrepareForCreate(_ context.Context, o runtime.Object) {
	if s.kind.prepare != nil {
		s.kind.prepare(o.(T))
	}
}

func (s strategy[T]) PrepareForUpdate(ctx context.Context, o, _ runtime.Object) {
	s.PrepareForCreate(ctx, o)
}

func (s strategy[T]) Validate(_ context.Context, o runtime.Object) field.ErrorList {
	errs := validation.ValidateObjectMetaAccessor(o.(T), s.NamespaceScoped(), s.kind.validName, field.NewPath("metadata"))
	if s.kind.validate != nil {
		errs = append(errs, s.kind.validate(o.(T))...)
	}
	return errs
}

func (s strategy[T]) ValidateUpdate(ctx context.Context, o, old runtime.Object) field.ErrorList {
	errs := s.Validate(ctx, o)
	if s.kind.validateChange != nil {
		errs = append(errs, s.kind.validateChange(o.(T), old.(T))...)
	}
	return errs
}

func (s strategy[T]) DefaultGarbageCollectionPolicy(context.Context) rest.GarbageCollectionPolicy {
	if s.kind.uncollected {
		return rest.Unsupported
	}
	return rest.DeleteDependents
}

func (strategy[T]) AllowCreateOnUpdate(context.Context) bool      { return false }
func (strategy[T]) AllowUnconditionalUpdate(context.Context) bool { return true }
func (strategy[T]) Canonicalize(runtime.Object)                   {}

func (strategy[T]) WarningsOnCreate(context.Context, runtime.Object) []string { return nil }

func (strategy[T]) WarningsOnUpdate(_ context.Context, _, _ runtime.Object) []string { return nil }
