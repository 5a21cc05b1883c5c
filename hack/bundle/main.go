// Command bundle assembles the lab's offline bundle from packages and prints its path.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/bundle"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/lab/parts"
)

func main() {
	version := flag.String("version", bundle.DefaultVersion, "the version of Kubernetes")
	unlessUpstream := flag.Bool("unless-upstream", false, "do nothing if upstream's sites can be reached")
	flag.Parse()

	if *unlessUpstream {
		if bundle.Reachable(context.Background(), v1beta1.Mirrors{}) == nil {
			return
		}
		fmt.Fprintln(os.Stderr, "Upstream's release sites are out of reach, so a bundle that is assembled from packages stands in for them.")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	path, err := parts.Bundle(ctx, *version, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, fault.Problem(err))
		os.Exit(1)
	}
	fmt.Println(path)
}
