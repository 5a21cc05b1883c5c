// Package hostcheck judges the facts of a cluster's hosts, before anything is changed
// on them. It is pure, and reports every problem of every host at once.
package hostcheck
