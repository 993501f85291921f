package backlog

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"weak"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Channel delivers the events of one type. It holds its inboxes weakly, so one
// that is dropped stops costing anything.
type Channel struct {
	Later   world.Action // Send, as a command
	Name    string       // the type's stable name
	world   *world.World
	side    *side
	inboxes []weak.Pointer[Inbox]
}

// An Inbox keeps its own copy of each event until it is read.
type Inbox struct {
	Events  *arena.Queue
	Dropped uint64
	Sent    uint // counts pushes, so that a loop can tell which came after it began

	limit   int
	channel *Channel
	owner   *access.System
}

// ChannelOf returns w's channel for events of type t.
func ChannelOf(w *world.World, t reflect.Type) *Channel {
	s := kind.Of(w)
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.channels[t]; c != nil {
		return c
	}
	c := &Channel{Name: w.StableName(t), world: w, side: s}
	c.Later = world.Action{Name: "SendLater", Label: t.String(), Type: column.TypeOf(t), Runner: c}
	if s.channels == nil {
		s.channels = map[reflect.Type]*Channel{}
	}
	w.AddAction(&c.Later)
	s.channels[t] = c
	return c
}

// Channels returns the channels that w has, by name.
func Channels(w *world.World) []*Channel {
	s := kind.Of(w)
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.channels), func(a, b *Channel) int { return strings.Compare(a.Name, b.Name) })
}

// NewInbox returns an inbox of sys, or of the world if that is nil, for at most limit events.
func (c *Channel) NewInbox(sys *access.System, limit int) *Inbox {
	t := c.Later.Type
	in := &Inbox{Events: arena.NewQueue(t), limit: limit, channel: c, owner: sys}
	if sys.Declare(access.Use{Via: access.ViaInbox, Label: c.Later.Label}); sys.IsSaved() {
		c.side.add(sys, c.Name+" inbox", t, in)
	}
	c.side.mu.Lock()
	defer c.side.mu.Unlock()
	if len(c.inboxes) == cap(c.inboxes) {
		c.prune()
		c.inboxes = slices.Grow(c.inboxes, len(c.inboxes))
	}
	c.inboxes = append(c.inboxes, weak.Make(in))
	return in
}

// Send delivers event now. It panics while the world is locked.
func (c *Channel) Send(event column.Pointer) {
	c.world.RequireUnlocked("Send", c.Later.Label, entity{}, "record it with SendLater")
	_, _ = c.Run(entity{}, event) // it cannot fail
}

// Run is Send as a command.
func (c *Channel) Run(_ entity, event column.Pointer) (bool, error) {
	gone := false
	for _, ref := range c.inboxes {
		if in := ref.Value(); in == nil {
			gone = true
		} else if !in.owner.IsRemoved() {
			in.push(event)
		}
	}
	if gone {
		c.prune()
	}
	return true, nil
}

func (c *Channel) prune() {
	c.inboxes = slices.DeleteFunc(c.inboxes, func(ref weak.Pointer[Inbox]) bool { return ref.Value() == nil })
	if len(c.inboxes) < cap(c.inboxes)/4 {
		c.inboxes = append([]weak.Pointer[Inbox](nil), c.inboxes...)
	}
}

func (in *Inbox) push(event column.Pointer) {
	if in.Events.Len() == in.limit {
		in.Events.PopFront()
		in.Dropped++
	}
	in.Events.Push(event)
	in.Sent++
}

// WatchInboxes has see told of each use of an inbox of w, with the system that
// declared it, or nil, and its type. A nil see ends that.
func WatchInboxes(w *world.World, see func(owner *access.System, label string)) {
	kind.Of(w).watch = see
}

// Use returns the waiting events, once whoever watches has seen who asks.
func (in *Inbox) Use() *arena.Queue {
	if watch := in.channel.side.watch; watch != nil {
		watch(in.owner, in.channel.Later.Label)
	}
	return in.Events
}
