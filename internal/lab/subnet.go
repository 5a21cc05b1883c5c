package lab

import (
	"net/netip"
	"slices"

	"boatyard.io/boatyard/internal/fault"
)

const subnetBits = 24

// subnetPools stay clear of the usual pod, Service and Docker ranges.
var subnetPools = []netip.Prefix{
	netip.MustParsePrefix("172.30.0.0/16"),
	netip.MustParsePrefix("10.213.0.0/16"),
	netip.MustParsePrefix("192.168.224.0/19"),
}

// subnet is the lab's IPv4 range.
type subnet netip.Prefix

// router is the bridge's address, where the hosts' default route ends.
func (s subnet) router() netip.Addr         { return s.address(1) }
func (s subnet) machine() netip.Addr        { return s.address(2) }
func (s subnet) host(number int) netip.Addr { return s.address(10 + number) }
func (s subnet) free() netip.Addr           { return s.address(250) }

func (s subnet) address(last int) netip.Addr {
	octets := netip.Prefix(s).Addr().As4()
	octets[3] = byte(last)
	return netip.AddrFrom4(octets)
}

// chooseSubnet returns the first range that overlaps none of the routes.
func chooseSubnet(routes []netip.Prefix) (netip.Prefix, error) {
	for _, pool := range subnetPools {
		for first := pool.Addr(); pool.Contains(first); first = subnet(netip.PrefixFrom(first, subnetBits)).address(255).Next() {
			candidate := netip.PrefixFrom(first, subnetBits)
			taken := slices.ContainsFunc(routes, func(route netip.Prefix) bool {
				// A default route covers everything, and so do the two halves that VPNs replace it with.
				return route.Bits() > 1 && route.Overlaps(candidate)
			})
			if !taken {
				return candidate, nil
			}
		}
	}
	return netip.Prefix{}, fault.New("the machine's routes cover every range that the lab can use: %v", subnetPools).
		WithFix("free a /24 in one of them, for example by leaving a VPN")
}
