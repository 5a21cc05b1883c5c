package manifest

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// syntaxProblem ends the reading of a file. It never quotes the text, which may be a password.
type syntaxProblem struct {
	line       int
	cause, fix string
}

// parse gives the documents of a text, up to its first error.
func parse(text string) ([]*yaml.Node, *syntaxProblem) {
	if documents, isJSON := parseJSON(text); isJSON {
		return documents, nil
	}
	var documents []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, explain(err, text)
		}
		documents = append(documents, document.Content...)
	}
}

var (
	yamlError     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced$`)
)

func explain(err error, text string) *syntaxProblem {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	line, cause := max(line, 1), parts[2]
	if anchor := unknownAnchor.FindStringSubmatch(cause); anchor != nil {
		before, _, _ := strings.Cut(text, "*"+anchor[1])
		return &syntaxProblem{strings.Count(before, "\n") + 1, "a value starts with *, and is read as an alias that has no anchor", "put the value in quotes"}
	}
	if strings.Contains(cause, "exceeded max depth") {
		return tooDeep(line)
	}

	// The parser names the line where the value or the block started, which may be before the tab.
	number := 0
	for content := range strings.Lines(text) {
		number++
		near := number == line || number == line+1 || number > line && strings.Contains(cause, "tab")
		if near && strings.HasPrefix(strings.TrimLeft(content, " -"), "\t") {
			return &syntaxProblem{number, "the line is indented with a tab, which YAML forbids", "indent with spaces"}
		}
	}
	return &syntaxProblem{line, "it is not valid YAML: " + cause, `check the indentation and the brackets from here on, and put quotes around a value that holds ": " or starts with punctuation`}
}
