package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

const (
	// Port is the one that "probe serve" listens on.
	Port = 8080
	// NodeNameVariable is the environment variable that holds the server's answer.
	NodeNameVariable = "NODE_NAME"
	// Patience is how long "probe get" keeps trying. Both ends start at once, so it
	// covers the start of the server and the programming of its Service.
	Patience = 45 * time.Second
	// DNSFailure starts the error of a client whose last attempt did not get past the name.
	DNSFailure = "DNS failed"

	// A packet sent before the Service has rules is lost, and a new attempt is
	// quicker than the kernel's growing waits.
	connectTimeout = time.Second
	attemptTimeout = 3 * time.Second
	retryPause     = 50 * time.Millisecond
	longestAnswer  = 1024
)

// Main runs "serve" or "get URL".
func Main(ctx context.Context, args []string) error {
	switch {
	case len(args) == 1 && args[0] == "serve":
		listener, err := net.Listen("tcp", ":"+strconv.Itoa(Port))
		if err != nil {
			return err
		}
		return serve(ctx, listener, os.Getenv(NodeNameVariable))
	case len(args) == 2 && args[0] == "get":
		ctx, cancel := context.WithTimeout(ctx, Patience)
		defer cancel()
		dialer := &net.Dialer{Timeout: connectTimeout}
		return get(ctx, dialer.DialContext, args[1], os.Stdout)
	default:
		return errors.New("usage: boatyard-node probe serve, or boatyard-node probe get URL")
	}
}

func serve(ctx context.Context, listener net.Listener, node string) error {
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, node) }),
		ReadHeaderTimeout: attemptTimeout,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// get tries until it has an answer or ctx ends.
func get(ctx context.Context, dial dialFunc, url string, out io.Writer) error {
	// An attempt runs to its end, so that the error is its own and not the deadline's.
	request, err := http.NewRequestWithContext(context.WithoutCancel(ctx), http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}, Timeout: attemptTimeout}
	for {
		answer, err := attempt(client, request)
		if err == nil {
			_, err = out.Write(answer)
			return err
		}
		select {
		case <-ctx.Done():
			if lookup, ok := errors.AsType[*net.DNSError](err); ok {
				return fmt.Errorf("%s: %w", DNSFailure, lookup)
			}
			return fmt.Errorf("the connection failed: %w", err)
		case <-time.After(retryPause):
		}
	}
}

func attempt(client *http.Client, request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, longestAnswer))
}
