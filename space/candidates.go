package space

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/space/internal/cull"
)

// candidates returns, in list's memory, the entries in the runs that may be within the radius
// of one from first up to end.
func (t *table) candidates(list []int32, runs []int, first, end int) []int32 {
	total := 0
	for i := 0; i < len(runs); i += 2 {
		total += runs[i+1] - runs[i]
	}
	list = withRoom(list[:0], total+cull.Spare)[:total+cull.Spare]
	if t.culled {
		return list[:t.points.Near(list, runs, first, end, t.radius)]
	}
	return list[:cull.All(list, runs)]
}

// sizePoints makes room for the points of all entries.
func (t *table) sizePoints() {
	p, n := &t.points, len(t.entries)+cull.Spare
	p.X, p.Y, p.Z = resized(p.X, n), resized(p.Y, n), resized(p.Z, n)
}

// copyPoints fills the points of some entries.
func copyPoints[F float](t *table, from, to int) {
	first, stride := column.At(t.positions, uintptr(from), t.stride), t.stride
	xs, ys, zs := t.points.X[from:to], t.points.Y[from:to], t.points.Z[from:to]
	for i := range xs {
		// Safety: there are at least to entries, and each starts with three values of type F.
		at := (*[3]F)(column.At(first, uintptr(i), stride))
		xs[i], ys[i], zs[i] = float32(at[0]), float32(at[1]), float32(at[2])
	}
}
