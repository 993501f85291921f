// Package arena holds values of many types for a while, without boxing them.
package arena

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
)

// An Arena is an append-only store that keeps its memory when reset. The zero
// Arena is ready to use.
type Arena struct {
	plain []uint64                // every value without pointers, each on a word boundary
	typed map[*column.Type]*Queue // the others, where the collector knows their layout
}

// Put copies the value of type t at src into the arena, and returns its key.
func (a *Arena) Put(t *column.Type, src column.Pointer) int {
	key, size := len(a.plain), t.Size()
	switch {
	case t.HasPointers():
		return a.putTyped(t, src)
	// Safety: src holds that many bytes. For the commonest sizes, this spares a call to copy them.
	case size == 8:
		a.plain = append(a.plain, 0)
		*column.As[[8]byte](column.Addr(&a.plain[key])) = *column.As[[8]byte](src)
	case size == 16:
		a.plain = append(a.plain, 0, 0)
		*column.As[[16]byte](column.Addr(&a.plain[key])) = *column.As[[16]byte](src)
	default:
		words := max((size+7)/8, 1)
		a.plain = slices.Grow(a.plain, words)[:key+words]
		t.Copy(column.Addr(&a.plain[key]), src, 1)
	}
	return key
}

func (a *Arena) putTyped(t *column.Type, src column.Pointer) int {
	v := a.typed[t]
	if v == nil {
		if a.typed == nil {
			a.typed = map[*column.Type]*Queue{}
		}
		v = NewQueue(t)
		a.typed[t] = v
	}
	v.Push(src)
	return v.Len() - 1
}

// At returns the address of the value that Put stored with the same t and key.
func (a *Arena) At(t *column.Type, key int) column.Pointer {
	if !t.HasPointers() {
		return column.Addr(&a.plain[key])
	}
	return a.typed[t].At(key)
}

// Reset drops every value, and lets go of whatever they point to.
func (a *Arena) Reset() {
	a.plain = a.plain[:0]
	for _, v := range a.typed {
		v.Reset()
	}
}

// Resize returns s with length n. Elements that s has had keep their contents,
// so that the slices inside them can be reused.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}
