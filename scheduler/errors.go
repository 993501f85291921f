package scheduler

import (
	"errors"
	"fmt"
	"runtime/debug"
)

var (
	// ErrBusy means that a step was started inside a step, an observer or an observer's command.
	ErrBusy = errors.New("scheduler: the world is busy")
	// ErrClosed means that the scheduler was used after [Scheduler.Close].
	ErrClosed = errors.New("scheduler: already closed")
	// ErrOrder means that [Before] and [After] form a cycle, or name no system.
	ErrOrder = errors.New("scheduler: the systems cannot be ordered")
	// ErrMissed means that [Checked] saw a step go by without a [Startup] or [Every]
	// system that was due in it: it was added too late, or another scheduler took the step.
	// Or it saw an event wait for a step of the world, where every scheduler is [Named].
	ErrMissed = errors.New("scheduler: a system misses its steps")
	// ErrAccess means that [Checked] saw a system go beyond what it declared.
	ErrAccess = errors.New("undeclared access")

	errGoexit = errors.New("runtime.Goexit was called")
)

// An Error is the failure of one system: of its job, its condition or its commands.
type Error struct {
	System string // or the group whose condition failed
	Step   uint64 // its [System.Steps]
	// Err is the cause. For a panic it is the value if that is an error, and
	// otherwise the value's text.
	Err error
	// Panic is the value of a panic, and Stack the stack of its goroutine. Both are
	// nil for an error that was returned.
	Panic any
	Stack []byte
	// Group is the innermost group around System, and Scheduler the name given to [Named].
	// Each is empty if there is none.
	Group, Scheduler string
}

// Error names the system and the cause, followed for a panic by the stack.
func (e *Error) Error() string {
	step := fmt.Sprint("step ", e.Step)
	if e.Group != "" {
		step += fmt.Sprintf(" of group %q", e.Group)
	}
	if e.Scheduler != "" {
		step += fmt.Sprintf(" of scheduler %q", e.Scheduler)
	}
	if e.Stack == nil {
		return fmt.Sprintf("scheduler: system %q failed in %s: %v", e.System, step, e.Err)
	}
	return fmt.Sprintf("scheduler: system %q panicked in %s: %v\n\n%s", e.System, step, e.Err, e.Stack)
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

func (s *Scheduler) failure(sys *System, err error) *Error {
	return &Error{System: sys.name(), Step: sys.Steps(), Err: err, Group: sys.parent.clock.Name, Scheduler: s.name}
}

// interrupted describes a panic, or a Goexit if value is nil. It must be called
// by a deferred function, while the stack still shows the cause.
func (s *Scheduler) interrupted(sys *System, value any) *Error {
	err, isError := value.(error)
	switch {
	case value == nil:
		err = errGoexit
	case !isError:
		err = fmt.Errorf("%v", value)
	}
	failure := s.failure(sys, err)
	failure.Panic, failure.Stack = value, debug.Stack()
	return failure
}
