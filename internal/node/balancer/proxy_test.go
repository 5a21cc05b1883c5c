package balancer

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
)

var quiet = slog.New(slog.DiscardHandler)

// apiServer stands in for one control plane.
type apiServer struct {
	*httptest.Server
	address netip.AddrPort
	// readyz is the status of /readyz. With 0 it never answers.
	readyz atomic.Int32
	// poweredOff makes dials fail, while open connections get no sign of it.
	poweredOff atomic.Bool
	checks     atomic.Int32
	mux        *http.ServeMux
}

func newAPIServer(t *testing.T) *apiServer {
	s := &apiServer{mux: http.NewServeMux()}
	s.readyz.Store(http.StatusOK)
	s.mux.HandleFunc("/readyz", func(w http.ResponseWriter, r *http.Request) {
		s.checks.Add(1)
		if status := s.readyz.Load(); status != 0 && !s.poweredOff.Load() {
			w.WriteHeader(int(status))
			return
		}
		<-r.Context().Done()
	})
	s.mux.HandleFunc("/who", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.address) })
	s.mux.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	s.Server = httptest.NewUnstartedServer(s.mux)
	s.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	s.StartTLS()
	s.address = netip.MustParseAddrPort(s.Listener.Addr().String())
	t.Cleanup(s.Close)
	return s
}

// rig is a balancer on loopback whose first server is the local one.
type rig struct {
	*pool
	t        *testing.T
	endpoint string
	client   *http.Client
}

func newRig(t *testing.T, adjust func(*pool), servers ...*apiServer) *rig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := newPool(servers[0].address, filepath.Join(t.TempDir(), "ca.crt"), timing{
		check: 10 * time.Millisecond, answer: 300 * time.Millisecond, connect: time.Minute,
		headStart: time.Minute, hold: time.Minute, redial: 5 * time.Millisecond, rewatch: 10 * time.Millisecond, unready: time.Hour,
	}, quiet)
	var addresses []netip.AddrPort
	for _, s := range servers {
		addresses = append(addresses, s.address)
	}
	dial := p.dial
	p.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		for _, s := range servers {
			if s.address.String() == address && s.poweredOff.Load() {
				return nil, os.ErrDeadlineExceeded
			}
		}
		return dial(ctx, network, address)
	}
	if adjust != nil {
		adjust(p)
	}
	p.set(t.Context(), addresses)
	var serving sync.WaitGroup
	serving.Go(func() { p.serve(t.Context(), listener) })
	t.Cleanup(serving.Wait)
	return &rig{pool: p, t: t, endpoint: listener.Addr().String(), client: &http.Client{Timeout: time.Minute,
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}}
}

func (r *rig) open(path string) io.ReadCloser {
	r.t.Helper()
	response, err := r.client.Get("https://" + r.endpoint + path)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { response.Body.Close() })
	return response.Body
}

func (r *rig) expectAnswerFrom(s *apiServer) {
	r.t.Helper()
	if who, err := io.ReadAll(r.open("/who")); err != nil || string(who) != s.address.String() {
		r.t.Fatalf("the answer came from %s (%v), want %s", who, err, s.address)
	}
}

func (r *rig) expectCut(stream io.Reader) {
	r.t.Helper()
	if _, err := io.ReadAll(stream); !errors.Is(err, io.ErrUnexpectedEOF) {
		r.t.Fatalf("the stream ended with %v", err)
	}
}

func (r *rig) await(s *apiServer, want state) {
	r.t.Helper()
	eventually(r.t, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.servers[s.address] != nil && r.servers[s.address].state == want
	})
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

// checkOnce leaves the first verdict on each server standing.
func checkOnce(p *pool) { p.timing.check, p.timing.answer = time.Hour, time.Minute }

func patientChecks(p *pool) { p.timing.answer = time.Minute }

func TestLocalServerIsPreferredWhileReady(t *testing.T) {
	local, other := newAPIServer(t), newAPIServer(t)
	local.readyz.Store(http.StatusInternalServerError)
	r := newRig(t, patientChecks, local, other)
	r.await(other, ready)
	r.expectAnswerFrom(other)
	local.readyz.Store(http.StatusOK)
	r.await(local, ready)
	r.expectAnswerFrom(local)
}

func TestRefusedDialFailsOverBeforeAnyCheckNotices(t *testing.T) {
	local, other := newAPIServer(t), newAPIServer(t)
	r := newRig(t, checkOnce, local, other)
	r.await(local, ready)
	local.Close()
	r.expectAnswerFrom(other)
}

func TestHangingDialHoldsUpNoOtherServer(t *testing.T) {
	local, other := newAPIServer(t), newAPIServer(t)
	var silent atomic.Bool
	r := newRig(t, func(p *pool) {
		checkOnce(p)
		p.timing.headStart = 10 * time.Millisecond
		dial := p.dial
		p.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if silent.Load() && address == local.address.String() {
				<-ctx.Done()
			}
			return dial(ctx, network, address)
		}
	}, local, other)
	r.await(local, ready)
	silent.Store(true)
	r.expectAnswerFrom(other)
}

func TestWaitingClientReachesAServerThatWasJudgedDown(t *testing.T) {
	only := newAPIServer(t)
	only.poweredOff.Store(true)
	r := newRig(t, checkOnce, only)
	r.await(only, down)
	time.AfterFunc(50*time.Millisecond, func() { only.poweredOff.Store(false) })
	r.expectAnswerFrom(only)
}

func TestClientIsTurnedAwayWhenNoServerComes(t *testing.T) {
	only := newAPIServer(t)
	only.poweredOff.Store(true)
	r := newRig(t, func(p *pool) { p.timing.hold = 20 * time.Millisecond }, only)
	conn, err := net.Dial("tcp", r.endpoint)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestConnectionsToAPoweredOffHostAreCut(t *testing.T) {
	only := newAPIServer(t)
	r := newRig(t, nil, only)
	body := r.open("/stream")
	only.poweredOff.Store(true)
	r.expectCut(body)
}

func TestSlowServerKeepsItsClientsUntilAnotherIsReady(t *testing.T) {
	slow, other := newAPIServer(t), newAPIServer(t)
	other.poweredOff.Store(true)
	r := newRig(t, func(p *pool) { p.timing.unready = 0 }, slow, other)
	body := r.open("/stream")
	slow.readyz.Store(0)
	before := slow.checks.Load()
	eventually(t, func() bool { return slow.checks.Load() >= before+3 })
	r.mu.Lock()
	open := len(r.servers[slow.address].connections)
	r.mu.Unlock()
	if open != 1 {
		t.Fatalf("the only server has %d connections left", open)
	}
	other.poweredOff.Store(false)
	r.expectCut(body)
}

func TestServerOfAnotherClusterIsNotReady(t *testing.T) {
	foreignAuthority, _, err := cert.GenerateSelfSignedCertKey("another-cluster", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := newAPIServer(t)
	for want, authority := range map[state][]byte{ready: s.authority(), unready: foreignAuthority} {
		// Starting from down shows that a check has run.
		s.poweredOff.Store(true)
		r := newRig(t, func(p *pool) { write(t, p.authorityFile, string(authority)) }, s)
		r.await(s, down)
		s.poweredOff.Store(false)
		r.await(s, want)
	}
}

func (s *apiServer) authority() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
