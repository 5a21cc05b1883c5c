// Package driver holds what every way of carrying a plan to hosts shares: the
// order in which work may start, and the description of a host to work on.
package driver
