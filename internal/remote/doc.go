// Package remote is the SSH transport: it logs in to a host, directly or through
// a bastion, and runs commands there as root.
//
// It needs sshd, a POSIX /bin/sh and coreutils on the host, and sudo unless the
// user is root. Its errors are faults whose causes do not name the host, since
// the caller knows it by a better name than its address.
package remote
