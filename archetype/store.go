// Package archetype stores entities in tables, one for each set of components.
// It knows components by id and layout, not by Go type, and has no observers,
// relations or lock: simulations use package ecs, which adds those.
//
// # Layout
//
//	record  for each entity slot: its generation, and its block and row
//	table   the entities that share one mask, as a list of blocks
//	block   up to 4,032 rows, with one array for each component
//	sheet   which rows of a block have a toggled component, and their values
//	route   the cached path from one table to another by one bundle
//	filter  the non-empty blocks of the tables that match a predicate
//	sieve   the rows of those blocks that have the right toggled components
//	chunk   a run of rows in one block, as a loop sees it
//	image   all of a store as plain data, for saving and replacing it
//
// Every block of a table is full but the last, and only the last grows, by
// doubling, so growth never copies more than one block. Each component keeps the
// address of its array in every block, so reaching a value takes a record and
// that address, and never touches a table.
//
// # Order
//
// Tables are ordered by when they first held an entity, and keep their place
// when empty. A new row goes last in its table, and the last row fills the gap
// that a departing one leaves. Slots are reused last freed, first taken. None of
// this depends on component ids, block ids or spare memory.
//
// A Store may be read from many goroutines while none changes it. Methods that
// take a [column.Pointer] trust it as package column does.
package archetype

import (
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

// Limits of one store. Going past one panics.
const (
	MaxEntities   = math.MaxInt32 - 1 // slots, whether alive, reserved or retired
	MaxComponents = 1 << 17           // component types
	MaxBlocks     = 1<<20 - 1         // blocks; every table in use has at least one
	MaxBlockRows  = 63 * 64           // rows in a block; see [column.Type.New] for the factor
)

// A Store holds entities and their components.
type Store struct {
	records []record // by slot; slot 0 is never used
	blocks  []*Block // by id; block 0 has no rows and is the tail of every table without blocks
	version uint64
	free    []uint32 // a stack of slots
	live    int
	pending int // reserved slots
	// toggling is set once any row has had a toggled component. Until then no move looks for them.
	toggling bool

	ranks    ranking  // the masks of the tables that have held an entity
	order    []*Table // those tables, by rank; nil where one has been shed
	occupied []uint64 // one bit for each rank: the table has rows
	layout   uint64   // changes when a block gains its first row or loses its last; never 0
	epoch    uint64   // changes when order does, other than by growing
	watch    func(*Filter)

	tables      map[uint64]*Table // by the hash of their mask
	tableCount  int               // in that map
	nextTableID uint32
	components  []*Component
	toggled     []*Component // those among components
	toggledIDs  []uint64     // one bit for each of them
	handles     Component    // owns the arrays of entities
	blockRows   int32
	spareBlocks []*Block
	sorting     column.Group // scratch for Reorder
	displaced   census       // more of that
	holders     []Holders
	words       []uint64 // scratch for a mask

	sheds                bool      // see shed.go
	newWeight, oldWeight int       // of the tables that are new since the last shedding, and of the rest
	travelled            []*Bundle // those that have had a route
}

var handleType = column.TypeOf(reflect.TypeFor[Entity]())

// NewStore returns an empty store whose blocks hold blockRows rows. It panics
// unless that is from 1 to [MaxBlockRows], which is the fastest.
func NewStore(blockRows int) *Store {
	if blockRows < 1 || blockRows > MaxBlockRows {
		panic(fmt.Errorf("archetype: blocks of %d rows: choose 1 to %d", blockRows, MaxBlockRows))
	}
	s := &Store{
		records:   make([]record, 1, 8),
		blocks:    []*Block{{}},
		layout:    1,
		handles:   Component{typ: handleType},
		blockRows: int32(blockRows),
	}
	return s
}

// Len returns the number of living entities.
func (s *Store) Len() int { return s.live }

// Version returns a number that changes whenever a row is added, removed or moved.
func (s *Store) Version() uint64 { return s.version }

// Touch changes the version, for a caller whose own structure has changed.
func (s *Store) Touch() { s.version++ }

// Tables returns every table that has held an entity, in order. The caller must
// not change the slice. For each that has been shed it makes a stand-in, which is
// only to be read; [Store.Occupied] is cheaper.
func (s *Store) Tables() []*Table {
	if !slices.Contains(s.order, nil) {
		return s.order
	}
	all := slices.Clone(s.order)
	for rank, t := range all {
		if t == nil {
			all[rank] = s.newTable(mask.FromWords(s.ranks.at(rank)))
		}
	}
	return all
}

// Occupied yields the tables that have rows, in order. The loop must not change the store.
func (s *Store) Occupied() iter.Seq[*Table] {
	return func(yield func(*Table) bool) {
		for rank := range bitsOf(s.occupied) {
			if !yield(s.order[rank]) {
				return
			}
		}
	}
}

// MaxOccupied returns at least the number of tables that have rows, in constant time.
func (s *Store) MaxOccupied() int { return s.tableCount }
