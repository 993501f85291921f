package ecs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/scope"
	"github.com/colonnade-ecs/colonnade/internal/shadow"
)

// A carrier is state that a system keeps from one step to the next, and that
// checkpoints therefore hold: a tracker's or an inbox's.
type carrier struct {
	key    string // the same in every run of the same program
	typ    *column.Type
	shadow *shadow.Shadow
	inbox  *inbox
}

// carry registers c until sys is released. what says which of the system's
// carriers it is, and a number tells twins apart.
func (w *World) carry(sys *scope.System, what string, c *carrier) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for twin, taken := 1, true; taken; twin++ {
		var at int
		c.key = fmt.Sprintf("%s %d of system %q", what, twin, sys.Name)
		at, taken = slices.BinarySearchFunc(w.carriers, c.key, func(c *carrier, key string) int { return strings.Compare(c.key, key) })
		if !taken {
			w.carriers = slices.Insert(w.carriers, at, c)
		}
	}
	sys.Release = append(sys.Release, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.carriers = slices.DeleteFunc(w.carriers, func(other *carrier) bool { return other == c })
		w.saved = nil // it may list c
	})
}
