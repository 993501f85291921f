package world

import (
	"errors"
	"fmt"
)

// Package ecs exports and documents these.
var (
	ErrDead       = errors.New("the entity is not alive")
	ErrUnsettled  = errors.New("observers do not settle")
	ErrDefinition = errors.New("the component cannot be defined")
)

// Remedies that several refusals share.
const (
	UseCall       = "record it with Commands.Call"
	useSpawnLater = "record it with SpawnLater"
)

// Misuse returns the error with which a programming error panics. It speaks as
// package ecs, which is what the user called.
func Misuse(format string, args ...any) error { return fmt.Errorf("ecs: "+format, args...) }

// Spell writes an operation as the user did, as in "Set[sim.Burning]". label is
// empty for one that takes no type.
func Spell(op, label string) string {
	if label == "" {
		return op
	}
	return op + "[" + label + "]"
}

func (w *World) deadError(op, label string, e Entity) error {
	if w.store.Reserved(e) {
		return Misuse("%s on entity %v, which is only reserved: use SetLater, or Apply first: %w", Spell(op, label), e, ErrDead)
	}
	return Misuse("%s on entity %v: %w: test it with World.Alive, and use it only with the world that made it", Spell(op, label), e, ErrDead)
}

// ForeignError returns the misuse of a handle with what, which is of another world.
func ForeignError(op, label, what string) error {
	return Misuse("%s with %s of another world: make handles anew for each world", Spell(op, label), what)
}

// requireCount panics on a negative number of entities.
func requireCount(op, label string, n int) {
	if n < 0 {
		panic(Misuse("%s of %d entities: the number cannot be negative", Spell(op, label), n))
	}
}
