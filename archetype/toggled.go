package archetype

// This file is what the store's operations do about toggled components. sheet.go says
// how those are kept, and sieve.go how a filter finds them.

import (
	"fmt"
	"iter"
	"math/bits"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
)

// Toggled, embedded in the type of a component, keeps it out of every table's mask. An
// entity then gains and loses it without moving. It may also be a named field, or come with an
// embedded struct.
type Toggled struct{}

// Toggled reports whether the component's type embeds [Toggled].
func (c *Component) Toggled() bool { return c.toggled }

// notToggled explains why op refuses c. Its arrays would be taken for sheets.
//
//go:noinline
func notToggled(op string, c *Component) error {
	return fmt.Errorf("archetype: %s with %v, which is not toggled", op, c.typ.Reflect())
}

// stripBytes is the most that a strip takes, unless one value is larger.
const stripBytes = 4096

// makeToggled chooses the length of c's strips. A chunk ends where a strip does, and a
// float sum depends on where chunks end. So this goes by a size that is the same on
// every architecture.
func (c *Component) makeToggled() {
	shift := rowBits
	if size := portableSize(c.typ.Reflect()); size > 0 {
		shift = bits.Len(uint(max(stripBytes/size, 1))) - 1
	}
	c.toggled, c.stripMask, c.maxStrips = true, 1<<shift-1, 1<<(rowBits-shift)
}

// portableSize returns the size of a t without padding, where a word has eight bytes.
func portableSize(t reflect.Type) (size int) {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			size += portableSize(f.Type)
		}
		return size
	case reflect.Array:
		return t.Len() * portableSize(t.Elem())
	case reflect.Slice:
		return 24
	case reflect.String, reflect.Interface:
		return 16
	case reflect.Int, reflect.Uint, reflect.Uintptr, reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
		return 8
	default:
		return int(t.Size())
	}
}

// toggles is the toggled part of a bundle.
type toggles struct {
	only   *Component // if that is all of the bundle
	fields []Field
	absent []*Component
}

// togglesOf returns the toggled part of b, or nil if it has none.
func togglesOf(b *Bundle) *toggles {
	var part toggles
	for _, f := range b.fields {
		if f.Component.toggled {
			part.fields = append(part.fields, f)
		}
	}
	for _, c := range b.absent {
		if c.toggled {
			part.absent = append(part.absent, c)
		}
	}
	if part.fields == nil && part.absent == nil {
		return nil
	}
	if len(b.fields) == 1 && len(b.absent) == 0 {
		part.only = b.fields[0].Component
	}
	return new(part)
}

// in returns the address of the field in the struct at value, or nil for a tag, whose
// offset may lie past the struct's end.
func (f Field) in(value column.Pointer) column.Pointer {
	if f.Component.typ.Size() == 0 {
		return nil
	}
	// Safety: the struct has this field.
	return column.At(value, f.Offset, 1)
}

// Toggled yields the toggled components that some row of b has, in no fixed order.
func (b *Block) Toggled() iter.Seq[*Component] {
	return func(yield func(*Component) bool) {
		for sh := b.sheets; sh != nil && yield(sh.component); sh = sh.next {
		}
	}
}

// BlockOf returns the block that holds e, or nil if e is not alive.
func (s *Store) BlockOf(e Entity) *Block {
	if r := s.find(e); r != nil {
		return s.blocks[r.at.block()]
	}
	return nil
}

// AddToggled is [Store.Add] for the toggled component c. It returns nil if e is not alive,
// and panics if c is not toggled.
func (s *Store) AddToggled(e Entity, c *Component, size uintptr) column.Pointer {
	if !c.toggled {
		panic(notToggled("AddToggled", c))
	}
	// A record that is not alive names block 0, which has no sheets.
	if !s.current(e) {
		return nil
	}
	at := s.records[e.slot].at
	if value := s.putInStrip(c, at, size); value != nil || at <= reserved {
		return value
	}
	return s.put(c, at, size)
}

// RemoveToggled is [Store.Remove] for the toggled component c. It panics if c is not toggled.
func (s *Store) RemoveToggled(e Entity, c *Component) bool {
	if !c.toggled {
		panic(notToggled("RemoveToggled", c))
	}
	if !s.current(e) {
		return false
	}
	at := s.records[e.slot].at
	sh, row := c.sheetIn(at.block()), at.row()
	if !sh.has(row) {
		return false
	}
	s.unset(c, sh, row)
	return true
}

// writeToggles gives the living entity e the toggled fields of the struct at value, and
// takes away the absent ones.
func (s *Store) writeToggles(e Entity, part *toggles, value column.Pointer) {
	for _, f := range part.fields {
		s.putCopy(f.Component, s.records[e.slot].at, f.in(value))
	}
	for _, c := range part.absent {
		s.RemoveToggled(e, c)
	}
}

