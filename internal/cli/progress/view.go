package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"boatyard.io/boatyard/internal/journal"
)

// View shows Operations, one after another.
type View struct {
	out     io.Writer
	verbose bool
	// since hides the lines of an Operation that were written before the command began.
	since time.Time
	// size is nil unless out is a terminal.
	size func() (width, height int)

	table journal.Table
	board *board
	// drawn is how many lines of the screen the board takes.
	drawn int
}

// New makes a view. With verbose it shows every line of the log.
func New(out io.Writer, verbose bool, since time.Time) *View {
	v := &View{out: out, verbose: verbose, since: since}
	if file, ok := out.(*os.File); ok && !verbose && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd())) {
		v.size = func() (int, int) {
			if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 && height > 0 {
				return width, height
			}
			return 80, 24
		}
	}
	return v
}

// Begin turns to another Operation.
func (v *View) Begin(name string) {
	v.Close()
	v.table, v.board = journal.Table{}, newBoard(name, os.Getenv("NO_COLOR") == "")
	if v.size == nil {
		v.Say("operation " + name)
	}
}

// Add takes the next entry.
func (v *View) Add(entry journal.Entry) {
	line := Line(entry, &v.table)
	v.table.Add(entry)
	v.board.add(entry)
	if entry.Time.Before(v.since) {
		return
	}
	ending := entry.Kind == journal.Succeeded || entry.Kind == journal.Failed || entry.Kind == journal.Interrupted
	if v.verbose || entry.Kind == journal.Notice || ending && v.size == nil {
		v.Say(line)
	}
}

// Say prints a line that stays, above the board.
func (v *View) Say(line string) { fmt.Fprintln(v.out, v.erase()+line) }

// Draw brings the board up to date, in one write so that it does not flicker.
func (v *View) Draw() {
	if v.size == nil || v.board == nil {
		return
	}
	width, height := v.size()
	lines := v.board.render(v.table.Stages, time.Now(), width, height-1)
	// With wrapping off, a line of any script takes one row, and erasing can count rows.
	fmt.Fprint(v.out, v.erase()+"\x1b[?7l"+strings.Join(lines, "\n")+"\x1b[?7h\n")
	v.drawn = len(lines)
}

// Close leaves the board on the screen as it last was.
func (v *View) Close() {
	v.Draw()
	v.board, v.drawn = nil, 0
}

func (v *View) erase() string {
	if v.drawn == 0 {
		return ""
	}
	code := fmt.Sprintf("\r\x1b[%dA\x1b[J", v.drawn)
	v.drawn = 0
	return code
}
