package column

import "unsafe"

// A Group is a list of arrays that share their row numbers.
type Group []Pointer

// A Plan copies whole rows between groups, or from a struct into a group, with
// one call a row and code specialised for the common sizes.
type Plan struct {
	steps []step
}

type step struct {
	typ      *Type
	plain    uint32 // the size if the type has no pointers, otherwise 0
	from, to int32
}

// Add appends a column of type t. For [Plan.Move], from and to are its indices
// in the source and the destination, and a negative to drops the value. For
// [Plan.Scatter], from is its offset in the struct.
func (p *Plan) Add(t *Type, from, to int) {
	s := step{typ: t, from: int32(from), to: int32(to)}
	if t.pointers == nil {
		s.plain = uint32(t.size)
	}
	p.steps = append(p.steps, s)
}

// Move copies row i of src to row d of dst, then fills the gap with row l of
// last, which is laid out like src, and releases that row. The two rows may be
// the same. dst may be nil if every value is dropped.
func (p *Plan) Move(dst *Group, d uintptr, src *Group, i uintptr, last *Group, l uintptr) {
	for k := range p.steps {
		s := &p.steps[k]
		from, tail := (*src)[s.from], (*last)[s.from]
		to, row := from, i
		if s.to >= 0 {
			to, row = (*dst)[s.to], d
		}
		switch s.plain {
		case 16:
			shift[[16]byte](to, row, from, i, tail, l)
		case 8:
			shift[[8]byte](to, row, from, i, tail, l)
		case 4:
			shift[[4]byte](to, row, from, i, tail, l)
		case 12:
			shift[[12]byte](to, row, from, i, tail, l)
		case 24:
			shift[[24]byte](to, row, from, i, tail, l)
		case 32:
			shift[[32]byte](to, row, from, i, tail, l)
		default:
			s.typ.shift(to, row, from, i, tail, l)
		}
	}
}

func shift[T any](to Pointer, d uintptr, from Pointer, i uintptr, tail Pointer, l uintptr) {
	// Safety: T is a byte array of the size of a type without pointers.
	gap := (*T)(unsafe.Add(from, i*unsafe.Sizeof(*new(T))))
	*(*T)(unsafe.Add(to, d*unsafe.Sizeof(*gap))) = *gap
	*gap = *(*T)(unsafe.Add(tail, l*unsafe.Sizeof(*gap)))
}

func (t *Type) shift(to Pointer, d uintptr, from Pointer, i uintptr, tail Pointer, l uintptr) {
	to, from, tail = At(to, d, t.size), At(from, i, t.size), At(tail, l, t.size)
	if to != from {
		t.Copy(to, from, 1)
	}
	if from != tail {
		t.Copy(from, tail, 1)
	}
	t.Release(tail, 1)
}

// Scatter copies the fields of the struct at src to row d of dst.
func (p *Plan) Scatter(dst *Group, d uintptr, src Pointer) {
	for k := range p.steps {
		s := &p.steps[k]
		// Safety: the struct has a field of the step's type at this offset.
		to, from := (*dst)[s.to], unsafe.Add(src, s.from)
		switch s.plain {
		case 16:
			put[[16]byte](to, d, from)
		case 8:
			put[[8]byte](to, d, from)
		case 4:
			put[[4]byte](to, d, from)
		case 12:
			put[[12]byte](to, d, from)
		case 24:
			put[[24]byte](to, d, from)
		case 32:
			put[[32]byte](to, d, from)
		default:
			s.typ.Copy(At(to, d, s.typ.size), from, 1)
		}
	}
}

func put[T any](to Pointer, d uintptr, from Pointer) {
	// Safety: as in shift.
	*(*T)(unsafe.Add(to, d*unsafe.Sizeof(*new(T)))) = *(*T)(from)
}

// Fill copies the fields of the struct at src to n rows of dst, from row d on.
func (p *Plan) Fill(dst *Group, d, n int, src Pointer) {
	for _, s := range p.steps {
		// Safety: as in Scatter.
		s.typ.Fill(s.typ.At((*dst)[s.to], d), unsafe.Add(src, s.from), n)
	}
}

// Copy copies n rows of src, from row i on, to dst, from row d on.
func (p *Plan) Copy(dst *Group, d int, src *Group, i, n int) {
	for _, s := range p.steps {
		if s.to >= 0 {
			s.typ.Copy(s.typ.At((*dst)[s.to], d), s.typ.At((*src)[s.from], i), n)
		}
	}
}
