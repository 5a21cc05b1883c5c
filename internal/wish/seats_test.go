package wish

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
)

func shop(t *testing.T, spec string) *v1beta1.Cluster {
	t.Helper()
	cluster := &v1beta1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop"},
		Spec:       v1beta1.ClusterSpec{Template: "test", Version: "v1.34.3"},
	}
	if err := yaml.UnmarshalStrict([]byte(spec), &cluster.Spec); err != nil {
		t.Fatal(err)
	}
	return cluster
}

// pool makes hosts whose zone is the first letter of their name.
func pool(names ...string) *Snapshot {
	s := &Snapshot{}
	for i, name := range names {
		s.Hosts = append(s.Hosts, v1beta1.Host{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelTopologyZone: name[:1]}},
			Spec:       v1beta1.HostSpec{Address: fmt.Sprintf("192.0.2.%d", i+1)},
		})
	}
	return s
}

func claim(cluster, pool string) *v1beta1.Claim {
	return &v1beta1.Claim{Reference: v1beta1.ClusterReference(cluster), Pool: pool}
}

func seated(seats []Seat) string {
	var words []string
	for _, seat := range seats {
		words = append(words, seat.Pool+":"+seat.Host.Name)
	}
	return strings.Join(words, " ")
}

func TestSeats(t *testing.T) {
	const one = "{name: w, replicas: 1}"
	installed := func(owner string) *v1beta1.Installation {
		return &v1beta1.Installation{Owner: owner, Roles: v1beta1.Roles{v1beta1.RoleControlPlane, v1beta1.RoleEtcd}}
	}
	for name, c := range map[string]struct {
		pools, want string
		prepare     func(*Snapshot)
	}{
		"named in the user's order": {pools: "{name: w, hosts: [b1, a1]}", want: "w:b1 w:a1"},
		"spread over zones":         {pools: "{name: w, replicas: 3}", want: "w:a1 w:b1 w:c1"},
		"listed zones first":        {pools: "{name: w, replicas: 3, zones: [b, a]}", want: "w:a1 w:b1 w:b2"},
		"named in a later pool":     {pools: one + ", {name: x, hosts: [a1]}", want: "w:a2 x:a1"},
		"narrow pool picks first": {
			pools: "{name: w, replicas: 3}, {name: x, replicas: 1, hostSelector: {matchLabels: {topology.kubernetes.io/zone: c}}}",
			want:  "w:a1 w:a2 w:b1 x:c1",
		},
		"claimed stays":      {one, "w:b2", func(s *Snapshot) { s.Host("b2").Spec.Claim = claim("shop", "w") }},
		"another's claim":    {one, "w:a2", func(s *Snapshot) { s.Host("a1").Spec.Claim = claim("other", "w") }},
		"another's install":  {one, "w:a2", func(s *Snapshot) { s.Host("a1").Status.Installation = installed("elsewhere/shop") }},
		"own install":        {one, "w:b2", func(s *Snapshot) { s.Host("b2").Status.Installation = installed("default/shop") }},
		"being deleted":      {one, "w:a2", func(s *Snapshot) { s.Host("a1").DeletionTimestamp = &metav1.Time{} }},
		"failed check":       {one, "w:a2", func(s *Snapshot) { s.Host("a1").Status.LastCheck = &v1beta1.HostCheck{} }},
		"failed, but needed": {"{name: w, replicas: 1, zones: [c]}", "w:c1", func(s *Snapshot) { s.Host("c1").Status.LastCheck = &v1beta1.HostCheck{} }},
		"named by another": {one, "w:a2", func(s *Snapshot) {
			s.Clusters = []v1beta1.Cluster{{Spec: v1beta1.ClusterSpec{Pools: []v1beta1.Pool{{Hosts: []string{"a1"}}}}}}
		}},
		"scale in": {"{name: w, replicas: 2}", "w:a1 w:b1", func(s *Snapshot) {
			for _, name := range []string{"a1", "a2", "b1"} {
				s.Host(name).Spec.Claim = claim("shop", "w")
			}
		}},
	} {
		s := pool("c1", "b2", "b1", "a2", "a1")
		if c.prepare != nil {
			c.prepare(s)
		}
		seats, err := Seats(shop(t, "pools: ["+c.pools+"]"), s)
		if got := seated(seats); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestSeatsReportsEverythingAtOnce(t *testing.T) {
	s := pool("a1", "a2")
	s.Host("a1").Spec.Claim = claim("other", "w")
	_, err := Seats(shop(t, "pools: [{name: c, hosts: [gone, a1]}, {name: w, replicas: 2}]"), s)
	want := `spec.pools[0].hosts[0]: there is no Host "gone"
spec.pools[0].hosts[1]: host a1 belongs to Cluster other
spec.pools[1].replicas: pool w has too few free Hosts to take: it wants 2 and found 1`
	if err == nil || err.Error() != want {
		t.Fatalf("got %v", err)
	}
	for _, problem := range Problems(err) {
		if !problem.Pending || fault.Problem(problem).Fix == "" {
			t.Errorf("%v should be pending, with a fix", problem)
		}
	}
}

func TestPoolRoles(t *testing.T) {
	topology := []v1beta1.NodeGroup{{Roles: v1beta1.Roles{v1beta1.RoleControlPlane, v1beta1.RoleEtcd}}}
	for pools, want := range map[string]string{
		"{}, {}":                                          "[[control-plane etcd] [worker]]",
		"{roles: [worker, control-plane]}":                "[[control-plane etcd worker]]",
		"{}, {roles: [etcd]}":                             "[[control-plane] [etcd]]",
		"{}, {roles: [etcd, worker]}":                     "etcd on workers",
		"{}, {roles: [control-plane]}":                    "control planes without etcd",
		"{roles: [etcd, control-plane]}, {roles: [etcd]}": "hosts of its own",
	} {
		roles, err := PoolRoles(shop(t, "pools: ["+pools+"]").Spec.Pools, topology)
		got := fmt.Sprint(roles)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", pools, got, want)
		}
	}
}

// The controller claims the seats one by one and may be killed between two claims.
func TestSeatsSurviveClaimingAndListOrder(t *testing.T) {
	cluster := shop(t, "pools: [{name: c, replicas: 0}, {name: w, replicas: 0}]")
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[abc][0-9]`), 0, 12, rapid.ID).Draw(t, "hosts")
		first := rapid.IntRange(0, len(names)).Draw(t, "first")
		second := rapid.IntRange(0, len(names)-first).Draw(t, "second")
		*cluster.Spec.Pools[0].Replicas, *cluster.Spec.Pools[1].Replicas = int32(first), int32(second)
		seats, err := Seats(cluster, pool(names...))
		if err != nil || len(seats) != first+second {
			t.Fatalf("got %s, %v", seated(seats), err)
		}

		s := pool(rapid.Permutation(names).Draw(t, "order")...)
		claimed := seats[:rapid.IntRange(0, len(seats)).Draw(t, "claimed")]
		for _, seat := range claimed {
			s.Host(seat.Host.Name).Spec.Claim = claim("shop", seat.Pool)
		}
		again, err := Seats(cluster, s)
		if err != nil || len(again) != len(seats) {
			t.Fatalf("got %s, %v", seated(again), err)
		}
		for _, seat := range claimed {
			if !slices.Contains(strings.Fields(seated(again)), seat.Pool+":"+seat.Host.Name) {
				t.Fatalf("%s lost its seat: %s", seat.Host.Name, seated(again))
			}
		}
		if seated(again) != seated(seats) {
			t.Fatalf("the seats changed from %s to %s", seated(seats), seated(again))
		}
	})
}
