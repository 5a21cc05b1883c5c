package validate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/template"
)

// ownedFlags tie a component to its cluster, or have a field of their own.
var ownedFlags = map[v1beta1.Component][]string{
	v1beta1.APIServer: {
		"advertise-address", "secure-port", "service-cluster-ip-range", "client-ca-file", "tls-cert-file", "tls-private-key-file",
		"etcd-servers", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "kubelet-client-certificate", "kubelet-client-key",
		"service-account-signing-key-file", "enable-bootstrap-token-auth",
	},
	v1beta1.ControllerManager: {
		"kubeconfig", "cluster-cidr", "service-cluster-ip-range", "allocate-node-cidrs", "root-ca-file",
		"cluster-signing-cert-file", "cluster-signing-key-file", "service-account-private-key-file",
	},
	v1beta1.Scheduler: {"kubeconfig"},
	v1beta1.Etcd: {
		"name", "data-dir", "config-file", "initial-cluster", "initial-cluster-state", "initial-advertise-peer-urls",
		"advertise-client-urls", "listen-client-urls", "listen-peer-urls", "initial-cluster-token", "force-new-cluster",
		"cert-file", "key-file", "trusted-ca-file", "peer-cert-file", "peer-key-file", "peer-trusted-ca-file",
	},
	v1beta1.Kubelet: {
		"config", "config-dir", "kubeconfig", "bootstrap-kubeconfig", "hostname-override", "node-ip", "root-dir", "pod-manifest-path",
		"container-runtime-endpoint", "cgroup-driver", "cluster-domain", "node-labels", "register-with-taints", "max-pods",
	},
	v1beta1.KubeProxy: {"config", "kubeconfig", "hostname-override", "cluster-cidr", "proxy-mode"},
}

// flagFields are the places to set what an owned flag would.
var flagFields = map[string]string{
	"advertise-address":        "the Host's spec.nodeAddress",
	"node-ip":                  "the Host's spec.nodeAddress",
	"service-cluster-ip-range": "spec.network.serviceCIDR",
	"cluster-cidr":             "spec.network.podCIDR",
	"cluster-domain":           "spec.network.dnsDomain",
	"data-dir":                 "spec.dataDirs.etcd",
	"root-dir":                 "spec.dataDirs.kubelet",
	"node-labels":              "the pool's labels",
	"register-with-taints":     "the pool's taints",
	"max-pods":                 "the kubelet's maxPods",
	"proxy-mode":               "the parameter proxy-mode",
}

// ownedVolumes are kubeadm's and Boatyard's. A volume of the same name would replace one.
var ownedVolumes = []string{"ca-certs", "k8s-certs", "kubeconfig", "etcd-certs", "etcd-data", "kube-proxy", "boatyard-config"}

var flagPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

func (r *report) components(components v1beta1.Components, parameters map[string]string) {
	at := spec.Child("components")
	r.component(at.Child("apiServer"), v1beta1.APIServer, components.APIServer)
	r.component(at.Child("controllerManager"), v1beta1.ControllerManager, components.ControllerManager)
	r.component(at.Child("scheduler"), v1beta1.Scheduler, components.Scheduler)
	r.component(at.Child("etcd"), v1beta1.Etcd, components.Etcd)
	r.component(at.Child("kubeProxy"), v1beta1.KubeProxy, components.KubeProxy)
	r.kubelet(at.Child("kubelet"), components.Kubelet)
	if parameters[template.PlacementStrategy] == template.Pack && lastValue(components.Scheduler.ExtraArgs, "config") != "" {
		r.refuse(at.Child("scheduler", "extraArgs"), "your config file would replace the one for %s: pack", template.PlacementStrategy).
			fix("remove the parameter, and set the scoring strategy MostAllocated in your file")
	}
}

