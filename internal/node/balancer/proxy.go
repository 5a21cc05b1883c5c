package balancer

import (
	"context"
	"io"
	"net"
	"sync"
)

// serve passes each client of listener on to a server, until ctx ends.
func (p *pool) serve(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var clients sync.WaitGroup
	defer clients.Wait()
	for {
		client, err := listener.Accept()
		if err == nil {
			clients.Go(func() { p.relay(ctx, client) })
			continue
		}
		// A lack of descriptors passes, and exiting over it would cut every other client.
		if !sleep(ctx, p.timing.redial) {
			return
		}
		p.log.Error("cannot accept a client", "reason", err)
	}
}

func (p *pool) relay(ctx context.Context, client net.Conn) {
	defer client.Close()
	s, upstream := p.connect(ctx)
	if upstream == nil {
		return
	}
	defer upstream.Close()
	defer p.track(s, upstream)()
	defer context.AfterFunc(ctx, func() { client.Close(); upstream.Close() })()

	var directions sync.WaitGroup
	directions.Go(func() { forward(upstream, client) })
	forward(client, upstream)
	directions.Wait()
}

// forward copies one direction. A clean end is passed on and leaves the other
// direction open; a failure ends both.
func forward(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(*net.TCPConn); ok && err == nil && half.CloseWrite() == nil {
		return
	}
	to.Close()
	from.Close()
}

// connect gives a connection to the best server that takes one, or nil if none does
// in time. Each server is dialled once the one before it has failed or had its head
// start, and from then on again and again, so that a silent host holds up no other.
func (p *pool) connect(ctx context.Context) (*server, net.Conn) {
	ctx, cancel := context.WithTimeout(ctx, p.timing.hold)
	defer cancel()

	connected := make(chan link)
	for _, s := range p.ranked() {
		failing, failed := context.WithTimeout(ctx, p.timing.headStart)
		go p.keepDialling(ctx, s, failed, connected)
		select {
		case first := <-connected:
			return first.server, first.conn
		case <-failing.Done():
		}
	}
	select {
	case first := <-connected:
		return first.server, first.conn
	case <-ctx.Done():
		return nil, nil
	}
}

type link struct {
	server *server
	conn   net.Conn
}

func (p *pool) keepDialling(ctx context.Context, s *server, failed func(), connected chan<- link) {
	for {
		if conn, err := p.dial(ctx, "tcp", s.address.String()); err == nil {
			select {
			case connected <- link{s, conn}:
			case <-ctx.Done():
				conn.Close()
			}
			return
		}
		failed()
		if !sleep(ctx, p.timing.redial) {
			return
		}
	}
}
