package core

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var leases = kind[*coordinationv1.Lease]{
	empty:     &coordinationv1.Lease{},
	emptyList: &coordinationv1.LeaseList{},
	plural:    "leases",
	columns: []column[*coordinationv1.Lease]{
		nameColumn[*coordinationv1.Lease](),
		{name: "Holder", cell: func(l *coordinationv1.Lease) string { return ptr.Deref(l.Spec.HolderIdentity, "") }},
		ageColumn[*coordinationv1.Lease](),
	},
	validName: validation.NameIsDNSSubdomain,
	validate: func(l *coordinationv1.Lease) field.ErrorList {
		if seconds := ptr.Deref(l.Spec.LeaseDurationSeconds, 1); seconds <= 0 {
			return field.ErrorList{field.Invalid(field.NewPath("spec", "leaseDurationSeconds"), seconds, "must be greater than 0")}
		}
		return nil
	},
}