// fillToggles is writeToggles for n rows of a block. part may be nil.
func (s *Store) fillToggles(b *Block, row, n int, part *toggles, value column.Pointer) {
	if part == nil {
		return
	}
	for _, f := range part.fields {
		s.fillRows(f.Component, b, row, n, f.in(value))
	}
	for _, c := range part.absent {
		if sh := c.sheetIn(b.id); sh != nil {
			s.unsetRows(sh, row, n)
		}
	}
}

// insertWithToggles is [Store.Insert] for a bundle with toggled components.
func (s *Store) insertWithToggles(e Entity, b *Bundle, value column.Pointer) *Table {
	before := s.TableOf(e)
	if before == nil {
		return nil
	}
	if b.toggles.only == nil {
		rt, block, row := s.move(e, b, &b.add)
		rt.write.Scatter(block.arrays.Row(row), value)
	}
	s.writeToggles(e, b.toggles, value)
	return before
}

// addWithToggles is [Store.Add] for a bundle whose one field is toggled, or that takes away
// a toggled component.
func (s *Store) addWithToggles(e Entity, b *Bundle, size uintptr) (before *Table, value column.Pointer) {
	before, c := s.TableOf(e), b.fields[0].Component
	if b.toggles.only == nil {
		s.move(e, b, &b.add)
		for _, absent := range b.toggles.absent {
			s.RemoveToggled(e, absent)
		}
	}
	if c.toggled {
		return before, s.AddToggled(e, c, size)
	}
	return before, s.Value(c, e)
}

// removeWithToggles is [Store.Remove] for a bundle of several components, some of them toggled.
func (s *Store) removeWithToggles(e Entity, b *Bundle) (had bool) {
	rt, _, _ := s.move(e, b, &b.remove)
	had = rt != nil && rt.to != rt.from
	for _, f := range b.toggles.fields {
		had = s.RemoveToggled(e, f.Component) || had
	}
	return had
}

// ToggleAll gives each row that f selects the toggled component c, copied from value, and
// returns the number of rows. If value is nil it takes c away instead, and returns the
// number that had it. It panics if c is not toggled.
func (s *Store) ToggleAll(f *Filter, c *Component, value column.Pointer) (n int) {
	if !c.toggled {
		panic(notToggled("ToggleAll", c))
	}
	// No row moves, so the chunks stay true although the version changes.
	f.Blocks()
	for i := range f.NumChunks() {
		rows := f.ChunkAt(i)
		if b, first := rows.Block(); value != nil {
			s.fillRows(c, b, first, rows.len, value)
			n += rows.len
		} else if sh := c.sheetIn(b.id); sh != nil {
			n += s.unsetRows(sh, first, rows.len)
		}
	}
	return n
}

// cloneToggles gives n rows of dst the toggled components of the row at a place, less those of without.
func (s *Store) cloneToggles(dst *Block, row, n int, original place, without *Bundle) {
	for sh := range sheetsOf(s.blocks[original.block()]) {
		c := sh.component
		if sh.has(original.row()) && !slices.ContainsFunc(without.fields, func(f Field) bool { return f.Component == c }) {
			s.fillRows(c, dst, row, n, sh.at(original.row(), uintptr(c.typ.Size())))
		}
	}
}

// carry moves the toggled components of one row to another, which has none.
func (s *Store) carry(to, from place) {
	for sh := range sheetsOf(s.blocks[from.block()]) {
		if c, row := sh.component, from.row(); sh.has(row) {
			// Within one block a row only moves down, so this never replaces sh.
			s.putCopy(c, to, sh.at(row, uintptr(c.typ.Size())))
			s.unset(c, sh, row)
		}
	}
}

// closeGap does for toggled components what leave is about to do for the rest. The row
// at the gap has none left.
func (s *Store) closeGap(gap place) {
	tail := s.blocks[gap.block()].table.tail
	if last := tail.place(tail.len - 1); last != gap {
		s.carry(gap, last)
	}
}

// discardToggles drops the toggled components of the row at a place, which is about to be despawned.
func (s *Store) discardToggles(at place) {
	for sh := range sheetsOf(s.blocks[at.block()]) {
		if sh.has(at.row()) {
			s.unset(sh.component, sh, at.row())
		}
	}
	s.closeGap(at)
}

// followRecords copies the toggled components of b's rows to where their entities'
// records now point, which is in other blocks.
func (s *Store) followRecords(b *Block) {
	for sh := range sheetsOf(b) {
		c := sh.component
		for row := range bitsOf(sh.bits) {
			s.putCopy(c, s.records[b.Entities()[row].slot].at, sh.at(uintptr(row), uintptr(c.typ.Size())))
		}
	}
}
