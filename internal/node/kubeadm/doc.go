// Package kubeadm holds the steps that make a prepared host part of a cluster. kubeadm
// does the work and the result is a stock kubeadm cluster; this package writes its
// configuration, calls its phases in an order that wastes no time, and picks up where
// an earlier attempt stopped.
package kubeadm
