package inspect

import (
	"iter"
	"math/bits"
	"slices"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A selection finds entities, disabled ones too, as lists of rows in blocks. It does not use
// a query, whose chunks can be single rows where a toggled component is scattered: with
// reflection for each, a page of a large world would take many steps' time.
type selection struct {
	store      *archetype.Store
	has, lacks []*world.Component
	only       bool // a table has no component but those of has
	conditions []condition

	rows      []int32 // those that pass, of the block in hand
	addresses []column.Pointer
}

type condition struct {
	component *world.Component
	test      value.Test
}

// everyRow lists 0, 1, 2 and so on, for the longest block.
var everyRow = sync.OnceValue(func() []int32 {
	rows := make([]int32, archetype.MaxBlockRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
})

// matches yields, in iteration order, each block with those of its rows that pass. The rows
// are valid for that turn of the loop, and must not be changed.
func (s *selection) matches() iter.Seq2[*archetype.Block, []int32] {
	return func(yield func(*archetype.Block, []int32) bool) {
		sifts := slices.ContainsFunc(slices.Concat(s.has, s.lacks), isToggled)
		if s.rows == nil && (sifts || s.conditions != nil) {
			s.rows = make([]int32, archetype.MaxBlockRows)
		}
		for t := range s.store.Occupied() {
			if !s.admits(t) {
				continue
			}
			for _, b := range t.Blocks() {
				rows := everyRow()[:b.Len()]
				if sifts {
					rows = s.sift(b)
				}
				for _, c := range s.conditions {
					rows = c.test.Keep(s.rows, s.column(c.component, b, rows), rows)
				}
				if len(rows) > 0 && !yield(b, rows) {
					return
				}
			}
		}
	}
}

func isToggled(k *world.Component) bool { return k.Stored.Toggled() }

// admits applies the terms for components that are not toggled.
func (s *selection) admits(t *archetype.Table) bool {
	present := func(k *world.Component) bool { return t.Mask().Has(k.ID()) }
	missing := func(k *world.Component) bool { return !isToggled(k) && !present(k) }
	unnamed := func(c *archetype.Component) bool {
		return !slices.ContainsFunc(s.has, func(k *world.Component) bool { return k.Stored == c })
	}
	return !slices.ContainsFunc(s.has, missing) && !slices.ContainsFunc(s.lacks, present) &&
		!(s.only && slices.ContainsFunc(t.Components(), unnamed))
}

// sift applies the terms for toggled components, to 64 rows at a time.
func (s *selection) sift(b *archetype.Block) []int32 {
	var failing [archetype.MaxBlockRows / 64]uint64
	for i, k := range slices.Concat(s.has, s.lacks) {
		if !isToggled(k) {
			continue
		}
		var holders [len(failing)]uint64
		copy(holders[:], k.Stored.RowsIn(b))
		for w, word := range holders {
			if i < len(s.has) {
				word = ^word
			}
			failing[w] |= word
		}
	}
	rows := s.rows[:0]
	for first := 0; first < b.Len(); first += 64 {
		inBlock := ^uint64(0) >> (64 - min(b.Len()-first, 64))
		for word := inBlock &^ failing[first/64]; word != 0; word &= word - 1 {
			rows = append(rows, int32(first+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// column returns k's values in b, of which only the given rows may be read. They must all
// have k. It is valid until the next call.
func (s *selection) column(k *world.Component, b *archetype.Block, rows []int32) value.Column {
	if !isToggled(k) {
		// Safety: b's table has k, in an array with a value for each row.
		return value.Dense(k.Type.Reflect(), k.Stored.In(b), b.Len())
	}
	if s.addresses == nil {
		s.addresses = make([]column.Pointer, archetype.MaxBlockRows)
	}
	addresses, entities := s.addresses[:b.Len()], b.Entities()
	clear(addresses)
	for _, row := range rows {
		addresses[row] = s.store.Value(k.Stored, entities[row])
	}
	// Safety: each address is that of a value of k, or nil.
	return value.Scattered(k.Type.Reflect(), addresses)
}
