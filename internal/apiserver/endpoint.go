package apiserver

import (
	"net"
	"os"
	"strconv"

	"boatyard.io/boatyard/internal/fault"
)

const loopback = "127.0.0.1"

// endpoint is where the API listens.
type endpoint struct {
	listener net.Listener
	// url reaches it from this machine.
	url string
	// hosts are the names and addresses for its certificate.
	hosts []string
}

func listen(options Options) (endpoint, error) {
	address := net.JoinHostPort(loopback, "0")
	if options.Serve && options.Listen != "" {
		address = options.Listen
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return endpoint{}, fault.New("the API cannot listen on %q: %w", address, err).WithFix("give a host and a port, such as 127.0.0.1:6443")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return endpoint{}, fault.New("the API cannot listen on %s: %w", address, err).WithFix("choose a free port on an address of this machine")
	}
	bound := listener.Addr().(*net.TCPAddr)
	// Loopback is always in the certificate, for those who come through an SSH tunnel.
	hosts := []string{"localhost", loopback, "::1"}
	if bound.IP.IsUnspecified() {
		host, hosts = loopback, append(hosts, machineNames()...)
	} else {
		hosts = append(hosts, host, bound.IP.String())
	}
	return endpoint{listener: listener, url: "https://" + net.JoinHostPort(host, strconv.Itoa(bound.Port)), hosts: hosts}, nil
}

// machineNames is as much as can be found out of this machine's name and addresses.
func machineNames() []string {
	var names []string
	if name, err := os.Hostname(); err == nil {
		names = append(names, name)
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			names = append(names, network.IP.String())
		}
	}
	return names
}
