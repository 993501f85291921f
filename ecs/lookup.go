package ecs

import (
	"iter"
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
)

// A Lookup reaches the T of any entity, where a column reaches only the rows of
// its chunk. Declaring it lets the scheduler keep other systems out of the way.
type Lookup[T any] struct {
	store *archetype.Store
	index *archetype.Component
}

// ReadLookup returns a lookup whose values the caller promises not to write.
func ReadLookup[T any](s Scope) Lookup[T] { return lookupOf[T](s, "ReadLookup", false) }

// WriteLookup returns a lookup whose values the caller may write. A per-chunk
// job that has one runs on one worker, since two rows may name the same entity:
// to stay on all of them, see scheduler.NewScatter.
func WriteLookup[T any](s Scope) Lookup[T] { return lookupOf[T](s, "WriteLookup", true) }

func lookupOf[T any](s Scope, op string, write bool) Lookup[T] {
	t := reflect.TypeFor[T]()
	w, sys := open(s, op, t.String())
	k := w.ComponentOf(t)
	sys.Declare(access.Use{Via: access.ViaLookup, Write: write, Label: k.Label, Component: k.Stored})
	return Lookup[T]{w.Store(), k.Stored}
}

// Get returns e's T, or nil if e is not alive or has none. The pointer is valid
// until the next structural change.
func (l Lookup[T]) Get(e Entity) *T {
	return column.As[T](l.store.At(l.index, e, column.SizeOf[T]()))
}

// GetAll yields the index of each of entities with what Get returns for it. It
// fetches a batch ahead, which pays where the values lie scattered over more
// memory than the caches hold; otherwise a plain loop is faster. It panics if the
// loop's body makes a structural change and goes on.
func (l Lookup[T]) GetAll(entities []Entity) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		var batch [128]column.Pointer
		loop := beginLoop(l.store)
		for first := 0; first < len(entities); first += len(batch) {
			n := min(len(batch), len(entities)-first)
			l.store.Locate(batch[:], l.index, entities[first:first+n])
			for i, p := range batch[:n] {
				if !yield(first+i, column.As[T](p)) {
					return
				}
				loop.goOn()
			}
		}
	}
}

// Has reports whether e is alive and has a T.
func (l Lookup[T]) Has(e Entity) bool { return l.store.At(l.index, e, 0) != nil }
