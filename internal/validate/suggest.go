package validate

import (
	"fmt"
	"strings"
)

// Suggest is the fix for a word that is not among the choices: the one that was
// probably meant or, failing that, all of them.
func Suggest(word string, choices []string) string {
	if meant := nearest(word, choices); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(choices) == 0 {
		return "remove it"
	}
	return "use one of: " + strings.Join(choices, ", ")
}

// nearest gives the choice that is fewest slips of the hand from word, or "" if none is close.
func nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, limit := "", min(len(word)/3, 3)
	for _, choice := range choices {
		if len(word) > len(choice)+limit {
			continue
		}
		if d := distance(word, strings.ToLower(choice)); d <= limit {
			best, limit = choice, d-1
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], d[i-2][j-2]+1)
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
