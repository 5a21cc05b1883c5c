// Package lab runs test hosts on the local machine: Debian systems with systemd and
// sshd, each in a runc container, on a network that leads nowhere.
//
// A machine has one lab. Its hosts outlive the process that started them, and any
// later process finds them through a state file. They share the machine's kernel,
// so what they may do is spelled out in one place, spec.go.
package lab
