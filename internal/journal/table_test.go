package journal

import (
	"fmt"
	"strings"
	"testing"
)

func TestTable(t *testing.T) {
	// Each entry is KIND or KIND:HOST, in a stage of two steps.
	for entries, want := range map[string]string{
		"":                               "Pending 0/2",
		"started:a output:a succeeded:a": "Running 1/2 a=Succeeded",
		"started:a started:b succeeded:b succeeded:a":   "Succeeded 2/2 a=Succeeded b=Succeeded",
		"started:a started:b failed:a succeeded:b":      "Failed 1/2 a=Failed b=Succeeded",
		"started:a started:b failed:a interrupted:b":    "Failed 0/2 a=Failed b=Interrupted",
		"started:a started:b interrupted:a succeeded:b": "Interrupted 1/2 a=Interrupted b=Succeeded",
		"started:a succeeded:a succeeded:a succeeded:b": "Running 1/2 a=Succeeded",
		"started:a succeeded:a started:b begun planned": "Pending 0/2 a=Succeeded b=Interrupted",
		"started:a begun planned started:a succeeded:a": "Running 1/2 a=Interrupted a=Succeeded",
	} {
		var table Table
		for word := range strings.FieldsSeq("begun planned " + entries) {
			kind, host, _ := strings.Cut(word, ":")
			table.Add(Entry{Kind: Kind(kind), Stage: "join", Host: host, Step: "join", Total: 2})
		}
		var got string
		for _, stage := range table.Stages {
			got += fmt.Sprintf("%s %d/%d", stage.State, stage.Done, stage.Total)
		}
		for _, step := range table.Steps {
			got += fmt.Sprintf(" %s=%s", step.Host, step.State)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", entries, got, want)
		}
	}
}

func TestSummaryContinuesAfterARestart(t *testing.T) {
	api := newStore()
	w := open(t, api)
	w.Add(Entry{Kind: Started, Host: "a"})
	w.Add(Entry{Kind: Started, Host: "b"})
	flush(t, w)
	w = open(t, api)
	w.Add(Entry{Kind: Begun})
	if _, steps := w.Summary(1); len(steps) != 1 || steps[0].Host != "b" || steps[0].State != "Interrupted" {
		t.Errorf("got %+v", steps)
	}
}
