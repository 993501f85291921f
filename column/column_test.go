package column_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/colonnade-ecs/colonnade/column"
)

func typeOf[T any]() *column.Type { return column.TypeOf(reflect.TypeFor[T]()) }

func bytesType(size int) *column.Type {
	return column.TypeOf(reflect.ArrayOf(size, reflect.TypeFor[byte]()))
}

type record struct {
	Small uint8
	Name  string
	Items []int
	Big   uint64
}

func wantPanic(t *testing.T, phrase string, f func()) {
	t.Helper()
	defer func() {
		if text := fmt.Sprint(recover()); !strings.Contains(text, phrase) {
			t.Errorf("want a panic that says %q, got %s", phrase, text)
		}
	}()
	f()
}

func TestEveryKindButScalarsHasPointers(t *testing.T) {
	for want, values := range map[bool][]any{
		false: {false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), uintptr(0),
			float32(0), 0.0, complex64(0), 0i, struct{}{}, [0]*int{}, [2][2]struct{ A, B int8 }{}},
		true: {new(0), "", []int{}, map[int]int{}, make(chan int), func() {}, unsafe.Pointer(nil), struct{ V any }{}, struct{ _ *int }{}},
	} {
		for _, v := range values {
			inner := reflect.TypeOf(v)
			nested := reflect.StructOf([]reflect.StructField{{Name: "A", Type: reflect.TypeFor[int8]()}, {Name: "B", Type: reflect.ArrayOf(2, inner)}})
			for _, goType := range []reflect.Type{inner, nested} {
				if typ := column.TypeOf(goType); typ.HasPointers() != want || typ.Size() != int(goType.Size()) || typ.Reflect() != goType || typ != column.TypeOf(goType) {
					t.Errorf("%v: pointers %t, size %d", goType, typ.HasPointers(), typ.Size())
				}
			}
		}
	}
}

func TestImpossibleSizesPanic(t *testing.T) {
	wantPanic(t, "behind a slice", func() { bytesType(column.MaxSize + 1) })
	wantPanic(t, "cannot allocate -1", func() { typeOf[int]().New(-1, 0) })
	wantPanic(t, "cannot allocate", func() { typeOf[record]().New(math.MaxInt/8, 0) })
}

func TestNewGivesAlignedZerosOnDifferentCacheLines(t *testing.T) {
	if typeOf[struct{}]().New(5, 0) == nil || typeOf[*int]().New(0, 0) == nil {
		t.Error("an empty array is nil")
	}
	typ, lines := typeOf[complex128](), map[uintptr]bool{}
	for stagger := range 16 {
		array := typ.New(4032, stagger)
		if uintptr(array)%64 != 0 || slices.Max(typ.Bytes(array, 4032)) != 0 {
			t.Errorf("stagger %d: the array at %p is misaligned or not zero", stagger, array)
		}
		lines[uintptr(array)%4096] = true
	}
	if len(lines) != 16 {
		t.Errorf("16 arrays start on %d lines of a page", len(lines))
	}
}

func TestFillWritesItsRowsAndNoOthers(t *testing.T) {
	for _, size := range []int{0, 1, 3, 16, 100, 3000} {
		typ, value := bytesType(size), make([]byte, size+1)
		for i := range value {
			value[i] = byte(i%251 + 1)
		}
		for _, n := range []int{0, 1, 2, 7, 129, 700} {
			array, edge := typ.New(n+2, 0), make([]byte, size)
			typ.Fill(typ.At(array, 1), column.Addr(&value[0]), n)
			if !bytes.Equal(typ.Bytes(array, n+2), slices.Concat(edge, bytes.Repeat(value[:size], n), edge)) {
				t.Errorf("%d values of %d bytes are wrong", n, size)
			}
		}
	}
}

func TestCollectorKeepsWhatIsCopiedUntilItIsReleased(t *testing.T) {
	typ := typeOf[record]()
	array, value := typ.New(4, 0), &record{1, "name", make([]int, 100), math.MaxUint64}
	items := weak.Make(&value.Items[0])
	typ.Fill(array, column.Addr(value), 2)
	typ.Copy(typ.At(array, 2), array, 2)
	typ.Release(array, 3)
	*value = record{}
	runtime.GC()
	rows := column.Rows[record](array, 4)
	if last := column.As[record](column.At(array, 3, column.SizeOf[record]())); last != &rows[3] || &last.Items[0] != items.Value() || last.Big != math.MaxUint64 {
		t.Fatalf("the last row is %v", last)
	}
	if !reflect.DeepEqual(rows[:3], make([]record, 3)) {
		t.Fatalf("released rows hold %v", rows[:3])
	}
	typ.Value(typ.At(array, 3)).SetZero()
	if runtime.GC(); items.Value() != nil {
		t.Fatal("the object was not freed")
	}
	runtime.KeepAlive(array)
}

func equal[T any](a, b []T) bool {
	return typeOf[T]().Equal(column.Addr(&a[0]), column.Addr(&b[0]), len(a))
}

