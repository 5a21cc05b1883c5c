package wish

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/template"
)

// Components gives the cluster's components with the template's parameters merged under
// the user's arguments. Their Kubelet is what each pool's settings are laid over.
func Components(cluster *v1beta1.Cluster, tmpl *v1beta1.ClusterTemplate) v1beta1.Components {
	values := template.Values(tmpl, cluster.Spec.Parameters)
	flags := map[v1beta1.Component][]v1beta1.Arg{}
	for _, parameter := range tmpl.Spec.Parameters {
		if value, set := values[parameter.Name]; set && template.IsFlag(parameter.Name) {
			flags[parameter.Component] = append(flags[parameter.Component], v1beta1.Arg{Name: parameter.Name, Value: value})
		}
	}
	// The validator refuses a value that is no number. Zero leaves the kubelet its default.
	maxPods, _ := strconv.ParseInt(values[template.MaxPods], 10, 32)

	own := cluster.Spec.Components
	return v1beta1.Components{
		APIServer:         component(flags[v1beta1.APIServer], own.APIServer),
		ControllerManager: component(flags[v1beta1.ControllerManager], own.ControllerManager),
		Scheduler:         component(flags[v1beta1.Scheduler], own.Scheduler),
		Etcd:              component(flags[v1beta1.Etcd], own.Etcd),
		KubeProxy:         component(flags[v1beta1.KubeProxy], own.KubeProxy),
		Kubelet:           mergeKubelet(v1beta1.KubeletSettings{MaxPods: int32(maxPods), ExtraArgs: flags[v1beta1.Kubelet]}, own.Kubelet),
	}
}

func component(parameters []v1beta1.Arg, own v1beta1.ComponentSettings) v1beta1.ComponentSettings {
	settings := v1beta1.ComponentSettings{ExtraArgs: mergeArgs(parameters, own.ExtraArgs)}
	for _, volume := range own.ExtraVolumes {
		volume.MountPath = cmp.Or(volume.MountPath, volume.HostPath)
		settings.ExtraVolumes = append(settings.ExtraVolumes, volume)
	}
	return settings
}

// defaultEviction is the kubelet's own. Given any one threshold, it would drop all the others.
var defaultEviction = map[string]string{
	"memory.available":   "100Mi",
	"nodefs.available":   "10%",
	"nodefs.inodesFree":  "5%",
	"imagefs.available":  "15%",
	"imagefs.inodesFree": "5%",
}

func poolKubelet(cluster, pool v1beta1.KubeletSettings) v1beta1.KubeletSettings {
	settings := mergeKubelet(cluster, pool)
	if len(settings.EvictionHard) > 0 {
		settings.EvictionHard = mergeMaps(defaultEviction, settings.EvictionHard)
	}
	return settings
}

func mergeKubelet(under, over v1beta1.KubeletSettings) v1beta1.KubeletSettings {
	return v1beta1.KubeletSettings{
		MaxPods:        cmp.Or(over.MaxPods, under.MaxPods),
		SystemReserved: mergeMaps(under.SystemReserved, over.SystemReserved),
		KubeReserved:   mergeMaps(under.KubeReserved, over.KubeReserved),
		EvictionHard:   mergeMaps(under.EvictionHard, over.EvictionHard),
		ExtraArgs:      mergeArgs(under.ExtraArgs, over.ExtraArgs),
	}
}

// mergeArgs keeps repeats within one list, since some flags may be given several times.
func mergeArgs(under, over []v1beta1.Arg) []v1beta1.Arg {
	var merged []v1beta1.Arg
	for _, arg := range under {
		if !slices.ContainsFunc(over, func(other v1beta1.Arg) bool { return other.Name == arg.Name }) {
			merged = append(merged, arg)
		}
	}
	return append(merged, over...)
}

func mergeMaps(under, over map[string]string) map[string]string {
	if len(under)+len(over) == 0 {
		return nil
	}
	merged := map[string]string{}
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}
