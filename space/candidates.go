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
	list = withRoom(list[:0], total+cull.Spare)
	if t.culled {
		return list[:t.points.Near(list[:total+cull.Spare], runs, first, end, t.radius)]
	}
	for ; len(runs) > 0; runs = runs[2:] {
		for i := runs[0]; i < runs[1]; i++ {
			list = append(list, int32(i))
		}
	}
	return list
}

// sizePoints makes room for the points of all entries.
func (t *table) sizePoints() {
	p, n := &t.points, len(t.entries)+cull.Spare
	if p.X, p.Y = resized(p.X, n), resized(p.Y, n); t.dims == 3 {
		p.Z = resized(p.Z, n)
	}
}

// copyPoints fills the points of some entries.
func copyPoints[F float](t *table, from, to int) {
	first, stride := column.At(t.positions, uintptr(from), t.stride), t.stride
	xs, ys := t.points.X[from:to], t.points.Y[from:to]
	// Safety: there are at least to entries, and each starts with dims values of type F.
	for i := range xs {
		at := (*[2]F)(column.At(first, uintptr(i), stride))
		xs[i], ys[i] = float32(at[0]), float32(at[1])
	}
	if t.dims == 3 {
		for zs, i := t.points.Z[from:to], 0; i < len(zs); i++ {
			zs[i] = float32((*[3]F)(column.At(first, uintptr(i), stride))[2])
		}
	}
}
