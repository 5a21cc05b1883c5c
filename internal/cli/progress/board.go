package progress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/journal"
)

// board is the live table: a row for each host, with its latest step.
type board struct {
	title  string
	colour bool
	begun  time.Time
	rows   map[string]*row
}

type row struct {
	host, step, detail string
	state              journal.Kind
	started, ended     time.Time
}

func newBoard(title string, colour bool) *board {
	return &board{title: title, colour: colour, rows: map[string]*row{}}
}

func (b *board) add(entry journal.Entry) {
	r := b.rows[entry.Host]
	switch {
	case entry.Kind == journal.Begun:
		b.begun, b.rows = entry.Time, map[string]*row{}
	case entry.Kind == journal.Started:
		b.rows[entry.Host] = &row{host: entry.Host, step: entry.Stage + "/" + entry.Step, state: entry.Kind, started: entry.Time}
	case r == nil:
	case entry.Kind == journal.Output:
		r.detail = entry.Text
	case entry.Kind == journal.Succeeded, entry.Kind == journal.Failed, entry.Kind == journal.Interrupted:
		r.state, r.detail, r.ended = entry.Kind, entry.Text, entry.Time
	case entry.Kind == journal.Problem:
		r.state, r.detail = journal.Failed, entry.Text
	}
}

// render gives at most height lines. If the hosts do not fit, those that failed or work are kept.
func (b *board) render(stages []v1beta1.StageStatus, now time.Time, width, height int) []string {
	var done, total int32
	for _, stage := range stages {
		done, total = done+stage.Done, total+stage.Total
	}
	lines := []string{fmt.Sprintf("%s  %d/%d steps  %s", b.paint("1", b.title), done, total, Seconds(now.Sub(cmp.Or(b.begun, now))))}

	byHost := func(x, y *row) int {
		// The manager's own row comes last.
		return cmp.Or(cmp.Compare(min(len(y.host), 1), min(len(x.host), 1)), cmp.Compare(len(x.host), len(y.host)), cmp.Compare(x.host, y.host))
	}
	rows := slices.SortedFunc(maps.Values(b.rows), byHost)
	hidden := 0
	if room := max(height-2, 1); len(rows) > room+1 {
		urgency := func(r *row) int { return slices.Index([]journal.Kind{journal.Started, journal.Failed}, r.state) }
		slices.SortStableFunc(rows, func(x, y *row) int { return cmp.Compare(urgency(y), urgency(x)) })
		rows, hidden = rows[:room], len(rows)-room
		slices.SortFunc(rows, byHost)
	}
	hostWidth := len(manager)
	for _, r := range rows {
		hostWidth = max(hostWidth, len(r.host))
	}
	for _, r := range rows {
		text := []rune(fmt.Sprintf("%-*s  %-32s %6s  %s", hostWidth, cmp.Or(r.host, manager), r.step, Seconds(cmp.Or(r.ended, now).Sub(r.started)), r.detail))
		lines = append(lines, " "+b.mark(r.state, now)+" "+strings.TrimRight(string(text[:min(len(text), max(width-4, 0))]), " "))
	}
	if hidden > 0 {
		lines = append(lines, fmt.Sprintf("   and %d more", hidden))
	}
	return lines[:min(len(lines), max(height, 1))]
}

func (b *board) mark(state journal.Kind, now time.Time) string {
	switch state {
	case journal.Succeeded:
		return b.paint("32", "✓")
	case journal.Failed:
		return b.paint("31", "✗")
	case journal.Interrupted:
		return b.paint("33", "-")
	default:
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		return b.paint("36", string(frames[now.UnixMilli()/100%int64(len(frames))]))
	}
}

func (b *board) paint(code, text string) string {
	if !b.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
