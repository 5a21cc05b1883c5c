// Package system prepares a host's operating system for Kubernetes: the login key,
// packages, the kernel, swap, SELinux, the firewall, DNS and the user's files.
package system
