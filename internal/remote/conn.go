package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"boatyard.io/boatyard/internal/fault"
)

// missedKeepalives is how many silent periods in a row end a connection.
const missedKeepalives = 3

var (
	errClosed = errors.New("the SSH connection is closed")
	// ErrNoForwarding says that a host opens no tunnels.
	ErrNoForwarding = errors.New("its sshd forbids forwarding")
	errLost         = fault.New("the SSH connection was lost").WithFix("check that it is up and that the network to it is stable")
)

// Conn is a login on a host. It is safe for concurrent use.
type Conn struct {
	client *ssh.Client
	wire   *wire
	// via is the bastion, or nil.
	via        *Conn
	endpoint   Endpoint
	hostKey    ssh.PublicKey
	usedOwnKey bool
	limits     patience

	// life ends with the connection, and its cause says why.
	life context.Context
	end  context.CancelCauseFunc

	// sessions holds a token for each open session.
	sessions chan struct{}
	// starting is held from a command's first session until it runs. So sudo never
	// gets a wrong password twice, and two commands that need two sessions each
	// never wait for one another with one each.
	starting chan struct{}
	// needsTerminal is set once sudo has asked for one.
	needsTerminal atomic.Bool
}

func newConn(l *login, w *wire, client *ssh.Client) *Conn {
	c := &Conn{
		client:     client,
		wire:       w,
		via:        l.via,
		endpoint:   l.Endpoint,
		hostKey:    l.hostKey,
		usedOwnKey: l.keys.last() == fromOwnKey,
		limits:     l.limits,
		sessions:   make(chan struct{}, maxSessions),
		starting:   make(chan struct{}, 1),
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	go c.probe()
	go c.watch()
	go func() {
		_ = client.Wait()
		c.fail(c.blame(errLost))
	}()
	return c
}

// UsedOwnKey reports whether Boatyard's own key was what logged in.
func (c *Conn) UsedOwnKey() bool { return c.usedOwnKey }

// Alive reports whether the connection is still of use. It sends nothing.
func (c *Conn) Alive() bool { return c.life.Err() == nil }

// Close ends the connection with its commands and tunnels. It may be called again.
func (c *Conn) Close() error {
	c.fail(errClosed)
	return nil
}

// fail ends the connection. The first cause is what every later call returns.
func (c *Conn) fail(cause error) {
	c.end(cause)
	_ = c.client.Close()
}

// blame lays a broken or silent connection on the bastion, if that has the same trouble.
func (c *Conn) blame(cause error) error {
	if c.via != nil && (!c.via.Alive() || c.via.wire.failing()) {
		return ofBastion(c.via.endpoint, cmp.Or(context.Cause(c.via.life), cause))
	}
	return cause
}

// lost explains a channel that broke. The reason is known a moment later, when the
// connection has wound down.
func (c *Conn) lost() error {
	select {
	case <-c.life.Done():
		return context.Cause(c.life)
	case <-time.After(time.Second):
		return errLost
	}
}

// probe makes sure that a live server has something to say.
func (c *Conn) probe() {
	for pause(c.life, c.limits.keepalive) {
		_, _, _ = c.client.SendRequest("keepalive@openssh.com", true, nil)
	}
}

// watch ends a silent connection. Any byte counts as life, because on a slow link
// a probe can queue behind megabytes of an upload.
func (c *Conn) watch() {
	for pause(c.life, c.limits.keepalive) {
		if c.wire.tick() == missedKeepalives {
			c.fail(c.blame(fault.New("it has not answered over SSH for %s", missedKeepalives*c.limits.keepalive).
				WithFix("check that it is powered on and reachable")))
		}
	}
}

// pause waits, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// DialContext opens a connection from the host to an address that the host can reach.
func (c *Conn) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	channel, err := c.client.DialContext(ctx, network, address)
	if err == nil {
		return withDeadlines(channel), nil
	}
	if !c.Alive() {
		return nil, context.Cause(c.life)
	}
	if rejected, ok := errors.AsType[*ssh.OpenChannelError](err); ok && rejected.Reason == ssh.Prohibited {
		return nil, fault.New("%w to %s", ErrNoForwarding, address).
			WithFix("allow it for user %s: see AllowTcpForwarding, DisableForwarding and PermitOpen in sshd_config, and the key's options in authorized_keys", c.endpoint.user())
	}
	return nil, fmt.Errorf("connect to %s through SSH: %w", address, err)
}

// withDeadlines puts a pipe before an SSH channel. A bare channel has no deadlines,
// and closing it wakes its reader only once the server agrees.
func withDeadlines(channel net.Conn) net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(channel, far)
		_ = channel.Close()
	}()
	go func() {
		_, _ = io.Copy(far, channel)
		_ = far.Close()
	}()
	return near
}
