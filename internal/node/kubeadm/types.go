package kubeadm

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boatyard.io/boatyard/api/v1beta1"
)

// These are the fields that Boatyard sets in upstream's configuration files. Upstream's
// own types cannot be imported, or would write out every zero value.

func kubeadmKind(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: "kubeadm.k8s.io/v1beta4", Kind: kind}
}

type initConfiguration struct {
	metav1.TypeMeta
	LocalAPIEndpoint apiEndpoint      `json:"localAPIEndpoint"`
	NodeRegistration nodeRegistration `json:"nodeRegistration"`
	BootstrapTokens  []bootstrapToken `json:"bootstrapTokens"`
	Patches          patches          `json:"patches"`
}

type joinConfiguration struct {
	metav1.TypeMeta
	Discovery        discovery         `json:"discovery"`
	NodeRegistration nodeRegistration  `json:"nodeRegistration"`
	ControlPlane     *joinControlPlane `json:"controlPlane,omitempty"`
	Patches          patches           `json:"patches"`
}

type apiEndpoint struct {
	AdvertiseAddress string `json:"advertiseAddress"`
	BindPort         int    `json:"bindPort"`
}

type nodeRegistration struct {
	Name      string `json:"name"`
	CRISocket string `json:"criSocket"`
	// Taints must not be null, which kubeadm takes for its default.
	Taints []corev1.Taint `json:"taints"`
}

type bootstrapToken struct {
	TTL string `json:"ttl"`
}

type patches struct {
	Directory string `json:"directory"`
}

type discovery struct {
	File struct {
		KubeConfigPath string `json:"kubeConfigPath"`
	} `json:"file"`
}

type joinControlPlane struct {
	LocalAPIEndpoint apiEndpoint `json:"localAPIEndpoint"`
}

type clusterConfiguration struct {
	metav1.TypeMeta
	ClusterName          string     `json:"clusterName"`
	KubernetesVersion    string     `json:"kubernetesVersion"`
	ControlPlaneEndpoint string     `json:"controlPlaneEndpoint"`
	EncryptionAlgorithm  string     `json:"encryptionAlgorithm"`
	Networking           networking `json:"networking"`
	APIServer            component  `json:"apiServer,omitzero"`
	ControllerManager    component  `json:"controllerManager,omitzero"`
	Scheduler            component  `json:"scheduler,omitzero"`
	Etcd                 etcd       `json:"etcd"`
	DNS                  image      `json:"dns,omitzero"`
}

type networking struct {
	PodSubnet     string `json:"podSubnet"`
	ServiceSubnet string `json:"serviceSubnet"`
	DNSDomain     string `json:"dnsDomain"`
}

type component struct {
	CertSANs     []string         `json:"certSANs,omitempty"`
	ExtraArgs    []v1beta1.Arg    `json:"extraArgs,omitempty"`
	ExtraVolumes []v1beta1.Volume `json:"extraVolumes,omitempty"`
}

type image struct {
	ImageTag string `json:"imageTag,omitempty"`
}

type etcd struct {
	Local    *localEtcd    `json:"local,omitempty"`
	External *externalEtcd `json:"external,omitempty"`
}

type localEtcd struct {
	ImageTag  string        `json:"imageTag,omitempty"`
	DataDir   string        `json:"dataDir"`
	ExtraArgs []v1beta1.Arg `json:"extraArgs,omitempty"`
}

type externalEtcd struct {
	Endpoints []string `json:"endpoints"`
	CAFile    string   `json:"caFile"`
	CertFile  string   `json:"certFile"`
	KeyFile   string   `json:"keyFile"`
}

type kubeProxyConfiguration struct {
	metav1.TypeMeta
	Mode        string     `json:"mode"`
	OOMScoreAdj *int       `json:"oomScoreAdj,omitempty"`
	Conntrack   *conntrack `json:"conntrack,omitempty"`
}

type conntrack struct {
	MaxPerCore            int    `json:"maxPerCore"`
	TCPEstablishedTimeout string `json:"tcpEstablishedTimeout"`
	TCPCloseWaitTimeout   string `json:"tcpCloseWaitTimeout"`
}

type kubeletConfiguration struct {
	metav1.TypeMeta
	ResolvConf     string            `json:"resolvConf,omitempty"`
	MaxPods        int32             `json:"maxPods,omitempty"`
	SystemReserved map[string]string `json:"systemReserved,omitempty"`
	KubeReserved   map[string]string `json:"kubeReserved,omitempty"`
	EvictionHard   map[string]string `json:"evictionHard,omitempty"`
	OOMScoreAdj    *int              `json:"oomScoreAdj,omitempty"`
	FailCgroupV1   *bool             `json:"failCgroupV1,omitempty"`
	FailSwapOn     *bool             `json:"failSwapOn,omitempty"`
}
