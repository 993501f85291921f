package checkpoint

// Toggled components are in no table, so a State has them in Image.Toggled: for each, the
// entities that hold it and their values. The binary format has that list as an extra
// section. JSON, and Diff, show such a component with its entity like any other.
//
// Neither format records that a type is toggled, and a store that takes an image over
// keeps each component its own way. So a type may be marked or unmarked between saving
// and loading.

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// toggledName is the name of the section among the extras.
const toggledName = "toggled"

// admitToggled returns an error unless the values of the toggled components can be saved.
func (s *State) admitToggled() error {
	for _, h := range s.Image.Toggled {
		if err := s.admitRows(&archetype.TableImage{Components: []int{h.Component}, Rows: len(h.Slots)}, nil); err != nil {
			return err
		}
	}
	return nil
}

// toggledPart lets the section stand among the extras of a file, which are only written.
type toggledPart struct {
	Part
	state *State
}

func (p toggledPart) Write(w *wire.Writer) { p.state.writeToggled(w) }

// withToggled adds the section to extras, which are by name, if the State needs it.
func (s *State) withToggled(extras []NamedPart) []NamedPart {
	if len(s.Image.Toggled) == 0 || s.File != nil && s.File.JSON {
		return extras
	}
	at, _ := slices.BinarySearchFunc(extras, toggledName, func(p NamedPart, name string) int { return cmp.Compare(p.Name, name) })
	return slices.Insert(extras, at, NamedPart{toggledName, toggledPart{state: s}})
}

func (s *State) writeToggled(w *wire.Writer) {
	w.Count(len(s.Image.Toggled))
	for _, h := range s.Image.Toggled {
		w.Count(h.Component)
		w.Count(len(h.Slots))
		slotCodec.Encode(w, codec.RefOf(h.Slots), len(h.Slots))
		s.Components[h.Component].Codec.Encode(w, codec.At(h.Values), len(h.Slots))
	}
}

var (
	slotCodec, _   = compiler.Compile(slotColumn.Reflect())
	slotColumn     = column.TypeOf(reflect.TypeFor[uint32]())
	slotDecoder, _ = codec.NewDecoder("slot", slotCodec, slotCodec, false)
)

func (r *Reader) readToggled() {
	inTables := map[int]bool{}
	for _, t := range r.Image.Tables {
		for _, n := range t.Components {
			inTables[n] = true
		}
	}
	var seen bitset.BitSet
	for left, previous := r.Count(), -1; left > 0 && r.Err() == nil; left-- {
		i, ok := r.Index(len(r.types), "component")
		if !ok || i <= previous || r.types[i].relation || inTables[r.types[i].number] {
			r.Corrupt("a toggled component is out of order, a relation, or in a table too")
			return
		}
		r.readHolders(r.types[i], r.readSlots(&seen))
		previous = i
	}
}

// readSlots reads the slots of distinct living entities. seen is empty, and is left so.
func (r *Reader) readSlots(seen *bitset.BitSet) []uint32 {
	n := r.Count()
	array := r.readArray(slotDecoder, slotColumn, n, n, 0, false)
	if r.Err() != nil {
		return nil
	}
	// Safety: readArray has allocated and read n slots.
	slots := column.Slice[uint32](array, n)
	for _, slot := range slots {
		if !r.Image.Alive(slot) || seen.Test(uint(slot)) {
			r.Corrupt("slot %d has a toggled component twice, or is not alive", slot)
			return nil
		}
		seen.Set(uint(slot))
	}
	for _, slot := range slots {
		seen.Clear(uint(slot))
	}
	return slots
}

func (r *Reader) readHolders(saved savedType, slots []uint32) {
	n := len(slots)
	if n == 0 {
		return
	}
	if saved.number < 0 {
		saved.decoder.Decode(r.Reader, codec.Ref{}, n)
		return
	}
	c := &r.Components[saved.number]
	r.Fail(r.admitRows(&archetype.TableImage{Components: []int{saved.number}, Rows: n}, r.Budget))
	if values := r.readArray(saved.decoder, c.Column, n, n, 0, false); r.bind(c.Codec, values, n) {
		r.Image.Toggled = append(r.Image.Toggled, archetype.Holders{Component: saved.number, Slots: slots, Values: values})
	}
}

