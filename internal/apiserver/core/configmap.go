package core

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var configMaps = kind[*corev1.ConfigMap]{
	empty:      &corev1.ConfigMap{},
	emptyList:  &corev1.ConfigMapList{},
	plural:     "configmaps",
	shortNames: []string{"cm"},
	columns: []column[*corev1.ConfigMap]{
		nameColumn[*corev1.ConfigMap](),
		{name: "Data", cell: func(c *corev1.ConfigMap) string { return strconv.Itoa(len(c.Data) + len(c.BinaryData)) }},
		ageColumn[*corev1.ConfigMap](),
	},
	validName: validation.NameIsDNSSubdomain,
	validate:  validateConfigMap,
	validateChange: func(c, old *corev1.ConfigMap) field.ErrorList {
		return validateFrozen(c.Immutable, old.Immutable, sameValues(c.Data, old.Data) && sameValues(c.BinaryData, old.BinaryData))
	},
}

func validateConfigMap(c *corev1.ConfigMap) field.ErrorList {
	data, binary := field.NewPath("data"), field.NewPath("binaryData")
	errs := append(validateKeys(data, c.Data), validateKeys(binary, c.BinaryData)...)
	for key := range c.BinaryData {
		if _, both := c.Data[key]; both {
			errs = append(errs, field.Invalid(binary.Key(key), key, "the key is also in data"))
		}
	}
	return append(errs, validateSize(data, size(c.Data)+size(c.BinaryData))...)
}
