//go:build linux

package kubeadm

import (
	"context"
	"io"
	"testing"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/node/system"
)

func TestRecoveryRemakesTheCertificate(t *testing.T) {
	b := newBench(t)
	b.run(Init)
	for _, pod := range staticPods(b.request) {
		b.Put(pod.manifest(), "")
	}
	b.request.Cluster.CertificateNames = []string{"api.test"}
	b.fail(Configure, "kubeadm init phase certs")
	b.request.Cluster.CertificateNames = nil
	if !has(b.run(Configure), "certs apiserver") {
		t.Error("apiserver.crt was removed and is not made again")
	}
}

func TestRecoverySparesAFolderThatWasNeverUsed(t *testing.T) {
	b := newBench(t)
	b.fail(Init, "kubeadm init")
	b.Put(etcdData, "")
	b.Put("/data/member/db", "")
	b.request.Cluster.Foundation.DataDirs.Etcd = "/data"
	if b.run(Init); b.Exists(etcdData) || !b.Exists("/data/member/db") {
		t.Error("the new folder is wiped instead of the old one")
	}
}

func TestRecoveryKeepsTheUsersFiles(t *testing.T) {
	b := newBench(t)
	b.Put(kubernetesDir+"/own.conf", "from before")
	b.request.Machine.Files = []protocol.File{{Path: kubernetesDir + "/cloud.conf", Mode: 0o600}, {Path: pkiDir + "/oidc.crt", Mode: 0o600}}
	b.run(system.Files)
	b.fail(Init, "kubeadm init")
	b.request.Cluster.Foundation.ServiceCIDR = "10.0.0.0/16"
	b.run(Init)
	for _, path := range []string{kubernetesDir + "/own.conf", kubernetesDir + "/cloud.conf", pkiDir + "/oidc.crt"} {
		if !b.Exists(path) {
			t.Errorf("%s is gone", path)
		}
	}
}

func TestRecoveryTakesTheFileThatAVolumeLacked(t *testing.T) {
	const policy = kubernetesDir + "/audit.yaml"
	b := newBench(t)
	b.request.Cluster.Components.APIServer.ExtraVolumes = []v1beta1.Volume{{Name: "audit", HostPath: policy, MountPath: policy}}
	b.fail(Init, "kubeadm init")
	b.request.Machine.Files = []protocol.File{{Path: policy, Content: []byte("rules"), Mode: 0o600}}
	if b.run(system.Files); b.Read(policy) != "rules" {
		t.Errorf("%s holds %q", policy, b.Read(policy))
	}
}

func TestRecoveryLetsNoPodStartWithoutItsKubeconfig(t *testing.T) {
	const kubeconfig = kubernetesDir + "/scheduler.conf"
	b := newBench(t)
	b.fail(Init, "kubeadm init")
	b.Put(kubeconfig, "from the first attempt")
	stoppedInTime := false
	b.Handle("systemctl stop "+kubeletUnit, func(context.Context, host.Command, io.Writer, io.Writer) error {
		stoppedInTime = b.Exists(kubeconfig)
		return nil
	})
	if b.run(Init); !stoppedInTime || b.Exists(kubeconfig) {
		t.Errorf("the kubelet was stopped in time: %t; the old kubeconfig is left: %t", stoppedInTime, b.Exists(kubeconfig))
	}
}

func TestRecoveryDropsWhatAPowerCutLeftEmpty(t *testing.T) {
	b := newBench(t)
	gone := map[string]string{
		pkiDir + "/etcd/peer.crt": "", pkiDir + "/etcd/peer.key": "its key", kubeletKubeconfig: "", kubeletConfig: "", kubeletCertificate: "",
	}
	kept := map[string]string{pkiDir + "/etcd/server.crt": "whole", pkiDir + "/oidc.crt": "", pkiDir + "/ca.crt": "", pkiDir + "/ca.key": "the only one", kubernetesDir + "/own.conf": ""}
	for _, files := range []map[string]string{gone, kept} {
		for path, content := range files {
			b.Put(path, content)
		}
	}
	if err := dropTorn(b.Host); err != nil {
		t.Fatal(err)
	}
	for path := range gone {
		if b.Exists(path) {
			t.Errorf("%s is still there", path)
		}
	}
	for path := range kept {
		if !b.Exists(path) {
			t.Errorf("%s is gone", path)
		}
	}
}
