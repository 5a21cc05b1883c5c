// Package store keeps the embedded API's objects in an etcd that runs in this
// process, and encrypts Secrets on their way to it.
package store
