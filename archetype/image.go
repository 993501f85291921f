package archetype

import (
	"cmp"
	"fmt"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/arena"
)

// An Image is every slot and table of a store as plain data. [Store.View] makes
// one that looks at a store's memory. A loader builds one by filling Tables and
// calling [Image.PlaceSlots].
type Image struct {
	Tables []TableImage // in order, empty ones too unless made by [Store.ViewOccupied]
	Free   []uint32     // a stack of slots: the last is taken first
	// Toggled has the components that are in no table, if any entity has them. A store that
	// takes the image over keeps each component its own way, in whichever list it comes.
	Toggled []Holders

	census     census // the memory of Toggled
	records    []record
	ownRecords []record // the buffers of OwnSlots
	ownFree    []uint32

	sparse     bool    // Tables lacks the empty ones
	history    history // if so: every table, with components by id
	ownHistory history
	numbers    []int    // unless nil, the number that stands for each of those ids
	union      []uint64 // all the ids in history
}

// A TableImage is the rows of one set of components.
type TableImage struct {
	Components []int // what the numbers mean is up to whoever fills the Image
	Runs       []Run
	Rows       int
	rank       int // in a sparse Image
}

// A Run is consecutive rows, with one array for each of the table's components.
type Run struct {
	Len      int
	Entities column.Pointer
	Arrays   []column.Pointer
	block    uint32 // the id of the block that the image's records place these rows in
}

func (r *Run) entities() []Entity {
	// Safety: a run's entities are an array of at least Len of them.
	return column.Slice[Entity](r.Entities, r.Len)
}

// View makes dst describe the store, with components numbered by id. It reuses
// dst's lists and copies only toggled components, so dst is valid until the version changes.
func (s *Store) View(dst *Image) {
	dst.sparse = false
	dst.records, dst.Free, dst.Tables = s.records, s.free, dst.Tables[:0]
	dst.Toggled = dst.census.take(dst.Toggled[:0], s, nil)
	for _, t := range s.Tables() {
		dst.addTable(t)
	}
}

// addTable appends a view of t, in the memory of whichever table had its place.
func (m *Image) addTable(t *Table) {
	m.Tables = arena.Resize(m.Tables, len(m.Tables)+1)
	table := &m.Tables[len(m.Tables)-1]
	table.Rows, table.rank, table.Components = t.Len(), int(t.rank), table.Components[:0]
	for _, c := range t.components {
		table.Components = append(table.Components, c.id)
	}
	table.Runs = arena.Resize(table.Runs, len(t.Blocks()))
	for k, b := range t.Blocks() {
		run := &table.Runs[k]
		*run = Run{Len: b.Len(), block: b.id, Entities: b.entities, Arrays: run.Arrays[:0]}
		for _, c := range t.components {
			run.Arrays = append(run.Arrays, c.array(b.id))
		}
	}
}

// BlockFor returns how many of rows the next block takes, and its capacity.
func (s *Store) BlockFor(rows int) (length, capacity int) {
	return min(rows, int(s.blockRows)), int(s.capacityFor(rows))
}

// OwnSlots gives a view its own copy of the slots and of the order of tables, in
// buffers that it reuses.
func (m *Image) OwnSlots() {
	m.ownRecords, m.ownFree = append(m.ownRecords[:0], m.records...), append(m.ownFree[:0], m.Free...)
	m.records, m.Free = m.ownRecords, m.ownFree
	if own := &m.ownHistory; m.sparse {
		*own = history{append(own.words[:0], m.history.words...), append(own.ends[:0], m.history.ends...)}
		m.history = *own
	}
}

// Slots returns one more than the highest slot. Slot 0 is never used.
func (m *Image) Slots() int { return len(m.records) }

// Handle returns slot under its generation: for a free slot the next to be handed
// out, and for a retired one 0. It panics unless slot is below [Image.Slots].
func (m *Image) Handle(slot uint32) Entity { return Entity{slot, m.records[slot].gen} }

// Alive reports whether an entity lives in slot.
func (m *Image) Alive(slot uint32) bool {
	return uint(slot) < uint(len(m.records)) && m.records[slot].at > reserved
}

// Reserved reports whether slot has been handed out and is not yet alive.
func (m *Image) Reserved(slot uint32) bool {
	return uint(slot) < uint(len(m.records)) && m.records[slot].at == reserved
}

// PlaceSlots builds the slots from the entities of the tables and of these lists.
// It returns an error unless together they name each slot from 1 up exactly once.
// It does not look at the runs' Arrays, which another goroutine may be filling.
func (m *Image) PlaceSlots(free, pending, retired []Entity) error {
	total := uint64(len(free)) + uint64(len(pending)) + uint64(len(retired))
	for _, t := range m.Tables {
		total += uint64(t.Rows)
	}
	if total > MaxEntities {
		return fmt.Errorf("it has more than the limit of %d entities", MaxEntities)
	}
	records := make([]record, total+1)
	// A retired slot has a generation for now, so that it does not look unclaimed.
	marked := make([]Entity, len(retired))
	for i, e := range retired {
		if marked[i] = (Entity{e.slot, 1}); e.gen != 0 {
			return fmt.Errorf("the retired slot %v has a generation", e)
		}
	}
	err := cmp.Or(claim(records, free, 0, 0), claim(records, pending, reserved, 0), claim(records, marked, 0, 0))
	block := uint32(0)
	for _, t := range m.Tables {
		for i := 0; i < len(t.Runs) && err == nil; i++ {
			block++
			t.Runs[i].block = block
			err = claim(records, t.Runs[i].entities(), place(block<<rowBits), 1)
		}
	}
	if err != nil {
		return err
	}
	// There are as many claims as slots, so two on one slot leave another without.
	// Finding that here spares claim a cache miss for each entity.
	for slot := 1; slot < len(records); slot++ {
		if records[slot].gen == 0 {
			return fmt.Errorf("slot %d is missing, and another appears twice", slot)
		}
	}
	for _, e := range retired {
		records[e.slot] = record{}
	}
	m.records, m.Free = records, make([]uint32, len(free))
	for i, e := range free {
		m.Free[i] = e.slot
	}
	return nil
}

// claim writes the records of entities, at places that are step apart.
func claim(records []record, entities []Entity, at, step place) error {
	for _, e := range entities {
		if e.slot == 0 || uint(e.slot) >= uint(len(records)) || e.gen == 0 {
			return fmt.Errorf("entity %v has no generation, or lies outside the %d slots", e, len(records)-1)
		}
		records[e.slot] = record{e.gen, at}
		at += step
	}
	return nil
}
