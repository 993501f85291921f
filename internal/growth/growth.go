// Package growth tests that no operation of ecs or scheduler costs more than its
// input warrants. Each runs at one size and at ten times that, and the two costs
// are compared. They are counted and not timed, so the test does not drift.
//
// The test builds itself a second time, against a copy of the library in which every
// function and loop calls the counters in this file. Nothing else imports them.
package growth

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

var (
	work    atomic.Int64
	entered sync.Map // the names of the public operations that have been called
)

// Take returns the work counted and the operations entered since it was last called.
func Take() (int64, []string) {
	var names []string
	for name := range entered.Range {
		names = append(names, name.(string))
	}
	entered.Clear()
	return work.Swap(0), names
}

// Step counts one call of a function, or one turn of a loop.
func Step() { work.Add(1) }

// Enter notes a call of a public operation.
func Enter(name string) {
	if _, ok := entered.Load(name); !ok {
		entered.Store(name, true)
	}
}

// Copied counts the elements that a call of copy has moved, and returns their number.
func Copied(n int) int {
	work.Add(int64(n))
	return n
}

// Scanned counts the elements of a slice, map or string that is about to be gone
// through by code without counters, and returns it.
func Scanned[T any](elements T) T {
	work.Add(int64(reflect.ValueOf(elements).Len()))
	return elements
}

// Insert is [slices.Insert], and counts the elements that make room.
func Insert[S ~[]E, E any](s S, i int, values ...E) S {
	work.Add(int64(len(s) - i))
	return slices.Insert(s, i, values...)
}

// Delete is [slices.Delete], and counts the elements that close the gap.
func Delete[S ~[]E, E any](s S, i, j int) S {
	work.Add(int64(len(s) - j))
	return slices.Delete(s, i, j)
}
