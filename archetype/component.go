package archetype

import (
	"fmt"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/inline"
)

const pageLen = 64

// A page holds one component's array in each of 64 blocks, nil where the block
// lacks it. Paging keeps the addresses from costing components × blocks.
type page [pageLen]column.Pointer

// noPage stands for every page that has never been written. It stays empty.
var noPage page

// A Component is one kind of value that the entities of a store can have.
type Component struct {
	pages   []*page
	records *[]record // the store's, or none while lookups are denied
	denied  error
	typ     *column.Type
	id      int
	spare   [][]column.Pointer // released arrays, by capacity class
}

// NewComponent adds a component whose values have type t. Ids count from 0. It
// panics past [MaxComponents].
func (s *Store) NewComponent(t *column.Type) *Component {
	if len(s.components) == MaxComponents {
		panic(fmt.Errorf("archetype: %v would pass the limit of %d component types in one world", t.Reflect(), MaxComponents))
	}
	c := &Component{records: &s.records, typ: t, id: len(s.components)}
	s.components = append(s.components, c)
	return c
}

// ID returns the component's bit in masks.
func (c *Component) ID() int { return c.id }

// Type returns the layout of the component's values.
func (c *Component) Type() *column.Type { return c.typ }

// At returns the address of e's value, or nil if e is not alive or has none.
// size is that of the component's type; a constant saves a multiplication.
func (c *Component) At(e Entity, size uintptr) column.Pointer {
	return inline.Call(func() column.Pointer {
		records := *c.records
		if uint(e.slot) >= uint(len(records)) {
			if c.denied != nil {
				panic(c.denied)
			}
			return nil
		}
		r := records[e.slot]
		array := c.array(r.at.block())
		if r.gen != e.gen || array == nil {
			return nil
		}
		// Safety: a record's row is within its block, which has this array.
		return column.At(array, r.at.row(), size)
	})
}

// Value is [Component.At] for a caller that knows no constant size. It is never denied.
func (s *Store) Value(c *Component, e Entity) column.Pointer {
	if r := s.find(e); r != nil {
		if array := c.array(r.at.block()); array != nil {
			return c.typ.At(array, int(r.at.row()))
		}
	}
	return nil
}

// In returns the component's array in b, or nil if b's table lacks it.
func (c *Component) In(b *Block) column.Pointer { return c.array(b.id) }

func (c *Component) array(block uint32) column.Pointer {
	if p := uint(block / pageLen); p < uint(len(c.pages)) {
		return c.pages[p][block%pageLen]
	}
	return nil
}

func (c *Component) setArray(block uint32, array column.Pointer) {
	p := int(block / pageLen)
	for len(c.pages) <= p {
		c.pages = append(c.pages, &noPage)
	}
	if c.pages[p] == &noPage {
		c.pages[p] = new(page)
	}
	c.pages[p][block%pageLen] = array
}

// Deny makes [Component.At] panic with reason until it is called with nil. The
// test lies on the path of a miss, so it costs a lookup nothing.
func (s *Store) Deny(c *Component, reason error) {
	c.denied, c.records = reason, &s.records
	if reason != nil {
		c.records = &noRecords
	}
}

var noRecords []record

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
	return c.typ.New(int(capacity), c.id)
}

// recycle keeps b's array for reuse.
func (c *Component) recycle(array column.Pointer, b *Block) {
	if c.typ.Size() == 0 {
		return
	}
	c.typ.Release(array, int(b.len))
	k := class(b.cap)
	for len(c.spare) <= k {
		c.spare = append(c.spare, nil)
	}
	c.spare[k] = append(c.spare[k], array)
}
