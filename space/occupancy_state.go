package space

// What an occupancy saves is two lists, in both of which the last element fills the gap
// that another leaves: the entities with their cells, and the empty cells. The order of
// the second decides random picks. All else is an index, which is built anew after
// loading, so a file can never hold one that is wrong:
//
//	cells  by cell    a count, and the place of its oldest member, or else its own in Empty
//	rings  by member  the members before and after it in its cell, as a ring
//	slots  by slot    the entity's place in Members

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/base/keysort"
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
)

type gridOccupants struct {
	Limit    int
	Arrivals uint64 // counts them, to number the next
	Members  []gridMember
	Empty    []int32

	index gridIndex `ecs:"-"`
}

type gridMember struct {
	Entity  ecs.Entity
	Cell    int32
	Arrival uint64 // orders the members of a cell
}

type gridIndex struct {
	cells   []gridCell
	rings   []gridRing
	slots   paged.Array[int32] // one more than the place, or 0
	version uint64
	invalid error // why there are no cells, if what was loaded is impossible

	// These lead to the world. Checked would follow a pointer, and does not follow a function.
	alive    func(ecs.Entity) bool
	putLater func(*ecs.Commands, ecs.Entity, int)
}

type gridCell struct{ count, index int32 }

type gridRing struct{ previous, next int32 }

func gridCheckShape(l Lattice, limit int) error {
	if limit < 1 && limit != AnyNumber {
		return fmt.Errorf("the limit of a cell is %d: give 1 or more, or AnyNumber", limit)
	}
	return l.check()
}

// reset leaves that many empty cells, and the index to be rebuilt.
func (s *gridOccupants) reset(cells, limit int) {
	s.Limit, s.Arrivals, s.Members, s.Empty = limit, 0, nil, make([]int32, cells)
	for cell := range s.Empty {
		s.Empty[cell] = int32(cell)
	}
}

// valid returns s, and panics if what was loaded is impossible.
func (s *gridOccupants) valid() *gridOccupants {
	if s.index.invalid != nil {
		panic(s.index.invalid)
	}
	return s
}

func (s *gridOccupants) at(cell int) *gridCell {
	if uint(cell) >= uint(len(s.index.cells)) {
		panic(s.noCell(cell))
	}
	return &s.index.cells[cell]
}

func (s *gridOccupants) noCell(cell int) error {
	return cmp.Or[error](s.index.invalid, gridNoCell{cell, len(s.index.cells)})
}

// find returns e's place in Members, or -1.
func (s *gridOccupants) find(e ecs.Entity) int32 {
	if i := s.index.slots.Get(e.Slot()) - 1; i >= 0 && s.Members[i].Entity == e {
		return i
	}
	return -1
}

func (s *gridOccupants) put(e ecs.Entity, cell int) bool {
	to, i := s.at(cell), s.find(e)
	switch {
	case i < 0 && !s.index.alive(e):
		panic(fmt.Errorf("space: Set of %v in an occupancy: %w: for one that is reserved, use SetLater", e, ecs.ErrDead))
	case i >= 0 && int(s.Members[i].Cell) == cell:
		return true
	case int(to.count) == s.Limit:
		return false
	case i >= 0:
		s.leave(i)
	default:
		i = int32(len(s.Members))
		s.Members, s.index.rings = append(s.Members, gridMember{}), append(s.index.rings, gridRing{})
		*s.index.slots.At(e.Slot()) = i + 1
	}
	if to.count == 0 {
		last := s.Empty[len(s.Empty)-1]
		s.Empty[to.index], s.index.cells[last].index = last, to.index
		s.Empty = s.Empty[:len(s.Empty)-1]
	}
	s.Arrivals++
	s.Members[i] = gridMember{e, int32(cell), s.Arrivals}
	s.join(i)
	return true
}

// join makes member i the newest in its cell's ring.
func (s *gridOccupants) join(i int32) {
	c, rings := &s.index.cells[s.Members[i].Cell], s.index.rings
	if c.count == 0 {
		c.index, rings[i] = i, gridRing{i, i}
	} else {
		newest := rings[c.index].previous
		rings[i] = gridRing{newest, c.index}
		rings[newest].next, rings[c.index].previous = i, i
	}
	c.count++
	s.index.version++
}

