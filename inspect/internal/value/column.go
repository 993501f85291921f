package value

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// A strip is one field of consecutive values: n of them, stride bytes apart.
type strip struct {
	first  unsafe.Pointer
	stride uintptr
	n      int
}

// stripOf returns the elements of a slice.
func stripOf(slice reflect.Value) strip {
	return strip{slice.UnsafePointer(), slice.Type().Elem().Size(), slice.Len()}
}

// shifted returns the strip of a part that begins offset bytes into each value, and is not empty.
func (s strip) shifted(offset uintptr) strip {
	if s.n > 0 {
		// Safety: the part lies within the first value, which exists.
		s.first = unsafe.Add(s.first, offset)
	}
	return s
}

func (s strip) at(row int) unsafe.Pointer {
	if uint(row) >= uint(s.n) {
		panic("inspect: a row is out of range")
	}
	// Safety: the row is one of the strip's, as just checked.
	return unsafe.Add(s.first, uintptr(row)*s.stride)
}

// in returns the field's strip in a slice of the type that it is a field of.
func (f Field) in(slice reflect.Value) strip {
	if slice.Type().Elem() != f.within {
		panic(fmt.Sprintf("inspect: a field of %v is read from a %v", f.within, slice.Type()))
	}
	return stripOf(slice).shifted(f.offset)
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

// Floats appends the plottable field of the given elements of slice.
func (f Field) Floats(dst []float64, slice reflect.Value, rows []int32) []float64 {
	return readers[f.Type.Kind()].floats(dst, f.in(slice), rows)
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

// Keep returns those of rows whose elements of slice pass. It writes them to dst, which
// is at least as long as rows, and may be rows itself.
func (t Test) Keep(dst []int32, slice reflect.Value, rows []int32) []int32 {
	return readers[t.field.Type.Kind()].keep(dst, t.field.in(slice), rows, t.operand.Addr().UnsafePointer(), t.accept)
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
