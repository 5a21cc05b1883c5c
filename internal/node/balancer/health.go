package balancer

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"time"
)

// state is what the last health check found, best first.
type state int

const (
	ready state = iota
	// unready is a host that takes connections, but whose server is starting, stopping,
	// slow, cut off from etcd, not checked yet, or another cluster's.
	unready
	// down is a host that refuses connections or does not answer at all. The kernel of
	// an overloaded host still answers, which is what tells slow from dead.
	down
)

func (s state) String() string { return [...]string{"ready", "not ready", "down"}[s] }

// standing is all that a server is judged by.
type standing struct {
	state state
	// since is when the state began.
	since     time.Time
	lastReady time.Time
	local     bool
	// lot is drawn once, so that a node keeps to one server and nodes spread over all.
	lot uint64
}

// preference orders servers from the first to try to the last.
func preference(a, b standing) int {
	switch {
	case a.state != b.state:
		return cmp.Compare(a.state, b.state)
	case a.state != ready:
		// One that served a moment ago is a better bet than one that is still starting.
		return cmp.Or(b.lastReady.Compare(a.lastReady), cmp.Compare(a.lot, b.lot))
	case a.local && !b.local:
		return -1
	case b.local && !a.local:
		return 1
	default:
		return cmp.Compare(a.lot, b.lot)
	}
}

// abandon reports whether a server's clients are better off reconnecting.
func (s standing) abandon(now time.Time, anyReady bool, patience time.Duration) bool {
	return s.state == down || s.state == unready && anyReady && now.Sub(s.since) >= patience
}

// monitor checks one server until ctx ends.
func (p *pool) monitor(ctx context.Context, s *server) {
	client := &http.Client{Timeout: p.timing.answer, Transport: &http.Transport{
		DialContext:         p.dial,
		TLSHandshakeTimeout: p.timing.answer,
		// verifyServer takes the place of the usual verification.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: p.verifyServer},
	}}
	defer client.CloseIdleConnections()
	for {
		began := time.Now()
		found, reason := p.check(ctx, client, s.address)
		if ctx.Err() != nil {
			return
		}
		p.record(s, found, reason, began)
		if !sleep(ctx, p.timing.check) {
			return
		}
	}
}

func (p *pool) check(ctx context.Context, client *http.Client, address netip.AddrPort) (state, error) {
	notReady := askReady(ctx, client, address)
	if notReady == nil {
		return ready, nil
	}
	conn, err := p.dial(ctx, "tcp", address.String())
	if err != nil {
		return down, err
	}
	conn.Close()
	return unready, notReady
}

func askReady(ctx context.Context, client *http.Client, address netip.AddrPort) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address.String()+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// Reading to the end keeps the connection for the next check.
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/readyz answered %s", response.Status)
	}
	return nil
}

// verifyServer keeps a former control plane that now serves another cluster from
// counting as ready. Until the node has the cluster's CA, any server passes: a check
// carries no credentials, and each client verifies its own connection.
func (p *pool) verifyServer(connection tls.ConnectionState) error {
	authority, err := os.ReadFile(p.authorityFile)
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(authority)
	for _, certificate := range connection.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err = connection.PeerCertificates[0].Verify(options)
	return err
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
