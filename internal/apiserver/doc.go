// Package apiserver is the embedded Kubernetes API: etcd, Boatyard's custom
// resources and a few built-in kinds, inside the boatyard process.
//
// One process at a time owns a data folder and runs the API for it. Connect makes
// the caller that owner or, if there is one already, its guest.
package apiserver