// readToggled reads the values that readRows has passed over.
func (m *Importer) readToggled(at value) {
	lists := map[int]int{} // from a component's number to its place in Image.Toggled
	for n := range m.Components {
		if t := m.toggled[n]; t != nil && t.Rows > 0 {
			if at.Fail(m.admitRows(t, m.json.Budget)); !m.root.OK() {
				return
			}
			lists[n] = len(m.Image.Toggled)
			m.Image.Toggled = append(m.Image.Toggled, archetype.Holders{Component: n, Values: m.Components[n].Column.New(t.Rows, 0)})
		}
	}
	for i := 0; i < len(m.items) && len(lists) > 0 && m.root.OK(); i++ {
		for name, v := range m.items[i].components.Members() {
			n := m.number(name, v, asComponent)
			if k, ok := lists[n]; ok {
				c, h := &m.Components[n], &m.Image.Toggled[k]
				m.read(c.Codec, v, c.Column.At(h.Values, len(h.Slots)))
				h.Slots = append(h.Slots, m.items[i].handle.Slot())
			}
		}
	}
}

// ownToggled gives the values, which the image has copied already, slices and maps of their own.
func (s *Snapshot) ownToggled() error {
	for _, h := range s.Image.Toggled {
		if err := s.Components[h.Component].Codec.Detach(codec.At(h.Values), len(h.Slots)); err != nil {
			return err
		}
	}
	return nil
}

// lendToggled is [Snapshot.Lend] for the toggled components alone.
func (s *Snapshot) lendToggled() (archetype.Image, error) {
	image := s.Image
	if !slices.ContainsFunc(image.Toggled, func(h archetype.Holders) bool { return s.Components[h.Component].Codec.Deep() }) {
		return image, nil
	}
	image.Toggled = slices.Clone(image.Toggled)
	for i, h := range image.Toggled {
		c := &s.Components[h.Component]
		own := Values{c.Column, h.Values, len(h.Slots), len(h.Slots)}
		lent, err := own.Lend(c.Codec)
		if err != nil {
			return image, err
		}
		image.Toggled[i].Values = lent.array
	}
	return image, nil
}

// A cell is one entity's value of the component with a number.
type cell struct {
	number int
	value  column.Pointer
}

// holdings is Image.Toggled turned round, so that it can be looked up by entity.
type holdings struct {
	state *State
	ends  []int // by slot: where its cells end
	cells []cell
}

func (s *State) holdings() *holdings {
	h := &holdings{state: s}
	if len(s.Image.Toggled) == 0 {
		return h
	}
	// This is a counting sort. Each slot's number goes from its count to its start to its end.
	h.ends = make([]int, s.Image.Slots())
	for _, list := range s.Image.Toggled {
		for _, slot := range list.Slots {
			h.ends[slot]++
		}
	}
	total := 0
	for slot, count := range h.ends {
		h.ends[slot], total = total, total+count
	}
	h.cells = make([]cell, total)
	for _, list := range s.Image.Toggled {
		for i, slot := range list.Slots {
			h.cells[h.ends[slot]] = cell{list.Component, s.Components[list.Component].Column.At(list.Values, i)}
			h.ends[slot]++
		}
	}
	return h
}

// appendCells appends to dst, which is empty, all components of the entity in one row of a
// table, toggled ones too. They are by number.
func (h *holdings) appendCells(dst []cell, components []int, run archetype.Run, row int) []cell {
	for i, n := range components {
		dst = append(dst, cell{n, h.state.Components[n].Column.At(run.Arrays[i], row)})
	}
	if slot := EntitiesOf(run)[row].Slot(); h.ends != nil {
		dst = append(dst, h.cells[h.ends[slot-1]:h.ends[slot]]...) // no entity has slot 0
		slices.SortFunc(dst, func(a, b cell) int { return a.number - b.number })
	}
	return dst
}
