package choose

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
)

// In memory a row's fields lie side by side, and a vector wants one field of each row:
//
//	memory   x0 y0 z0 x1 | y1 z1 x2 y2 | z2 x3 y3 z3
//	vectors  x0 x1 x2 x3   y0 y1 y2 y3   z0 z1 z2 z3
//
// Shuffles within a piece are cheap and those across pieces are not. So each piece of a
// vector is loaded from four rows of its own (two, for 64-bit fields), and one
// shuffle then serves all pieces. A load may take in a row's other fields, and a
// store never does. The builder shares the steps between fields, and drops the unused.

// Orders for Shuffle. Words 0 to 3 are the first operand's.
var (
	zipLow, zipHigh     = [4]int{0, 4, 1, 5}, [4]int{2, 6, 3, 7}
	lowPairs, highPairs = [4]int{0, 1, 4, 5}, [4]int{2, 3, 6, 7}
	evens, odds         = [4]int{0, 2, 4, 6}, [4]int{1, 3, 5, 7}
)

// A field is a value to be stored at an offset in each row.
type field struct {
	offset int64
	size   int
	regs   []*Reg
}

// pieces loads count pieces that lie a distance apart.
func (c *chooser) pieces(at Address, distance int64, count int) (whole *Reg) {
	for n := range count {
		whole = c.LoadPiece(whole, n, at.plus(int64(n)*distance), 0)
	}
	return whole
}

func (c *chooser) storePieces(at Address, distance int64, count int, whole *Reg) {
	for n := range count {
		c.StorePiece(whole, n, at.plus(int64(n)*distance))
	}
}

// storeInTurn fills memory from at on with the first piece of each vector, then the second of
// each, and so on.
//
// To store a vector's upper piece by itself is slow. So where a Joiner has two pieces to a vector,
// the piece that precedes an upper one in memory is put beneath it, and both go in one store.
func (c *chooser) storeInTurn(at Address, count int, vectors ...*Reg) {
	joiner, joins := c.Target.(Joiner)
	if !joins || count != 2 {
		for i, whole := range vectors {
			c.storePieces(at.plus(int64(i*pieceBytes)), int64(len(vectors)*pieceBytes), count, whole)
		}
		return
	}
	for i, n := 0, len(vectors); i < 2*n; i += 2 {
		to, x, y := at.plus(int64(i*pieceBytes)), vectors[i%n], vectors[(i+1)%n]
		if i+1 < n {
			c.StorePiece(x, 0, to)
			c.StorePiece(y, 0, to.plus(pieceBytes))
		} else {
			c.Store(to, 2*pieceBytes, joiner.Join(c.Piece(x, i/n), y))
		}
	}
}

// transpose turns the rows of a square of 4 × 4 words, or of 2 × 2 pairs, into its columns.
func (c *chooser) transpose(v []*Reg) []*Reg {
	if len(v) == 2 {
		return []*Reg{c.Shuffle(v[0], v[1], lowPairs), c.Shuffle(v[0], v[1], highPairs)}
	}
	return slices.Concat(
		c.transpose([]*Reg{c.Shuffle(v[0], v[1], zipLow), c.Shuffle(v[2], v[3], zipLow)}),
		c.transpose([]*Reg{c.Shuffle(v[0], v[1], zipHigh), c.Shuffle(v[2], v[3], zipHigh)}))
}

// shuffleIn loads a field of 32 or 64 bits from all rows. It returns nil if that is
// best done lane by lane.
func (c *chooser) shuffleIn(m lane.Mem) []*Reg {
	base, stride, size := Address{Base: c.bases[m.Root]}, m.Root.Size, m.Type.Size()
	if c.permutes(stride, field{offset: m.Offset, size: size}) {
		return c.permuteIn(m)
	}
	rows := pieceBytes / size // of one piece
	count, distance := c.lanesPer(size)/rows, int64(rows)*stride
	switch {
	case stride == 8 && m.Offset%4 == 0:
		order := [][4]int{evens, odds}[m.Offset/4]
		return []*Reg{c.Shuffle(c.pieces(base, distance, count), c.pieces(base.plus(16), distance, count), order)}
	case stride == 12 && m.Offset%4 == 0:
		return []*Reg{c.loadTriples(base, count)[m.Offset/4]}
	case stride < pieceBytes:
		return nil
	}
	start := c.window(m)
	if (m.Offset-start)%int64(size) != 0 {
		return nil
	}
	return c.each(size, func(part int) *Reg {
		square := make([]*Reg, rows)
		for i := range square {
			square[i] = c.pieces(base.plus(int64(part*c.lanesPer(size)+i)*stride+start), distance, count)
		}
		return c.transpose(square)[(m.Offset-start)/int64(size)]
	})
}

