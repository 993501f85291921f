package schedule

import (
	"slices"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// timers is the side of the events that are on their way. They lie in the Cells.
type timers struct {
	world.Standalone
	world *world.World
	mu    sync.Mutex
	byUse map[timerUse]*Timer
}

// timerUse is what tells one Timer from another.
type timerUse struct {
	channel *backlog.Channel
	clock   Key
	// ofWorld is set for a handle that was made on the world. It has no clock of its own,
	// and goes by that of the system whose commands are being applied.
	ofWorld bool
}

// A Timer sends events of one type that arrive after some steps of one clock.
type Timer struct {
	timerUse
	later world.Action
	world *world.World
	cells *Cells
	cell  *Cell // of clock, once it has been looked up
}

// TimerOf returns the Timer for a handle on channel that was made on sys, or on w if that is nil.
func TimerOf(w *world.World, sys *access.System, channel *backlog.Channel) *Timer {
	s, use := timersKind.Of(w), timerUse{channel: channel, ofWorld: sys == nil}
	if sys != nil {
		use.clock = sys.Clock
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.byUse[use]
	if t == nil {
		t = &Timer{timerUse: use, world: w, cells: Of(w)}
		t.later = world.Action{Name: channel.Later.Name, Label: channel.Later.Label, Type: channel.Later.Type, Runner: t}
		w.AddAction(&t.later)
		if s.byUse == nil {
			s.byUse = map[timerUse]*Timer{}
		}
		s.byUse[use] = t
	}
	return t
}

// Send has event arrive after delay steps, which is not 0. It panics while the world is locked.
func (t *Timer) Send(delay uint64, event column.Pointer) {
	t.world.RequireUnlocked("Send", t.later.Label, world.Entity{}, "record it with SendLater")
	if err := t.send(delay, event); err != nil {
		panic(err)
	}
}

// SendLater records Send. The command names no entity, so the delay takes that place.
func (t *Timer) SendLater(cmds *world.Commands, delay uint64, event column.Pointer) {
	cmds.RecordAction(&t.later, archetype.EntityOf(delay), event)
}

// Run applies what SendLater recorded.
func (t *Timer) Run(delay world.Entity, event column.Pointer) (bool, error) {
	return true, t.send(delay.Bits(), event)
}

func (t *Timer) send(delay uint64, event column.Pointer) error {
	c := t.cells.Running
	switch {
	case t.ofWorld && c != nil:
	case t.ofWorld && t.cells.worldStandsStill():
		return world.Misuse("an event %s, sent with After, %s", t.later.Label, NeverArrives)
	case t.cell != nil && !t.cell.dropped:
		c = t.cell
	default:
		t.cells.mu.Lock()
		c = t.cells.cell(t.clock)
		t.cells.mu.Unlock()
		t.cell = c
	}
	if !c.Removed {
		c.queueOf(t.channel).push(*c.Steps+delay, event)
	}
	return nil
}

// NeverArrives says what is wrong with an event that is [Cells.Stranded].
const NeverArrives = "would never arrive, as it counts the world's steps and every scheduler is Named: send it from a system, such as a Startup one, or by a handle that was made on a system"

// Tick adds one to a clock, and delivers the events that have waited for the new count.
func (c *Cell) Tick() {
	*c.Steps++
	c.Taken++
	for _, q := range c.queues {
		if q.len > 0 {
			q.deliver(*c.Steps)
		}
	}
}

func (c *Cell) queueOf(channel *backlog.Channel) *queue {
	for _, q := range c.queues {
		if q.channel == channel {
			return q
		}
	}
	q := &queue{channel: channel, due: map[uint64]chain{}}
	q.values.Reset(channel.Later.Type, 0)
	c.queues = append(c.queues, q)
	return q
}

// waiting returns the number of events that are on their way.
func (c *Cell) waiting() (n int) {
	for _, q := range c.queues {
		n += q.len
	}
	return n
}

// A queue holds the events of one type that wait on one clock.
//
// All lie in one array. Those that are due at the same count are chained in the order
// sent, and so are the places that have been vacated. So sending and delivering cost the
// same however many wait, and the array is as long as the most that ever waited at once.
type queue struct {
	channel *backlog.Channel
	values  checkpoint.Values
	next    []int // for each of values: the one after it in its chain
	due     map[uint64]chain
	vacant  int // the first of the values.Len() - len places that are not in use
	len     int
}

type chain struct{ first, last, len int }

func (q *queue) push(due uint64, event column.Pointer) {
	at := q.values.Len()
	if q.len < at {
		at, q.vacant = q.vacant, q.next[q.vacant]
		q.channel.Later.Type.Copy(q.values.At(at), event, 1)
	} else {
		q.values.Add(event, 1)
		q.next = append(q.next, 0)
	}
	c := q.due[due]
	if c.len == 0 {
		c.first = at
	} else {
		q.next[c.last] = at
	}
	q.due[due] = chain{c.first, at, c.len + 1}
	q.len++
}

func (q *queue) deliver(now uint64) {
	c, found := q.due[now]
	if !found {
		return
	}
	for event := range q.events(c) {
		_, _ = q.channel.Run(world.Entity{}, event) // it cannot fail
		q.channel.Later.Type.Release(event, 1)
	}
	delete(q.due, now)
	q.next[c.last], q.vacant = q.vacant, c.first
	q.len -= c.len
}

// events yields the events of one chain.
func (q *queue) events(c chain) func(yield func(column.Pointer) bool) {
	return func(yield func(column.Pointer) bool) {
		for at, left := c.first, c.len; left > 0 && yield(q.values.At(at)); left-- {
			at = q.next[at]
		}
	}
}

// clear empties q, and keeps its memory.
func (q *queue) clear() {
	q.values.Clear()
	clear(q.due)
	q.next, q.len = q.next[:0], 0
}

// Compact moves the events that still wait to arrays of their own size.
func (s *timers) Compact() {
	cells := Of(s.world)
	cells.mu.Lock()
	defer cells.mu.Unlock()
	for c := range cells.all {
		old := slices.DeleteFunc(c.queues, func(q *queue) bool { return q.len == 0 })
		c.queues = nil
		for _, from := range old {
			to := c.queueOf(from.channel)
			for due, chain := range from.due {
				for event := range from.events(chain) {
					to.push(due, event)
				}
			}
		}
		cells.dropIfBlank(c)
	}
}
