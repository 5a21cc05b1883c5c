package core

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// value is what a Secret or a ConfigMap holds under a key. No error may quote one.
type value interface{ string | []byte }

func validateKeys[V value](path *field.Path, values map[string]V) field.ErrorList {
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, problem := range validation.IsConfigMapKey(key) {
			errs = append(errs, field.Invalid(path.Key(key), key, problem))
		}
	}
	return errs
}

func size[V value](values map[string]V) (bytes int) {
	for _, v := range values {
		bytes += len(v)
	}
	return bytes
}

func validateSize(path *field.Path, bytes int) field.ErrorList {
	if bytes > corev1.MaxSecretSize {
		return field.ErrorList{field.TooLong(path, "", corev1.MaxSecretSize)}
	}
	return nil
}

func sameValues[V value](a, b map[string]V) bool {
	return maps.EqualFunc(a, b, func(x, y V) bool { return string(x) == string(y) })
}

// validateFrozen enforces the field immutable.
func validateFrozen(immutable, wasImmutable *bool, sameData bool) field.ErrorList {
	if !ptr.Deref(wasImmutable, false) {
		return nil
	}
	const advice = "the object is immutable; delete it and create it again"
	var errs field.ErrorList
	if !ptr.Deref(immutable, false) {
		errs = append(errs, field.Forbidden(field.NewPath("immutable"), advice))
	}
	if !sameData {
		errs = append(errs, field.Forbidden(field.NewPath("data"), advice))
	}
	return errs
}
