package bundle

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

const connectTimeout = 10 * time.Second

// newTransport returns a transport whose connections fail when no byte has moved
// for the time stall. It speaks HTTP/1.1, so that each transfer has its own.
func newTransport(stall time.Duration) *http.Transport {
	dialer := net.Dialer{Timeout: connectTimeout}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, stall}, nil
		},
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: parallelism,
		// Checksums and ranges are of the bytes as they were published.
		DisableCompression: true,
	}
}

// watchedConn moves both deadlines on any traffic, since the wait for an answer
// starts before a long upload ends.
type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.stall)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.stall)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// over returns the way to reach the site through base.
func (s site) over(base http.RoundTripper) http.RoundTripper {
	if s.plainHTTP() {
		return base
	}
	return tlsOnly{base}
}

var errPlainHTTP = errors.New("plain HTTP is refused, since the address does not start with http://")

// tlsOnly keeps checksums and credentials off a plain network. A redirect could put
// them there, and so could the registry client, which tries HTTP on private addresses.
type tlsOnly struct{ base http.RoundTripper }

func (t tlsOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	if host := req.URL.Hostname(); req.URL.Scheme == "https" || host == "localhost" || net.ParseIP(host).IsLoopback() {
		return t.base.RoundTrip(req)
	}
	if req.Body != nil {
		req.Body.Close()
	}
	return nil, errPlainHTTP
}
