package inspect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/monitor"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A session is all that the inspector keeps for one scheduler. But for the last group of
// fields it belongs, like the world, to whichever goroutine has the world's turn.
type session struct {
	catalog
	scheduler *scheduler.Scheduler
	port      *monitor.Port

	control
	history history
	watch   pageWatch
	nan     pageNaN
	curves  []*curve
	timing  bool      // the page wants every run timed
	heard   time.Time // the last request

	waiting   chan struct{} // has an element for each request in visit
	visiting  chan struct{} // has one while a request has the world, or is next to
	rested    time.Time     // when the next may have it; guarded by visiting
	woken     chan struct{} // tells a step that waits to look again
	dismissed atomic.Bool   // the server has been closed
}

// portOf returns the port of s, and panics if this is no time to attach to it.
func portOf(operation string, s *scheduler.Scheduler) *monitor.Port {
	if s == nil {
		panic(fmt.Errorf("inspect: %s needs a scheduler, and got nil", operation))
	}
	port := hidden.Of[monitor.Port](s)
	if port.World.Stepping() {
		panic(fmt.Errorf("inspect: %s during a step: call it between steps", operation))
	}
	return port
}

// sessionOf returns the session of s, and attaches one if it has none.
func sessionOf(operation string, s *scheduler.Scheduler) *session {
	port := portOf(operation, s)
	if port.Gate == nil {
		port.Gate = &session{
			catalog: catalog{world: (*ecs.World)(port.World)}, scheduler: s, port: port, history: history{budget: defaultBudget},
			waiting: make(chan struct{}, maxWaiting), visiting: make(chan struct{}, 1), woken: make(chan struct{}, 1),
		}
	}
	return port.Gate.(*session)
}

// apply takes over the options of a handler that bear on the steps.
func (s *session) apply(c config) {
	s.lapse() // a server before this one may have been closed
	s.keepDrawing = s.keepDrawing || c.keepDrawing
	if c.paused {
		s.paused, s.lasting = true, true
	}
	if c.history != nil {
		s.history.budget = *c.history
		s.history.on, s.history.lasting = *c.history > 0, *c.history > 0
	}
	s.engage()
}

// visit calls fn between two steps. Requests take turns, and while the program is running
// each is followed by a rest as long as it took. So however many there are, a step waits
// for one at most, and the program keeps at least half of the time.
func (s *session) visit(ctx context.Context, fn func() error) error {
	select {
	case s.waiting <- struct{}{}:
		defer func() { <-s.waiting }()
	default:
		return refuse(http.StatusTooManyRequests, "%d requests are waiting for the world already", maxWaiting)
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	for {
		if err := s.takeTurn(ctx, fn); !errors.Is(err, errNotYet) {
			return err
		}
		time.Sleep(time.Millisecond)
	}
}

// errNotYet has visit call its function again, once the program has gone on a little.
var errNotYet = errors.New("the program has yet to stop")

func (s *session) takeTurn(ctx context.Context, fn func() error) error {
	select {
	case s.visiting <- struct{}{}:
		defer func() { <-s.visiting }()
	case <-ctx.Done():
		return errNoTurn
	}
	time.Sleep(time.Until(s.rested))

	var result error
	err := s.scheduler.Between(ctx, func() {
		s.lapse()
		s.heard = time.Now()
		defer func() {
			if cause := recover(); cause != nil {
				result = refuse(http.StatusInternalServerError, "reading the world failed: %v", cause)
			}
			if !s.paused && !s.idling {
				s.rested = time.Now().Add(time.Since(s.heard))
			}
		}()
		result = fn()
	})
	switch {
	case errors.Is(err, scheduler.ErrClosed):
		return refuse(http.StatusGone, "the program has closed its scheduler")
	case err != nil:
		return errNoTurn
	}
	return result
}

var errNoTurn = refuse(http.StatusServiceUnavailable,
	"the program has begun no step for %v: to be inspected while it does not step, it must call inspect.Wait or Scheduler.Share", longestWait)

// status is what every page shows, whatever its screen.
type status struct {
	Step     string `json:"step"` // text, since JavaScript rounds large numbers
	Entities int    `json:"entities"`
	Paused   bool   `json:"paused"`
	Idle     bool   `json:"idle"`    // the program is in Wait
	Pending  int    `json:"pending"` // single steps that have yet to be taken
	Back     int    `json:"back"`    // steps that can be undone
	Behind   int    `json:"behind"`  // steps that have been
	Editable bool   `json:"editable"`
	Timing   bool   `json:"timing"`
	Watched  string `json:"watched"`

	History struct {
		On      bool   `json:"on"`
		Bytes   int64  `json:"bytes"`
		Budget  int64  `json:"budget"`
		Problem string `json:"problem"`
	} `json:"history"`
	NaN struct {
		On      bool      `json:"on"`
		Ignored []string  `json:"ignored"`
		Found   *foundNaN `json:"found"`
	} `json:"nan"`
}

func (s *session) status(editable bool) status {
	st := status{
		Step: strconv.FormatUint(s.port.Steps(), 10), Entities: s.world.Len(),
		Paused: s.paused, Idle: s.idling, Pending: s.permits, Back: s.history.before(s.tick), Behind: s.present - s.tick,
		Editable: editable, Timing: s.timing,
	}
	if s.watch.watcher != nil {
		st.Watched = s.watch.watcher.entity.String()
	}
	h := &s.history
	st.History.On, st.History.Bytes, st.History.Budget, st.History.Problem = h.on, h.bytes, h.budget, h.problem
	st.NaN.On, st.NaN.Ignored, st.NaN.Found = s.nan.detach != nil, slices.Clone(s.nan.ignored), s.nan.describe(s.tick)
	return st
}
