package wish

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
)

// sharedHosts hands its hosts out uncopied.
type sharedHosts struct {
	client.Reader
	hosts []v1beta1.Host
}

func (s sharedHosts) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	if hosts, ok := list.(*v1beta1.HostList); ok {
		hosts.Items = slices.Clone(s.hosts)
	}
	return nil
}

func TestLoadAroundSharesOnlyTheHostsOfOtherClusters(t *testing.T) {
	var reader sharedHosts
	for name, claim := range map[string]*v1beta1.Claim{
		"free": nil, "own": {Reference: v1beta1.ClusterReference("shop")}, "other": {Reference: v1beta1.ClusterReference("bank")},
		"to-be-lent": {Reference: v1beta1.Reference{Kind: "HostMachine", Name: "bank"}},
	} {
		reader.hosts = append(reader.hosts, v1beta1.Host{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1beta1.HostSpec{Claim: claim}, Status: v1beta1.HostStatus{Facts: &v1beta1.HostFacts{}},
		})
	}
	s, err := LoadAround(t.Context(), reader, client.ObjectKey{Namespace: "team", Name: "shop"})
	if err != nil {
		t.Fatal(err)
	}
	for _, kept := range reader.hosts {
		if shared := s.Host(kept.Name).Status.Facts == kept.Status.Facts; shared != (kept.Name == "other") {
			t.Errorf("host %s is shared: %t", kept.Name, shared)
		}
	}
}

func TestNarrowDropsOnlyWhatAClusterCannotNeed(t *testing.T) {
	cluster := shop(t, "pools: [{name: c, hosts: [a0, a1]}, {name: w, replicas: 2}]")
	claims := rapid.SampledFrom([]*v1beta1.Claim{
		nil, claim("shop", "w"), claim("bank", "w"), {Reference: v1beta1.Reference{Kind: "HostMachine", Name: "bank"}},
	})
	rapid.Check(t, func(t *rapid.T) {
		s := pool("a0", "a1", "a2", "b0", "b1", "b2")
		var needed []v1beta1.Host
		for i := range s.Hosts {
			host := &s.Hosts[i]
			host.Spec.Claim = claims.Draw(t, host.Name)
			if named := i < 2; named || !reflect.DeepEqual(host.Spec.Claim, claim("bank", "w")) {
				needed = append(needed, *host)
			}
		}
		seats, err := Seats(cluster, s)
		want := fmt.Sprint(seated(seats), err)

		s.Narrow(cluster)
		if !reflect.DeepEqual(s.Hosts, needed) {
			t.Fatalf("kept %v, want %v", s.Hosts, needed)
		}
		seats, err = Seats(cluster, s)
		if got := fmt.Sprint(seated(seats), err); got != want {
			t.Fatalf("the seats changed from %s to %s", want, got)
		}
	})
}