// leave takes member i out of its cell's ring, and lists the cell if that empties it.
func (s *gridOccupants) leave(i int32) {
	cell, rings := s.Members[i].Cell, s.index.rings
	c, own := &s.index.cells[cell], rings[i]
	rings[own.previous].next, rings[own.next].previous = own.next, own.previous
	if c.count--; c.count == 0 {
		c.index, s.Empty = int32(len(s.Empty)), append(s.Empty, cell)
	} else if c.index == i {
		c.index = own.next
	}
	s.index.version++
}

func (s *gridOccupants) remove(e ecs.Entity) bool {
	i := s.find(e)
	if i >= 0 {
		*s.index.slots.At(e.Slot()) = 0
		s.drop(i)
	}
	return i >= 0
}

// drop removes member i, whose slot does not lead to it, and moves the last one to its place.
func (s *gridOccupants) drop(i int32) {
	s.leave(i)
	last, rings := int32(len(s.Members)-1), s.index.rings
	if i != last {
		moved := s.Members[last]
		// In this order it also works for a member that is its own neighbour.
		own := rings[last]
		rings[own.previous].next, rings[own.next].previous = i, i
		s.Members[i], rings[i] = moved, rings[last]
		*s.index.slots.At(moved.Entity.Slot()) = i + 1
		if c := &s.index.cells[moved.Cell]; c.index == last {
			c.index = i
		}
	}
	s.Members, s.index.rings = s.Members[:last], rings[:last]
}

// rebuild makes the index from the lists, and then drops the members that are not
// alive. After an error, which says why the lists are impossible, there are no cells.
func (s *gridOccupants) rebuild(l Lattice) error {
	x := &s.index
	x.version++
	x.cells, x.rings = x.cells[:0], x.rings[:0]
	x.slots.CopyFrom(&paged.Array[int32]{})
	if l == (Lattice{}) && len(s.Members)+len(s.Empty) == 0 {
		return nil // it has not been set up
	}
	err := gridCheckShape(l, s.Limit)
	if err == nil {
		err = s.indexLists(l.Len())
	}
	if err != nil {
		x.cells, x.slots = nil, paged.Array[int32]{}
		return err
	}
	for i := int32(len(s.Members)) - 1; i >= 0; i-- {
		if !x.alive(s.Members[i].Entity) {
			s.drop(i)
		}
	}
	return nil
}

var errGridEmpty = errors.New("the field Empty must list each cell that has no member, once")

var gridSorters = sync.Pool{New: func() any {
	sorter, _ := keysort.New[uint64]() // numbers have an order
	return sorter
}}

func (s *gridOccupants) indexLists(cells int) error {
	if len(s.Members)+len(s.Empty) < cells { // before allocating for a size that is merely claimed
		return errGridEmpty
	}
	if s.Arrivals > math.MaxInt64 { // no run counts so far, and further ones would wrap round to 0
		return fmt.Errorf("the field Arrivals is %d, and the limit is %d", s.Arrivals, int64(math.MaxInt64))
	}
	x := &s.index
	x.cells, x.rings = resized(x.cells, cells), resized(x.rings, len(s.Members))
	for cell := range x.cells {
		x.cells[cell] = gridCell{index: -1}
	}
	arrivals := gridSorters.Get().(*keysort.Sorter[uint64])
	defer gridSorters.Put(arrivals)
	arrivals.Keys = resized(arrivals.Keys, len(s.Members))
	for i := range s.Members {
		arrivals.Keys[i] = s.Members[i].Arrival
	}
	unlisted, arrival := cells, uint64(0)
	for _, item := range arrivals.Order(0, len(s.Members)) {
		i := int32(item.Index())
		m := s.Members[i]
		switch {
		case uint(m.Cell) >= uint(cells) || int(x.cells[m.Cell].count) == s.Limit:
			return fmt.Errorf("entity %v is in cell %d, which is full or does not exist", m.Entity, m.Cell)
		case m.Arrival <= arrival || m.Arrival > s.Arrivals:
			return fmt.Errorf("entity %v needs an Arrival of its own, from 1 to %d", m.Entity, s.Arrivals)
		case s.find(m.Entity) >= 0:
			return fmt.Errorf("entity %v is a member twice", m.Entity)
		case x.alive(m.Entity):
			*x.slots.At(m.Entity.Slot()) = i + 1
		}
		if s.join(i); x.cells[m.Cell].count == 1 {
			unlisted--
		}
		arrival = m.Arrival
	}
	for i, cell := range s.Empty {
		if uint(cell) >= uint(cells) || x.cells[cell].index >= 0 {
			return errGridEmpty
		}
		x.cells[cell].index = int32(i)
	}
	if unlisted != len(s.Empty) {
		return errGridEmpty
	}
	return nil
}
