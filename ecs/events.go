package ecs

import (
	"iter"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/base/hidden"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog"
	"github.com/colonnade-ecs/colonnade/internal/side/schedule"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Events is the handle for sending values of type T to every [Inbox] of that
// type. With no inbox, an event is simply dropped.
type Events[T any] struct {
	channel *backlog.Channel
	timer   *schedule.Timer
	delay   uint64
}

// EventsOf returns the handle for T. In a system it declares no access: the job
// uses [Events.SendLater].
func EventsOf[T any](s Scope) Events[T] {
	in := hidden.Of(s)
	channel := backlog.ChannelOf(in.World, reflect.TypeFor[T]())
	return Events[T]{channel: channel, timer: schedule.TimerOf(in.World, in.System, channel)}
}

// After returns a handle whose events arrive that many steps later than those of ev, as
// in After(30).Send(event). An event arrives when the last of those steps ends, in the
// inboxes that there are then. The step in which it is sent counts as the first. Events
// that arrive together do so in the order sent, and those on their way are saved.
//
// The steps are those of the system on which ev was made: of its group, or else of its
// scheduler. So the event waits while that group is paused. A handle made on the world
// goes by the system whose commands are being applied, and between steps by [World.Steps].
// There sending panics if every scheduler is named, as the event would never arrive.
//
// After panics if steps is negative. Any job may call it. Once warm, sending and arriving
// do not allocate, and take the same time however many events wait.
func (ev Events[T]) After(steps int) Events[T] {
	if steps < 0 {
		panic(errNegativeDelay(ev.channel, steps))
	}
	ev.delay += uint64(steps)
	return ev
}

func errNegativeDelay(c *backlog.Channel, steps int) error {
	return world.Misuse("Events[%s].After(%d): an event cannot arrive before it is sent, so pass 0 or more", c.Later.Label, steps)
}

// Send delivers event now, or as [Events.After] says. It panics while the world is locked.
func (ev Events[T]) Send(event T) {
	if ev.delay > 0 {
		ev.timer.Send(ev.delay, column.Addr(&event))
		return
	}
	ev.channel.Send(column.Addr(&event))
}

// SendLater records [Events.Send] in cmds. Events so arrive in the order of
// commands, which does not depend on the worker that recorded them.
func (ev Events[T]) SendLater(cmds *Commands, event T) {
	if ev.delay > 0 {
		ev.timer.SendLater(cmds.core(), ev.delay, column.Addr(&event))
		return
	}
	cmds.core().RecordAction(&ev.channel.Later, Entity{}, column.Addr(&event))
}

// An Inbox keeps its own copy of each event of type T until it is read, however
// many steps that takes.
type Inbox[T any] struct {
	inbox *backlog.Inbox
}

// NewInbox returns an inbox for the events sent from now on. It holds at most
// limit of them, and then drops the oldest. A system's inbox is part of a
// checkpoint; one made on the world is not. It panics if limit is below 1.
func NewInbox[T any](s Scope, limit int) *Inbox[T] {
	t := reflect.TypeFor[T]()
	w, sys := open(s, "NewInbox", t.String())
	if limit < 1 {
		panic(world.Misuse("NewInbox[%v] with a limit of %d: allow at least one event", t, limit))
	}
	return &Inbox[T]{backlog.ChannelOf(w, t).NewInbox(sys, limit)}
}

// waiting returns in's events. It, front and pop are not generic, for the reason that [loop] gives.
func waiting(in *backlog.Inbox) *arena.Queue { return in.Use() }

// front returns the oldest event, or nil unless that was among the first sent events
// that in was given.
func front(in *backlog.Inbox, sent uint) column.Pointer {
	if uint(in.Events.Len()) > in.Sent-sent {
		return in.Events.At(0)
	}
	return nil
}

func pop(in *backlog.Inbox) { in.Events.PopFront() }

// Read yields the waiting events, oldest first, and removes each as it does.
// Those after a break, and those sent during the loop, wait for the next call.
func (in *Inbox[T]) Read() iter.Seq[T] {
	return func(yield func(T) bool) {
		waiting(in.inbox)
		sent := in.inbox.Sent
		for p := front(in.inbox, sent); p != nil; p = front(in.inbox, sent) {
			event := *column.As[T](p)
			pop(in.inbox)
			if !yield(event) {
				return
			}
		}
	}
}

// Len returns the number of events that are waiting.
func (in *Inbox[T]) Len() int { return waiting(in.inbox).Len() }

// Dropped returns the number of events that were lost to the limit.
func (in *Inbox[T]) Dropped() uint64 { return in.inbox.Dropped }
