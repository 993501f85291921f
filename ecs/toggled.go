package ecs

import (
	"math/bits"
	"strings"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Toggled, embedded in a component, suits it to being added and removed often:
//
//	type Burning struct {
//		ecs.Toggled
//		Seconds float32
//	}
//
// An entity gains and loses such a component in constant time, without moving to another
// table, and combinations of them make no tables. In return, a query that names it yields
// a chunk for each run of neighbouring rows that match, which may be a single row.
//
// It is a choice of storage and nothing else. Every call gives what it would for an
// ordinary component, apart from the order of rows, and adding or removing is still a
// structural change. Checkpoints and JSON load whether or not the type embedded Toggled
// when they were written.
//
// Put it first, since Go pads a struct that ends in an empty field. It may also be a named or
// blank field, or come with an embedded struct. A relation cannot be toggled.
type Toggled = archetype.Toggled

// countToggled adds to totals the toggled components that hold any memory.
func (w *World) countToggled(totals map[*world.Component]*ComponentStats) {
	store, all := w.core().Store(), w.core().Components()
	statsOf := func(k *world.Component) *ComponentStats {
		if totals[k] == nil {
			totals[k] = &ComponentStats{Name: k.Name, Size: k.Type.Size()}
		}
		return totals[k]
	}
	for _, k := range all {
		if k.Stored.Toggled() && store.SpareBytes(k.Stored) > 0 {
			statsOf(k).Memory.Reserved = store.SpareBytes(k.Stored)
		}
	}
	lastSeen := map[*archetype.Component]*archetype.Table{}
	for t := range store.Occupied() {
		for _, b := range t.Blocks() {
			for stored := range b.Toggled() {
				c := statsOf(all[stored.ID()])
				rows := 0
				for _, word := range stored.RowsIn(b) {
					rows += bits.OnesCount64(word)
				}
				c.Rows += rows
				if c.Memory.add(Memory{rows * c.Size, rows * c.Size}); lastSeen[stored] != t {
					c.Tables, lastSeen[stored] = c.Tables+1, t
				}
			}
		}
	}
}

// withoutMarker drops the embedded Toggled from a value of k that has been printed with %+v.
func withoutMarker(k *world.Component, text string) string {
	const marker = "Toggled:{}"
	if !k.Stored.Toggled() {
		return text
	}
	if rest, last := strings.CutSuffix(text, " "+marker+"}"); last {
		return rest + "}"
	}
	return strings.Replace(text, marker+" ", "", 1)
}
