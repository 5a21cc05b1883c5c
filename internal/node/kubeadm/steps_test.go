//go:build linux

package kubeadm

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/hosttest"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/testenv"
)

const (
	etcdData = "/var/lib/etcd/member/snap/db"
	token    = "abcdef.0123456789abcdef"
)

// healthy answers every health check, so that no test opens a connection.
type healthy struct{}

func (healthy) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestMain(m *testing.M) {
	healthClient.Transport = healthy{}
	m.Run()
}

type step func(context.Context, *host.Host, *protocol.Request) error

type bench struct {
	*hosttest.Machine
	t       *testing.T
	request *protocol.Request
}

func newBench(t *testing.T, roles ...v1beta1.Role) *bench {
	b := &bench{Machine: hosttest.New(t, "ubuntu"), t: t, request: hosttest.Request(roles...)}
	b.request.Credentials = protocol.Credentials{PKI: map[string]string{"ca.crt": "certificate", "ca.key": "key"}, JoinToken: token}
	b.Claim(b.request)
	b.Handle("kubeadm", func(context.Context, host.Command, io.Writer, io.Writer) error {
		for _, pod := range staticPods(b.request) {
			b.Put(pod.manifest(), "")
		}
		return nil
	})
	return b
}

// run does a step as a new boatyard-node would, and gives its commands.
func (b *bench) run(do step) []string {
	b.t.Helper()
	b.Reopen()
	b.Commands()
	testenv.Must(b.t, do(b.t.Context(), b.Host, b.request))
	return b.Commands()
}

// fail does a step in which the commands with a prefix fail.
func (b *bench) fail(do step, prefix string) {
	b.t.Helper()
	b.Reopen()
	b.Fail(prefix, "it broke")
	if err := do(b.t.Context(), b.Host, b.request); err == nil || !strings.Contains(err.Error(), "it broke") {
		b.t.Fatalf("got %v, want the words of %s", err, prefix)
	}
	b.Reply(prefix, "")
}

func has(commands []string, part string) bool {
	return slices.ContainsFunc(commands, func(command string) bool { return strings.Contains(command, part) })
}

func TestUnfinishedFounding(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*protocol.Request)
		next step
		kept bool
	}{
		"resumed":                 {func(*protocol.Request) {}, Init, true},
		"resumed with a new flag": {func(r *protocol.Request) { r.Cluster.Components.APIServer.ExtraArgs = []v1beta1.Arg{{Name: "v"}} }, Init, true},
		"another service range":   {func(r *protocol.Request) { r.Cluster.Foundation.ServiceCIDR = "10.0.0.0/16" }, Init, false},
		"another address":         {func(r *protocol.Request) { r.Machine.Address = "198.51.100.12" }, Init, false},
		"another host founded":    {func(*protocol.Request) {}, Join, false},
	} {
		b := newBench(t)
		b.fail(Init, "kubeadm init")
		b.Put(etcdData, "")
		b.Put(pkiDir+"/apiserver.crt", "for the old settings")
		b.Put(host.UnitDir+"/containerd.service", "")
		c.edit(b.request)
		commands := b.run(c.next)
		// Only the removal of pods starts containerd.
		if removed := has(commands, "systemctl start containerd"); removed == c.kept {
			t.Errorf("%s: the pods are removed: %t, after %q", name, removed, commands)
		}
		if b.Exists(etcdData) != c.kept || !has(commands, "systemctl stop") || b.Exists(pkiDir+"/apiserver.crt") || !b.Exists(pkiDir+"/ca.key") {
			t.Errorf("%s: etcd's data is kept: %t, after %q", name, b.Exists(etcdData), commands)
		}
	}
}

func TestAFoundedEtcdIsNeverWiped(t *testing.T) {
	for name, c := range map[string]struct {
		roles v1beta1.Roles
		steps []step
	}{
		"founder":       {nil, []step{Init, Configure}},
		"separate etcd": {v1beta1.Roles{v1beta1.RoleEtcd}, []step{Etcd, Configure}},
		"added member":  {nil, []step{Join, EtcdMember}},
	} {
		b := newBench(t, c.roles...)
		b.Put(etcdData, "")
		for _, do := range c.steps {
			b.run(do)
		}
		b.request.Cluster.Foundation.ServiceCIDR = "10.0.0.0/16"
		for _, do := range []step{EtcdMember, Configure, Join, Init} {
			if b.run(do); !b.Exists(etcdData) {
				t.Fatalf("%s: etcd's data is gone", name)
			}
		}
	}
}

