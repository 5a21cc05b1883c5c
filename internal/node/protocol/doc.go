// Package protocol is what the manager and boatyard-node say to each other: a
// Request in, framed Events out. It does no I/O on a host, and both programs
// import it.
package protocol