// window returns where the piece of a row starts from which m is loaded. The fields of
// one size share as few pieces as they can, and none reaches past the row.
func (c *chooser) window(m lane.Mem) int64 {
	size := int64(m.Type.Size())
	var offsets []int64
	for _, other := range c.wanted[m.Root] {
		if other.Type.Size() == m.Type.Size() && other.Offset <= m.Offset {
			offsets = append(offsets, other.Offset)
		}
	}
	slices.Sort(offsets)
	start := offsets[0]
	for _, offset := range offsets {
		if offset+size > start+pieceBytes {
			start = offset
		}
	}
	return min(start, m.Root.Size-pieceBytes)
}

func (c *chooser) loadTriples(at Address, count int) [3]*Reg {
	if tripler, ok := c.Target.(Tripler); ok {
		if _, loaded := c.triples[at.Base]; !loaded {
			c.triples[at.Base] = tripler.LoadTriples(at)
		}
		return c.triples[at.Base]
	}
	first, second, third := c.pieces(at, 48, count), c.pieces(at.plus(16), 48, count), c.pieces(at.plus(32), 48, count)
	early := c.Shuffle(first, second, [4]int{1, 2, 4, 5}) // y0 z0 y1 z1
	late := c.Shuffle(second, third, [4]int{2, 3, 5, 6})  // x2 y2 x3 y3
	return [3]*Reg{c.Shuffle(first, late, [4]int{0, 3, 4, 6}), c.Shuffle(early, late, [4]int{0, 2, 5, 7}), c.Shuffle(early, third, [4]int{1, 3, 4, 7})}
}

func (c *chooser) storeTriples(at Address, count int, x, y, z *Reg) {
	if tripler, ok := c.Target.(Tripler); ok {
		tripler.StoreTriples(at, [3]*Reg{x, y, z})
		return
	}
	a := c.Shuffle(x, y, evens)              // x0 x2 y0 y2
	b := c.Shuffle(z, x, [4]int{0, 2, 5, 7}) // z0 z2 x1 x3
	d := c.Shuffle(y, z, odds)               // y1 y3 z1 z3
	c.storeInTurn(at, count, c.Shuffle(a, b, evens), c.Shuffle(d, a, [4]int{0, 2, 5, 7}), c.Shuffle(b, d, odds))
}

// shuffleOut stores fields, which are in the order of their offsets, and no other byte.
func (c *chooser) shuffleOut(root *flow.Root, fields []field) {
	base, stride := Address{Base: c.bases[root]}, root.Size
	if !slices.ContainsFunc(fields, func(f field) bool { return !c.permutes(stride, f) }) {
		c.permuteOut(root, fields)
		return
	}
	for len(fields) > 0 {
		// Take as many neighbours of one size as fill a piece.
		size, at, run := fields[0].size, base.plus(fields[0].offset), 1
		for size >= 4 && run < min(len(fields), pieceBytes/size) && fields[run].size == size && fields[run].offset == at.Offset+int64(run*size) {
			run++
		}
		rows := pieceBytes / max(size, 4)
		count := c.lanesPer(size) / rows
		switch x := fields[0].regs; {
		case run*size == pieceBytes:
			for part := range x {
				square := make([]*Reg, run)
				for i := range square {
					square[i] = fields[i].regs[part]
				}
				first := at.plus(int64(part*c.lanesPer(size)) * stride)
				if stride == pieceBytes {
					c.storeInTurn(first, count, c.transpose(square)...)
					continue
				}
				for i, row := range c.transpose(square) {
					c.storePieces(first.plus(int64(i)*stride), int64(rows)*stride, count, row)
				}
			}
		case run == 3 && stride == 12:
			c.storeTriples(at, count, x[0], fields[1].regs[0], fields[2].regs[0])
		case run >= 2:
			run = 2
			c.storePairs(at, stride, count, x[0], fields[1].regs[0])
		default:
			c.storeLanes(span{first: at, stride: stride}, size, x)
		}
		fields = fields[run:]
	}
}

// storePairs stores two 32-bit fields that lie side by side.
func (c *chooser) storePairs(at Address, stride int64, count int, x, y *Reg) {
	if stride == 8 {
		c.storeInTurn(at, count, c.Shuffle(x, y, zipLow), c.Shuffle(x, y, zipHigh))
		return
	}
	for i, order := range [][4]int{zipLow, zipHigh} {
		twoRows, first := c.Shuffle(x, y, order), at.plus(int64(2*i)*stride)
		for n := range count {
			c.StoreFrom(c.Piece(twoRows, n), 0, 8, first.plus(int64(4*n)*stride))
			c.StoreFrom(c.Piece(twoRows, n), 8, 8, first.plus(int64(4*n+1)*stride))
		}
	}
}
