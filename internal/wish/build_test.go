package wish

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/plan"
)

const (
	twoPools = "pools: [{name: c, hosts: [a1]}, {name: w, hosts: [b1]}]\n"
	password = `p@ss:/ "$&`
)

func build(t *testing.T, spec string) plan.Wish {
	t.Helper()
	cluster, s := shop(t, spec), pool("a1", "b1", "c1")
	s.Host("b1").Spec.NodeAddress = "198.51.100.2"
	s.Secrets = []corev1.Secret{{
		ObjectMeta: metav1.ObjectMeta{Name: "login"},
		Data:       map[string][]byte{"username": []byte("ann"), "password": []byte(password)},
	}}
	before := cluster.DeepCopy()
	seats, err := Seats(cluster, s)
	if err != nil {
		t.Fatal(err)
	}
	wished, err := Build(cluster, seats, s)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, before, cluster)
	return wished
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestBuildDefaults(t *testing.T) {
	got := build(t, twoPools)
	got.Cluster.Components = v1beta1.Components{}
	equal(t, plan.Wish{
		Cluster: protocol.Cluster{
			Owner: "default/shop", Name: "shop", FlannelBackend: "vxlan",
			Foundation: v1beta1.Foundation{
				Version: "1.34.3", PodCIDR: "10.244.0.0/16", ServiceCIDR: "10.96.0.0/16", DNSDomain: "cluster.local",
				Plugin: "flannel", NodeEndpoint: protocol.LocalEndpoint, ProxyMode: "auto",
				DataDirs: v1beta1.DataDirs{Etcd: "/var/lib/etcd", Containerd: "/var/lib/containerd", Kubelet: "/var/lib/kubelet"},
			},
		},
		Machines: []protocol.Machine{{
			Name: "a1", Address: "192.0.2.1", Roles: v1beta1.Roles{"control-plane", "etcd"}, Kubelet: v1beta1.KubeletSettings{MaxPods: 110},
			Node: protocol.NodeSettings{
				Labels: map[string]string{corev1.LabelTopologyZone: "a"},
				Taints: []corev1.Taint{{Key: "node-role.kubernetes.io/control-plane", Effect: "NoSchedule"}},
			},
		}, {
			Name: "b1", Address: "198.51.100.2", Roles: v1beta1.Roles{"worker"}, Kubelet: v1beta1.KubeletSettings{MaxPods: 110},
			Node: protocol.NodeSettings{Labels: map[string]string{corev1.LabelTopologyZone: "b", "node-role.kubernetes.io/worker": ""}},
		}},
	}, got)
}

func TestBuildLayersSettings(t *testing.T) {
	got := build(t, `
parameters: {node-sync-period: 10s, algorithm-provider: ClusterAutoscalerProvider, max-pods: "50", terminated-pod-gc-threshold: "1"}
components:
  controllerManager:
    extraArgs: [{name: terminated-pod-gc-threshold, value: "2"}]
    extraVolumes: [{name: v, hostPath: /srv/v}]
  kubelet: {systemReserved: {cpu: "1", memory: 1Gi}, extraArgs: [{name: v, value: "1"}]}
pools:
- {name: c, hosts: [a1]}
- {name: w, hosts: [b1], kubelet: {maxPods: 70, systemReserved: {cpu: "2"}, evictionHard: {memory.available: 1Gi}, extraArgs: [{name: v, value: "4"}]}}
- {name: e, hosts: [c1], roles: [etcd], labels: {a: b}}
`)
	equal(t, v1beta1.ComponentSettings{
		ExtraArgs: []v1beta1.Arg{
			{Name: "node-monitor-period", Value: "10s"}, {Name: "node-monitor-grace-period", Value: "50s"},
			{Name: "kube-api-qps", Value: "100"}, {Name: "kube-api-burst", Value: "200"}, {Name: "terminated-pod-gc-threshold", Value: "2"},
		},
		ExtraVolumes: []v1beta1.Volume{{Name: "v", HostPath: "/srv/v", MountPath: "/srv/v"}},
	}, got.Cluster.Components.ControllerManager)
	equal(t, v1beta1.ComponentSettings{}, got.Cluster.Components.Scheduler)
	equal(t, v1beta1.KubeletSettings{}, got.Cluster.Components.Kubelet)
	equal(t, true, got.Cluster.PackPods && got.Cluster.Foundation.SeparateEtcd)
	equal(t, 50, got.Machines[0].Kubelet.MaxPods)
	equal(t, v1beta1.KubeletSettings{
		MaxPods: 70, SystemReserved: map[string]string{"cpu": "2", "memory": "1Gi"}, ExtraArgs: []v1beta1.Arg{{Name: "v", Value: "4"}},
		EvictionHard: map[string]string{
			"memory.available": "1Gi", "nodefs.available": "10%", "nodefs.inodesFree": "5%", "imagefs.available": "15%", "imagefs.inodesFree": "5%",
		},
	}, got.Machines[1].Kubelet)
	equal(t, protocol.NodeSettings{}, got.Machines[2].Node)
}

