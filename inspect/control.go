package inspect

// This file decides whether a step is taken: pausing, single steps, and stepping back.
//
// A program that waits for its steps, in Run or Step, must not notice that the page has
// stepped back: when the call returns, the world is one step further than the program left
// it. So the steps that were undone are made good first, within that call:
//
//	tick     4     5     6     7
//	         ●─────●─────●─────●─────▶ the program's own step
//	         ▲ the page        ▲ present: the program is waiting here
//
// Each is made good by restoring the next snapshot, which also brings back what the program
// did between the steps. Systems run again only if somebody is watching them, or if an edit
// has made the later snapshots void. Once one step has run again, so must all that follow:
// a system that writes a file, as a recorder does, has by then dropped what they wrote.
//
// A game's loop does not wait. It draws the world as it finds it, so its next step simply
// goes on from there, and the steps that were undone are forgotten.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/colonnade-ecs/colonnade/internal/monitor"
)

const (
	// patience is how long a page may be silent before what it turned on is turned off. A
	// browser may wake a hidden page only once a minute.
	patience = 3 * time.Minute
	maxSteps = 100_000 // that one request may ask for
)

type control struct {
	paused      bool
	lasting     bool // the pause does not end when the page falls silent
	permits     int  // steps that may be taken despite the pause
	keepDrawing bool
	idling      bool // the program is in Wait
	own         bool // the step being asked for is the session's own
	rerun       bool // systems have run again in a step that was undone
	returning   bool // the program has stopped waiting, and no pause may keep it in the past

	// busy is set while a program that waits for its steps is elsewhere than at the gate.
	// Requests reach it there too, as when it steps another scheduler of the world.
	busy bool

	// Ticks number the steps that the gate has admitted. The world's own count would not
	// serve: the program may load a checkpoint, and a step that fails is not counted.
	tick, present int
}

func (c *control) held() bool { return c.paused && c.permits == 0 && !c.returning }

// engage tells the scheduler whether the session has anything to do with its steps.
func (s *session) engage() {
	s.port.TimeAll = s.timing || s.paused
	s.port.Engaged = s.paused || s.tick < s.present || s.timing || s.history.on || s.history.bytes > 0 ||
		s.watch.watcher != nil || s.nan.detach != nil || s.nan.found != nil || len(s.curves) > 0
}

// Admit implements [monitor.Gate].
func (s *session) Admit(ctx context.Context, by monitor.Caller) (bool, error) {
	waits := !s.own && (by == monitor.Run || by == monitor.Step && !s.keepDrawing)
	if !s.own {
		s.busy = false
		defer func() { s.busy = waits }()
	}
	for s.lapse(); waits && (s.held() || s.tick < s.present); s.lapse() {
		if err := ctx.Err(); err != nil {
			return false, cmp.Or(s.returnToPresent(), err)
		}
		if s.held() {
			s.await(ctx)
		} else if err := s.stepForward(); err != nil {
			return false, err
		}
	}
	if s.held() {
		return false, nil
	}
	if !s.own {
		s.forgetFuture()
		s.present = s.tick
	}
	if s.history.on || s.paused || s.tick < s.present {
		s.history.record(s.world, s.tick)
	} else {
		s.history.clear()
	}
	s.rerun = s.own
	s.count()
	return true, nil
}

// count notes that a step begins.
func (s *session) count() {
	for _, c := range s.curves {
		c.sample(s.tick, s.port.Steps())
	}
	s.tick++
	s.present, s.permits = max(s.present, s.tick), max(s.permits-1, 0)
	s.rerun = s.rerun && s.tick < s.present
	s.engage()
}

// forgetFuture drops the snapshots from now on, which the world no longer leads to.
func (s *session) forgetFuture() { s.history.truncate(s.tick) }

// stepForward takes a step that the program has not asked for.
func (s *session) stepForward() error {
	if s.history.has(s.tick+1) && !s.port.Probed() && !s.rerun {
		s.count()
		return s.history.restore(s.world, s.tick)
	}
	s.own = true
	defer func() { s.own = false }()
	if err := s.scheduler.Step(); err != nil {
		s.forgetFuture()
		s.present, s.rerun = s.tick, false
		return err
	}
	if s.history.has(s.tick) {
		return s.history.restore(s.world, s.tick)
	}
	return nil
}

