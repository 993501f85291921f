// Package stream copies memory past the processor's caches.
//
// An ordinary store first reads the line that it is about to overwrite. When far more is
// copied than the caches hold, that read is a third of the traffic, and of no use. Go's
// copy leaves it out only from some megabytes in one call, and so never for a column,
// which lies in many smaller arrays.
package stream

import "github.com/colonnade-ecs/colonnade/column"

// Large is the number of bytes, over a series of copies, from which streaming them is faster.
const Large = 24 << 20

const (
	line = 64
	// shortest repays the fence that ends a streamed copy.
	shortest = 4096
)

// Copy is [column.Type.Copy] for one of a [Large] series.
func Copy(t *column.Type, dst, src column.Pointer, n int) {
	if t.HasPointers() || n*t.Size() < shortest {
		t.Copy(dst, src, n)
		return
	}
	// Only whole lines of the destination are streamed.
	to, from := t.Bytes(dst, n), t.Bytes(src, n)
	first := int(-uintptr(dst) % line)
	end := first + (len(to)-first)/line*line
	copy(to[:first], from)
	copyLines(to[first:end], from[first:end])
	copy(to[end:], from[end:])
}
