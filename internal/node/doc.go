// Package node runs a protocol.Request on the host that it is called on. It and the
// packages below it are the only code that changes a host.
package node
