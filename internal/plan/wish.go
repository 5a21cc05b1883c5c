package plan

import "boatyard.io/boatyard/internal/node/protocol"

// Wish is what should be: a cluster and its machines, whoever asked for them.
type Wish struct {
	Cluster protocol.Cluster
	// Machines are in the user's order. The first control plane founds a new cluster.
	Machines []protocol.Machine
}
