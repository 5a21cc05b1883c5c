package manifest

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// decodeText gives a file as UTF-8 with plain line ends, however an editor or a shell saved it.
func decodeText(raw []byte) (string, *syntaxProblem) {
	if order, is := utf16Order(raw); is {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(raw)
		if err != nil || len(raw)%2 != 0 {
			return "", &syntaxProblem{cause: "the file is damaged UTF-16", fix: "save it as UTF-8"}
		}
		raw = decoded
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw))
	// Files that were joined keep a byte order mark at the start of each.
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\n\ufeff", "\n")

	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return "", &syntaxProblem{number, "the line is not UTF-8", "save the file as UTF-8"}
		}
		if strings.ContainsFunc(line, func(c rune) bool { return c < ' ' && c != '\t' && c != '\n' }) {
			return "", &syntaxProblem{number, "the line holds a control character", "remove it, and check that this is a YAML or JSON file"}
		}
	}
	return text, nil
}

// utf16Order knows UTF-16 by its byte order mark, or by the zero byte of a first letter in ASCII.
func utf16Order(raw []byte) (unicode.Endianness, bool) {
	switch {
	case len(raw) < 2:
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}) || raw[0] != 0 && raw[1] == 0:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}) || raw[0] == 0 && raw[1] != 0:
		return unicode.BigEndian, true
	}
	return unicode.BigEndian, false
}
