// Package contents describes the state of an archetype store as plain data, so
// that checkpoints can read and replace it while the store exports no representation.
package contents

import "github.com/colonnade-ecs/colonnade/column"

// A Store is every entity slot and every table of a store.
type Store struct {
	Slots  []Slot   // slot 0 is never used
	Free   []uint32 // a stack of slots: the last is taken first
	Tables []Table  // in order, empty ones too
}

// A Slot has the layout of the store's own record.
type Slot struct {
	Generation uint32 // of a free slot, the next to be handed out; 0 if retired
	Place      uint32 // Vacant, Reserved, or if the entity is alive a block id above RowBits of row
}

// The places of a slot whose entity is not alive.
const (
	Vacant   = iota // free or retired
	Reserved        // handed out, not yet alive
)

// RowBits is the width of the row number in a place.
const RowBits = 12

// A Table is the rows of one set of components.
type Table struct {
	Components []int // what the numbers mean is up to whoever fills the Store
	Runs       []Run
	Rows       int
}

// A Run is consecutive rows, with one array for each of the table's components.
type Run struct {
	Len      int
	Block    uint32 // the id of the block that Slots places these rows in
	Entities column.Pointer
	Arrays   []column.Pointer
}

// Resize returns s with length n. Elements that s has had keep their contents,
// so that the slices inside them can be reused.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}
