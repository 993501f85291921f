package parquet

import (
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

// Width returns the number of bytes that a value of c takes in a packed row, or 0 for text.
// Parquet has no integers of under four bytes, and an int has eight on every machine.
func Width(c tabular.Column) int {
	switch c.Kind {
	case tabular.Bool:
		return 1
	case tabular.String, tabular.Marshaled:
		return 0
	}
	return max(bitsOf(c)/8, 4)
}

// bitsOf returns the size of a number.
func bitsOf(c tabular.Column) int {
	if k := c.Type.Kind(); k == reflect.Int || k == reflect.Uint || k == reflect.Uintptr {
		return 64
	}
	return c.Type.Bits()
}

func widths(columns []tabular.Column) []int {
	all := make([]int, len(columns))
	for i, c := range columns {
		all[i] = Width(c)
	}
	return all
}

func (s *scratch) clear(columns int) {
	s.values = slices.Grow(s.values[:0], columns)[:columns]
	for i := range s.values {
		s.values[i] = s.values[i][:0]
	}
}

// split deals packed rows out to s.values, and returns their number. It takes a few hundred
// rows at a time, which stay in the cache while one column after another is taken from them.
func (s *scratch) split(packed []byte, columns []tabular.Column) (rows int) {
	s.clear(len(columns))
	sizes := widths(columns)
	var places [256]int // of the next value in each row
	for at := 0; at < len(packed); {
		n, start := 0, at
		for ; n < len(places) && at < len(packed); n++ {
			places[n] = at
			for _, size := range sizes {
				at += sizeAt(packed, at, size)
			}
		}
		for i, size := range sizes {
			s.values[i] = gather(s.values[i], packed, places[:n], size)
			if start == 0 { // make room for a little more than these rows suggest
				s.values[i] = slices.Grow(s.values[i], len(s.values[i])*(len(packed)/at*9/8))
			}
		}
		rows += n
	}
	return rows
}

// sizeAt returns the size of the value at packed[at], in a column of the given [Width].
func sizeAt(packed []byte, at, width int) int {
	if width == 0 {
		return 4 + int(binary.LittleEndian.Uint32(packed[at:]))
	}
	return width
}

// gather appends the values at the given places to dst, and moves each place past its value.
func gather(dst, packed []byte, places []int, width int) []byte {
	switch width {
	case 8:
		dst, room := extend(dst, 8*len(places))
		for i, at := range places {
			*(*[8]byte)(room[8*i:]), places[i] = [8]byte(packed[at:]), at+8
		}
		return dst
	case 4:
		dst, room := extend(dst, 4*len(places))
		for i, at := range places {
			*(*[4]byte)(room[4*i:]), places[i] = [4]byte(packed[at:]), at+4
		}
		return dst
	}
	const short = 16 // to copy that many bytes and keep fewer is faster than a call
	for i, at := range places {
		size, end := sizeAt(packed, at, width), len(dst)
		if size <= short && at+short <= len(packed) && end+short <= cap(dst) {
			*(*[short]byte)(dst[end : end+short]) = [short]byte(packed[at:])
			dst = dst[:end+size]
		} else {
			dst = append(dst, packed[at:at+size]...)
		}
		places[i] = at + size
	}
	return dst
}

// extend returns s with n more bytes, and those bytes, which hold anything.
func extend(s []byte, n int) (whole, added []byte) {
	whole = slices.Grow(s, n)[:len(s)+n]
	return whole, whole[len(s):]
}

// join is the reverse of split, into s.packed. It reports whether the columns had that many values.
func (s *scratch) join(rows int, columns []tabular.Column) bool {
	s.packed = s.packed[:0]
	sizes, left := widths(columns), slices.Clone(s.values)
	for range rows {
		for i, width := range sizes {
			size := int64(width)
			if width == 0 {
				if size = 4; len(left[i]) >= 4 {
					size += int64(binary.LittleEndian.Uint32(left[i]))
				}
			}
			if size > int64(len(left[i])) {
				return false
			}
			s.packed, left[i] = append(s.packed, left[i][:size]...), left[i][size:]
		}
	}
	return true
}

// packBits turns a byte for each bool into a bit, in place, the first in the lowest bit.
func packBits(bools []byte) []byte {
	for i, b := range bools {
		if i%8 == 0 {
			bools[i/8] = 0
		}
		bools[i/8] |= b << (i % 8)
	}
	return bools[:(len(bools)+7)/8]
}

func unpackBits(bits []byte) []byte {
	bools := make([]byte, 8*len(bits))
	for i := range bools {
		bools[i] = bits[i/8] >> (i % 8) & 1
	}
	return bools
}
