// Package fault is the error that leaves nothing to look up: it carries a cause
// and its fix from wherever they are known to wherever they are shown.
package fault

import (
	"errors"
	"fmt"

	"boatyard.io/boatyard/api/v1beta1"
)

type fixable struct {
	error
	fix string
}

func (f fixable) Unwrap() error { return f.error }

// New returns an error with a cause, formatted like fmt.Errorf, that WithFix completes.
func New(format string, args ...any) Cause { return Cause{fmt.Errorf(format, args...)} }

// Cause is half of a fault.
type Cause struct{ err error }

// WithFix says what the user should do about the cause.
func (c Cause) WithFix(format string, args ...any) error {
	return fixable{error: c.err, fix: fmt.Sprintf(format, args...)}
}

// Problem describes err with the outermost fix that it carries, if any.
func Problem(err error) v1beta1.Problem {
	var f fixable
	errors.As(err, &f)
	return v1beta1.Problem{Cause: err.Error(), Fix: f.fix}
}
