package arena

import "github.com/colonnade-ecs/colonnade/column"

// A Queue is a growing ring of values of one type. A value that leaves it is
// released.
type Queue struct {
	typ            *column.Type
	array          column.Pointer
	head, len, cap int // cap is 0 or a power of two
}

// NewQueue returns an empty queue of values of type t.
func NewQueue(t *column.Type) *Queue { return &Queue{typ: t} }

// Len returns the number of values.
func (q *Queue) Len() int { return q.len }

// At returns the address of value i, counted from the front. It is valid until
// the queue changes.
func (q *Queue) At(i int) column.Pointer { return q.typ.At(q.array, (q.head+i)&(q.cap-1)) }

// Push copies the value at src to the back.
func (q *Queue) Push(src column.Pointer) {
	if q.len == q.cap {
		capacity := max(2*q.cap, 1)
		grown, unwrapped := q.typ.New(capacity, 0), q.cap-q.head
		if q.len > 0 {
			q.typ.Copy(grown, q.At(0), unwrapped)
			q.typ.Copy(q.typ.At(grown, unwrapped), q.array, q.head)
		}
		q.array, q.head, q.cap = grown, 0, capacity
	}
	q.typ.Copy(q.At(q.len), src, 1)
	q.len++
}

// PopFront drops the first value of a queue that has one.
func (q *Queue) PopFront() {
	q.typ.Release(q.At(0), 1)
	q.head, q.len = (q.head+1)&(q.cap-1), q.len-1
}

// PopBack drops the last value of a queue that has one.
func (q *Queue) PopBack() {
	q.len--
	q.typ.Release(q.At(q.len), 1)
}

// Reset drops every value, and keeps the memory.
func (q *Queue) Reset() {
	for q.typ.HasPointers() && q.len > 0 {
		q.PopBack()
	}
	q.head, q.len = 0, 0
}
