// Package pki makes a cluster's certificate authorities before any host is
// touched, so that no control plane is special, and keeps them in Secrets with
// Cluster API's names and keys. kubeadm makes each host's own certificates from them.
package pki
