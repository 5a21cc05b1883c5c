package balancer

import (
	"net"
	"net/netip"
	"testing"
	"time"
)

func TestPreference(t *testing.T) {
	now := time.Now()
	best := []standing{
		{state: ready, local: true, lot: 9},
		{state: ready, lot: 1},
		{state: ready, lot: 2, lastReady: now},
		{state: unready, lastReady: now, lot: 9},
		{state: unready, local: true},
		{state: down, lastReady: now},
	}
	for i, better := range best {
		for _, worse := range best[i+1:] {
			if preference(better, worse) >= 0 || preference(worse, better) <= 0 {
				t.Errorf("%+v does not come before %+v", better, worse)
			}
		}
	}
}

func TestAbandon(t *testing.T) {
	now := time.Now()
	for name, test := range map[string]struct {
		state          state
		age            time.Duration
		anyReady, want bool
	}{
		"ready":                  {ready, time.Hour, true, false},
		"dead":                   {down, 0, false, true},
		"slow and alone":         {unready, time.Hour, false, false},
		"slow for a moment":      {unready, time.Second, true, false},
		"slow beside a well one": {unready, time.Minute, true, true},
	} {
		s := standing{state: test.state, since: now.Add(-test.age)}
		if got := s.abandon(now, test.anyReady, realTiming.unready); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestCheckDoesNotCutWhatConnectedAfterItBegan(t *testing.T) {
	p, began := newPool(netip.AddrPort{}, "", realTiming, quiet), time.Now()
	older, newer := net.Pipe()
	s := &server{connections: map[net.Conn]time.Time{older: began.Add(-time.Second), newer: began.Add(time.Second)}}
	p.record(s, down, nil, began)
	if _, kept := s.connections[newer]; !kept || len(s.connections) != 1 {
		t.Errorf("left: %v", s.connections)
	}
}
