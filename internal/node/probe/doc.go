// Package probe is the two ends of the test that a pod reaches a Service by name:
// a server that says which node it is on, and a client that says what stopped it.
package probe
