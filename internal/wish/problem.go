package wish

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/internal/fault"
)

var spec = field.NewPath("spec")

// Problem is a fault in one field of a Cluster. Every error of this package's pure
// functions is one, or several joined.
type Problem struct {
	Field *field.Path
	// Pending is true when the spec may be right and another object is missing or in the way.
	Pending bool
	// Fault carries the cause and the fix.
	Fault error
}

func (p *Problem) Error() string { return p.Field.String() + ": " + p.Fault.Error() }

func (p *Problem) Unwrap() error { return p.Fault }

// Problems takes apart an error of this package's pure functions.
func Problems(err error) []*Problem {
	var problems []*Problem
	switch err := err.(type) { //nolint:errorlint // errors.As would stop at the first of several
	case *Problem:
		problems = append(problems, err)
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			problems = append(problems, Problems(part)...)
		}
	}
	return problems
}

// cause is a Problem that still lacks its fix.
type cause struct {
	field *field.Path
	fault.Cause
}

func at(path *field.Path, format string, args ...any) cause {
	return cause{path, fault.New(format, args...)}
}

func (c cause) fix(format string, args ...any) error {
	return &Problem{Field: c.field, Fault: c.WithFix(format, args...)}
}

func (c cause) pending(format string, args ...any) error {
	return &Problem{Field: c.field, Pending: true, Fault: c.WithFix(format, args...)}
}

func list(words []string) string { return strings.Join(words, ", ") }
