//go:build linux

package driver

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
)

// A layout lists what the bytes of a type hold.
type layout struct {
	typ    reflect.Type
	size   int
	leaves []leaf
}

// A leaf is something in a type that is no struct or array.
type leaf struct {
	path         string
	typ          reflect.Type
	offset, size int
	ignored      bool // whether it lies in a field tagged trust:"ignored", which the kernel neither uses nor assigns
}

func layoutOf(t reflect.Type) *layout {
	l := &layout{typ: t, size: int(t.Size())}
	l.add(leaf{typ: t})
	return l
}

func (l *layout) add(at leaf) {
	switch at.typ.Kind() {
	case reflect.Struct:
		for f := range at.typ.Fields() {
			l.add(leaf{path: at.path + "." + f.Name, typ: f.Type, offset: at.offset + int(f.Offset), ignored: at.ignored || f.Tag.Get("trust") == "ignored"})
		}
	case reflect.Array:
		for i := range at.typ.Len() {
			elem := at.typ.Elem()
			l.add(leaf{path: fmt.Sprintf("%s[%d]", at.path, i), typ: elem, offset: at.offset + i*int(elem.Size()), ignored: at.ignored})
		}
	default:
		at.size = int(at.typ.Size())
		l.leaves = append(l.leaves, at)
	}
}

// leafAt returns the leaf that holds a byte. If that is padding, it returns an ignored leaf of one byte.
func (l *layout) leafAt(offset int) leaf {
	for _, at := range l.leaves {
		if at.offset <= offset && offset < at.offset+at.size {
			return at
		}
	}
	return leaf{fmt.Sprint(" padding at ", offset), reflect.TypeFor[byte](), offset, 1, true}
}

func (l leaf) isFloat() bool {
	return l.typ.Kind() == reflect.Float32 || l.typ.Kind() == reflect.Float64
}

// hasPointer reports whether the leaf's first word is a pointer.
func (l leaf) hasPointer() bool {
	return l.typ.Kind() == reflect.Pointer || l.typ.Kind() == reflect.String || l.typ.Kind() == reflect.Slice
}

// bits returns the leaf's first word, in a value that starts at the given bytes.
func (l leaf) bits(value []byte) uint64 {
	var word [8]byte
	copy(word[:], value[l.offset:][:l.size])
	return binary.LittleEndian.Uint64(word[:])
}

func (l leaf) set(value []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(value[l.offset:][:l.size], word[:])
}

func (l leaf) float(value []byte) float64 {
	if l.size == 4 {
		return float64(math.Float32frombits(uint32(l.bits(value))))
	}
	return math.Float64frombits(l.bits(value))
}

func (l leaf) show(value []byte) string {
	if l.isFloat() {
		return fmt.Sprintf("%v (%#x)", l.float(value), l.bits(value))
	}
	unused := 64 - 8*min(l.size, 8)
	return fmt.Sprintf("%d (%#x)", int64(l.bits(value))<<unused>>unused, l.bits(value))
}

// fill sets a value at random, with so many of a thousand numbers special. Its padding is random too.
func (l *layout) fill(value []byte, r *rand.Rand, special int) {
	for i := 0; i < len(value); i += 8 {
		leaf{offset: i, size: min(8, len(value)-i)}.set(value, r.Uint64())
	}
	for _, at := range l.leaves {
		switch isSpecial := r.IntN(1000) < special; {
		case at.hasPointer():
			// Nothing follows it. The runtime accepts it and knows that it is not in the heap, and it is the same in every process.
			at.set(value, 4096+8*r.Uint64N(512))
		case at.typ.Kind() == reflect.Bool:
			at.set(value, r.Uint64N(2))
		case at.ignored:
		case at.isFloat():
			at.set(value, randomFloat(r, at.size, isSpecial))
		default:
			at.set(value, randomInteger(r, at.size, isSpecial))
		}
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomInteger(r *rand.Rand, size int, special bool) uint64 {
	if special {
		power := uint64(1) << pick(r, 8*size-1, r.IntN(8*size))
		return pick(r, 0, math.MaxUint64, power, power-1, power+1, -power, power|power>>24|1, power|power>>53|1)
	}
	return pick(r, r.Uint64N(4), r.Uint64N(10), r.Uint64N(24)-8, r.Uint64N(24)-8, r.Uint64N(600)-300, r.Uint64()>>r.IntN(8), r.Uint64()>>r.IntN(64))
}

func randomFloat(r *rand.Rand, size int, special bool) uint64 {
	x := pick(r, 2.0, 20, 20, 20, 600) * (float64(r.Float64()) - 0.5)
	if r.IntN(5) == 0 {
		x = float64(r.IntN(13)-4) / 2 // so that some are equal
	}
	if special {
		switch r.IntN(8) {
		case 0:
			return r.Uint64()
		case 1, 2: // A NaN, quiet or signalling, with a payload.
			return r.Uint64() | map[int]uint64{4: 0xff<<23 | 1, 8: 0x7ff<<52 | 1}[size]
		}
		x = pick(r, 1.0, -1) * pick(r, 0, 0, 0, math.Inf(1), math.Inf(1), 0x1p-1074, 0x1p-149, 0x1p-127, math.MaxFloat32, math.MaxFloat64,
			0.49999999999999994, 128, 256, 0x1p23+1, 0x1p31-1, 0x1p31, 0x1p31+1, 3e9, 0x1p32, 0x1p52-0.5, 0x1p63, 1e19, 0x1p64)
	}
	if size == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}
