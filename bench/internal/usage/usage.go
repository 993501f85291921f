// Package usage marks the errors that the user can correct: a name, a number or a file.
package usage

import (
	"errors"
	"fmt"
)

// Err matches, through errors.Is, every error that Errorf returns.
var Err = errors.New("bad input")

type marked struct{ error }

func (m marked) Unwrap() []error { return []error{m.error, Err} }

// Errorf is fmt.Errorf for a fault in the user's input.
func Errorf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...)}
}
