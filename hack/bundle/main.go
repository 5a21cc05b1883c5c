// Command bundle assembles the lab's offline bundle from packages and prints its path.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"boatyard.io/boatyard/internal/bundle"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/lab/parts"
)

func main() {
	version := flag.String("version", bundle.DefaultVersion, "the version of Kubernetes")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	path, err := parts.Bundle(ctx, *version, os.Stderr)
	stop()
	if err != nil {
		problem := fault.Problem(err)
		fmt.Fprintln(os.Stderr, problem.Cause)
		if problem.Fix != "" {
			fmt.Fprintln(os.Stderr, "  fix:", problem.Fix)
		}
		os.Exit(1)
	}
	fmt.Println(path)
}
