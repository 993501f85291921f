package column_test

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
)

// handleType returns a pointer type that is like one to an incomplete C type. The
// runtime has some, which a test can reach without a C compiler.
func handleType(t *testing.T) reflect.Type {
	t.Helper()
	refused := func(elem reflect.Type) (panicked bool) {
		defer func() { panicked = recover() != nil }()
		reflect.New(elem)
		return false
	}
	for outer := range reflect.TypeFor[runtime.Frame]().Fields() {
		if outer.Type.Kind() != reflect.Struct {
			continue
		}
		for inner := range outer.Type.Fields() {
			if inner.Type.Kind() == reflect.Pointer && refused(inner.Type.Elem()) {
				return inner.Type
			}
		}
	}
	t.Fatal("runtime.Frame no longer points to a type that is kept out of the heap: find another")
	return nil
}

func TestAPointerToAnIncompleteTypeIsANumber(t *testing.T) {
	handle := handleType(t)
	for typ, want := range map[reflect.Type]bool{
		handle:                      false,
		reflect.ArrayOf(3, handle):  false,
		reflect.SliceOf(handle):     true,
		reflect.PointerTo(handle):   true,
		reflect.TypeFor[*link]():    true,
		reflect.TypeFor[*[2]link](): true,
	} {
		if got := column.TypeOf(typ).HasPointers(); got != want {
			t.Errorf("%v: HasPointers() = %v", typ, got)
		}
	}
}

func TestCollectorNeverSeesAHandleOfC(t *testing.T) {
	typ := column.TypeOf(reflect.StructOf([]reflect.StructField{
		{Name: "Handle", Type: handleType(t)},
		{Name: "Name", Type: reflect.TypeFor[*string]()},
	}))
	rows := typ.New(2, 0)
	// The handle's bits are the address of memory that is then freed.
	stale := reflect.ValueOf(make([]byte, 64<<20)).Pointer() + 63<<20
	runtime.GC()
	*column.As[uintptr](rows) = stale
	var done atomic.Bool
	go func() {
		for range 10 {
			runtime.GC()
		}
		done.Store(true)
	}()
	for ; !done.Load(); runtime.Gosched() {
		typ.Release(typ.At(rows, 1), 1)
		typ.Copy(typ.At(rows, 1), rows, 1)
	}
	if got := *column.As[uintptr](typ.At(rows, 1)); got != stale {
		t.Errorf("the handle %#x was copied as %#x", stale, got)
	}
}
