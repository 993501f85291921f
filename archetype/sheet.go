package archetype

// A toggled component is in no table's mask. Instead, each block in which some row has
// it gets a sheet: one bit for each row, and the values. So adding or removing it
// changes a bit, and the entity stays where it is.
//
// An array for the whole block would spend 2 MB on one value of 512 bytes. The values
// therefore lie in strips of up to 4 KiB, each for some consecutive rows, and a strip
// exists only while one of its rows has the component:
//
//	row      0 1 2 3   4 5 6 7   8 9 10 11
//	bits     0 1 1 0   0 0 0 0   1 0  0  0
//	strips  [· a b ·]   none    [c ·  ·  ·]
//
// A strip that loses its last value, and a sheet that loses its last strip, go back to
// the component for reuse. Rows without the component hold no pointers.

import (
	"iter"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// A sheet is one toggled component in one block.
type sheet struct {
	bits   []uint64
	strips []strip
	rows   int32 // that it has room for: a power of two, which may be behind the block's capacity
	open   int32 // strips that have values

	component  *Component
	block      *Block
	prev, next *sheet // of that block, in an order on which no result may depend
}

type strip struct {
	values column.Pointer // nil if len is 0
	len    int32
}

// sheetIn returns the sheet of the toggled component c in a block, or nil.
func (c *Component) sheetIn(block uint32) *sheet {
	// Safety: the index of a toggled component holds the addresses of sheets. Each exported
	// function that leads here checks that c is one.
	if uint(block) < uint(len(c.flat)) {
		return (*sheet)(c.flat[block])
	}
	return (*sheet)(c.array(block))
}

// stripOf returns the number of the strip that holds a row. It multiplies, because on amd64 a
// shift by a variable claims one register, and so disturbs every loop that a lookup is inlined in.
func (c *Component) stripOf(row uintptr) uintptr { return row * c.maxStrips >> rowBits }

// stripLen returns the number of rows in each of the sheet's strips.
func (sh *sheet) stripLen() int32 { return min(sh.rows, int32(sh.component.stripMask)+1) }

// has reports whether a row has the component. sh may be nil.
func (sh *sheet) has(row uintptr) bool {
	return sh != nil && row/64 < uintptr(len(sh.bits)) && sh.bits[row/64]&(1<<(row%64)) != 0
}

// at returns the address of the value in a row that has the component.
func (sh *sheet) at(row, size uintptr) column.Pointer {
	// Safety: the row's bit is set, so its strip has values, and the mask keeps within them.
	return column.At(sh.strips[sh.component.stripOf(row)].values, row&sh.component.stripMask, size)
}

// sheetsOf yields the sheets of b. The loop may close the one that it is given.
func sheetsOf(b *Block) iter.Seq[*sheet] {
	return func(yield func(*sheet) bool) {
		for sh := b.sheets; sh != nil; {
			next := sh.next
			if !yield(sh) {
				return
			}
			sh = next
		}
	}
}

// put gives the row at a place the toggled component c, if it lacks it, and returns the
// address of the value. That of a row that lacked it is left unwritten.
func (s *Store) put(c *Component, at place, size uintptr) column.Pointer {
	if value := s.putInStrip(c, at, size); value != nil {
		return value
	}
	s.stripFor(c, s.blocks[at.block()], at.row())
	return s.put(c, at, size)
}

// putInStrip is put for a row whose strip exists. For any other it returns nil. It calls nothing.
func (s *Store) putInStrip(c *Component, at place, size uintptr) column.Pointer {
	return inline.Call(func() column.Pointer {
		sh, row := c.sheetIn(at.block()), at.row()
		if sh == nil || row >= uintptr(sh.rows) {
			return nil
		}
		strip, word := &sh.strips[c.stripOf(row)], &sh.bits[row/64]
		if strip.values == nil {
			return nil
		}
		if *word&(1<<(row%64)) == 0 {
			*word |= 1 << (row % 64)
			strip.len++
			s.version++
		}
		// Safety: the strip has values, and the mask keeps within them.
		return column.At(strip.values, row&c.stripMask, size)
	})
}

// stripFor returns the strip for a row of b, and its sheet, and makes them if need be.
// The caller must give the component to one of its rows.
func (s *Store) stripFor(c *Component, b *Block, row uintptr) (*sheet, *strip) {
	sh := c.sheetIn(b.id)
	if sh == nil || row >= uintptr(sh.rows) {
		sh = s.sheetFor(c, b)
	}
	strip := &sh.strips[c.stripOf(row)]
	if strip.values == nil {
		strip.values = c.acquire(sh.stripLen())
		sh.open++
	}
	return sh, strip
}

// putCopy is put with the value at src.
func (s *Store) putCopy(c *Component, at place, src column.Pointer) {
	if dst := s.put(c, at, uintptr(c.typ.Size())); c.typ.Size() != 0 {
		c.typ.Copy(dst, src, 1)
	}
}

// unset takes the component from a row that has it.
func (s *Store) unset(c *Component, sh *sheet, row uintptr) {
	inline.Inner(func() {
		strip := &sh.strips[c.stripOf(row)]
		sh.bits[row/64] &^= 1 << (row % 64)
		s.version++
		if strip.len--; strip.len == 0 || c.typ.HasPointers() {
			sh.vacated(strip, int(row), 1)
		}
	})
}

// putRows is put for n rows of b. write gets each part of them that lies in one strip,
// with the number of rows before it.
func (s *Store) putRows(c *Component, b *Block, row, n int, write func(dst column.Pointer, done, n int)) {
	for from, to := range c.byStrip(row, row+n) {
		sh, strip := s.stripFor(c, b, uintptr(to-1))
		if added := assignBits(sh.bits, from, to, ^uint64(0)); added > 0 {
			strip.len += int32(added)
			s.version++
		}
		write(sh.at(uintptr(from), uintptr(c.typ.Size())), from-row, to-from)
	}
}

// fillRows gives n rows of b the value at src.
func (s *Store) fillRows(c *Component, b *Block, row, n int, src column.Pointer) {
	s.putRows(c, b, row, n, func(dst column.Pointer, _, n int) { c.typ.Fill(dst, src, n) })
}

// unsetRows takes the component from those of n rows that have it, and returns their number.
func (s *Store) unsetRows(sh *sheet, row, n int) (had int) {
	c := sh.component
	for from, to := range c.byStrip(row, min(row+n, int(sh.rows))) {
		if removed := assignBits(sh.bits, from, to, 0); removed > 0 {
			strip := &sh.strips[c.stripOf(uintptr(from))]
			strip.len -= int32(removed)
			had += removed
			s.version++
			sh.vacated(strip, from, to-from)
		}
	}
	return had
}

// byStrip cuts the rows from from up to to where one strip ends and the next begins.
func (c *Component) byStrip(from, to int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from < to {
			end := min((from|int(c.stripMask))+1, to)
			if !yield(from, end) {
				return
			}
			from = end
		}
	}
}

