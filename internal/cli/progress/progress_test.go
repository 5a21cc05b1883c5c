package progress

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/journal"
)

var epoch = time.Unix(1000, 0)

func at(second int) time.Time { return epoch.Add(time.Duration(second) * time.Second) }

func step(second int, kind journal.Kind, host, text string) journal.Entry {
	return journal.Entry{Time: at(second), Kind: kind, Stage: "join", Host: host, Step: "run", Text: text}
}

var story = []journal.Entry{
	{Time: at(0), Kind: journal.Begun},
	{Time: at(0), Kind: journal.Planned, Stage: "join", Text: "join the nodes", Total: 3},
	step(1, journal.Started, "n1", ""),
	step(1, journal.Started, "n2", ""),
	step(1, journal.Started, "", ""),
	step(2, journal.Output, "n1", "pulling"),
	step(3, journal.Succeeded, "n1", ""),
	{Time: at(4), Kind: journal.Notice, Host: "n2", Text: "swap is on"},
	step(91, journal.Failed, "n2", "no space"),
	{Time: at(91), Kind: journal.Problem, Host: "n2", Text: "no space", Fix: "free some"},
	step(92, journal.Interrupted, "", ""),
	{Time: at(93), Kind: journal.Begun},
}

func TestPlainLines(t *testing.T) {
	for name, test := range map[string]struct {
		verbose bool
		since   time.Time
		want    []string
	}{
		"ends and notices": {false, epoch, []string{
			"n1 join/run: done in 2.0s", "n2: swap is on", "n2 join/run: FAILED after 1m30s", "cluster join/run: stopped",
		}},
		"only what is new, with its full time": {false, at(5), []string{"n2 join/run: FAILED after 1m30s", "cluster join/run: stopped"}},
		"verbose": {true, epoch, []string{
			"started", "planned join: join the nodes", "n1 join/run: started", "n2 join/run: started", "cluster join/run: started",
			"n1 join/run | pulling", "n1 join/run: done in 2.0s", "n2: swap is on", "n2 join/run: FAILED after 1m30s",
			"n2: no space (fix: free some)", "cluster join/run: stopped", "resumed",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			view := New(&out, test.verbose, test.since)
			view.Begin("shop-1")
			for _, entry := range story {
				view.Add(entry)
				view.Draw()
			}
			view.Close()
			if diff := cmp.Diff("operation shop-1\n"+strings.Join(test.want, "\n")+"\n", out.String()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// crowd has n1 to n10 and the manager done, but for n9, which failed, and n10, which works.
func crowd() *board {
	b := newBoard("shop-1", false)
	b.add(journal.Entry{Time: epoch, Kind: journal.Begun})
	for _, host := range strings.Split(",n1,n2,n3,n4,n5,n6,n7,n8,n9", ",") {
		b.add(step(0, journal.Started, host, ""))
		b.add(step(1, journal.Succeeded, host, ""))
	}
	b.add(step(1, journal.Failed, "n9", "磁盘已满"))
	b.add(step(1, journal.Started, "n10", ""))
	b.add(step(2, journal.Output, "n10", "pulling"))
	return b
}

func TestBoardKeepsTheHostsThatMatter(t *testing.T) {
	got := crowd().render([]v1beta1.StageStatus{{Done: 9, Total: 11}, {Total: 1}}, at(3), 80, 5)
	want := []string{
		"shop-1  9/12 steps  3.0s",
		" ✓ n1       join/run                           1.0s",
		" ✗ n9       join/run                           1.0s  磁盘已满",
		" ⠋ n10      join/run                           2.0s  pulling",
		"   and 8 more",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// A board that is taller than the screen could not be erased.
func TestBoardFitsAnyScreen(t *testing.T) {
	for height := range 15 {
		for _, width := range []int{1, 4, 20, 55} {
			lines := crowd().render(nil, at(3), width, height)
			if want := min(max(height, 1), 12); len(lines) != want {
				t.Errorf("%dx%d: %d lines, want %d", width, height, len(lines), want)
			}
			for _, line := range lines[1:] {
				if width >= 20 && len([]rune(line)) >= width {
					t.Errorf("%dx%d: %q is too wide", width, height, line)
				}
			}
		}
	}
}

func TestNoticeReplacesTheBoardOnATerminal(t *testing.T) {
	var out strings.Builder
	view := New(&out, false, epoch)
	view.size = func() (int, int) { return 80, 24 }
	view.Begin("shop-1")
	for _, entry := range story[:7] {
		view.Add(entry)
	}
	view.Draw()
	drawn := strings.Count(out.String(), "\n")
	out.Reset()
	view.Add(story[7])
	if want := fmt.Sprintf("\r\x1b[%dA\x1b[Jn2: swap is on\n", drawn); drawn != 4 || out.String() != want {
		t.Errorf("after %d lines: got %q, want %q", drawn, out.String(), want)
	}
}
