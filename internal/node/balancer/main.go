package balancer

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

const (
	memoryFile = host.StateDir + "/balancer.json"
	// kubeadm writes these two when the node joins, after the balancer has started.
	kubeconfigFile = "/etc/kubernetes/kubelet.conf"
	authorityFile  = "/etc/kubernetes/pki/ca.crt"
)

// timing holds every wait, so that tests can shorten them.
type timing struct {
	// check is the pause between two health checks of a server.
	check time.Duration
	// answer bounds a health check, and connect a dial. A dead host is found out
	// within check + answer + connect.
	answer, connect time.Duration
	// headStart is how long a dial may hang before the next server is tried beside it.
	headStart time.Duration
	// hold is how long a client is kept while no server listens, and redial how often
	// they are tried meanwhile. A client that was turned away would back off for longer.
	hold, redial time.Duration
	// unready is how long a server that is alive but not ready keeps its connections
	// when another is ready.
	unready time.Duration
	// rewatch is the pause before the API is asked again for its servers.
	rewatch time.Duration
}

var realTiming = timing{
	check:     1500 * time.Millisecond,
	answer:    2 * time.Second,
	connect:   2 * time.Second,
	headStart: 300 * time.Millisecond,
	hold:      3 * time.Second,
	redial:    50 * time.Millisecond,
	unready:   15 * time.Second,
	rewatch:   2 * time.Second,
}

// Main runs the balancer until ctx ends.
func Main(ctx context.Context, args []string) error {
	var local netip.AddrPort
	var seeds []netip.AddrPort
	flags := flag.NewFlagSet("boatyard-node balancer", flag.ContinueOnError)
	flags.TextVar(&local, "local", local, "the `address:port` of the API server on this host, if it has one")
	flags.Func("seed", "the `address:port` of an API server to start with; repeat it for each", func(value string) error {
		seed, err := netip.ParseAddrPort(value)
		seeds = append(seeds, seed)
		return err
	})
	if err := flags.Parse(args); err != nil {
		return err
	}
	if len(seeds) == 0 || flags.NArg() > 0 {
		return errors.New("usage: boatyard-node balancer --seed=ADDRESS:PORT... [--local=ADDRESS:PORT]")
	}

	listener, err := net.Listen("tcp", protocol.LocalEndpoint)
	if err != nil {
		return err
	}
	defer listener.Close()
	if _, err := daemon.SdNotify(false, daemon.SdNotifyReady); err != nil {
		return err
	}
	log := slog.Default()
	servers := newPool(local, authorityFile, realTiming, log)
	known := recall(memoryFile, seeds, log)
	servers.set(ctx, known.addresses())
	go discover(ctx, kubeconfigFile, protocol.LocalEndpoint, known, servers)
	servers.serve(ctx, listener)
	return nil
}
