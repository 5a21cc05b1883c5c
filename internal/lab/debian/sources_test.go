package debian

import (
	"slices"
	"strings"
	"testing"
)

func TestSelectSources(t *testing.T) {
	for name, test := range map[string]struct {
		list, stanzas string
		want          []string
	}{
		"no sources": {want: fallbackSources},
		"one-line format": {
			list: `deb cdrom:[Debian GNU/Linux 12]/ bookworm main
# deb http://old.example/debian bookworm main
deb [ arch=amd64 signed-by=/key.gpg ] http://mirror.example/debian bookworm contrib main # ours
deb-src http://source.example/debian bookworm main
deb http://mirror.example/debian bookworm-backports main
deb http://vendor.example/debian bookworm stable
deb http://[2001:db8::1]/security bookworm-security main`,
			want: []string{"deb http://mirror.example/debian bookworm main", "deb http://[2001:db8::1]/security bookworm-security main"},
		},
		"stanzas": {
			stanzas: `Types: deb deb-src
# http://comment.example/debian
URIs: http://mirror.example/debian
Suites: bookworm
 bookworm-updates
Components: main

Types: deb
URIs: http://off.example/debian
Suites: bookworm
Components: main
Enabled: no
`,
			want: []string{"deb http://mirror.example/debian bookworm main", "deb http://mirror.example/debian bookworm-updates main"},
		},
		"one source in both files": {
			list:    "deb http://mirror.example/debian bookworm main",
			stanzas: "Types: deb\nURIs: http://mirror.example/debian\nSuites: bookworm\nComponents: main",
			want:    []string{"deb http://mirror.example/debian bookworm main"},
		},
		"another distribution": {list: "deb http://mirror.example/ubuntu noble main", want: fallbackSources},
		"only updates":         {list: "deb http://mirror.example/security bookworm-security main", want: fallbackSources},
	} {
		t.Run(name, func(t *testing.T) {
			if got := selectSources(append(parseList(test.list), parseStanzas(test.stanzas)...)); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func FuzzSources(f *testing.F) {
	f.Add("deb [a=b] http://mirror.example bookworm main")
	f.Add("Types: deb\nURIs: http://mirror.example\nSuites:\n bookworm\nComponents: main")
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range selectSources(append(parseList(text), parseStanzas(text)...)) {
			if words := strings.Fields(line); len(words) != 4 || !slices.Contains(ownSuites, words[2]) {
				t.Errorf("%q is not one source of Debian 12", line)
			}
		}
	})
}
