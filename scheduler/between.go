package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// Between calls fn, on the calling goroutine, at a moment when the world is in no
// step and no other such call runs. Any goroutine may call it at any time. fn may
// use the world and the scheduler as the program does between steps, but must not
// call Step, Close, Share or Between. The next step waits for it, so keep it short.
//
// That moment is the start of the next step of any scheduler of the world, since
// until then the program may be using the world itself. After [Scheduler.Share] it
// is any time outside a step. Between returns ctx.Err() or [ErrClosed] if it gave
// up waiting, and then has not called fn. While nobody asks, it costs a step one load.
//
// With an inspector attached, such a moment also comes while that holds a step, and in
// every [Clock.Advance].
func (s *Scheduler) Between(ctx context.Context, fn func()) error {
	if fn == nil {
		panic(errors.New("scheduler: Between needs a function, and got nil"))
	}
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer context.AfterFunc(s.open, giveUp)()
	called := false
	s.turn.Visit(waiting, func() {
		if called = ctx.Err() == nil && !s.closed; called {
			fn()
		}
	})
	if called {
		return nil
	}
	return cmp.Or(ctx.Err(), ErrClosed)
}

// Share lets [Scheduler.Between] run also while nobody is stepping. With it the
// program promises that, from now until Close, it touches the world and its
// schedulers only by Step, Run, RunUntil, Close and Between. All but Between are
// still for one goroutine at a time. Each Step then takes and releases a lock.
// Share panics during a step, and after Close.
func (s *Scheduler) Share() {
	s.turn.Enter()
	defer s.turn.Leave()
	switch {
	case s.closed:
		panic(fmt.Errorf("%w: Share needs a new one", ErrClosed))
	case s.world.Stepping():
		panic(errors.New("scheduler: Share during a step: call it between steps"))
	case !s.shared:
		s.shared = true
		s.turn.Share(1)
	}
}
