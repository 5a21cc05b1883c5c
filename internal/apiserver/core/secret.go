package core

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var secrets = kind[*corev1.Secret]{
	empty:     &corev1.Secret{},
	emptyList: &corev1.SecretList{},
	plural:    "secrets",
	columns: []column[*corev1.Secret]{
		nameColumn[*corev1.Secret](),
		{name: "Type", cell: func(s *corev1.Secret) string { return string(s.Type) }},
		{name: "Data", cell: func(s *corev1.Secret) string { return strconv.Itoa(len(s.Data)) }},
		ageColumn[*corev1.Secret](),
	},
	validName:      validation.NameIsDNSSubdomain,
	defaults:       defaultSecret,
	validate:       validateSecret,
	validateChange: validateSecretChange,
	selectable:     func(s *corev1.Secret) fields.Set { return fields.Set{"type": string(s.Type)} },
}

// requiredKeys holds Kubernetes' rules for the types of Secret that Boatyard
// meets, so that what is stored here is also accepted by a real cluster.
var requiredKeys = map[corev1.SecretType][]string{
	corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
	corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
	corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
}

func defaultSecret(s *corev1.Secret) {
	if s.Type == "" {
		s.Type = corev1.SecretTypeOpaque
	}
	if s.Data == nil && len(s.StringData) > 0 {
		s.Data = map[string][]byte{}
	}
	for key, text := range s.StringData {
		s.Data[key] = []byte(text)
	}
	s.StringData = nil
}

func validateSecret(s *corev1.Secret) field.ErrorList {
	data := field.NewPath("data")
	errs := append(validateKeys(data, s.Data), validateSize(data, size(s.Data))...)
	for _, key := range requiredKeys[s.Type] {
		if _, ok := s.Data[key]; !ok {
			errs = append(errs, field.Required(data.Key(key), "a Secret of type "+string(s.Type)+" needs it"))
		}
	}
	return errs
}

func validateSecretChange(s, old *corev1.Secret) field.ErrorList {
	return append(
		validation.ValidateImmutableField(s.Type, old.Type, field.NewPath("type")),
		validateFrozen(s.Immutable, old.Immutable, sameValues(s.Data, old.Data))...)
}
