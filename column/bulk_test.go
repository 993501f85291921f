package column_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
)

func zeroesOnlyItsField[T comparable](t *testing.T, value T) {
	type row struct {
		before byte
		field  T
		after  byte
	}
	rows := slices.Repeat([]row{{1, value, 2}}, 4)
	column.TypeOf(reflect.TypeFor[T]()).ZeroEvery(column.Addr(&rows[0].field), int(column.SizeOf[row]()), 3)
	if zeroed := (row{before: 1, after: 2}); !slices.Equal(rows, []row{zeroed, zeroed, zeroed, {1, value, 2}}) {
		t.Errorf("%T: got %v", value, rows)
	}
}

func TestZeroEveryZeroesOneFieldOfEachRow(t *testing.T) {
	zeroesOnlyItsField(t, struct{}{})
	zeroesOnlyItsField(t, true)
	zeroesOnlyItsField(t, int16(-1))
	zeroesOnlyItsField(t, [3]int8{-1, -1, -1})
	zeroesOnlyItsField(t, [2]int16{-1, -1})
	zeroesOnlyItsField(t, [4]int16{-1, -1, -1, -1})
	zeroesOnlyItsField(t, "text")
	zeroesOnlyItsField(t, [9]*int{0: new(1), 8: new(2)})
}

func TestLongRunsWithPointersAreCopiedAndReleasedWithoutAllocating(t *testing.T) {
	typ, src, dst := column.TypeOf(reflect.TypeFor[string]()), slices.Repeat([]string{"a", "bc"}, 1000), make([]string, 2000)
	allocations := testing.AllocsPerRun(10, func() {
		typ.Copy(column.Addr(&dst[0]), column.Addr(&src[0]), 1999)
		typ.Release(column.Addr(&dst[1]), 997)
	})
	if want := slices.Concat(src[:1], make([]string, 997), src[998:1999], []string{""}); !slices.Equal(dst, want) || allocations != 0 {
		t.Errorf("%v allocations, and the values are %q", allocations, dst)
	}
}
