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
	// Patience is how long "probe get" keeps trying. After an outage of the API, the kubelets, kube-proxy and
	// CoreDNS wait up to a minute to watch again and another to list, and a missing name is cached for 30 s.
	Patience = 150 * time.Second
	// DNSFailure starts the error of a client whose last attempt did not get past the name.
	DNSFailure = "DNS failed"
	// UnknownName starts it instead if DNS was reached, and denied the name.
	UnknownName = "DNS does not know the Service"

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

// get tries until it has an answer, or its patience or ctx ends.
func get(ctx context.Context, dial dialFunc, url string, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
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
			return explain(err)
		case <-time.After(retryPause):
		}
	}
}

func explain(err error) error {
	lookup, inDNS := errors.AsType[*net.DNSError](err)
	switch {
	case !inDNS:
		return fmt.Errorf("the connection failed: %w", err)
	case lookup.IsNotFound:
		return fmt.Errorf("%s: %w", UnknownName, lookup)
	default:
		return fmt.Errorf("%s: %w", DNSFailure, lookup)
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
