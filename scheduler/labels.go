package scheduler

import (
	"context"
	"runtime/pprof"
)

// A label marks the time of one system in profiles and traces.
//
// It is set for every tile, so it hands pprof a context that has the answer to
// pprof's one question ready, where an ordinary one would compare keys first.
type label struct {
	context.Context // with system=NAME
	answer          any
}

func newLabel(parent context.Context, name string) *label {
	l := &label{Context: pprof.WithLabels(parent, pprof.Labels("system", name))}
	pprof.Label(learning{l}, "system")
	return l
}

// Value returns the pprof labels, whatever the key. Others must ask l.Context.
func (l *label) Value(any) any { return l.answer }

// set labels the calling goroutine.
func (l *label) set() { pprof.SetGoroutineLabels(l) }

// learning notes what pprof asks for, as its key is private.
type learning struct{ *label }

func (l learning) Value(key any) any {
	l.answer = l.Context.Value(key)
	return l.answer
}
