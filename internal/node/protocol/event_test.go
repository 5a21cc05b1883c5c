package protocol

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

func frame(t testing.TB, text string) string {
	t.Helper()
	var out strings.Builder
	if err := WriteEvent(&out, Event{Kind: Output, Step: Join, Text: text}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestReadEvents(t *testing.T) {
	one := frame(t, "one")
	for name, c := range map[string]struct {
		stream string
		want   []string
	}{
		"banner":                 {"Welcome\n\n" + one, []string{"noise Welcome", "event one"}},
		"banner with no newline": {"Last login: today" + one, []string{"event one"}},
		"terminal":               {"Welcome\r\n\r\n" + strings.ReplaceAll(one, "\n", "\r\r\n"), []string{"noise Welcome", "event one"}},
		"no last newline":        {strings.TrimSpace(one), []string{"event one"}},
		"cut frame":              {one + one[:20], []string{"event one", "noise " + one[:20]}},
		"frame of no kind":       {frameMark + "{}\n", []string{"noise " + frameMark + "{}"}},
		"frame as a step's text": {frame(t, one), []string{"event " + one}},
	} {
		var got []string
		err := ReadEvents(iotest.OneByteReader(strings.NewReader(c.stream)),
			func(event Event) { got = append(got, "event "+event.Text) },
			func(line string) { got = append(got, "noise "+line) })
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestReadEventsRefusesAnEndlessLine(t *testing.T) {
	err := ReadEvents(strings.NewReader(strings.Repeat("x", maxFrame+1)), func(Event) {}, func(string) { t.Error("the line was passed on") })
	if err == nil || !strings.Contains(err.Error(), "a line of more than") {
		t.Errorf("got %v", err)
	}
}

// No output before a frame may hide or change it.
func FuzzReadEvents(f *testing.F) {
	f.Add([]byte("Welcome\r\n"), "ok")
	f.Add([]byte(frameMark+`{"kind":"failed","problem":`), "a\r\nb")
	f.Add([]byte(frame(f, "one")), frameMark+"null")
	f.Fuzz(func(t *testing.T, before []byte, text string) {
		if len(before)+6*len(text) > maxFrame/2 {
			return
		}
		text = strings.ToValidUTF8(text, "")
		var last Event
		err := ReadEvents(bytes.NewBufferString(string(before)+"\n"+frame(t, text)), func(event Event) { last = event }, func(line string) {
			if line == "" || strings.Contains(line, "\n") {
				t.Errorf("the noise %q is not one line", line)
			}
		})
		if err != nil || last.Kind != Output || last.Step != Join || last.Text != text {
			t.Errorf("got %+v, %v", last, err)
		}
	})
}

// Hosts keep digests across releases: another value would repeat every step on all of them.
func TestDigestIsStable(t *testing.T) {
	if got := Digest(map[string]int{"b": 2, "a": 1}); got != "43258cff783fe703" {
		t.Errorf("got %s", got)
	}
}
