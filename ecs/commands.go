package ecs

import (
	"errors"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/arena"
	"github.com/colonnade-ecs/colonnade/internal/hidden"
	"github.com/colonnade-ecs/colonnade/internal/scope"
)

type bufferState = hidden.Value[scope.Buffer]

// Commands records structural changes, to be made when no loop or system is
// running. Methods that end in Later record into it. It keeps its memory, so
// recording and applying do not allocate once it is warm. Nothing happens until
// [Commands.Apply], which the scheduler calls only for the buffers that it hands out.
type Commands struct {
	bufferState
	world    *World
	list     []command
	next     int // of list: Apply has begun those before it
	values   arena.Arena
	calls    []func(*World) error
	reserved bool // list may hold an opReserved
	applying bool
	skipped  int
}

type command struct {
	parts  *parts
	entity Entity
	value  int // a key of Commands.values, or an index of Commands.calls
	op     op
}

type op uint8

const (
	opSet op = iota
	opRemove
	opSpawn
	opReserved
	opDespawn
	opLink
	opSend
	opCall
)

var opNames = [...]string{"SetLater", "RemoveLater", "SpawnLater", "Reserve", "Despawn", "SetLater", "SendLater", "Call"}

func (c command) String() string { return call(opNames[c.op], c.parts.label) }

// NewCommands returns an empty buffer for w. A system gets its own from the
// scheduler, which applies it.
func NewCommands(w *World) *Commands { return &Commands{world: w} }

// Reserve returns the handle of an entity that comes alive, with no components,
// when this command is applied. Later commands may use it. Reserve draws from the
// world's handles, so it must not run beside any other use of the world, and it
// panics in a chunk buffer, where the handle would depend on timing.
func (c *Commands) Reserve() Entity {
	if where := hidden.Of(&c.bufferState).Unordered; where != "" {
		panic(misuse("Reserve in %s, where the handle would depend on timing: use SpawnLater or Commands.Call, or reserve in a Serial job", where))
	}
	e := c.world.store.Reserve()
	c.reserved = true
	c.record(opReserved, &c.world.empty, e, nil)
	return e
}

// Despawn records [World.Despawn].
func (c *Commands) Despawn(e Entity) { c.record(opDespawn, &c.world.empty, e, nil) }

// Call records fn, which runs in its turn with the world unlocked. It defers
// whatever has no Later form, such as [Sort], [World.Clone] or a bulk call.
func (c *Commands) Call(fn func(*World) error) {
	if fn == nil {
		panic(misuse("Commands.Call with a nil function: pass one"))
	}
	c.list = append(c.list, command{parts: &c.world.empty, value: len(c.calls), op: opCall})
	c.calls = append(c.calls, fn)
}

// record appends a command, with a copy of the p.typ at value if there is one.
func (c *Commands) record(op op, p *parts, e Entity, value column.Pointer) {
	if p.world != c.world {
		panic(foreign(opNames[op], p.label, "a Commands"))
	}
	key := 0
	if value != nil {
		key = c.values.Put(op.valueType(p), value)
	}
	c.list = append(c.list, command{p, e, key, op})
}

func (o op) valueType(p *parts) *column.Type {
	if o == opLink {
		return entityType
	}
	return p.typ
}

// Len returns the number of commands that are waiting.
func (c *Commands) Len() int { return len(c.list) - c.next }

// Skipped returns the number of commands, over the life of the buffer, that did
// nothing because an entity they named was not alive.
func (c *Commands) Skipped() int { return c.skipped }

// Discard drops the waiting commands. Handles that they reserved stay dead.
func (c *Commands) Discard() {
	c.truncate(c.next)
	clear(c.calls)
	c.list, c.next, c.calls, c.reserved = c.list[:0], 0, c.calls[:0], false
	c.values.Reset()
}

// truncate drops all but the first n commands. Their values stay until Discard.
func (c *Commands) truncate(n int) {
	for i := len(c.list) - 1; c.reserved && i >= n; i-- {
		if c.list[i].op == opReserved {
			c.world.store.Cancel(c.list[i].entity)
		}
	}
	c.list = c.list[:min(n, len(c.list))]
}

// Apply makes the recorded changes in order, exactly as the direct calls would,
// and empties the buffer. It goes on after a command that fails, such as a link
// that would close a cycle, and returns the errors joined. If an observer or a
// function panics, the commands that remain are discarded.
func (c *Commands) Apply() (err error) {
	w := c.world
	w.unlocked("Apply", nil, Entity{}, "the buffer of a system or an observer is applied for you, and any other must wait")
	if c.applying {
		panic(misuse("Apply from a command of the same buffer: what a command records is applied without that"))
	}
	if len(c.list) == 0 {
		return nil
	}
	c.applying = true
	defer func() {
		c.applying = false
		c.Discard()
	}()
	var errs []error
	for c.next < len(c.list) {
		c.next++
		if err := c.run(c.list[c.next-1]); err != nil {
			errs = append(errs, err)
		}
		if w.reaction.due {
			if err := w.settle(); err != nil {
				errs = append(errs, err)
			}
			if c == w.reaction.spare && w.reaction.overgrown() {
				break // one round alone can exhaust memory; settle reports it
			}
		}
	}
	return errors.Join(errs...)
}

func (c *Commands) run(cmd command) error {
	w, p, e, alive := c.world, cmd.parts, cmd.entity, true
	switch cmd.op {
	case opSet:
		alive = w.insert(e, p, c.values.At(p.typ, cmd.value))
	case opRemove:
		alive = w.extract(e, p) || w.Alive(e)
	case opSpawn:
		w.create(Entity{}, p, c.values.At(p.typ, cmd.value))
	case opReserved:
		if alive = w.store.Reserved(e); alive {
			w.create(e, p, nil)
		}
	case opDespawn:
		alive = w.destroy(e)
	case opLink:
		target := *column.As[Entity](c.values.At(entityType, cmd.value))
		if alive = w.Alive(e) && w.Alive(target); alive {
			return p.relation.set(e, target)
		}
	case opSend:
		p.channel.send(c.values.At(p.typ, cmd.value))
	case opCall:
		return c.calls[cmd.value](w)
	}
	if !alive {
		c.skipped++
	}
	return nil
}
