package fault

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestProblems(t *testing.T) {
	full := New("the disk is %d%% full", 100).WithFix("free %s", "space")
	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"none":          {nil, ""},
		"no fix":        {io.EOF, "EOF"},
		"wrapped":       {fmt.Errorf("writing: %w", full), "writing: the disk is 100% full\n  fix: free space"},
		"outermost fix": {New("%w", full).WithFix("buy a disk"), "the disk is 100% full\n  fix: buy a disk"},
		"nested joins":  {errors.Join(io.EOF, errors.Join(full, io.EOF)), "EOF\nthe disk is 100% full\n  fix: free space\nEOF"},
		"two causes in a sentence": {
			fmt.Errorf("%w; it is still cordoned: %w", full, io.EOF), "the disk is 100% full; it is still cordoned: EOF\n  fix: free space",
		},
	} {
		if got := Text(Problems(c.err)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFaultKeepsItsCause(t *testing.T) {
	if err := New("reading: %w", io.EOF).WithFix("try again"); !errors.Is(err, io.EOF) {
		t.Errorf("%v does not wrap its cause", err)
	}
}
