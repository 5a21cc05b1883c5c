package lab

import (
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

func exampleState(hosts int) state {
	return state{Version: stateVersion, Subnet: netip.MustParsePrefix("172.30.7.0/24"), Password: "example", Image: "/image", Hosts: hosts}
}

func TestAddressesAreDistinct(t *testing.T) {
	s := exampleState(MaxHosts)
	lab := newLab("/lab", s)
	addresses := []netip.Addr{lab.subnet.router(), lab.Gateway, lab.FreeAddress()}
	for _, h := range lab.Hosts {
		addresses = append(addresses, h.Address)
	}
	seen := map[netip.Addr]bool{}
	for _, address := range addresses {
		if seen[address] || !s.Subnet.Contains(address) {
			t.Errorf("%s is used twice or is outside %s", address, s.Subnet)
		}
		seen[address] = true
	}
}

func TestObjects(t *testing.T) {
	secret, hosts := newLab("/lab", exampleState(4)).Objects()
	if secret.Kind != "Secret" || secret.Name != "lab-login" || string(secret.Data["password"]) != "example" {
		t.Errorf("the Secret is %v", secret)
	}
	var got [][]string
	for _, h := range hosts {
		got = append(got, []string{
			h.APIVersion, h.Kind, h.Name, h.Spec.Address, h.Spec.SSH.SecretName, h.Labels["boatyard.io/lab"], h.Labels[corev1.LabelTopologyZone],
		})
	}
	want := [][]string{
		{"boatyard.io/v1beta1", "Host", "n1", "172.30.7.11", "lab-login", "true", "a"},
		{"boatyard.io/v1beta1", "Host", "n2", "172.30.7.12", "lab-login", "true", "b"},
		{"boatyard.io/v1beta1", "Host", "n3", "172.30.7.13", "lab-login", "true", "c"},
		{"boatyard.io/v1beta1", "Host", "n4", "172.30.7.14", "lab-login", "true", "a"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
