package column

import (
	"slices"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// A Group is a list of arrays that share their row numbers.
type Group []Pointer

// A Row is one row of a [Group].
type Row struct {
	arrays Pointer // the group's first element
	number uintptr
}

// Row returns row i of g.
func (g Group) Row(i uintptr) Row {
	// Safety: only at reads through the pointer, and only the arrays that a plan names.
	return Row{Pointer(unsafe.SliceData(g)), i}
}

// at returns the address of the row's value in one array.
func (r Row) at(array int32, size uintptr) Pointer {
	// Safety: whoever made the plan vouches that the group has this array.
	return unsafe.Add(*(*Pointer)(unsafe.Add(r.arrays, uintptr(array)*wordSize)), r.number*size)
}

// A Plan copies whole rows between groups, or from a struct into a group. The
// zero Plan copies nothing.
//
// Its steps are in three runs. Values of 16 bytes without pointers, which take
// one instruction, are copied by a loop that is inlined into the caller. Other
// common sizes take one or two, in a loop that calls nothing. The rest go by
// their [Type].
type Plan struct {
	wide  []step // a prefix of steps
	mixed bool   // there is more than that
	quick int    // where the second run ends
	steps []step
}

type step struct {
	typ      *Type
	from, to int32
}

// The pieces that quick values are made of. Byte arrays need no alignment.
type (
	b0  = [0]byte
	b4  = [4]byte
	b8  = [8]byte
	b16 = [16]byte
)

// Grow makes room for n more columns.
func (p *Plan) Grow(n int) { p.steps = slices.Grow(p.steps, n) }

// Add appends a column of type t. For [Plan.Move], from and to are its indices
// in the source and the destination, and a negative to drops the value. For
// [Plan.Scatter], from is its offset in the struct.
func (p *Plan) Add(t *Type, from, to int) {
	// The step joins a run by changing places with the first of each later one.
	at, wide := len(p.steps), len(p.wide)
	p.steps = append(p.steps, step{t, int32(from), int32(to)})
	if s := t.size; t.pointers == nil && (s == 4 || s == 8 || s == 12 || s == 16 || s == 24 || s == 32) {
		p.swap(at, p.quick)
		if s == 16 {
			p.swap(p.quick, wide)
			wide++
		}
		p.quick++
	}
	p.wide, p.mixed = p.steps[:wide], wide != len(p.steps)
}

// swap exchanges two steps. They are often the same, and writing pointers is dear during a collection.
func (p *Plan) swap(i, k int) {
	if i != k {
		p.steps[i], p.steps[k] = p.steps[k], p.steps[i]
	}
}

// Move copies src to dst, then fills the gap with last, a row laid out like src
// or src itself, and releases that. dst is unused if every value is dropped.
func (p *Plan) Move(dst, src, last Row) {
	inline.Inner(func() {
		for _, s := range p.wide {
			gap := src.at(s.from, 16)
			if s.to >= 0 {
				assign[b16, b0](dst.at(s.to, 16), gap)
			}
			assign[b16, b0](gap, last.at(s.from, 16))
		}
		if p.mixed {
			p.moveMixed(dst, src, last)
		}
	})
}

// Drop is [Plan.Move] for a plan that drops every value.
func (p *Plan) Drop(src, last Row) {
	inline.Inner(func() {
		for _, s := range p.wide {
			assign[b16, b0](src.at(s.from, 16), last.at(s.from, 16))
		}
		if p.mixed {
			p.moveMixed(Row{}, src, last)
		}
	})
}

func (p *Plan) moveMixed(dst, src, last Row) {
	for _, s := range p.steps[len(p.wide):p.quick] {
		switch s.typ.size {
		case 4:
			shift[b4, b0](s, dst, src, last)
		case 8:
			shift[b8, b0](s, dst, src, last)
		case 12:
			shift[b8, b4](s, dst, src, last)
		case 24:
			shift[b16, b8](s, dst, src, last)
		default:
			shift[b16, b16](s, dst, src, last)
		}
	}
	if p.quick != len(p.steps) {
		p.moveRest(dst, src, last)
	}
}

func shift[A, B any](s step, dst, src, last Row) {
	inline.Do(func() {
		size := SizeOf[A]() + SizeOf[B]()
		gap := src.at(s.from, size)
		if s.to >= 0 {
			assign[A, B](dst.at(s.to, size), gap)
		}
		assign[A, B](gap, last.at(s.from, size))
	})
}

// assign copies a value that is an A and then a B. As one assignment, more than
// 16 bytes would compile to a call.
func assign[A, B any](to, from Pointer) {
	// Safety: the value holds no pointers, and is as large as both together.
	*(*A)(to) = *(*A)(from)
	if SizeOf[B]() != 0 {
		*(*B)(unsafe.Add(to, SizeOf[A]())) = *(*B)(unsafe.Add(from, SizeOf[A]()))
	}
}

func (p *Plan) moveRest(dst, src, last Row) {
	for _, s := range p.steps[p.quick:] {
		gap, tail := src.at(s.from, s.typ.size), last.at(s.from, s.typ.size)
		if s.to >= 0 {
			s.typ.Copy(dst.at(s.to, s.typ.size), gap, 1)
		}
		if gap != tail {
			s.typ.Copy(gap, tail, 1)
		}
		s.typ.Release(tail, 1)
	}
}

// Scatter copies the fields of the struct at src to dst.
func (p *Plan) Scatter(dst Row, src Pointer) {
	inline.Inner(func() {
		for _, s := range p.wide {
			assign[b16, b0](dst.at(s.to, 16), s.in(src))
		}
		if p.mixed {
			p.scatterMixed(dst, src)
		}
	})
}

// in returns the address of the step's field in the struct at src.
func (s step) in(src Pointer) Pointer {
	// Safety: the struct has a field of the step's type at this offset.
	return unsafe.Add(src, s.from)
}

func (p *Plan) scatterMixed(dst Row, src Pointer) {
	for _, s := range p.steps[len(p.wide):p.quick] {
		switch s.typ.size {
		case 4:
			assign[b4, b0](dst.at(s.to, 4), s.in(src))
		case 8:
			assign[b8, b0](dst.at(s.to, 8), s.in(src))
		case 12:
			assign[b8, b4](dst.at(s.to, 12), s.in(src))
		case 24:
			assign[b16, b8](dst.at(s.to, 24), s.in(src))
		default:
			assign[b16, b16](dst.at(s.to, 32), s.in(src))
		}
	}
	if p.quick != len(p.steps) {
		fill(p.steps[p.quick:], dst, 1, src)
	}
}

// Fill copies the fields of the struct at src to n rows, from dst on.
func (p *Plan) Fill(dst Row, n int, src Pointer) { fill(p.steps, dst, n, src) }

func fill(steps []step, dst Row, n int, src Pointer) {
	for _, s := range steps {
		s.typ.Fill(dst.at(s.to, s.typ.size), s.in(src), n)
	}
}

// Copy copies n rows, from src on, to those from dst on.
func (p *Plan) Copy(dst, src Row, n int) {
	for _, s := range p.steps {
		if s.to >= 0 {
			s.typ.Copy(dst.at(s.to, s.typ.size), src.at(s.from, s.typ.size), n)
		}
	}
}