func TestJoinKeepsTheTokenOutOfCommandsAndLeftovers(t *testing.T) {
	b := newBench(t, v1beta1.RoleWorker)
	b.fail(Join, "kubeadm join")
	leftovers := b.Tree()
	var discovery string
	b.Handle("kubeadm join", func(context.Context, host.Command, io.Writer, io.Writer) error {
		discovery = b.Tree()[discoveryFile]
		return nil
	})
	if commands := b.run(Join); has(commands, token) || !strings.HasPrefix(discovery, "-rw-------") || !strings.Contains(discovery, token) {
		t.Errorf("kubeadm got %q and %q", commands, discovery)
	}
	for _, tree := range []map[string]string{leftovers, b.Tree()} {
		for path, content := range tree {
			if strings.Contains(content, token) {
				t.Errorf("%s holds the token", path)
			}
		}
	}
}

func TestResumedJoin(t *testing.T) {
	for _, certified := range []bool{false, true} {
		b := newBench(t, v1beta1.RoleWorker)
		b.fail(Join, "kubeadm join")
		b.Put(kubeletKubeconfig, "whole")
		b.Put(kubeletConfig, "whole")
		if certified {
			b.Put("/var/lib/kubelet/pki/kubelet-client-current.pem", "whole")
		}
		if commands := b.run(Join); has(commands, "kubeadm join") == certified || b.Exists(kubeletKubeconfig) != certified {
			t.Errorf("with a certificate %t: %q", certified, commands)
		}
	}
}

func TestConfigureRestartsOnlyWhatChanged(t *testing.T) {
	for name, install := range map[string][]step{"founder": {Init}, "further control plane": {Join, EtcdMember, ControlPlane}} {
		b := newBench(t)
		for _, do := range install {
			b.run(do)
		}
		b.Put(pkiDir+"/ca.crt", "renewed")
		const kubelet, pods, certificate, etcd = "restart kubelet", "phase control-plane", "certs apiserver", "phase etcd"
		want := func(change string, parts ...string) {
			commands := b.run(Configure)
			for _, part := range []string{kubelet, pods, certificate, etcd} {
				hosttest.Equal(t, name+", "+change+": "+part, has(commands, part), slices.Contains(parts, part))
			}
		}
		want("no change")
		b.request.Machine.Kubelet.MaxPods = 50
		want("kubelet", kubelet)
		b.request.Cluster.PackPods = true
		want("scheduler", pods)
		b.request.Cluster.CertificateNames = []string{"api.test"}
		want("names", pods, certificate)
		b.request.Cluster.Components.Etcd.ExtraArgs = []v1beta1.Arg{{Name: "snapshot-count", Value: "9000"}}
		want("etcd", pods, etcd)
		b.request.Cluster.PackPods = false
		b.fail(Configure, "kubeadm init phase control-plane scheduler")
		b.request.Cluster.PackPods = true
		want("a failed change taken back", pods)
		want("at rest")
		hosttest.Equal(t, "a renewed certificate", b.Read(pkiDir+"/ca.crt"), "renewed")
	}
}

func TestCrashLoopEndsTheWaitWithTheComponentsWords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		crash := func(pod, words string) {
			for i := range crashLoop {
				b.Put("/var/log/pods/kube-system_"+pod+"-n1_uid/"+pod+"/"+strconv.Itoa(i)+".log", "2026-01-02T03:04:05Z stderr F "+words+"\n")
			}
		}
		crash("etcd", "Error: from an earlier attempt")
		err := watchForCrashes(t.Context(), b.Host, b.request, func(ctx context.Context) error {
			crash("kube-scheduler", "Error: unknown flag: --x")
			select {
			case <-ctx.Done():
			case <-time.After(podTimeout):
			}
			return nil
		})
		hosttest.Faults(t, err, "kube-scheduler keeps crashing: Error: unknown flag: --x")
	})
}
