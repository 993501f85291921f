package column_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/column"
)

type object [64]byte

// A link is part of a long list, at whose end the collector arrives late.
type link struct {
	next *link
	rows []*object
}

// take returns the object in one row, and has erase remove it from there.
//
//go:noinline
func (l *link) take(row int, erase func(column.Pointer)) *object {
	for l.next != nil {
		l = l.next
	}
	taken := l.rows[row]
	erase(column.Addr(&l.rows[row]))
	return taken
}

const hidden = 200

//go:noinline
func (l *link) refill() (refs [hidden]weak.Pointer[object]) {
	for l.next != nil {
		l = l.next
	}
	l.rows = make([]*object, hidden)
	for i := range l.rows {
		l.rows[i] = new(object)
		refs[i] = weak.Make(l.rows[i])
	}
	return refs
}

// An object that moves to a stack which has been scanned, from an array which has
// not, is kept only by the write barrier of whatever overwrites it there.
func TestCollectorIsToldOfEveryPointerOverwritten(t *testing.T) {
	typ, list := typeOf[*object](), new(link)
	for range 100_000 {
		list = &link{next: list}
	}
	for name, erase := range map[string]func(column.Pointer){
		"Copy":    func(p column.Pointer) { typ.Copy(p, column.Addr(new(*object)), 1) },
		"Release": func(p column.Pointer) { typ.Release(p, 1) },
	} {
		for range 8 {
			var onStack [hidden]*object
			var done atomic.Bool
			refs, n := list.refill(), 0
			go func() { runtime.GC(); done.Store(true) }()
			for ; !done.Load(); runtime.Gosched() {
				if n < hidden {
					onStack[n] = list.take(n, erase)
					n++
				}
			}
			for i := range n {
				if refs[i].Value() != onStack[i] {
					t.Fatalf("%s: object %d was freed while in use", name, i)
				}
			}
		}
	}
}
