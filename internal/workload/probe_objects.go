package workload

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"boatyard.io/boatyard/internal/node/probe"
	"boatyard.io/boatyard/internal/node/protocol"
)

const (
	probeName = "boatyard-probe"
	// instanceLabel holds an object's own name, so that a Service selects one pod alone.
	instanceLabel = "app.kubernetes.io/instance"
	nobody        = 65534
)

type probeObjects struct {
	service        *corev1.Service
	server, client *corev1.Pod
}

func renderProbe(name, domain, clientNode, serverNode string) probeObjects {
	server := probePod(name+"-server", serverNode, "serve")
	server.Spec.Containers[0].Env = []corev1.EnvVar{{Name: probe.NodeNameVariable, Value: serverNode}}
	return probeObjects{
		server: server,
		// The last dot spares the lookup a walk through the search domains.
		client: probePod(name+"-client", clientNode, "get", fmt.Sprintf("http://%s.%s.svc.%s./", name, namespace, domain)),
		service: &corev1.Service{ObjectMeta: probeMeta(name), Spec: corev1.ServiceSpec{
			Selector: map[string]string{instanceLabel: server.Name},
			Ports:    []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(probe.Port)}},
		}},
	}
}

func probeMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{
		managedByLabel: fieldManager, appLabel: probeName, instanceLabel: name,
	}}
}

// probePod meets the restricted Pod Security Standard.
func probePod(name, node string, args ...string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: probeMeta(name), Spec: corev1.PodSpec{
		NodeName:      node,
		Tolerations:   []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		RestartPolicy: corev1.RestartPolicyNever,
		// The pods of a killed run stop by themselves.
		ActiveDeadlineSeconds:         new(int64(2 * probePatience.Seconds())),
		TerminationGracePeriodSeconds: new(int64(1)),
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			RunAsUser:      new(int64(nobody)),
			RunAsGroup:     new(int64(nobody)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name:                     "probe",
			Image:                    protocol.NodeImage,
			ImagePullPolicy:          corev1.PullNever,
			Args:                     append([]string{"probe"}, args...),
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false),
				ReadOnlyRootFilesystem:   new(true),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}}
}
