package validate

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/wish"
)

var (
	metadata = field.NewPath("metadata")
	spec     = field.NewPath("spec")
)

// Finding is an error or a notice about one field of an object.
type Finding struct {
	Kind, Namespace, Name string
	// Field is a path such as spec.pools[0].labels[rack].
	Field      string
	Cause, Fix string
	// Notice is true when the object is acceptable all the same.
	Notice bool
	// Pending marks a notice about another object that is missing or in the way. Objects
	// may arrive in any order, but the work cannot start until it is settled.
	Pending bool
}

// String gives the finding as users read it, with the fix on a line of its own.
func (f Finding) String() string {
	var text strings.Builder
	for _, part := range []string{strings.TrimSpace(f.Kind + " " + f.Name), f.Field} {
		if part != "" {
			text.WriteString(part + ": ")
		}
	}
	text.WriteString(f.Cause)
	if f.Fix != "" {
		text.WriteString("\n  fix: " + f.Fix)
	}
	return text.String()
}

// report collects the findings of one object.
type report struct {
	findings []Finding
	// draft excuses what is missing, but not what is wrong.
	draft bool
}

// entry is a finding that was just added to a report.
type entry struct{ *Finding }

func (e entry) fix(format string, args ...any) { e.Fix = fmt.Sprintf(format, args...) }

func (r *report) add(finding Finding) entry {
	if finding.Pending && r.draft {
		return entry{&finding}
	}
	r.findings = append(r.findings, finding)
	return entry{&r.findings[len(r.findings)-1]}
}

func (r *report) refuse(path *field.Path, format string, args ...any) entry {
	return r.add(Finding{Field: path.String(), Cause: fmt.Sprintf(format, args...)})
}

func (r *report) notice(path *field.Path, format string, args ...any) entry {
	return r.add(Finding{Field: path.String(), Cause: fmt.Sprintf(format, args...), Notice: true})
}

func (r *report) pending(path *field.Path, format string, args ...any) entry {
	return r.add(Finding{Field: path.String(), Cause: fmt.Sprintf(format, args...), Notice: true, Pending: true})
}

// incomplete refuses something that only a draft may lack.
func (r *report) incomplete(path *field.Path, format string, args ...any) entry {
	if r.draft {
		return entry{&Finding{}}
	}
	return r.refuse(path, format, args...)
}

// given reports whether a required value is there.
func (r *report) given(path *field.Path, value, what string) bool {
	if value == "" {
		r.incomplete(path, "it is missing").fix("give %s", what)
	}
	return value != ""
}

// take adds the problems in an error of package wish, but not for a field that has an error already.
func (r *report) take(err error) {
	refused := r.refusedFields()
	for _, problem := range wish.Problems(err) {
		if path := problem.Field.String(); !refused[path] {
			described := fault.Problem(problem.Fault)
			r.add(Finding{Field: path, Cause: described.Cause, Fix: described.Fix, Notice: problem.Pending, Pending: problem.Pending})
		}
	}
}

func (r *report) refusedFields() map[string]bool {
	refused := map[string]bool{}
	for _, finding := range r.findings {
		if !finding.Notice {
			refused[finding.Field] = true
		}
	}
	return refused
}