// assignBits makes the bits from from up to to those of fill, and returns how many changed.
func assignBits(words []uint64, from, to int, fill uint64) (changed int) {
	for ; from < to; from = (from | 63) + 1 {
		flip := (words[from/64] ^ fill) & (^uint64(0) >> (64 - min(to-from, 64)) << (from % 64))
		words[from/64] ^= flip
		changed += bits.OnesCount64(flip)
	}
	return changed
}

// vacated follows the loss of the component in n rows of one strip.
func (sh *sheet) vacated(strip *strip, row, n int) {
	c := sh.component
	if c.typ.Release(sh.at(uintptr(row), uintptr(c.typ.Size())), n); strip.len > 0 {
		return
	}
	c.keep(strip.values, sh.stripLen())
	strip.values = nil
	if sh.open--; sh.open == 0 {
		sh.detach()
		c.keepSheet(sh)
	}
}

// sheetFor gives b a sheet of c with room for all its rows, in place of any that it has.
func (s *Store) sheetFor(c *Component, b *Block) *sheet {
	if !s.toggling {
		s.toggling = true
		s.layout++ // some filters must now begin to look at rows
	}
	sh := c.newSheet(sheetRows(b))
	if old := c.sheetIn(b.id); old != nil {
		sh.takeOver(old)
	}
	sh.attach(b)
	return sh
}

// sheetRows returns b's capacity, rounded up to a power of two.
func sheetRows(b *Block) int32 { return 1 << class(b.cap) }

// takeOver moves the contents of old, which fit, to the empty sheet sh. A strip of
// another length is left as it is to the collector, so a value may still be read there.
func (sh *sheet) takeOver(old *sheet) {
	c := sh.component
	copy(sh.bits, old.bits)
	copy(sh.strips, old.strips)
	sh.open = old.open
	if first := &sh.strips[0]; first.values != nil && sh.stripLen() != old.stripLen() {
		// Strips are short only in a sheet that has just one.
		first.values = c.acquire(sh.stripLen())
		c.typ.Copy(first.values, old.strips[0].values, int(min(sh.stripLen(), old.stripLen())))
	}
	old.detach()
}

func (sh *sheet) attach(b *Block) {
	sh.block, sh.prev, sh.next = b, nil, b.sheets
	if b.sheets = sh; sh.next != nil {
		sh.next.prev = sh
	}
	sh.component.set(b.id, column.Addr(sh))
}

func (sh *sheet) detach() {
	if sh.prev != nil {
		sh.prev.next = sh.next
	} else {
		sh.block.sheets = sh.next
	}
	if sh.next != nil {
		sh.next.prev = sh.prev
	}
	sh.component.set(sh.block.id, nil)
	sh.block, sh.prev, sh.next = nil, nil, nil
}

// newSheet returns an empty sheet.
func (c *Component) newSheet(rows int32) *sheet {
	if k := class(rows); k < len(c.spareSheets) && c.spareSheets[k] != nil {
		sh := c.spareSheets[k]
		c.spareSheets[k] = sh.next
		return sh
	}
	return &sheet{component: c, rows: rows, bits: make([]uint64, (rows+63)/64), strips: make([]strip, max(c.stripOf(uintptr(rows)), 1))}
}

// keepSheet keeps an empty sheet for reuse.
func (c *Component) keepSheet(sh *sheet) {
	k := class(sh.rows)
	for len(c.spareSheets) <= k {
		c.spareSheets = append(c.spareSheets, nil)
	}
	c.spareSheets[k], sh.next = sh, c.spareSheets[k]
}

// dropSheets takes every toggled component from every row of b.
func (s *Store) dropSheets(b *Block) {
	for sh := range sheetsOf(b) {
		s.unsetRows(sh, 0, int(sh.rows))
	}
}
