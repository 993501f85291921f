package ecs

import (
	"iter"
	"reflect"
	"slices"
	"weak"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/arena"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

// A channel delivers the events of one type. It holds its inboxes weakly, so one
// that is dropped stops costing anything.
type channel struct {
	inboxes []weak.Pointer[inbox]
}

type inbox struct {
	events  *arena.Queue
	limit   int
	dropped uint64
	sent    uint // counts pushes, so that a loop can tell which came after it began
}

func (w *World) channelOf(t reflect.Type) *parts {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p := w.channels[t]; p != nil {
		return p
	}
	return remember(&w.channels, t, &parts{world: w, typ: column.TypeOf(t), label: t.String(), channel: new(channel)})
}

func (c *channel) send(event column.Pointer) {
	gone := false
	for _, ref := range c.inboxes {
		if in := ref.Value(); in != nil {
			in.push(event)
		} else {
			gone = true
		}
	}
	if gone {
		c.prune()
	}
}

func (c *channel) prune() {
	c.inboxes = slices.DeleteFunc(c.inboxes, func(ref weak.Pointer[inbox]) bool { return ref.Value() == nil })
	if len(c.inboxes) < cap(c.inboxes)/4 {
		c.inboxes = append([]weak.Pointer[inbox](nil), c.inboxes...)
	}
}

func (in *inbox) push(event column.Pointer) {
	if in.events.Len() == in.limit {
		in.events.PopFront()
		in.dropped++
	}
	in.events.Push(event)
	in.sent++
}

// Events is the handle for sending values of type T to every [Inbox] of that
// type. With no inbox, an event is simply dropped.
type Events[T any] struct {
	parts *parts
}

// EventsOf returns the handle for T. In a system it declares no access: the job
// uses [Events.SendLater].
func EventsOf[T any](s Scope) Events[T] {
	return Events[T]{worldOfScope(s).channelOf(reflect.TypeFor[T]())}
}

// Send delivers event now. It panics while the world is locked.
func (ev Events[T]) Send(event T) {
	ev.parts.world.unlocked("Send", ev.parts, Entity{}, "record it with SendLater")
	ev.parts.channel.send(column.Addr(&event))
}

// SendLater records [Events.Send] in cmds. Events so arrive in the order of
// commands, which does not depend on the worker that recorded them.
func (ev Events[T]) SendLater(cmds *Commands, event T) {
	cmds.record(opSend, ev.parts, Entity{}, column.Addr(&event))
}

// An Inbox keeps its own copy of each event of type T until it is read, however
// many steps that takes.
type Inbox[T any] struct {
	state *inbox
	parts *parts
	owner *scope.System
}

// NewInbox returns an inbox for the events sent from now on. It holds at most
// limit of them, and then drops the oldest. A system's inbox is part of a
// checkpoint; one made on the world is not. It panics if limit is below 1.
func NewInbox[T any](s Scope, limit int) *Inbox[T] {
	t := reflect.TypeFor[T]()
	w, sys := open(s, "NewInbox", t.String())
	if limit < 1 {
		panic(misuse("NewInbox[%v] with a limit of %d: allow at least one event", t, limit))
	}
	p := w.channelOf(t)
	in := &inbox{events: arena.NewQueue(p.typ), limit: limit}
	if sys != nil {
		declare(sys, scope.Access{Via: scope.ViaInbox, Label: p.label})
		w.carry(sys, stableName(t)+" inbox", &carrier{typ: p.typ, inbox: in})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := p.channel; len(c.inboxes) == cap(c.inboxes) {
		c.prune()
		c.inboxes = slices.Grow(c.inboxes, len(c.inboxes))
	}
	p.channel.inboxes = append(p.channel.inboxes, weak.Make(in))
	return &Inbox[T]{in, p, sys}
}

// use returns the inbox's state, once a checking scheduler has seen who asks.
func (in *Inbox[T]) use() *inbox {
	if watch := in.parts.world.rt.WatchInbox; watch != nil {
		watch(in.owner, in.parts.label)
	}
	return in.state
}

// Read yields the waiting events, oldest first, and removes each as it does.
// Those after a break, and those sent during the loop, wait for the next call.
func (in *Inbox[T]) Read() iter.Seq[T] {
	return func(yield func(T) bool) {
		events := in.use().events
		for before := in.state.sent; uint(events.Len()) > in.state.sent-before; {
			event := *column.As[T](events.At(0))
			events.PopFront()
			if !yield(event) {
				return
			}
		}
	}
}

// Len returns the number of events that are waiting.
func (in *Inbox[T]) Len() int { return in.use().events.Len() }

// Dropped returns the number of events that were lost to the limit.
func (in *Inbox[T]) Dropped() uint64 { return in.state.dropped }
