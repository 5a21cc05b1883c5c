// Package ssh carries tasks to hosts over SSH: it puts boatyard-node and the
// artifacts there, runs it, and passes on its events.
package ssh
