// Package host is a step's handle on the machine: its files, commands and
// services, and the record of what Boatyard added there. Steps change a host only
// through it, which is what lets a reset remove exactly that.
package host
