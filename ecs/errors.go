package ecs

import (
	"errors"
	"fmt"
)

var (
	// ErrDead reports a link from or to an entity that is not alive.
	ErrDead = errors.New("the entity is not alive")
	// ErrCycle reports a link that would close a cycle in a [Cascade] relation.
	ErrCycle = errors.New("the link would close a cycle")
	// ErrUnsettled reports observers that keep triggering observers.
	ErrUnsettled = errors.New("observers do not settle")
)

const (
	useCall       = "record it with Commands.Call"
	useSpawnLater = "record it with SpawnLater"
)

func misuse(format string, args ...any) error { return fmt.Errorf("ecs: "+format, args...) }

// call writes an operation as the user did, as in "Set[sim.Burning]".
func call(op, label string) string {
	if label == "" {
		return op
	}
	return op + "[" + label + "]"
}

// unlocked panics if the world is locked. p is nil and e is zero where op has none.
func (w *World) unlocked(op string, p *parts, e Entity, remedy string) {
	if w.rt.Busy != "" {
		panic(w.locked(op, p, e, remedy))
	}
}

func (w *World) locked(op string, p *parts, e Entity, remedy string) error {
	if p != nil {
		op = call(op, p.label)
	}
	if e != (Entity{}) {
		op += " on entity " + e.String()
	}
	return misuse("%s while %s: %s", op, w.rt.Busy, remedy)
}

func (p *parts) dead(op string, e Entity) error {
	if p.world.store.Reserved(e) {
		return misuse("%s on entity %v, which is only reserved: use SetLater, or Apply first: %w", call(op, p.label), e, ErrDead)
	}
	return misuse("%s on entity %v: %w: test it with World.Alive, and use it only with the world that made it", call(op, p.label), e, ErrDead)
}

func foreign(op, label, what string) error {
	return misuse("%s with %s of another world: make handles anew for each world", call(op, label), what)
}

// counted panics on a negative number of entities.
func counted(op, label string, n int) {
	if n < 0 {
		panic(misuse("%s of %d entities: the number cannot be negative", call(op, label), n))
	}
}
