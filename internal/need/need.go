// Package need carries, with an error, what a person must supply to mend it.
package need

import (
	"context"
	"errors"
)

// Network starts the remedy of a machine that may be offline.
const Network = "a network connection"

// Error is a failure to read, with its remedy.
type Error struct {
	Cause  string
	Remedy string
}

// New returns an error that says what went wrong and what is needed.
func New(cause, remedy string) error { return &Error{Cause: cause, Remedy: remedy} }

func (e *Error) Error() string { return e.Cause }

// Needed returns the remedy.
func (e *Error) Needed() string { return e.Remedy }

type explained interface {
	error
	Needed() string
}

// Explain returns the cause of err and its remedy. It looks through the
// wrappers that client libraries add, which repeat whole request URLs.
func Explain(err error) (cause, remedy string) {
	if known, ok := errors.AsType[explained](err); ok {
		return known.Error(), known.Needed()
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "no answer before the deadline", "run again, with a longer --timeout if this repeats"
	case errors.Is(err, context.Canceled):
		return "the run was interrupted", "run again"
	default:
		return err.Error(), "run again; if this repeats, --verbose shows each request"
	}
}
