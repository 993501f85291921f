package inspect

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/space"
)

const maxGridSide = 512 // cells that are sent; a larger grid is sampled

// A grid is a resource that embeds a lattice, and has either a slice called Cells, as a
// space.Grid does, or a count for each cell, as a space.Occupancy does.
type grid struct {
	space.Lattice
	cells    reflect.Value
	occupied occupancy
}

type occupancy interface{ Count(cell int) int }

func gridOf(resource reflect.Value) (g grid, ok bool) {
	t := resource.Type()
	if t.Kind() != reflect.Struct || t.NumField() == 0 || t.Field(0).Type != reflect.TypeFor[space.Lattice]() || !t.Field(0).Anonymous {
		return g, false
	}
	g.Lattice = resource.Field(0).Interface().(space.Lattice)
	if cells, found := t.FieldByName("Cells"); found && len(cells.Index) == 1 && cells.Type.Kind() == reflect.Slice {
		g.cells = resource.Field(cells.Index[0])
		return g, g.X > 0 && g.Y > 0 && g.cells.Len() == g.Len()
	}
	// Only the library's own method is known to change nothing.
	g.occupied, ok = resource.Addr().Interface().(occupancy)
	return g, ok && t.PkgPath() == reflect.TypeFor[space.Lattice]().PkgPath() && g.X > 0 && g.Y > 0
}

func (g *grid) cellType() reflect.Type {
	if g.occupied != nil {
		return reflect.TypeFor[int]()
	}
	return g.cells.Type().Elem()
}

// A heatMap is one layer of a grid: every Stride-th cell of every Stride-th row.
type heatMap struct {
	X      int    `json:"x"`
	Y      int    `json:"y"`
	Layers int    `json:"layers"`
	Stride int    `json:"stride"`
	Values floats `json:"values"`
}

func (s *session) viewGrid(p params) (any, error) {
	r, path, err := s.resourceIndex().cut(p["field"])
	if err != nil {
		return nil, err
	}
	g, ok := gridOf(r.item)
	if !ok {
		return nil, fmt.Errorf("%s is not a grid, or has no cells yet", r.name)
	}
	field, err := plottable(g.cellType(), r.name, path)
	if err != nil {
		return nil, err
	}
	m := heatMap{X: g.X, Y: g.Y, Layers: max(g.Z, 1), Stride: (max(g.X, g.Y)-1)/maxGridSide + 1}
	layer, err := p.number("layer", 0, m.Layers-1)
	if err != nil {
		return nil, err
	}
	cells := make([]int32, (g.X-1)/m.Stride+1) // of one row
	rows := (g.Y-1)/m.Stride + 1
	m.Values = roomFor(rows * len(cells))
	var read []float64
	for row := range rows {
		first := g.Cell(0, row*m.Stride, layer)
		for i := range cells {
			cells[i] = int32(first + i*m.Stride)
		}
		if g.occupied == nil {
			read = field.Floats(read[:0], value.Elements(g.cells), cells)
			m.Values.add(read...)
			continue
		}
		for _, cell := range cells {
			m.Values.add(float64(g.occupied.Count(int(cell))))
		}
	}
	return m, nil
}
