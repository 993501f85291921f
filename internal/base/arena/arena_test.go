package arena

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/column"
)

func TestQueueAgreesWithASliceAndReleasesWhatLeaves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		q, want := NewQueue(column.TypeOf(reflect.TypeFor[string]())), []string(nil)
		for step := range 100 {
			switch n := random.IntN(60); {
			case n < 36 || len(want) == 0:
				want = append(want, strconv.Itoa(step))
				q.Push(column.Addr(&want[len(want)-1]))
			case n < 52:
				want = want[1:]
				q.PopFront()
			case n < 59:
				want = want[:len(want)-1]
				q.PopBack()
			default:
				want = nil
				q.Reset()
			}
			var got []string
			for i := range q.cap {
				got = append(got, *column.As[string](q.At(i)))
			}
			if q.Len() != len(want) || !slices.Equal(got, slices.Concat(want, make([]string, q.cap-len(want)))) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
}

func TestArenaReturnsEachValueByItsKey(t *testing.T) {
	var a Arena
	values := []any{struct{}{}, int8(-1), "text", [9]byte{8: 1}, 2.5, [8]byte{1, 7: 2}, [16]byte{1, 15: 2}, []int{1}, "more", struct{}{}}
	for range 2 {
		var keys []int
		for _, v := range values {
			held := reflect.New(reflect.TypeOf(v))
			held.Elem().Set(reflect.ValueOf(v))
			keys = append(keys, a.Put(column.TypeOf(reflect.TypeOf(v)), held.UnsafePointer()))
		}
		for i, v := range values {
			typ := column.TypeOf(reflect.TypeOf(v))
			if got := typ.Value(a.At(typ, keys[i])).Interface(); !reflect.DeepEqual(got, v) || keys[0] != 0 {
				t.Errorf("key %d: got %v, want %v", keys[i], got, v)
			}
		}
		a.Reset()
	}
}

func TestCollectorKeepsAnArenasValuesUntilReset(t *testing.T) {
	var a Arena
	object := new([64]byte)
	ref := weak.Make(object)
	a.Put(column.TypeOf(reflect.TypeOf(object)), column.Addr(&object))
	if runtime.GC(); ref.Value() == nil {
		t.Fatal("freed while held")
	}
	a.Reset()
	if runtime.GC(); ref.Value() != nil {
		t.Fatal("kept after Reset")
	}
	runtime.KeepAlive(&a)
}
