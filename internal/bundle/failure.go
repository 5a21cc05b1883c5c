package bundle

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"boatyard.io/boatyard/internal/fault"
)

// attempts bounds the tries of one request that bring no new bytes.
const attempts = 4

// patience is how long the network is waited for.
type patience struct {
	// stall is the longest silence on a connection. A caching mirror may fetch a
	// whole file before it sends the first byte.
	stall time.Duration
	// pause comes before the second attempt, and doubles for each further one.
	pause time.Duration
}

var usualPatience = patience{stall: time.Minute, pause: time.Second}

// retry runs try until it succeeds, fails for good or runs out of attempts. An
// attempt that got further than all before it starts the count again.
func (p patience) retry(ctx context.Context, report func(error), try func() (advanced bool, err error)) error {
	for failures := 0; ; failures++ {
		advanced, err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if advanced {
			failures = 0
		}
		// A site that cannot be reached at first means that the machine is offline. One
		// that has just answered may be restarting.
		if worthRetrying := transient(err) || failures > 0 && unreachable(err); !worthRetrying {
			return err
		}
		if failures == attempts-1 {
			return fmt.Errorf("%w (tried %d times)", err, attempts)
		}
		report(err)
		select {
		case <-time.After(p.pause << failures):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// statusError is an HTTP status that was not the wanted one.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// status returns the HTTP status that caused err, or 0.
func status(err error) int {
	if registryErr, ok := errors.AsType[*transport.Error](err); ok {
		return registryErr.StatusCode
	}
	code, _ := errors.AsType[statusError](err)
	return int(code)
}

func denied(err error) bool {
	return status(err) == http.StatusUnauthorized || status(err) == http.StatusForbidden
}

func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

func untrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

func transient(err error) bool {
	if code := status(err); code != 0 {
		return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code >= 500 && code != http.StatusNotImplemented
	}
	if unreachable(err) || untrusted(err) {
		return false
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return true
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// networkFailure reports whether err is of a request, and not of what it returned.
func networkFailure(err error) bool {
	_, failedRequest := errors.AsType[net.Error](err)
	return failedRequest || status(err) != 0 || transient(err)
}

// contentError says that a site sent something other than what upstream publishes.
type contentError struct{ error }

func badContent(format string, args ...any) error { return contentError{fmt.Errorf(format, args...)} }

const trustFix = "add the server's CA to this machine's trusted certificates, or on Linux name its file in SSL_CERT_FILE"

// explain gives a failed download from s its fix.
func (s site) explain(err error) error {
	cause := fault.New("%w", err)
	_, badFile := errors.AsType[*fs.PathError](err)
	_, badRename := errors.AsType[*os.LinkError](err)
	_, wrongContent := errors.AsType[contentError](err)
	switch {
	case badFile || badRename:
		return cause.WithFix("make sure that the cache's folder is writable and its disk has room, then try again")
	case wrongContent:
		return cause.WithFix("try again; if it fails again, %s or a proxy serves a wrong copy, so use another %s or a bundle", s.url, s.role)
	case status(err) >= http.StatusInternalServerError || status(err) == http.StatusTooManyRequests:
		return cause.WithFix("%s is failing or busy: try again later, or use another %s or a bundle", s.url, s.role)
	case status(err) == http.StatusNotFound && s.upstream:
		return cause.WithFix("check that this version was released")
	case status(err) == http.StatusNotFound:
		return cause.WithFix("check that this version was released, and that the %s has it in upstream's layout", s.role)
	case denied(err) && !s.upstream:
		return cause.WithFix("let this machine read the %s; a registry's credentials come from \"docker login\"", s.role)
	case untrusted(err):
		return cause.WithFix(trustFix)
	case s.upstream:
		return cause.WithFix("check the network and HTTPS_PROXY; without internet access, set a %s, or use a file from \"boatyard bundle create\" with --bundle", s.role)
	default:
		return cause.WithFix("check the network, HTTPS_PROXY and the %s, which starts with http:// if it has no TLS; or use a file from \"boatyard bundle create\" with --bundle", s.role)
	}
}
