package balancer

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func servers(hosts ...byte) []netip.AddrPort {
	var list []netip.AddrPort
	for _, host := range hosts {
		list = append(list, netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, host}), 6443))
	}
	return list
}

func TestMemory(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "balancer.json"), time.Now()
	m := recall(path, servers(1), quiet)
	list := func(span time.Duration, hosts ...byte) {
		for end := now.Add(span); !now.After(end); now = now.Add(watchLifetime) {
			m.observe(servers(hosts...), now)
		}
		m.save()
	}
	expect := func(when string, hosts ...byte) {
		t.Helper()
		if got := m.addresses(); !slices.Equal(got, servers(hosts...)) {
			t.Fatalf("%s: knows %v", when, got)
		}
	}

	list(0, 1, 2, 3)
	list(time.Hour, 3)
	m, now = recall(path, servers(1), quiet), now.Add(30*forgetAfter)
	list(0, 2)
	expect("after a month powered off", 1, 2, 3)

	now = now.Add(2 * forgetAfter)
	list(0, 2)
	expect("after a long outage of the API", 1, 2, 3)
	list(2 * forgetAfter)
	expect("after empty lists", 1, 2, 3)

	list(forgetAfter, 2, 3)
	expect("after a day without the first", 2, 3)
	m = recall(path, servers(1), quiet)
	expect("after a restart with the old seed", 2, 3)
	m = recall(path, servers(1, 4), quiet)
	expect("after a restart with a new seed", 2, 3, 4)
}

func TestUnusableMemoryFallsBackToTheSeeds(t *testing.T) {
	for _, content := range []string{
		"", `{"version":1,"servers":["nonsense"]}`, `{"version":2,"servers":["192.0.2.9:6443"]}`, `{"version":1,"seeds":["192.0.2.1:6443"]}`,
	} {
		path := filepath.Join(t.TempDir(), "balancer.json")
		write(t, path, content)
		if got := recall(path, servers(1), quiet).addresses(); !slices.Equal(got, servers(1)) {
			t.Errorf("%q: knows %v", content, got)
		}
	}
}

func TestServersAreLearnedOnceTheKubeletHasCredentials(t *testing.T) {
	first, second, dir := newAPIServer(t), newAPIServer(t), t.TempDir()
	first.mux.HandleFunc("/apis/discovery.k8s.io/v1/namespaces/default/endpointslices", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("fieldSelector") != "metadata.name=kubernetes" || r.Header.Get("Authorization") != "Bearer kubelet" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"type":"ADDED","object":{"apiVersion":"discovery.k8s.io/v1","kind":"EndpointSlice",
			"endpoints":[{"addresses":["127.0.0.1"]}],"ports":[{"port":%d}]}}`, second.address.Port())
	})
	r := newRig(t, nil, first)
	kubeconfig, file := filepath.Join(dir, "kubelet.conf"), filepath.Join(dir, "balancer.json")
	go discover(t.Context(), kubeconfig, r.endpoint, recall(file, []netip.AddrPort{first.address}, quiet), r.pool)

	write(t, kubeconfig+".new", `
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "https://127.0.0.1:1", certificate-authority-data: `+base64.StdEncoding.EncodeToString(first.authority())+`}}]
users: [{name: u, user: {token: kubelet}}]`)
	if err := os.Rename(kubeconfig+".new", kubeconfig); err != nil {
		t.Fatal(err)
	}
	r.await(second, ready)
	first.Close()
	r.expectAnswerFrom(second)
	if got := recall(file, nil, quiet).addresses(); len(got) != 2 {
		t.Errorf("a restart would know %v", got)
	}
}
