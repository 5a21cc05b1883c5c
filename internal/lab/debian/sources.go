package debian

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// source is one suite of binary packages at one mirror.
type source struct {
	uri, suite string
	components []string
}

var (
	ownSuites       = []string{Suite, Suite + "-updates", Suite + "-security"}
	fallbackSources = []string{"deb http://deb.debian.org/debian " + Suite + " main"}

	listOptions = regexp.MustCompile(`\[[^]]*=[^]]*]`)
	blankLine   = regexp.MustCompile(`\n\s*\n`)
)

// selectSources returns, as lines of sources.list, the sources that hold the main
// component of Debian 12. A machine with another system gets Debian's default mirror.
func selectSources(sources []source) []string {
	var lines []string
	complete := false
	for _, s := range sources {
		line := fmt.Sprintf("deb %s %s main", s.uri, s.suite)
		if slices.Contains(ownSuites, s.suite) && slices.Contains(s.components, "main") && !slices.Contains(lines, line) {
			lines = append(lines, line)
			complete = complete || s.suite == Suite
		}
	}
	if !complete {
		return fallbackSources
	}
	return lines
}

// parseList reads the one-line format of sources.list(5).
func parseList(text string) []source {
	var sources []source
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(listOptions.ReplaceAllString(line, ""))
		if len(words) >= 4 && words[0] == "deb" && !strings.HasPrefix(words[1], "cdrom:") {
			sources = append(sources, source{uri: words[1], suite: words[2], components: words[3:]})
		}
	}
	return sources
}

// parseStanzas reads the deb822 format of sources.list(5).
func parseStanzas(text string) []source {
	var sources []source
	for _, stanza := range blankLine.Split(text, -1) {
		fields := stanzaFields(stanza)
		if !slices.Contains(fields["types"], "deb") || slices.Contains(fields["enabled"], "no") {
			continue
		}
		for _, uri := range fields["uris"] {
			for _, suite := range fields["suites"] {
				sources = append(sources, source{uri: uri, suite: suite, components: fields["components"]})
			}
		}
	}
	return sources
}

// stanzaFields maps each field's name, in lower case, to its words.
func stanzaFields(stanza string) map[string][]string {
	fields := map[string][]string{}
	var name string
	for line := range strings.Lines(stanza) {
		if line[0] == '#' {
			continue
		}
		if continued := line[0] == ' ' || line[0] == '\t'; !continued {
			name, line, _ = strings.Cut(line, ":")
			name = strings.ToLower(name)
		}
		fields[name] = append(fields[name], strings.Fields(line)...)
	}
	return fields
}
