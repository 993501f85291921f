package ecs

import "github.com/colonnade-ecs/colonnade/internal/world"

// Commands records structural changes, to be made when no loop or system is
// running. Methods that end in Later record into it. It keeps its memory, so
// recording and applying do not allocate once it is warm. Nothing happens until
// [Commands.Apply], which the scheduler calls only for the buffers that it hands out.
type Commands world.Commands

func (c *Commands) core() *world.Commands { return (*world.Commands)(c) }

// NewCommands returns an empty buffer for w. A system gets its own from the
// scheduler, which applies it.
func NewCommands(w *World) *Commands { return (*Commands)(world.NewCommands(w.core())) }

// Reserve returns the handle of an entity that comes alive, with no components,
// when this command is applied. Later commands may use it. Reserve draws from the
// world's handles, so it must not run beside any other use of the world, and it
// panics in a chunk buffer, where the handle would depend on timing.
func (c *Commands) Reserve() Entity { return c.core().Reserve() }

// Despawn records [World.Despawn].
func (c *Commands) Despawn(e Entity) { c.core().Despawn(e) }

// Call records fn, which runs in its turn with the world unlocked. It defers
// whatever has no Later form, such as [Sort], [World.Clone] or a bulk call.
func (c *Commands) Call(fn func(*World) error) {
	if fn == nil {
		panic(world.Misuse("Commands.Call with a nil function: pass one"))
	}
	c.core().Call(call(fn))
}

// A call is a function as a world.Caller. Unlike a closure, it needs no allocation.
type call func(*World) error

func (fn call) Call(w *world.World) error { return fn((*World)(w)) }

// Len returns the number of commands that are waiting. In a chunk buffer it counts
// those of some other chunks too, so no result may depend on it there.
func (c *Commands) Len() int { return c.core().Len() }

// Skipped returns the number of commands, over the life of the buffer, that did
// nothing because an entity they named was not alive.
func (c *Commands) Skipped() int { return c.core().Skipped() }

// Discard drops the waiting commands. Handles that they reserved stay dead. It
// panics in a chunk buffer, which other chunks share.
func (c *Commands) Discard() {
	c.core().RequireWhole("Discard")
	c.core().Discard()
}

// Apply makes the recorded changes in order, exactly as the direct calls would,
// and empties the buffer. It goes on after a command that fails, such as a link
// that would close a cycle, and returns the errors joined. If an observer or a
// function panics, the commands that remain are discarded. Apply panics in a chunk buffer.
func (c *Commands) Apply() error {
	c.core().RequireWhole("Apply")
	return c.core().Apply()
}
