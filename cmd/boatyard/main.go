// Command boatyard turns Linux hosts into Kubernetes clusters.
package main

import (
	"os"

	"boatyard.io/boatyard/internal/cli"
)

func main() { os.Exit(cli.Main()) }
