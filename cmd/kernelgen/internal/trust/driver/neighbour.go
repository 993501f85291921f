//go:build linux

package driver

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// A spot is one ignored leaf of one row, with what was last written to it.
type spot struct {
	leaf
	name    string
	row     []byte
	stamp   uint64
	address uintptr // of the object that it points to, which only the row keeps alive
}

// checkIgnoredFields runs the kernel on rows in Go's heap, while the collector runs and another goroutine keeps changing
// the fields that the kernel ignores.
//
// Code that stores such a field back as it found it passes every comparison. Here it undoes some of those changes.
func (s *subject) checkIgnoredFields() error {
	t := s.newTrial(widestTurn+widestGroup+group+1, atStart)
	heap := make([][]byte, len(t.buffers))
	var spots []*spot
	for i, b := range t.buffers {
		array := reflect.New(reflect.ArrayOf(len(b.bytes)/max(b.layout.size, 1)+1, b.layout.typ))
		// Safety: the array is longer than the buffer. The pointers copied into it are not in the heap, so need no barrier.
		heap[i] = unsafe.Slice((*byte)(array.UnsafePointer()), array.Type().Elem().Size())
		copy(heap[i], b.bytes)
	}
	for i, p := range s.params {
		for _, l := range p.layout.leaves {
			if row := s.IntN(t.rows); p.isRow && l.ignored {
				spots = append(spots, &spot{leaf: l, name: fmt.Sprintf("parameter %d[%d]%s", i, row, l.path), row: heap[t.values[i].buffer][row*p.layout.size:]})
			}
		}
	}
	if len(spots) == 0 {
		return nil
	}

	var err error
	var stop, collected atomic.Bool
	var rounds atomic.Int64
	var others sync.WaitGroup
	others.Go(func() {
		defer stop.Store(true)
		for ; err == nil && !stop.Load(); rounds.Add(1) {
			for _, at := range spots {
				if !at.renew() {
					err = fmt.Errorf("%s, which the kernel never assigns, lost what another goroutine wrote to it", at.name)
				}
			}
		}
	})
	others.Go(func() {
		runtime.GC()
		collected.Store(true)
	})
	// A call counts if the writer made progress during it. On one processor few do, so time sets a limit too.
	began := time.Now()
	for together := 0; !stop.Load() && (!collected.Load() || together < 200 && time.Since(began) < 10*time.Millisecond); {
		before := rounds.Load()
		s.newCall(t, func(i int) (seen, writable []byte) { return heap[i], heap[i] }).try(public)
		if rounds.Load() != before {
			together++
		}
	}
	stop.Store(true)
	others.Wait()
	return err
}

// renew reports whether the spot still holds what was last written to it, and writes something else.
func (at *spot) renew() (intact bool) {
	first := at.stamp == 0
	if at.hasPointer() {
		// Safety: the leaf starts with a pointer, and nothing but this function follows it.
		pointer := (**[2]uint64)(pointerTo(at.row[at.offset:]))
		intact = first || uintptr(unsafe.Pointer(*pointer)) == at.address && (*pointer)[0] == at.stamp
		at.stamp++
		*pointer = &[2]uint64{at.stamp}
		at.address = uintptr(unsafe.Pointer(*pointer))
		return intact
	}
	intact = first || at.bits(at.row) == at.stamp
	at.stamp = at.stamp%255 + 1
	at.set(at.row, at.stamp)
	return intact
}

// pointerTo returns the address at which some bytes start.
func pointerTo(bytes []byte) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(bytes)) // Safety: it is for the caller to stay within them.
}
