// Package reset takes a cluster off a host, however far its install came, and
// leaves what was the host's own. Each part looks before it acts, and the record
// goes last, so a reset that is cut short can be run again.
package reset
