// Package nodeimage assembles the container image that holds boatyard-node and
// nothing else. Each host makes it from its own copy of the program, so flannel and
// the network probe need no registry.
package nodeimage
