package value

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// A Column is values of one type, by row.
type Column struct {
	t reflect.Type
	strip
}

// Dense returns the column of the n consecutive values at first, which must be of type t.
func Dense(t reflect.Type, first unsafe.Pointer, n int) Column {
	return Column{t, strip{first: first, stride: t.Size(), n: n}}
}

// Scattered returns the column of the values at addresses, which must be of type t. A row
// whose address is nil has no value: a search passes over it, and it must not be read.
func Scattered(t reflect.Type, addresses []unsafe.Pointer) Column {
	return Column{t, strip{addresses: addresses, n: len(addresses)}}
}

// Elements returns the column of a slice's elements.
func Elements(slice reflect.Value) Column {
	return Dense(slice.Type().Elem(), slice.UnsafePointer(), slice.Len())
}

// A strip is the part that begins offset bytes into each of n values. Those lie stride
// bytes apart, or else at addresses. The part must not be empty.
type strip struct {
	first          unsafe.Pointer
	stride, offset uintptr
	addresses      []unsafe.Pointer
	n              int
}

func (s strip) shifted(offset uintptr) strip {
	s.offset += offset
	return s
}

// at returns the address of a row's part, or nil if the row has no value.
func (s *strip) at(row int) unsafe.Pointer {
	switch {
	case uint(row) >= uint(s.n):
		panic("inspect: a row is out of range")
	case s.first != nil:
		// Safety: the row is one of the strip's, as just checked, and the part lies within its value.
		return unsafe.Add(s.first, uintptr(row)*s.stride+s.offset)
	case s.addresses[row] == nil:
		return nil
	}
	// Safety: the part lies within the value.
	return unsafe.Add(s.addresses[row], s.offset)
}

// in returns the field's strip in a column of the type that it is a field of.
func (f Field) in(c Column) strip {
	if c.t != f.within {
		panic(fmt.Sprintf("inspect: a field of %v is read from a %v", f.within, c.t))
	}
	return c.shifted(f.offset)
}

// A reader has the loops for one representation of a field, such as int32.
type reader struct {
	floats func(dst []float64, s strip, rows []int32) []float64
	keep   func(dst []int32, s strip, rows []int32, operand unsafe.Pointer, accept outcomes) []int32
}

type number interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr | float32 | float64
}

func readerOf[T number]() reader { return reader{floats[T], keep[T]} }

// readers gives, by the kind of a Field, the loops for a type with the same layout.
var readers = map[reflect.Kind]reader{
	reflect.Int: readerOf[int](), reflect.Int8: readerOf[int8](), reflect.Int16: readerOf[int16](),
	reflect.Int32: readerOf[int32](), reflect.Int64: readerOf[int64](),
	reflect.Uint: readerOf[uint](), reflect.Uint8: readerOf[uint8](), reflect.Uint16: readerOf[uint16](),
	reflect.Uint32: readerOf[uint32](), reflect.Uint64: readerOf[uint64](), reflect.Uintptr: readerOf[uintptr](),
	reflect.Float32: readerOf[float32](), reflect.Float64: readerOf[float64](),
	reflect.Bool:   readerOf[uint8](),
	reflect.Struct: readerOf[uint64](), // a handle
	reflect.String: {keep: keep[string]},
}

// Floats appends the plottable field of the given rows of c.
func (f Field) Floats(dst []float64, c Column, rows []int32) []float64 {
	return readers[f.Type.Kind()].floats(dst, f.in(c), rows)
}

func floats[T number](dst []float64, s strip, rows []int32) []float64 {
	for _, row := range rows {
		// Safety: readers chose T by the kind of the strip's field.
		dst = append(dst, float64(*(*T)(s.at(int(row)))))
	}
	return dst
}

// outcomes is a set of the ways in which a comparison can come out. An operator is the
// set that it accepts, so one loop without a branch serves them all.
type outcomes uint8

const (
	unordered outcomes = 1 << 0 // either side is NaN
	less      outcomes = 1 << 1
	equal     outcomes = 1 << 2
	greater   outcomes = 1 << 4
)

var operators = map[string]outcomes{
	"<": less, "<=": less | equal, ">": greater, ">=": greater | equal,
	"=": equal, "==": equal, "!=": less | greater | unordered,
}

// A Test compares a field with a constant.
type Test struct {
	field   Field
	operand reflect.Value
	accept  outcomes
}

// NewTest reads a constant as the field's own type, so 64-bit integers compare exactly,
// and 0.1 equals a float32 that was given 0.1. Unlike in Go, NaN equals NaN.
func NewTest(f Field, operator, constant string) (Test, error) {
	t := Test{f, reflect.New(f.Type).Elem(), operators[operator]}
	if t.accept == 0 {
		return t, fmt.Errorf("%q is not a comparison: use ==, !=, <, <=, > or >=", operator)
	}
	if err := Set(t.operand, constant); err != nil {
		return t, err
	}
	isNaN := t.operand.CanFloat() && math.IsNaN(t.operand.Float())
	if kind := KindOf(f.Type); (isNaN || kind == Bool || kind == Entity) && t.accept != operators["=="] && t.accept != operators["!="] {
		return t, fmt.Errorf("%s has no order: use == or !=", constant)
	}
	if isNaN { // a NaN is what cannot be ordered against 0
		t.operand.SetFloat(0)
		if t.accept == equal {
			t.accept = unordered
		} else {
			t.accept = less | equal | greater
		}
	}
	return t, nil
}

// Keep returns those of rows whose values in c pass. It writes them to dst, which
// is at least as long as rows, and may be rows itself.
func (t Test) Keep(dst []int32, c Column, rows []int32) []int32 {
	return readers[t.field.Type.Kind()].keep(dst, t.field.in(c), rows, t.operand.Addr().UnsafePointer(), t.accept)
}

func keep[T number | string](dst []int32, s strip, rows []int32, operand unsafe.Pointer, accept outcomes) []int32 {
	// Safety: readers chose T by the kind of the strip's field, and operand has that field's type.
	y, n := *(*T)(operand), 0
	for _, row := range rows {
		x := *(*T)(s.at(int(row)))
		dst[n] = row
		n += int(accept >> (bit(x < y) | bit(x == y)<<1 | bit(x > y)<<2) & 1)
	}
	return dst[:n]
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
