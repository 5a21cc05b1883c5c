package placement

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestZones(t *testing.T) {
	if got := Zones([]string{"c", "a", "c"}, []string{"b"}); !slices.Equal(got, []string{"c", "a"}) {
		t.Errorf("listed zones: got %v", got)
	}
	if got := Zones(nil, []string{"c", "a", "c", "b"}); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("discovered zones: got %v", got)
	}
}

func TestSpread(t *testing.T) {
	ab := []string{"a", "b"}
	for name, c := range map[string]struct {
		request Request
		want    Result
	}{
		"in turn":                {Request{Count: 3, Zones: []string{"b", "a"}}, Result{Add: []string{"b", "a", "b"}}},
		"emptiest first":         {Request{Count: 3, Zones: ab, Placed: []string{"a", "a"}}, Result{Keep: []int{0, 1}, Add: []string{"b"}}},
		"past a full zone":       {Request{Count: 3, Zones: ab, Room: map[string]int{"a": 1, "b": 5}}, Result{Add: []string{"a", "b", "b"}}},
		"short of room":          {Request{Count: 3, Zones: ab, Room: map[string]int{"b": 1}}, Result{Add: []string{"b"}}},
		"no zones":               {Request{Count: 1}, Result{}},
		"no rebalancing":         {Request{Count: 2, Zones: ab, Placed: []string{"a", "a"}}, Result{Keep: []int{0, 1}}},
		"fullest zone shrinks":   {Request{Count: 2, Zones: ab, Placed: []string{"a", "a", "b"}}, Result{Keep: []int{0, 2}}},
		"dropped zone goes":      {Request{Count: 2, Zones: ab, Placed: []string{"x", "a", "a"}}, Result{Keep: []int{1, 2}}},
		"negative count is none": {Request{Count: -1, Zones: ab, Placed: ab}, Result{}},
	} {
		if diff := cmp.Diff(c.want, Spread(c.request)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

var zoneName = rapid.SampledFrom([]string{"a", "b", "c", "d", ""})

func TestSpreadProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := Request{
			Count:  rapid.IntRange(0, 20).Draw(t, "count"),
			Zones:  rapid.SliceOfDistinct(zoneName, rapid.ID).Draw(t, "zones"),
			Placed: rapid.SliceOfN(zoneName, 0, 12).Draw(t, "placed"),
			Room:   rapid.MapOf(zoneName, rapid.IntRange(0, 6)).Draw(t, "room"),
		}
		got := Spread(r)
		if len(got.Keep) != min(r.Count, len(r.Placed)) {
			t.Fatalf("kept %v", got.Keep)
		}
		var after []string
		size, left, room := map[string]int{}, maps.Clone(r.Room), 0
		for _, i := range got.Keep {
			after = append(after, r.Placed[i])
		}
		after = append(after, got.Add...)
		for _, zone := range after {
			size[zone]++
		}
		for _, zone := range got.Add {
			if left[zone]--; left[zone] < 0 || !slices.Contains(r.Zones, zone) {
				t.Fatalf("zone %q may not take %v", zone, got.Add)
			}
		}
		for _, zone := range r.Zones {
			room += r.Room[zone]
			for _, grown := range got.Add {
				if left[zone] > 0 && size[grown] > size[zone]+1 {
					t.Fatalf("%q grew although %q is emptier: %v", grown, zone, size)
				}
			}
		}
		if len(after) != min(r.Count, len(r.Placed)+room) {
			t.Fatalf("placed %d machines", len(after))
		}
		if again := Spread(Request{Count: r.Count, Zones: r.Zones, Placed: after, Room: left}); len(again.Add) > 0 || len(again.Keep) != len(after) {
			t.Fatalf("a second run changes something: %+v", again)
		}
	})
}

func TestScalingFollowsOneSequence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zones := rapid.SliceOfNDistinct(zoneName, 1, 5, rapid.ID).Draw(t, "zones")
		var placed []string
		for _, count := range rapid.SliceOfN(rapid.IntRange(0, 12), 1, 5).Draw(t, "counts") {
			got := Spread(Request{Count: count, Zones: zones, Placed: placed})
			var next []string
			for _, i := range got.Keep {
				next = append(next, placed[i])
			}
			placed = slices.Concat(next, got.Add)
			for i := range count {
				if placed[i] != zones[i%len(zones)] {
					t.Fatalf("machine %d of %v is out of turn", i, placed)
				}
			}
		}
	})
}
