package flannel

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/node/protocol"
)

const (
	backendVXLAN  = "vxlan"
	backendHostGW = "host-gw"

	// vxlanOverhead is the size of the outer headers over IPv4, and ipv6Surplus what
	// IPv6 adds to it. flannel subtracts only the first.
	vxlanOverhead = 50
	ipv6Surplus   = 20
)

// network is the pod network as one node sees it.
type network struct {
	backend string
	uplink  uplink
	// families has one entry, or two with dual stack.
	families []family
}

// family is the IPv4 or the IPv6 half of the network.
type family struct {
	// cluster is the range of all pods, and node this node's share of it.
	cluster, node netip.Prefix
}

func parseList[T any](list string, parse func(string) (T, error)) ([]T, error) {
	var values []T
	for text := range strings.SplitSeq(list, ",") {
		value, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// pairRanges finds the node's share of each of the cluster's ranges.
func pairRanges(cluster, node []netip.Prefix) ([]family, error) {
	var families []family
	for _, whole := range cluster {
		i := slices.IndexFunc(node, func(share netip.Prefix) bool {
			return whole.Contains(share.Addr()) && share.Bits() >= whole.Bits()
		})
		if i < 0 {
			return nil, fmt.Errorf("the node's pod ranges %v have no part of the cluster's range %s", node, whole)
		}
		families = append(families, family{cluster: whole.Masked(), node: node[i].Masked()})
	}
	return families, nil
}

// podMTU is the largest packet that a pod can send to another node.
func (n network) podMTU() int {
	switch {
	case n.backend != backendVXLAN:
		return n.uplink.MTU
	case n.uplink.ipv6.IsValid():
		return n.uplink.MTU - vxlanOverhead - ipv6Surplus
	default:
		return n.uplink.MTU - vxlanOverhead
	}
}

// flannelConfig gives what flannel's documentation calls net-conf.json.
func (n network) flannelConfig() ([]byte, error) {
	var config struct {
		EnableIPv4, EnableIPv6 bool
		Network, IPv6Network   netip.Prefix `json:",omitzero"`
		Backend                struct {
			Type      string
			Port, MTU int `json:",omitzero"`
		}
	}
	for _, f := range n.families {
		if f.cluster.Addr().Is4() {
			config.EnableIPv4, config.Network = true, f.cluster
		} else {
			config.EnableIPv6, config.IPv6Network = true, f.cluster
		}
	}
	config.Backend.Type = n.backend
	if n.backend == backendVXLAN {
		config.Backend.Port, config.Backend.MTU = protocol.VXLANPort, n.podMTU()+vxlanOverhead
	}
	return json.Marshal(config)
}