func (r *report) component(at *field.Path, component v1beta1.Component, settings v1beta1.ComponentSettings) {
	r.args(at.Child("extraArgs"), component, settings.ExtraArgs)
	mounted := map[string]bool{}
	for i, volume := range settings.ExtraVolumes {
		at := at.Child("extraVolumes").Index(i)
		r.name(at.Child("name"), volume.Name, labelName)
		if slices.Contains(ownedVolumes, volume.Name) {
			r.refuse(at.Child("name"), "the name %s is reserved", volume.Name).fix("choose another name")
		}
		r.path(at.Child("hostPath"), volume.HostPath)
		if volume.MountPath != "" {
			r.path(at.Child("mountPath"), volume.MountPath)
		}
		switch mount := cmp.Or(volume.MountPath, volume.HostPath); {
		case mount == "/":
			r.refuse(at, "a volume at / would hide the component's own files").fix("set another mountPath")
		case mount != "" && mounted[mount]:
			r.refuse(at, "two volumes are mounted at %q", mount).fix("set another mountPath")
		default:
			mounted[mount] = true
		}
	}
}

func (r *report) args(at *field.Path, component v1beta1.Component, args []v1beta1.Arg) {
	for i, arg := range args {
		r.flagName(at.Index(i).Child("name"), component, arg.Name)
		r.flagValue(at.Index(i).Child("value"), arg.Value)
	}
}

func (r *report) flagName(at *field.Path, component v1beta1.Component, name string) {
	switch {
	case !r.given(at, name, "the flag's name"):
	case !flagPattern.MatchString(name):
		r.refuse(at, "%q is not the name of a flag", name).fix("write it in lower case, without leading dashes and without its value")
	case slices.Contains(ownedFlags[component], name) && flagFields[name] != "":
		r.refuse(at, "Boatyard sets --%s of %s itself", name, component).fix("use %s instead", flagFields[name])
	case slices.Contains(ownedFlags[component], name):
		r.refuse(at, "Boatyard sets --%s of %s itself", name, component).fix("remove it")
	}
}

func (r *report) flagValue(at *field.Path, value string) {
	if strings.ContainsFunc(value, unicode.IsControl) {
		r.refuse(at, "the value holds a line break or another control character").fix("write it on one line")
	}
}

var (
	reservable      = []string{"cpu", "memory", "ephemeral-storage", "pid"}
	evictionSignals = []string{
		"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree",
		"containerfs.available", "containerfs.inodesFree", "pid.available",
	}
)

func (r *report) kubelet(at *field.Path, settings v1beta1.KubeletSettings) {
	r.args(at.Child("extraArgs"), v1beta1.Kubelet, settings.ExtraArgs)
	r.amounts(at.Child("systemReserved"), settings.SystemReserved, reservable, isQuantity, "500m or 1Gi")
	r.amounts(at.Child("kubeReserved"), settings.KubeReserved, reservable, isQuantity, "500m or 1Gi")
	r.amounts(at.Child("evictionHard"), settings.EvictionHard, evictionSignals, isThreshold, "500Mi or 10%")
}

func (r *report) amounts(at *field.Path, amounts map[string]string, keys []string, valid func(string) bool, example string) {
	for _, key := range sortedKeys(amounts) {
		r.oneOf(at.Key(key), key, keys)
		if !valid(amounts[key]) {
			r.refuse(at.Key(key), "%q is not an amount", amounts[key]).fix("write one such as %s", example)
		}
	}
}

// quantityPattern leaves out exponents: ParseQuantity takes very long over a huge one.
var quantityPattern = regexp.MustCompile(`^[0-9.]{1,20}[A-Za-z]{0,2}$`)

func isQuantity(text string) bool {
	if !quantityPattern.MatchString(text) {
		return false
	}
	_, err := resource.ParseQuantity(text)
	return err == nil
}

func isThreshold(text string) bool {
	if number, isShare := strings.CutSuffix(text, "%"); isShare {
		share, err := strconv.ParseFloat(number, 64)
		return err == nil && share >= 0 && share <= 100
	}
	return isQuantity(text)
}
