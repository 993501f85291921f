package inspect

// The picture of entities as points, and the list of all that can be drawn.

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

const (
	maxPoints = 12_000
	maxGroups = 8 // tables that get a colour of their own
	maxFields = 64
)

// floats are sent as their little-endian bits, which JSON spells in base64. Its own numbers
// have no NaN or infinity, and are many times slower to write and to read.
type floats []byte

func roomFor(n int) floats { return make(floats, 0, 8*n) }

func (f *floats) add(values ...float64) {
	raw := *f
	for _, x := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
	}
	*f = raw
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
		components = appendDrawable(components, k.name, k.item.Type.Reflect())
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
	component *world.Component
	field     value.Field
	values    *floats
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
	picture := &points{X: roomFor(maxPoints), Y: roomFor(maxPoints), Colour: roomFor(maxPoints), Handles: make([]byte, 0, 8*maxPoints)}
	var axes []axis
	for i, values := range []*floats{&picture.X, &picture.Y, &picture.Colour} {
		key := [...]string{"x", "y", "colour"}[i]
		if key == "colour" && p[key] == "" {
			break
		}
		a, err := s.axisOf(p[key], values)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		axes, f.has = append(axes, a), append(f.has, a.component)
	}

	var sampled []blockRows
	var tables []*archetype.Table
	var read []float64
	sampled, picture.Total = sample(f)
	for _, b := range sampled {
		for _, a := range axes {
			read = a.field.Floats(read[:0], f.column(a.component, b.Block, b.rows), b.rows)
			a.values.add(read...)
		}
		// Blocks come table by table, so a table is either the last one met or a new one.
		if n := len(tables); n <= maxGroups && (n == 0 || tables[n-1] != b.Table()) {
			tables = append(tables, b.Table())
		}
		for _, row := range b.rows {
			picture.Handles = binary.LittleEndian.AppendUint64(picture.Handles, b.Entities()[row].Bits())
			if len(axes) == 2 {
				picture.Colour.add(float64(len(tables) - 1))
			}
		}
	}
	for _, t := range tables[:min(len(tables), maxGroups)] {
		picture.Groups = append(picture.Groups, s.describeTable(t).Components)
	}
	return picture, nil
}

// axisOf finds a field such as "Position.X".
func (s *session) axisOf(text string, values *floats) (axis, error) {
	k, path, err := s.componentIndex().cut(text)
	if err != nil {
		return axis{}, err
	}
	field, err := plottable(k.item.Type.Reflect(), k.name, path)
	return axis{k.item, field, values}, err
}

func plottable(t reflect.Type, name, path string) (value.Field, error) {
	field, err := value.Locate(t, name, path)
	if err == nil && !field.Plottable() {
		err = fmt.Errorf("%s%s is not a number", name, path)
	}
	return field, err
}

type blockRows struct {
	*archetype.Block
	rows []int32
}

// sample returns at most maxPoints of the rows that match, and the number of them all.
//
// The share to keep is known only once all are counted. But it can only fall, so one pass
// keeps what the count so far allows, and a second thins out that short list.
func sample(s *selection) (sampled []blockRows, total int) {
	var kept []int32
	for block, rows := range s.matches() {
		total += len(rows)
		kept = thin(kept[:0], block.Entities(), rows, total)
		sampled = append(sampled, blockRows{block, slices.Clone(kept)})
	}
	room := maxPoints
	for i, b := range sampled {
		rows := thin(b.rows[:0], b.Entities(), b.rows, total)
		sampled[i].rows = rows[:min(len(rows), room)]
		room -= len(sampled[i].rows)
	}
	return sampled, total
}

// thin appends the share of rows that leaves, of total, somewhat under maxPoints. It goes by
// a hash of the slot. So the same entities are drawn in step after step, wherever their
// rows move, and entities that were spawned on a lattice do not give stripes.
func thin(dst []int32, entities []ecs.Entity, rows []int32, total int) []int32 {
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
