// Package containerd configures and starts containerd 2, and loads the cluster's
// images into it.
package containerd
