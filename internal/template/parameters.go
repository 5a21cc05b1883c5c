package template

import (
	"maps"
	"slices"

	"boatyard.io/boatyard/api/v1beta1"
)

// The parameters that Boatyard acts on itself. Every other one becomes a flag.
const (
	ServiceRange      = "service-cluster-ip-range"
	PlacementStrategy = "placement-strategy"
	ProxyMode         = "proxy-mode"
	FlannelBackend    = "flannel-backend"
	MaxPods           = "max-pods"
)

// Pack is the PlacementStrategy that fills nodes.
const Pack = "pack"

// IsFlag reports whether a parameter reaches its component as the flag of the same name.
func IsFlag(name string) bool {
	return !slices.Contains([]string{ServiceRange, PlacementStrategy, ProxyMode, FlannelBackend, MaxPods}, name)
}

// Parameter returns the declaration of the parameter called name.
func Parameter(template *v1beta1.ClusterTemplate, name string) (v1beta1.Parameter, bool) {
	for _, parameter := range template.Spec.Parameters {
		if parameter.Name == name {
			return parameter, true
		}
	}
	return v1beta1.Parameter{}, false
}

// Current gives today's name and value for a parameter as a Cluster writes it. They
// differ from the arguments only for an old name that the template does not declare.
func Current(template *v1beta1.ClusterTemplate, name, value string) (string, string) {
	if _, declared := Parameter(template, name); declared {
		return name, value
	}
	switch name {
	case "node-sync-period":
		return "node-monitor-period", value
	case "algorithm-provider":
		switch value {
		case "DefaultProvider", "Default":
			value = "spread"
		case "ClusterAutoscalerProvider":
			value = Pack
		}
		return PlacementStrategy, value
	}
	return name, value
}

// Values gives the value of each declared parameter that has one: the Cluster's, under
// its name or else an old one, or the default. An empty value counts as none.
func Values(template *v1beta1.ClusterTemplate, given map[string]string) map[string]string {
	values := map[string]string{}
	for _, parameter := range template.Spec.Parameters {
		values[parameter.Name] = parameter.Default
	}
	for written, value := range given {
		name, value := Current(template, written, value)
		if _, declared := values[name]; declared && value != "" && (name == written || given[name] == "") {
			values[name] = value
		}
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}
