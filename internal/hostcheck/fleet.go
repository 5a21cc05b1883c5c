package hostcheck

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// checkDuplicates blames the newcomer, and names the host that it collides with.
func checkDuplicates(hosts []*verdict) {
	ordered := slices.Clone(hosts)
	slices.SortStableFunc(ordered, func(a, b *verdict) int { return int(b.stage - a.stage) })
	byID, byIP := map[string]*verdict{}, map[string]*verdict{}
	for _, v := range ordered {
		id, ip := v.Facts.MachineID, v.Facts.NodeIP
		if first := byID[id]; first != nil {
			v.report(!v.settled(), "it has the same machine-id as host %s (%s), so it is the same machine or a clone", first.Machine.Name, first.Machine.Address).
				fix("list it only once; on a clone, empty /etc/machine-id, remove /var/lib/dbus/machine-id and reboot")
		} else if id != "" {
			byID[id] = v
		}
		// Hosts of a pool may be on separate networks.
		if first := byIP[ip]; first != nil {
			v.report(!v.settled() && !v.alone, "it has the same node address, %s, as host %s", ip, first.Machine.Name).
				fix("set each Host's spec.nodeAddress to an address of its own")
		} else if ip != "" {
			byIP[ip] = v
		}
	}
}

// checkReachability passes over peers that the manager could not inspect: that they are
// down is their problem, not that of every other host.
func checkReachability(hosts []*verdict) {
	byName := map[string]*verdict{}
	for _, v := range hosts {
		byName[v.Machine.Name] = v
	}
	for _, v := range hosts {
		var peers []string
		fatal := false
		for _, failure := range v.Facts.Unreachable {
			if peer := byName[failure.Name]; peer != nil {
				peers = append(peers, fmt.Sprintf("%s (%s port %d: %s)", failure.Name, failure.Address, failure.Port, failure.Reason))
				fatal = fatal || !v.settled() || !peer.settled()
			}
		}
		const mostNamed = 3
		if len(peers) > mostNamed {
			peers = append(peers[:mostNamed], fmt.Sprintf("and %d more", len(peers)-mostNamed))
		}
		if len(peers) > 0 {
			v.report(fatal && !v.alone, "it cannot reach %s", strings.Join(peers, ", ")).
				fix("check the routes and firewalls between the hosts, or set spec.nodeAddress to addresses on a network that they share")
		}
	}
}

// Below noticeableSkew an offset may be the network's delay.
const (
	noticeableSkew = 10 * time.Second
	harmfulSkew    = time.Minute
)

// checkClocks takes the median of all clocks, the manager's among them, as the time. It
// returns the verdict on the manager's, which dates the certificates and tokens.
func checkClocks(hosts []*verdict) (manager *verdict) {
	offsets := []time.Duration{0}
	for _, v := range hosts {
		offsets = append(offsets, v.Facts.ClockOffset)
	}
	slices.Sort(offsets)
	// In a tie, the side that is nearer the manager wins.
	median := offsets[len(offsets)/2]
	if lower := offsets[(len(offsets)-1)/2]; lower.Abs() < median.Abs() {
		median = lower
	}

	others := "the other hosts"
	if len(hosts) == 1 {
		others = "the machine that runs Boatyard"
	}
	for _, v := range hosts {
		skew := (v.Facts.ClockOffset - median).Round(time.Second)
		fatal := !v.settled()
		switch {
		case skew <= -harmfulSkew:
			v.report(fatal, "its clock is %s behind %s, so it would reject the cluster's certificates", -skew, others).fix("sync its clock")
		case skew >= harmfulSkew:
			v.report(fatal, "its clock is %s ahead of %s, so certificates and tokens would be valid at the wrong time", skew, others).fix("sync its clock")
		case skew.Abs() >= noticeableSkew:
			v.warn("its clock is %s %s %s", skew.Abs(), direction(skew), others).fix("sync its clock")
		}
	}

	manager = &verdict{}
	if skew := -median.Round(time.Second); skew.Abs() >= harmfulSkew {
		installing := slices.ContainsFunc(hosts, func(v *verdict) bool { return !v.settled() && !v.alone })
		manager.report(installing, "the clock of the machine that runs Boatyard is %s %s the hosts', so its certificates and tokens would be valid at the wrong time",
			skew.Abs(), direction(skew)).fix("sync that clock, or the hosts'")
	}
	return manager
}

func direction(skew time.Duration) string {
	if skew < 0 {
		return "behind"
	}
	return "ahead of"
}
