package placement

import "slices"

// Zones gives the order in which zones are filled: that of listed or, when the
// user listed none, discovered sorted. Each zone appears once.
func Zones(listed, discovered []string) []string {
	if len(listed) == 0 {
		return slices.Compact(slices.Sorted(slices.Values(discovered)))
	}
	var zones []string
	for _, zone := range listed {
		if !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones
}

// Request asks for a number of machines.
type Request struct {
	// Count is the number of machines wished, with those that exist.
	Count int
	// Zones may take new machines. See [Zones].
	Zones []string
	// Placed holds the zone of each machine that exists. In a zone, the last leaves first.
	Placed []string
	// Room is how many more machines each zone can take. Nil means no limit.
	Room map[string]int
}

// Result says which machines stay and where new ones go. Together they are fewer
// than Count only when the zones have no more room.
type Result struct {
	// Keep holds indexes into Placed, in ascending order.
	Keep []int
	// Add holds the zone of each new machine.
	Add []string
}

// Spread never moves a machine. A new one goes to the emptiest zone that has room,
// the first such in Zones. When there are too many, those outside Zones leave
// first, then those of the fullest zone, the last such in Zones.
func Spread(r Request) Result {
	machines := map[string][]int{}
	for i, zone := range r.Placed {
		machines[zone] = append(machines[zone], i)
	}
	for range len(r.Placed) - max(r.Count, 0) {
		zone := r.zoneToShrink(machines)
		machines[zone] = machines[zone][:len(machines[zone])-1]
	}

	var result Result
	for _, kept := range machines {
		result.Keep = append(result.Keep, kept...)
	}
	slices.Sort(result.Keep)

	added := map[string]int{}
	size := func(zone string) int { return len(machines[zone]) + added[zone] }
	for range r.Count - len(result.Keep) {
		best := -1
		for i, zone := range r.Zones {
			hasRoom := r.Room == nil || added[zone] < r.Room[zone]
			if hasRoom && (best < 0 || size(zone) < size(r.Zones[best])) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		added[r.Zones[best]]++
		result.Add = append(result.Add, r.Zones[best])
	}
	return result
}

func (r Request) zoneToShrink(machines map[string][]int) string {
	var outside []string
	for zone, left := range machines {
		if len(left) > 0 && !slices.Contains(r.Zones, zone) {
			outside = append(outside, zone)
		}
	}
	candidates := r.Zones
	if len(outside) > 0 {
		candidates = Zones(nil, outside)
	}
	fullest := candidates[0]
	for _, zone := range candidates {
		if len(machines[zone]) >= len(machines[fullest]) {
			fullest = zone
		}
	}
	return fullest
}
