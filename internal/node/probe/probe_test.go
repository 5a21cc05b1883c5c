package probe

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestClientRetriesUntilTheServerAnswers(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- serve(ctx, listener, "n2") }()

	var attempts atomic.Int32
	dial := func(context.Context, string, string) (net.Conn, error) {
		if attempts.Add(1) < 3 {
			return nil, syscall.ECONNREFUSED
		}
		return net.Dial("tcp", listener.Addr().String())
	}
	var answer strings.Builder
	if err := get(ctx, dial, "http://service.invalid/", &answer); err != nil || answer.String() != "n2\n" {
		t.Errorf("got %q, %v", answer.String(), err)
	}
	stop()
	if err := <-served; err != nil {
		t.Errorf("the server ended with %v", err)
	}
}

func TestClientSaysWhatFailed(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, cause := range map[string]error{
		"DNS failed: lookup service.invalid: i/o timeout":       &net.DNSError{Name: "service.invalid", Err: "i/o timeout"},
		"DNS does not know the Service: lookup service.invalid": &net.DNSError{Name: "service.invalid", Err: "no such host", IsNotFound: true},
		"the connection failed: ":                               syscall.ECONNREFUSED,
	} {
		dial := func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: cause}
		}
		if err := get(ended, dial, "http://service.invalid/", nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// client-go backs off for up to 60 s before a watch, and again before the list that a refused watch needs.
func TestClientOutlastsTheBackOffOfAWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		dial := func(context.Context, string, string) (net.Conn, error) { return nil, syscall.ECONNREFUSED }
		if err := get(t.Context(), dial, "http://service.invalid/", nil); err == nil || time.Since(start) <= 2*time.Minute {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestUsage(t *testing.T) {
	for _, args := range [][]string{nil, {"get"}, {"serve", "now"}} {
		if err := Main(t.Context(), args); err == nil || !strings.HasPrefix(err.Error(), "usage") {
			t.Errorf("%q: got %v", args, err)
		}
	}
}
