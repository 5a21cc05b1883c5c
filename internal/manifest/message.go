package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/validate"
)

// maxMessages keeps the wrong file from filling the screen.
const maxMessages = 200

// place is a line of a file. Line 0 is the whole file, and an object made from flags has no file.
type place struct {
	file string
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s:%d", p.file, p.line)
}

// message is a finding at its place.
type message struct {
	at place
	validate.Finding
}

func refusal(at place, cause, fix string) message {
	return message{at, validate.Finding{Cause: cause, Fix: fix}}
}

func (m message) String() string {
	if m.at.file == "" {
		return m.Finding.String()
	}
	return m.at.String() + ": " + m.Finding.String()
}

// render gives the messages in the order of their places, with the errors joined into one.
func render(messages []message) (notices []string, err error) {
	slices.SortStableFunc(messages, func(a, b message) int {
		return cmp.Or(cmp.Compare(a.at.file, b.at.file), cmp.Compare(a.at.line, b.at.line))
	})
	var errs []error
	for _, m := range messages {
		switch {
		case m.Notice:
			notices = append(notices, m.String())
		case len(errs) < maxMessages:
			errs = append(errs, errors.New(m.String()))
		case len(errs) == maxMessages:
			errs = append(errs, fmt.Errorf("only the first %d problems are shown", maxMessages))
		}
	}
	return notices, errors.Join(errs...)
}

// origin is where an object was written.
type origin struct {
	place
	// lines maps the path of each field that was written to its line.
	lines map[string]int
	// undecoded holds the paths whose values could not be read.
	undecoded map[string]bool
	problems  []message
}

// locate gives the place of a field or, if it was not written, of the nearest one around it.
// It also reports whether the field was read: if not, the validator saw only a gap.
func (o *origin) locate(path string) (at place, decoded bool) {
	for ; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		spellings := []string{path}
		if rest, isData := strings.CutPrefix(path, "data"); isData {
			spellings = []string{"stringData" + rest, path}
		}
		for _, spelling := range spellings {
			if line, written := o.lines[spelling]; written {
				return place{o.file, line}, !o.undecoded[spelling]
			}
		}
	}
	return o.place, true
}
