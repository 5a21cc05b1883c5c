package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/template"
	"boatyard.io/boatyard/internal/wish"
)

func (r *report) template(tmpl *v1beta1.ClusterTemplate) {
	if template.IsBuiltIn(tmpl) {
		if original, found := template.Find(tmpl.Name, nil); !found || !equality.Semantic.DeepEqual(original.Spec, tmpl.Spec) {
			r.refuse(metadata.Child("labels").Key(v1beta1.BuiltInLabel), "the label marks a copy of a built-in template, so this one would be ignored").
				fix("remove the label")
		}
	}
	if tmpl.Spec.MaxNodes > 0 && tmpl.Spec.MaxNodes < tmpl.Spec.MinNodes {
		r.refuse(spec.Child("maxNodes"), "%d is less than minNodes, %d", tmpl.Spec.MaxNodes, tmpl.Spec.MinNodes).fix("raise it, or leave it out for no limit")
	}
	for i, count := range tmpl.Spec.ControlPlanes {
		if count < 1 {
			r.refuse(spec.Child("controlPlanes").Index(i), "a cluster cannot have %d control planes", count).fix("list numbers such as 1, 3 and 5")
		}
	}
	if logo := tmpl.Spec.Logo; logo != "" && !strings.HasPrefix(logo, "data:image/") {
		r.refuse(spec.Child("logo"), "it is not the data URI of a picture").fix("write data:image/png;base64, and then the encoded file")
	}
	r.topology(tmpl)
	for i, parameter := range tmpl.Spec.Parameters {
		r.declaration(spec.Child("parameters").Index(i), parameter)
	}
}

// topology checks that the template's smallest cluster is one that the template allows.
func (r *report) topology(tmpl *v1beta1.ClusterTemplate) {
	at := spec.Child("topology")
	var pools []v1beta1.Pool
	for i, group := range tmpl.Spec.Topology {
		r.name(at.Index(i).Child("name"), group.Name, labelName)
		if slices.ContainsFunc(pools, func(pool v1beta1.Pool) bool { return pool.Name == group.Name }) {
			r.refuse(at.Index(i).Child("name"), "%q is in the list twice", group.Name).fix("rename one")
		}
		if len(group.Roles) == 0 {
			r.refuse(at.Index(i).Child("roles"), "it is missing").fix("list control-plane, etcd or worker")
		}
		pools = append(pools, v1beta1.Pool{Name: group.Name, Roles: group.Roles, Replicas: &group.Count})
	}
	roles, err := wish.PoolRoles(pools, nil)
	for _, problem := range wish.Problems(err) {
		described := fault.Problem(problem.Fault)
		r.refuse(at, "%s", described.Cause).fix("%s", described.Fix)
	}
	if err == nil {
		r.size(at, count(pools, roles), tmpl, true)
	}
}

func (r *report) declaration(at *field.Path, parameter v1beta1.Parameter) {
	if template.IsFlag(parameter.Name) {
		r.flagName(at.Child("name"), parameter.Component, parameter.Name)
		if parameter.Component == v1beta1.Flannel {
			r.refuse(at.Child("component"), "flannel takes no flags").fix("its only parameter is %s", template.FlannelBackend)
		}
	}
	if isEnum := parameter.Type == v1beta1.ParameterEnum; isEnum && len(parameter.Values) == 0 {
		r.refuse(at.Child("values"), "it is missing").fix("list the choices")
	} else if !isEnum && len(parameter.Values) > 0 {
		r.refuse(at.Child("values"), "only an enum has values").fix("remove them, or set type: enum")
	}
	for i, value := range parameter.Values {
		r.meaning(at.Child("values").Index(i), parameter.Name, value)
	}

	low, hasLow := r.bound(at.Child("minimum"), parameter.Type, parameter.Minimum)
	high, hasHigh := r.bound(at.Child("maximum"), parameter.Type, parameter.Maximum)
	if hasLow && hasHigh && high < low {
		r.refuse(at.Child("maximum"), "%s is less than the minimum, %s", parameter.Maximum, parameter.Minimum).fix("swap the two")
	} else if parameter.Default != "" {
		r.value(at.Child("default"), parameter, parameter.Default)
	}
}

func (r *report) bound(at *field.Path, kind v1beta1.ParameterType, text string) (int64, bool) {
	switch {
	case text == "":
		return 0, false
	case kind != v1beta1.ParameterInteger && kind != v1beta1.ParameterDuration:
		r.refuse(at, "only an integer or a duration has bounds").fix("remove it")
		return 0, false
	}
	return r.number(at, kind, text)
}
