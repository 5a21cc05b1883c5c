// Package flannel is the process of the default pod network's DaemonSet. flannel's
// own packages keep the routes between nodes. This package chooses the interface,
// and does the two jobs for which flannel needs programs that the image lacks: the
// CNI configuration and masquerading.
package flannel
