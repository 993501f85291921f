package codec

import "encoding/binary"

// layout is the bulk path: the saved part of a value as runs of bytes that a
// file holds just as memory does. A type that has none has a size of 0.
type layout struct {
	runs  []run
	size  int   // in a file
	bools []int // offsets in a file's value that must hold 0 or 1
}

type run struct{ offset, size int }

const (
	maxRuns   = 64
	batchSize = 8 << 10 // bytes gathered at a time, to stay in the first-level cache
)

func layoutOf(t *Type) layout {
	var l layout
	ok := true
	switch t.kind {
	case kindArray:
		if t.elem.dense() && t.elem.flat.bools == nil {
			return layout{runs: []run{{0, t.size}}, size: t.size}
		}
		for i := 0; i < t.len && ok && !t.empty; i++ {
			ok = l.add(t.elem, i*t.elem.size)
		}
	case kindStruct:
		for _, f := range t.fields {
			ok = ok && l.add(f.typ, f.offset)
		}
	default:
		ok = t.kind.width() == t.size && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
		l = layout{runs: []run{{0, t.size}}, size: t.size}
		if t.kind == kindBool {
			l.bools = []int{0}
		}
	}
	if !ok {
		return layout{}
	}
	return l
}

func (l *layout) add(part *Type, offset int) bool {
	for _, b := range part.flat.bools {
		l.bools = append(l.bools, l.size+b)
	}
	for _, r := range part.flat.runs {
		if n := len(l.runs) - 1; n >= 0 && l.runs[n].offset+l.runs[n].size == offset+r.offset {
			l.runs[n].size += r.size
		} else {
			l.runs = append(l.runs, run{offset + r.offset, r.size})
		}
	}
	l.size += part.flat.size
	return (part.flat.size > 0 || part.empty) && len(l.runs) <= maxRuns && len(l.bools) <= maxRuns
}

// dense reports whether memory and a file hold exactly the same bytes.
func (t *Type) dense() bool { return t.flat.size == t.size && t.size > 0 }

// validBools reports whether the values in file hold only 0 or 1 in their bools.
func (l *layout) validBools(file []byte) bool {
	var all byte
	for _, b := range l.bools {
		for i := b; i < len(file); i += l.size {
			all |= file[i]
		}
	}
	return all <= 1
}

// copyStrided copies n pieces of size bytes.
func copyStrided(dst []byte, dstStep int, src []byte, srcStep, size, n int) {
	switch size {
	case 1:
		for i := range n {
			dst[i*dstStep] = src[i*srcStep]
		}
	case 4:
		for i := range n {
			*(*[4]byte)(dst[i*dstStep:]) = [4]byte(src[i*srcStep:])
		}
	case 8:
		for i := range n {
			*(*[8]byte)(dst[i*dstStep:]) = [8]byte(src[i*srcStep:])
		}
	default:
		for i := range n {
			copy(dst[i*dstStep:][:size], src[i*srcStep:])
		}
	}
}
