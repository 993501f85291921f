package space

import (
	"bytes"

	"github.com/colonnade-ecs/colonnade/column"
)

// spread copies the n values at src to places that lie stride bytes apart, from dst on.
// It reports whether that changed any byte there.
func spread(t *column.Type, dst column.Pointer, stride uintptr, src column.Pointer, n int) (changed bool) {
	// Safety: a type without pointers may be copied as words, if it is aligned for them.
	if !t.HasPointers() && t.Reflect().Align() >= 4 {
		switch t.Size() {
		case 4:
			return spreadAs[[1]uint32](dst, stride, src, n)
		case 8:
			return spreadAs[[2]uint32](dst, stride, src, n)
		case 12:
			return spreadAs[[3]uint32](dst, stride, src, n)
		case 16:
			return spreadAs[[4]uint32](dst, stride, src, n)
		case 24:
			return spreadAs[[6]uint32](dst, stride, src, n)
		}
	}
	for i := range n {
		to, from := column.At(dst, uintptr(i), stride), t.At(src, i)
		changed = changed || !bytes.Equal(t.Bytes(to, 1), t.Bytes(from, 1))
		t.Copy(to, from, 1)
	}
	return changed
}

func spreadAs[T comparable](dst column.Pointer, stride uintptr, src column.Pointer, n int) (changed bool) {
	values, i := column.Slice[T](src, n), 0
	for i < n && *column.As[T](column.At(dst, uintptr(i), stride)) == values[i] {
		i++
	}
	for changed = i < n; i < n; i++ {
		*column.As[T](column.At(dst, uintptr(i), stride)) = values[i]
	}
	return changed
}
