package ecs

// The loops here step pointers and stop on reaching the last row, which pays for
// the check after each row. They use unsafe directly, because every call that is
// inlined away leaves a no-op instruction in the caller's loop.

import (
	"iter"
	"unsafe"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Each yields every entity of col's query with its T, under the rules of
// [Query.Chunks].
func Each[T any](col Column[T]) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		col.query.mayLoop()
		col.catchUp()
		loop := beginLoop(col.query.store())
	chunks:
		for i := range col.numChunks() {
			entities, first := col.rowsAt(i, column.SizeOf[T]())
			// Safety: no chunk is empty, its array of T is as long as
			// entities, and neither pointer is stepped past the last row.
			e, last, value := &entities[0], &entities[len(entities)-1], (*T)(first)
			for yield(*e, value) {
				if loop.broken() {
					panic(errMoved)
				}
				if e == last {
					continue chunks
				}
				e = (*Entity)(unsafe.Add(unsafe.Pointer(e), unsafe.Sizeof(*e)))
				value = (*T)(unsafe.Add(unsafe.Pointer(value), unsafe.Sizeof(*value)))
			}
			return
		}
	}
}

// Zip yields the A and the B of every entity, under the rules of [Query.Chunks].
// It panics unless both columns belong to one query.
func Zip[A, B any](a Column[A], b Column[B]) iter.Seq2[*A, *B] {
	return func(yield func(*A, *B) bool) {
		if a.filter != b.filter {
			panic(errZip)
		}
		a.query.mayLoop()
		a.catchUp()
		loop := beginLoop(a.query.store())
	chunks:
		for i := range a.numChunks() {
			as, bs, n := a.pairAt(i, b.binding, column.SizeOf[A](), column.SizeOf[B]())
			// Safety: as in Each. A tag's address does not move, so there the
			// rows are counted; the compiler keeps only one of the two tests.
			x, y, left := (*A)(as), (*B)(bs), n-1
			last := (*A)(unsafe.Add(unsafe.Pointer(x), uintptr(left)*unsafe.Sizeof(*x)))
			for ; yield(x, y); left-- {
				if loop.broken() {
					panic(errMoved)
				}
				if unsafe.Sizeof(*x) != 0 && x == last || unsafe.Sizeof(*x) == 0 && left == 0 {
					continue chunks
				}
				x = (*A)(unsafe.Add(unsafe.Pointer(x), unsafe.Sizeof(*x)))
				y = (*B)(unsafe.Add(unsafe.Pointer(y), unsafe.Sizeof(*y)))
			}
			return
		}
	}
}

var errZip = world.Misuse("Zip of columns from another query or another world: make both with the same query")
