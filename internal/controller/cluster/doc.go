// Package cluster is the controller of Clusters. It claims hosts, asks for an
// Operation whenever the wish changes, and keeps the record of the cluster. It
// touches no host itself.
package cluster