// returnToPresent gives a program that stops waiting the world at the step where it left it.
func (s *session) returnToPresent() (err error) {
	if s.tick < s.present && s.history.has(s.present) && !s.rerun {
		return s.travel(s.present)
	}
	s.returning = true
	defer func() { s.returning = false }()
	for err == nil && s.tick < s.present {
		err = s.stepForward()
	}
	return err
}

// travel restores the snapshot of a tick.
func (s *session) travel(tick int) error {
	if err := s.history.restore(s.world, tick); err != nil {
		return err
	}
	s.tick = tick
	s.watch.rewind(tick)
	return nil
}

// await lets requests in until one of them has changed something, or ctx is done, or the
// page's time may be up.
func (s *session) await(ctx context.Context) {
	timeout := time.NewTimer(patience / 8)
	defer timeout.Stop()
	s.port.World.Driving().Turn.Lend(func() {
		select {
		case <-s.woken:
		case <-ctx.Done():
		case <-timeout.C:
		}
	})
}

func (s *session) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// idle is [Wait].
func (s *session) idle(ctx context.Context) error {
	turn := s.port.World.Driving().Turn
	turn.Enter()
	defer turn.Leave()
	s.busy = false
	if ctx.Err() != nil {
		turn.Offer()
		return nil
	}
	s.idling = true
	defer func() { s.idling = false }()
	for s.lapse(); ctx.Err() == nil; s.lapse() {
		if s.permits == 0 && (s.paused || s.tick == s.present) {
			s.await(ctx)
		} else if err := s.stepForward(); err != nil {
			return err
		}
	}
	return s.returnToPresent()
}

// lapse turns off what a page has turned on, once no page is left. A search for a NaN
// goes on, with the history that would explain one, unless the server has been closed.
func (s *session) lapse() {
	if s.dismissed.Load() && s.dismissed.Swap(false) {
		s.lasting, s.history.lasting = false, false
		s.nan.stop()
	} else if time.Since(s.heard) < patience {
		return
	}
	if !s.lasting {
		s.paused, s.permits = false, 0
	}
	if s.nan.detach == nil && s.nan.found == nil {
		s.history.on = s.history.lasting
		s.watch.stop()
	}
	s.curves, s.timing = nil, false
	s.engage()
}

func (s *session) doPause(p params) error {
	on, err := p.on()
	if err == nil {
		s.paused, s.lasting, s.permits = on, false, 0
	}
	return err
}

func (s *session) doStep(p params) error {
	n, err := p.number("steps", 1, maxSteps)
	if err == nil {
		s.paused, s.permits = true, min(s.permits+n, maxSteps)
	}
	return err
}

func (s *session) doBack(p params) error {
	n, err := p.number("steps", 1, maxSnapshots)
	if err != nil {
		return err
	}
	switch kept := s.history.before(s.tick); {
	case s.history.budget == 0:
		return errNoBudget
	case n > kept:
		return fmt.Errorf("cannot go back by %d, as %d steps are kept: turn on the history before the steps that you want to undo", n, kept)
	case s.busy && !s.port.World.Driving().Turn.Shared():
		// What the program did to the past, on its way to the gate, would be lost.
		s.paused, s.permits = true, 0
		return errNotYet
	}
	if s.tick == s.present {
		s.forgetFuture() // the program may have changed the world since a snapshot of this tick
	}
	if err := s.history.add(s.world, s.tick, nil); err != nil {
		return fmt.Errorf("cannot go back, as the present could not be kept: %w", err)
	}
	s.paused, s.permits = true, 0
	return s.travel(s.tick - n)
}

var errNoBudget = errors.New("the program has forbidden stepping back, with inspect.History(0)")

func (s *session) doHistory(p params) error {
	on, err := p.on()
	switch {
	case err != nil:
		return err
	case on && s.history.budget == 0:
		return errNoBudget
	}
	s.history.on, s.history.lasting, s.history.problem = on, false, ""
	return nil
}

func (s *session) doTiming(p params) error {
	on, err := p.on()
	if err == nil {
		s.timing = on
	}
	return err
}
