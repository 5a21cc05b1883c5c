package balancer

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

func TestInstall(t *testing.T) {
	starts := 0
	h, err := host.Open(t.TempDir(), func(_ context.Context, command host.Command, _, _ io.Writer) error {
		if slices.Contains(command.Args, "restart") {
			starts++
		}
		return nil
	}, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	request := &protocol.Request{Machine: protocol.Machine{Name: "b"}, Cluster: protocol.Cluster{
		Foundation:    v1beta1.Foundation{NodeEndpoint: protocol.LocalEndpoint},
		ControlPlanes: []protocol.Peer{{Name: "a", Address: "192.0.2.1"}, {Name: "b", Address: "2001:db8::2"}},
	}}
	for range 2 {
		if err := Install(t.Context(), h, request); err != nil {
			t.Fatal(err)
		}
		slices.Reverse(request.Cluster.ControlPlanes)
	}
	unit, err := os.ReadFile(h.Path(host.UnitDir + "/" + UnitName))
	const command = "ExecStart=/usr/local/bin/boatyard-node balancer --local=[2001:db8::2]:6443 --seed=192.0.2.1:6443 --seed=[2001:db8::2]:6443\n"
	if err != nil || !strings.Contains(string(unit), command) {
		t.Errorf("unit: %s, %v", unit, err)
	}
	if starts != 1 || !slices.Contains(h.State.Added, memoryFile) {
		t.Errorf("started %d times; a reset would remove %v", starts, h.State.Added)
	}

	for _, address := range []string{"name.invalid", "fe80::1%h", "192.0.2.1\nExecStartPre=/bin/false"} {
		request.Cluster.ControlPlanes[0].Address = address
		if err := Install(t.Context(), h, request); err == nil || !strings.Contains(err.Error(), "not a plain IP address") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
