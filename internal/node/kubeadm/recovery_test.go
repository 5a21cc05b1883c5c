//go:build linux

package kubeadm

import "testing"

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
