package remote

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode"
)

// tailSize bounds what is kept of output that may be endless.
const tailSize = 4 << 10

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if len(t.text) > 2*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-tailSize:]...)
	}
	return len(p), nil
}

func (t *tail) String() string { return string(t.text[max(0, len(t.text)-tailSize):]) }

// readTail reads r to its end, and returns the end.
func readTail(r io.Reader) string {
	var t tail
	_, _ = io.Copy(&t, r)
	return t.String()
}

// readUntil reads up to and including the first of the marks. It returns the end of
// the text before it, and the mark, which is empty if r ended first.
func readUntil(r *bufio.Reader, marks ...string) (before, mark string) {
	var t tail
	for {
		b, err := r.ReadByte()
		if err != nil {
			return t.String(), ""
		}
		_, _ = t.Write([]byte{b})
		for _, mark := range marks {
			if bytes.HasSuffix(t.text, []byte(mark)) {
				return strings.TrimSuffix(t.String(), mark), mark
			}
		}
	}
}

// lastLines makes the end of a host's output fit for an error: a few lines, valid
// UTF-8, and nothing that steers a terminal.
func lastLines(text string) string {
	const keep = 10
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-keep):], "\n")
}
