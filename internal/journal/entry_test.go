package journal

import (
	"strings"
	"testing"
)

func TestClean(t *testing.T) {
	var cleaner Cleaner
	cleaner.Hide("", "\n", "hunter", "hunter2000", "2000miles", "two\nlines")
	padding := strings.Repeat("x", maxText-4)
	for name, c := range map[string]struct{ text, want string }{
		"plain":                      {"héllo 船", "héllo 船"},
		"control characters":         {"a\x1b[2Jb\u009b\x00\r\n\tc\xff", "a[2Jb   c"},
		"each time":                  {"hunter and hunter", "[hidden] and [hidden]"},
		"a secret within another":    {"(hunter2000)", "([hidden])"},
		"overlapping secrets":        {"(hunter2000miles)", "([hidden])"},
		"a secret with a stray byte": {"hun\x00t\xffer", "[hidden]"},
		"a secret of two lines":      {"two\nlines", "[hidden]"},
		"a secret across the cut":    {padding + "hunter", padding + "[hid"},
		"a character across the cut": {padding + "船船", padding + "船"},
	} {
		if got := cleaner.Clean(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
