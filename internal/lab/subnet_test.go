package lab

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"

	"boatyard.io/boatyard/internal/fault"
)

func TestChooseSubnet(t *testing.T) {
	for name, test := range map[string]struct {
		routes []string
		want   string
	}{
		"no routes":              {nil, "172.30.0.0/24"},
		"default route":          {[]string{"0.0.0.0/0", "192.0.2.0/24"}, "172.30.0.0/24"},
		"default route of a VPN": {[]string{"0.0.0.0/1", "128.0.0.0/1"}, "172.30.0.0/24"},
		"route to one address":   {[]string{"172.30.0.200/32"}, "172.30.1.0/24"},
		"wider route":            {[]string{"172.30.0.0/22"}, "172.30.4.0/24"},
		"whole pool":             {[]string{"172.16.0.0/12"}, "10.213.0.0/24"},
		"two pools":              {[]string{"172.16.0.0/12", "10.0.0.0/8"}, "192.168.224.0/24"},
		"every pool":             {[]string{"172.16.0.0/12", "10.0.0.0/8", "192.168.0.0/16"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var routes []netip.Prefix
			for _, route := range test.routes {
				routes = append(routes, netip.MustParsePrefix(route))
			}
			got, err := chooseSubnet(routes)
			if test.want == "" {
				if err == nil || fault.Problem(err).Fix == "" {
					t.Fatalf("got %s, %v; want an error with a fix", got, err)
				}
			} else if err != nil || got.String() != test.want {
				t.Fatalf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

func TestChosenSubnetOverlapsNoRoute(t *testing.T) {
	route := rapid.Custom(func(t *rapid.T) netip.Prefix {
		address := netip.AddrFrom4([4]byte{172, 30, rapid.ByteMax(8).Draw(t, "third"), rapid.Byte().Draw(t, "fourth")})
		return netip.PrefixFrom(address, rapid.IntRange(8, 32).Draw(t, "bits")).Masked()
	})
	rapid.Check(t, func(t *rapid.T) {
		routes := rapid.SliceOf(route).Draw(t, "routes")
		got, err := chooseSubnet(routes)
		if err != nil {
			t.Fatal(err)
		}
		for _, route := range routes {
			if got.Overlaps(route) {
				t.Fatalf("%s overlaps %s", got, route)
			}
		}
	})
}