func TestEqualIgnoresPaddingAndComparesStringsByContent(t *testing.T) {
	type padded struct {
		A uint8
		B uint32
		_ uint32
	}
	dirty := make([]padded, 2)
	raw := typeOf[padded]().Bytes(column.Addr(&dirty[1]), 1)
	raw[1], raw[8] = 1, 1
	items := []int{1}
	for name, right := range map[string]bool{
		"padding and blanks": equal(dirty, make([]padded, 2)),
		"a field":            !equal(dirty, []padded{{}, {B: 1 << 31}}),
		"NaN":                equal([]float64{math.NaN()}, []float64{math.NaN()}),
		"signed zero":        !equal([][2]float64{{}}, [][2]float64{{1: math.Copysign(0, -1)}}),
		"equal strings":      equal([]record{{Name: "aa", Items: items}}, []record{{Name: strings.Repeat("a", 2), Items: items}}),
		"other strings":      !equal([]record{{}, {Name: "aa"}}, []record{{}, {Name: "ab"}}),
		"other slices":       !equal([]record{{Items: items}}, []record{{Items: slices.Clone(items)}}),
	} {
		if !right {
			t.Errorf("%s: the wrong answer", name)
		}
	}
}

// A grid is a group of five rows, full of bytes that differ.
type grid struct {
	group column.Group
	types []*column.Type
}

func newGrid(sizes []int, mark byte) (g grid) {
	for _, size := range sizes {
		typ := bytesType(size)
		array := typ.New(5, 0)
		for i := range typ.Bytes(array, 5) {
			mark = mark*5 + byte(size) | 1
			typ.Bytes(array, 5)[i] = mark + byte(i)
		}
		g.group, g.types = append(g.group, array), append(g.types, typ)
	}
	return g
}

func (g grid) cell(array, row int) []byte {
	return g.types[array].Bytes(g.types[array].At(g.group[array], row), 1)
}

func (g grid) want(t *testing.T, what string, want grid) {
	t.Helper()
	for i, typ := range g.types {
		if !bytes.Equal(typ.Bytes(g.group[i], 5), typ.Bytes(want.group[i], 5)) {
			t.Errorf("%s: the array of %d-byte values is wrong", what, typ.Size())
		}
	}
}

func TestPlanCopiesValuesOfEverySize(t *testing.T) {
	var every []int
	for size := range 80 {
		every = append(every, size/2+1)
	}
	for _, sizes := range [][]int{every, {16, 16}, {8, 16}} {
		reversed := slices.Clone(sizes)
		slices.Reverse(reversed)
		src, wantSrc, dst, wantDst := newGrid(sizes, 1), newGrid(sizes, 1), newGrid(reversed, 2), newGrid(reversed, 2)
		var move, drop, write column.Plan
		var fields []byte
		move.Grow(len(sizes))
		for i, typ := range src.types {
			to := len(sizes) - 1 - i
			drop.Add(typ, i, -1)
			write.Add(typ, len(fields), to)
			fields = append(fields, src.cell(i, 0)...)
			for _, row := range []int{0, 1, 2} {
				copy(wantDst.cell(to, row), src.cell(i, 0))
			}
			if i%2 == 0 {
				move.Add(typ, i, -1)
			} else {
				move.Add(typ, i, to)
				copy(wantDst.cell(to, 2), src.cell(i, 2))
				copy(wantDst.cell(to, 3), src.cell(i, 3))
				copy(wantDst.cell(to, 4), src.cell(i, 1))
			}
			copy(wantSrc.cell(i, 1), src.cell(i, 4))
			copy(wantSrc.cell(i, 0), src.cell(i, 3))
		}
		write.Scatter(dst.group.Row(0), column.Addr(&fields[0]))
		write.Fill(dst.group.Row(1), 2, column.Addr(&fields[0]))
		move.Copy(dst.group.Row(2), src.group.Row(2), 2)
		move.Move(dst.group.Row(4), src.group.Row(1), src.group.Row(4))
		drop.Drop(src.group.Row(0), src.group.Row(3))
		dst.want(t, "destination", wantDst)
		src.want(t, "source", wantSrc)
	}
}

func TestPlanReleasesTheLastRow(t *testing.T) {
	typ := typeOf[string]()
	src, dst := []string{"a", "b", "c", "d"}, make([]string, 2)
	from, to := column.Group{column.Addr(&src[0])}, column.Group{column.Addr(&dst[0])}
	var move, drop column.Plan
	move.Add(typ, 0, 0)
	drop.Add(typ, 0, -1)
	move.Move(to.Row(0), from.Row(0), from.Row(3))
	move.Move(to.Row(1), from.Row(2), from.Row(2))
	drop.Drop(from.Row(1), from.Row(1))
	if !slices.Equal(src, []string{"d", "", "", ""}) || !slices.Equal(dst, []string{"a", "c"}) {
		t.Fatalf("source %q, destination %q", src, dst)
	}
}