func TestBuildReadsSecretsAndBypassesProxy(t *testing.T) {
	spec := twoPools + `
endpoint: {host: api.example.com, forNodes: true, extraNames: [192.0.2.100]}
proxy: {https: "http://proxy.example.com:3128", secretName: login}
registries: [{host: docker.io, secretName: login}]
files:
- {path: /etc/a, content: text, mode: "0644"}
- {path: /etc/b, secretRef: {name: login, key: username}, roles: [worker]}
`
	got := build(t, spec)
	equal(t, []string{"login"}, SecretNames(shop(t, spec)))
	equal(t, "api.example.com:6443", got.Cluster.Foundation.NodeEndpoint)
	equal(t, []string{
		"localhost", "127.0.0.1", "127.0.0.0/8", "::1", "api.example.com", "192.0.2.100", "10.244.0.0/16", "10.96.0.0/16", ".svc", ".cluster.local",
	}, got.Cluster.Proxy.NoProxy)
	equal(t, []string{"192.0.2.1", "a1", "198.51.100.2", "b1"}, got.Cluster.Proxy.Nodes)
	proxy, err := url.Parse(got.Cluster.Proxy.HTTPS)
	if err != nil {
		t.Fatal(err)
	}
	sent, _ := proxy.User.Password()
	equal(t, []string{password, password, ""}, []string{sent, got.Cluster.Registries[0].Password, got.Cluster.Proxy.HTTP})
	files := []protocol.File{{Path: "/etc/a", Content: []byte("text"), Mode: 0o644}, {Path: "/etc/b", Content: []byte("ann"), Mode: 0o600}}
	equal(t, files[:1], got.Machines[0].Files)
	equal(t, files, got.Machines[1].Files)

	_, err = Build(shop(t, spec), nil, &Snapshot{})
	if problems := Problems(err); len(problems) != 3 || slices.ContainsFunc(problems, func(p *Problem) bool { return !p.Pending }) {
		t.Errorf("without the Secret: %v", err)
	}
}

func TestRanges(t *testing.T) {
	for spec, want := range map[string]string{
		"network: {podCIDR: 10.0.0.1/16}":                                                    "10.0.0.0/16 10.96.0.0/16",
		"parameters: {service-cluster-ip-range: 10.32.0.9/24}":                               "10.244.0.0/16 10.32.0.0/24",
		`network: {podCIDR: "FD00:0::/56, 10.1.0.0/16"}`:                                     "10.1.0.0/16,fd00::/56 10.96.0.0/16",
		`network: {podCIDR: "10.1.0.0/16,fd00::/56", serviceCIDR: "fd01::/112,10.2.0.0/16"}`: "10.1.0.0/16,fd00::/56 10.2.0.0/16,fd01::/112",
	} {
		foundation := build(t, twoPools+spec).Cluster.Foundation
		equal(t, strings.Fields(want), []string{foundation.PodCIDR, foundation.ServiceCIDR})
	}
}

func TestEndpoint(t *testing.T) {
	equal(t, "", Endpoint(shop(t, "{}")))
	equal(t, "[2001:db8::1]:443", Endpoint(shop(t, `endpoint: {host: "2001:db8::1", port: 443}`)))
}
