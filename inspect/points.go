package inspect

// The picture of entities as points, and the list of all that can be drawn.

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
)

const (
	maxPoints = 12_000
	maxGroups = 8 // tables that get a colour of their own
	maxFields = 64
)

// floats are sent as the base64 of their little-endian bits. JSON has no NaN or infinity,
// and this is also many times faster to write and to read.
type floats []float64

func (f floats) MarshalText() ([]byte, error) {
	raw := make([]byte, 0, 8*len(f))
	for _, x := range f {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
	}
	return base64.StdEncoding.AppendEncode(nil, raw), nil
}

// A drawable is a component, a resource or a grid, with the paths of its numbers.
type drawable struct {
	Name  string   `json:"name"`
	Paths []string `json:"paths"`
}

// appendDrawable adds name to list if t has numbers, and there is room.
func appendDrawable(list []drawable, name string, t reflect.Type) []drawable {
	d := drawable{Name: name}
	for _, f := range value.Fields(t, maxFields) {
		if f.Plottable() {
			d.Paths = append(d.Paths, f.Path)
		}
	}
	if d.Paths == nil || len(list) == maxListed {
		return list
	}
	return append(list, d)
}

func (s *session) viewFields(params) (any, error) {
	components, resources, grids := []drawable{}, []drawable{}, []drawable{}
	for _, k := range s.componentIndex().all {
		components = appendDrawable(components, k.name, k.item.dynamic.Type())
	}
	for _, r := range s.resourceIndex().all {
		if g, ok := gridOf(r.item); ok {
			grids = appendDrawable(grids, r.name, g.cellType())
		} else {
			resources = appendDrawable(resources, r.name, r.item.Type())
		}
	}
	return map[string][]drawable{"components": components, "resources": resources, "grids": grids}, nil
}

// An axis is one field of the entities drawn.
type axis struct {
	field  value.Field
	column ecs.DynamicColumn
	values *floats
}

type points struct {
	Total  int    `json:"total"` // of which these are a sample
	X      floats `json:"x"`
	Y      floats `json:"y"`
	Colour floats `json:"colour"` // a field, or else the number of a group
	// Groups has the components of the tables met first. The number after the last stands for all others.
	Groups  [][]string `json:"groups"`
	Handles []byte     `json:"handles"` // slot and generation, in 32 bits each
}

func (s *session) viewPoints(p params) (any, error) {
	f, err := s.parseFilter(p["filter"])
	if err != nil {
		return nil, err
	}
	picture := &points{Handles: make([]byte, 0, 8*maxPoints)}
	var axes []axis
	for i, values := range []*floats{&picture.X, &picture.Y, &picture.Colour} {
		key := [...]string{"x", "y", "colour"}[i]
		if *values = make(floats, 0, maxPoints); key == "colour" && p[key] == "" {
			break
		}
		a, err := s.axisOf(f.query, p[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		a.values = values
		axes = append(axes, a)
	}
	for _, rows := range f.matches() {
		picture.Total += len(rows)
	}

	var tables []*archetype.Table
	chosen := make([]int32, 0, archetype.MaxBlockRows)
	for chunk, rows := range f.matches() {
		entities := chunk.Entities()
		chosen = sample(chosen[:0], entities, rows, picture.Total)
		chosen = chosen[:min(len(chosen), maxPoints-len(picture.X))]
		for _, a := range axes {
			*a.values = a.field.Floats(*a.values, a.column.Of(chunk), chosen)
		}
		for _, row := range chosen {
			picture.Handles = binary.LittleEndian.AppendUint64(picture.Handles, entities[row].Bits())
		}
		if len(axes) == 2 {
			// Chunks come table by table, so a table is either the last one met or a new one.
			t := s.core().Store().TableOf(entities[0])
			if n := len(tables); n <= maxGroups && (n == 0 || tables[n-1] != t) {
				tables = append(tables, t)
			}
			for range chosen {
				picture.Colour = append(picture.Colour, float64(len(tables)-1))
			}
		}
	}
	for _, t := range tables[:min(len(tables), maxGroups)] {
		picture.Groups = append(picture.Groups, s.describeTable(t).Components)
	}
	return picture, nil
}

// axisOf finds a field such as "Position.X", and makes q require its component.
func (s *session) axisOf(q *ecs.Query, text string) (axis, error) {
	k, path, err := s.componentIndex().cut(text)
	if err != nil {
		return axis{}, err
	}
	field, err := plottable(k.item.dynamic.Type(), k.name, path)
	if err != nil {
		return axis{}, err
	}
	return axis{field: field, column: k.item.dynamic.Read(q)}, nil
}

func plottable(t reflect.Type, name, path string) (value.Field, error) {
	field, err := value.Locate(t, name, path)
	if err == nil && !field.Plottable() {
		err = fmt.Errorf("%s%s is not a number", name, path)
	}
	return field, err
}

// sample appends a share of rows that leaves, of total, somewhat under maxPoints. It goes by
// a hash of the slot. So the same entities are drawn in step after step, wherever their
// rows move, and entities that were spawned on a lattice do not give stripes.
func sample(dst []int32, entities []ecs.Entity, rows []int32, total int) []int32 {
	if total <= maxPoints {
		return append(dst, rows...)
	}
	below := uint32(uint64(maxPoints*95/100) << 32 / uint64(total))
	for _, row := range rows {
		h := entities[row].Slot() * 0x9e3779b1
		if (h^h>>15)*0x85ebca6b < below {
			dst = append(dst, row)
		}
	}
	return dst
}
