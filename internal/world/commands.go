package world

import (
	"errors"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
)

// Commands is a list of changes that wait. Their values lie unboxed in an arena,
// and both keep their memory, so a warm buffer does not allocate.
type Commands struct {
	world    *World
	list     []command
	next     int // of list: Apply has begun those before it
	values   arena.Arena
	calls    []Caller
	scenes   []laterScene
	held     []Entity // the handles that scenes has reserved
	reserved bool     // list may hold an opReserve, or an opScene with handles
	applying bool
	skipped  int

	unordered bool   // Reserve is refused
	where     string // completes "Reserve in …", if so
	lane      bool   // see NewLane
	sealed    bool   // recording is refused
}

// A Caller is a function that a command runs.
type Caller interface{ Call(*World) error }

type command struct {
	bundle *Bundle
	entity Entity
	value  int // a key of Commands.values, or an index of Commands.calls or Commands.scenes
	op     Op
}

// An Op is what a command does. Those from firstAction on stand for World.actions.
type Op uint32

// The operations on a bundle, for [Commands.Record], and then the others.
const (
	OpSet Op = iota
	OpRemove
	OpSpawn
	opReserve
	opDespawn
	opCall
	opScene
	firstAction
)

var opNames = [firstAction]string{"SetLater", "RemoveLater", "SpawnLater", "Reserve", "Despawn", "Call", "Scene.SpawnLater"}

// An Action is a kind of command that a side adds, such as linking by one relation.
type Action struct {
	Name, Label string       // for messages, as in Name[Label]
	Type        *column.Type // of the value that it takes
	Runner

	world *World
	op    Op
}

// A Runner applies the commands of one Action.
type Runner interface {
	// Run reports false if the command named an entity that is not alive.
	Run(e Entity, value column.Pointer) (alive bool, err error)
}

// AddAction makes a, which must stay where it is, one of w's actions.
func (w *World) AddAction(a *Action) {
	w.mu.Lock()
	defer w.mu.Unlock()
	a.world, a.op = w, firstAction+Op(len(w.actions))
	w.actions = append(w.actions, a)
}

// NewCommands returns an empty buffer for w.
func NewCommands(w *World) *Commands { return &Commands{world: w} }

// RefuseReserve marks a buffer that is filled beside others, where the handles
// that Reserve gave would depend on timing. where describes it, as in "a chunk buffer".
func (c *Commands) RefuseReserve(where string) { c.unordered, c.where = true, where }

// Reserve returns the handle of an entity that comes alive when this command is applied.
func (c *Commands) Reserve() Entity {
	if c.unordered {
		panic(Misuse("Reserve in %s, where the handle would depend on timing: use SpawnLater or Commands.Call, or reserve in a Serial job", c.where))
	}
	e := c.world.store.Reserve()
	c.reserved = true
	c.list = append(c.list, command{entity: e, op: opReserve})
	return e
}

// Despawn records [World.Despawn].
func (c *Commands) Despawn(e Entity) {
	c.requireOpen()
	c.list = append(c.list, command{entity: e, op: opDespawn})
}

// Call records fn.
func (c *Commands) Call(fn Caller) {
	c.requireOpen()
	c.list = append(c.list, command{value: len(c.calls), op: opCall})
	c.calls = append(c.calls, fn)
}

// Record appends an operation on b, with a copy of the value if there is one.
func (c *Commands) Record(op Op, b *Bundle, e Entity, value column.Pointer) {
	if b.World != c.world {
		panic(ForeignError(opNames[op], b.Label, "a Commands"))
	}
	c.requireOpen()
	key := 0
	if value != nil {
		key = c.values.Put(b.Type, value)
	}
	c.list = append(c.list, command{b, e, key, op})
}

// RecordAction appends a, with a copy of the value.
func (c *Commands) RecordAction(a *Action, e Entity, value column.Pointer) {
	if a.world != c.world {
		panic(ForeignError(a.Name, a.Label, "a Commands"))
	}
	c.requireOpen()
	c.list = append(c.list, command{nil, e, c.values.Put(a.Type, value), a.op})
}

// describe spells command i for a message.
func (c *Commands) describe(i int) string {
	switch cmd := c.list[i]; {
	case cmd.op >= firstAction:
		a := c.world.actions[cmd.op-firstAction]
		return Spell(a.Name, a.Label)
	case cmd.bundle != nil:
		return Spell(opNames[cmd.op], cmd.bundle.Label)
	default:
		return opNames[cmd.op]
	}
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
	clear(c.scenes)
	c.scenes, c.held = c.scenes[:0], c.held[:0]
	c.values.Reset()
}

// truncate drops all but the first n commands. Their values stay until Discard.
func (c *Commands) truncate(n int) {
	for i := len(c.list) - 1; c.reserved && i >= n; i-- {
		if c.list[i].op == opReserve {
			c.world.store.Cancel(c.list[i].entity)
		} else if c.list[i].op == opScene {
			c.cancelScene(c.list[i].value)
		}
	}
	c.list = c.list[:min(n, len(c.list))]
}

// Apply makes the recorded changes in order, and empties the buffer. It goes on
// after a command that fails, and returns the errors joined.
func (c *Commands) Apply() (err error) {
	w := c.world
	w.RequireUnlocked("Apply", "", Entity{}, "the buffer of a system or an observer is applied for you, and any other must wait")
	if c.applying {
		panic(Misuse("Apply from a command of the same buffer: what a command records is applied without that"))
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
		if c.next%window == 0 {
			c.prefetch()
		}
		c.next++
		switch cmd := &c.list[c.next-1]; cmd.op {
		// The two commonest are here and not in run, which spares them a call.
		case OpSet:
			if !w.insert(cmd.entity, cmd.bundle, c.values.At(cmd.bundle.Type, cmd.value)) {
				c.skipped++
			}
		case OpRemove:
			if e := cmd.entity; !w.remove(e, cmd.bundle) && !w.store.Alive(e) {
				c.skipped++
			}
		default:
			if err := c.run(*cmd); err != nil {
				errs = append(errs, err)
			}
		}
		if w.reaction.due {
			if err := w.Settle(); err != nil {
				errs = append(errs, err)
			}
			if c == w.reaction.spare && w.reaction.overgrown() {
				break // one round alone can exhaust memory; Settle reports it
			}
		}
	}
	return errors.Join(errs...)
}

// run applies a command that is neither an OpSet nor an OpRemove.
func (c *Commands) run(cmd command) (err error) {
	w, b, e, alive := c.world, cmd.bundle, cmd.entity, true
	switch cmd.op {
	case OpSpawn:
		w.spawn(Entity{}, b, c.values.At(b.Type, cmd.value))
	case opReserve:
		if alive = w.store.Reserved(e); alive {
			w.spawn(e, &w.empty, nil)
		}
	case opDespawn:
		alive = w.despawn(e)
	case opCall:
		return c.calls[cmd.value].Call(w)
	case opScene:
		alive = c.spawnScene(cmd.value)
	default:
		a := w.actions[cmd.op-firstAction]
		alive, err = a.Run(e, c.values.At(a.Type, cmd.value))
	}
	if !alive {
		c.skipped++
	}
	return err
}
