package archetype

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/fieldtag"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// A Component is one kind of value that the entities of a store can have.
type Component struct {
	near        []column.Pointer // index.flat, or nothing if it is toggled or lookups are denied
	index                        // of arrays, or for a toggled component of sheets
	toggled     bool
	number      int32   // in Store.toggled
	stripMask   uintptr // one less than the rows of a strip, which are a power of two
	maxStrips   uintptr // 4,096 divided by those rows
	denied      error
	typ         *column.Type
	id          int
	spare       [][]column.Pointer // released arrays, by capacity class
	spareSheets []*sheet           // likewise, each the first of a list
}

// NewComponent adds a component whose values have type t. It is toggled if
// t embeds [Toggled]. Ids count from 0. It panics past [MaxComponents].
func (s *Store) NewComponent(t *column.Type) *Component {
	if len(s.components) == MaxComponents {
		panic(fmt.Errorf("archetype: %v would pass the limit of %d component types in one world", t.Reflect(), MaxComponents))
	}
	c := &Component{typ: t, id: len(s.components)}
	s.components = append(s.components, c)
	if fieldtag.Marked[Toggled](t.Reflect()) {
		c.makeToggled()
		c.number, s.toggled, s.toggledIDs = int32(len(s.toggled)), append(s.toggled, c), withBit(s.toggledIDs, c.id)
	}
	return c
}

// ID returns the component's bit in masks.
func (c *Component) ID() int { return c.id }

// Type returns the layout of the component's values.
func (c *Component) Type() *column.Type { return c.typ }

// At returns the address of e's value of c, or nil if e is not alive or has none.
// size is that of the component's type; a constant saves a multiplication.
func (s *Store) At(c *Component, e Entity, size uintptr) column.Pointer {
	return inline.Call(func() column.Pointer {
		if uint(e.slot) < uint(len(s.records)) && s.records[e.slot].gen == e.gen {
			at := s.records[e.slot].at
			var array column.Pointer
			row := at.row()
			if block := uint(at >> rowBits); block < uint(len(c.near)) {
				array = c.near[block]
			} else if c.denied != nil {
				panic(c.denied)
			} else if array = c.array(uint32(block)); c.toggled {
				// Safety: the index of a toggled component holds the addresses of sheets.
				sh := (*sheet)(array)
				if !sh.has(row) {
					return nil
				}
				array, row = sh.strips[c.stripOf(row)].values, row&c.stripMask
			}
			if array != nil {
				// Safety: a record's row is within its block, which has this array, or within the strip.
				return column.At(array, row, size)
			}
		}
		return nil
	})
}

// Locate sets each of dst to what [Store.At] gives for the entity at its index,
// and starts to fetch the values. Looking up the records in a pass of their own
// lets their cache misses overlap.
func (s *Store) Locate(dst []column.Pointer, c *Component, entities []Entity) {
	dst = dst[:len(entities)]
	for i, e := range entities {
		dst[i] = column.Addr(&s.records[min(uint(e.slot), uint(len(s.records)-1))])
	}
	column.Prefetch(dst)
	size := uintptr(c.typ.Size())
	for i, e := range entities {
		dst[i] = s.At(c, e, size)
	}
	column.Prefetch(dst)
}

// Value is [Store.At] for a caller that knows no constant size. It is never denied.
func (s *Store) Value(c *Component, e Entity) column.Pointer {
	if r := s.find(e); r != nil {
		return c.valueAt(r.at)
	}
	return nil
}

// valueAt returns the address of c's value in the row at a place, or nil.
func (c *Component) valueAt(at place) column.Pointer {
	return inline.Call(func() column.Pointer {
		if !c.toggled {
			if array := c.array(at.block()); array != nil {
				return c.typ.At(array, int(at.row()))
			}
		} else if sh := c.sheetIn(at.block()); sh.has(at.row()) {
			return sh.at(at.row(), uintptr(c.typ.Size()))
		}
		return nil
	})
}

// In returns the component's array in b, or nil if b's table lacks it, as
// every table lacks a toggled component.
func (c *Component) In(b *Block) column.Pointer {
	if c.toggled {
		return nil
	}
	return c.array(b.id)
}

func (c *Component) setArray(block uint32, array column.Pointer) {
	// set replaces flat only by a longer slice, so near is up to date if it is as long.
	if c.set(block, array); len(c.near) != len(c.flat) {
		c.expose()
	}
}

func (c *Component) expose() {
	if c.near = nil; c.denied == nil && !c.toggled {
		c.near = c.flat
	}
}

// Deny makes [Store.At] on c panic with reason until it is called with nil. The
// test lies off the usual path, so it costs a lookup nothing.
func (s *Store) Deny(c *Component, reason error) {
	c.denied = reason
	c.expose()
}

// class numbers the capacities that the blocks of one store can have.
func class(capacity int32) int { return bits.Len32(uint32(capacity - 1)) }

// acquire returns an array that keeps nothing alive. Its values are arbitrary.
func (c *Component) acquire(capacity int32) column.Pointer {
	if k := class(capacity); k < len(c.spare) && len(c.spare[k]) > 0 {
		last := len(c.spare[k]) - 1
		array := c.spare[k][last]
		c.spare[k][last], c.spare[k] = nil, c.spare[k][:last]
		return array
	}
	if c.toggled {
		return c.typ.New(int(capacity), 0) // a strip fills its allocation, and has no room to be staggered
	}
	return c.typ.New(int(capacity), c.id)
}

// stock makes the next n arrays that acquire will return, in that order, unless it has some.
func (c *Component) stock(capacity int32, n int) {
	k := class(capacity)
	if k < len(c.spare) && len(c.spare[k]) > 0 {
		return
	}
	for range n {
		c.keep(c.typ.New(int(capacity), c.id), capacity)
	}
	slices.Reverse(c.spare[k])
}

// recycle keeps b's array for reuse.
func (c *Component) recycle(array column.Pointer, b *Block) {
	c.typ.Release(array, int(b.len))
	c.keep(array, b.cap)
}

// keep is recycle for an array that keeps nothing alive.
func (c *Component) keep(array column.Pointer, capacity int32) {
	if c.typ.Size() == 0 {
		return
	}
	k := class(capacity)
	for len(c.spare) <= k {
		c.spare = append(c.spare, nil)
	}
	c.spare[k] = append(c.spare[k], array)
}
