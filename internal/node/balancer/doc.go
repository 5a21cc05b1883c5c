// Package balancer is the TCP proxy on each node's loopback through which the
// kubelet, kube-proxy and flannel reach whichever API server is up.
//
// Health checks only order the servers and decide when to cut connections. They
// never bar a server, so one that has just begun to listen is used at once.
package balancer
