package balancer

import (
	"context"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// pool is the API servers, with their health and the connections to them.
type pool struct {
	local         netip.AddrPort
	authorityFile string
	timing        timing
	dial          func(ctx context.Context, network, address string) (net.Conn, error)
	log           *slog.Logger

	// mu guards the map, and the standing and connections of each server.
	mu      sync.Mutex
	servers map[netip.AddrPort]*server
}

type server struct {
	address     netip.AddrPort
	stopMonitor context.CancelFunc
	standing
	// connections maps each open one to when it was made.
	connections map[net.Conn]time.Time
}

func newPool(local netip.AddrPort, authorityFile string, timing timing, log *slog.Logger) *pool {
	return &pool{
		local:         local,
		authorityFile: authorityFile,
		timing:        timing,
		dial:          (&net.Dialer{Timeout: timing.connect}).DialContext,
		log:           log,
		servers:       map[netip.AddrPort]*server{},
	}
}

// set makes these the servers, and checks new ones until ctx ends.
func (p *pool) set(ctx context.Context, addresses []netip.AddrPort) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for address, s := range p.servers {
		if !slices.Contains(addresses, address) {
			p.log.Info("forgot an API server", "server", address)
			s.stopMonitor()
			s.cut(time.Now())
			delete(p.servers, address)
		}
	}
	for _, address := range addresses {
		if p.servers[address] != nil {
			continue
		}
		p.log.Info("added an API server", "server", address)
		monitoring, stop := context.WithCancel(ctx)
		s := &server{
			address:     address,
			stopMonitor: stop,
			standing:    standing{state: unready, since: time.Now(), local: address == p.local, lot: rand.Uint64()},
			connections: map[net.Conn]time.Time{},
		}
		p.servers[address] = s
		go p.monitor(monitoring, s)
	}
}

// ranked gives every server, the most promising first.
func (p *pool) ranked() []*server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.SortedFunc(maps.Values(p.servers), func(a, b *server) int { return preference(a.standing, b.standing) })
}

// record takes the result of a health check.
func (p *pool) record(s *server, found state, reason error, began time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if found != s.state {
		s.state, s.since = found, now
		log := p.log.With("server", s.address)
		if reason != nil {
			log = log.With("reason", reason)
		}
		log.Info("an API server is " + found.String())
	}
	if found == ready {
		s.lastReady = now
	}
	anyReady := false
	for _, other := range p.servers {
		anyReady = anyReady || other.state == ready
	}
	// A connection made since the check began is newer evidence than the check.
	if s.abandon(now, anyReady, p.timing.unready) {
		if count := s.cut(began); count > 0 {
			p.log.Info("cut the connections to an API server", "server", s.address, "count", count)
		}
	}
}

// track makes conn one of those that are cut with s, until release is called.
func (p *pool) track(s *server, conn net.Conn) (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.connections[conn] = time.Now()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(s.connections, conn)
	}
}

func (s *server) cut(madeBefore time.Time) (count int) {
	for conn, made := range s.connections {
		if made.Before(madeBefore) {
			conn.Close()
			delete(s.connections, conn)
			count++
		}
	}
	return count
}
