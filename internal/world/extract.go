package world

// This file makes scenes. Both ways to one end in the same step, which copies some members
// out of a world: for a captured tree that is the world itself, and for JSON it is a
// scratch world that the text was loaded into. So a side has only to say how its state is
// extracted, and a scene can hold whatever ImportJSON can.

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// An Extraction is a scene in the making.
type Extraction struct {
	// For is the world that the scene will be spawned into. It need not be the one that
	// the members are in.
	For *World

	from      *World
	batch     Batch
	scene     *Scene
	markers   map[int][]*Component // of For, by the index of the member
	fits      []func(instance []Entity)
	templater *codec.Templater
	err       error
}

// Members returns the entities. The caller must not change the slice.
func (x *Extraction) Members() []Entity { return x.batch.members }

// Index returns the index of the member in slot, or -1.
func (x *Extraction) Index(slot uint32) int { return x.batch.index(slot) }

// Mark has the member with index i spawned with marker, which is a component of x.For.
func (x *Extraction) Mark(i int, marker *Component) { x.markers[i] = append(x.markers[i], marker) }

// OnSpawn has connect called with each instance's entities, in the order of Members,
// once they all are alive and before any observer runs.
func (x *Extraction) OnSpawn(connect func(instance []Entity)) {
	x.scene.connects = append(x.scene.connects, connect)
}

// OnFit is OnSpawn for calls of [Fitting.Fit]. They come after all else, so that the
// world is valid even if one panics.
func (x *Extraction) OnFit(fit func(instance []Entity)) { x.fits = append(x.fits, fit) }

// Prepare turns the value of type t at dst, which was copied from the world by
// assignment, into one that the scene may keep. If it cannot be saved, making the scene
// fails. Each instance takes a copy by assignment, and passes it to the Fitting.
func (x *Extraction) Prepare(t *column.Type, dst column.Pointer) Fitting {
	saved, varies := checkpoint.Type{Column: t}, false
	if x.err == nil {
		x.err = saved.Compile()
	}
	if x.err == nil {
		varies, x.err = x.templater.Prepare(saved.Codec, codec.At(dst))
	}
	if !varies {
		return Fitting{}
	}
	return Fitting{saved.Codec}
}

// A Fitting makes a copy of one of a scene's values an instance's own.
type Fitting struct {
	codec *codec.Type // nil if assignment was enough
}

// Fit gives the value at dst slices and maps of its own, and the instance's handles. It
// panics if a marshaler refuses a value that it accepted when the scene was made.
func (f Fitting) Fit(dst column.Pointer, instance []Entity) {
	if f.codec == nil {
		return
	}
	if err := f.codec.Instantiate(codec.At(dst), codec.MembersOf(instance)); err != nil {
		panic(Misuse("spawning a scene: %w", err))
	}
}

// CaptureScene returns a scene of root and its dependents, whose ids are their handles.
// It only reads the world.
func (w *World) CaptureScene(root Entity) (*Scene, error) {
	if !w.store.Alive(root) {
		return nil, fmt.Errorf("root %v: %w", root, ErrDead)
	}
	tree := Batch{members: []Entity{root}}
	w.addDependents(&tree)
	members := make([]checkpoint.Member, len(tree.members))
	for i, e := range tree.members {
		members[i] = checkpoint.Member{Entity: e, ID: e.String(), HasID: true}
	}
	return w.extract(w, members)
}

// ReadScene returns the scene that text describes. The options are those of [World.Load].
func (w *World) ReadScene(text []byte, lossy bool, budget *wire.Budget) (*Scene, error) {
	var members []checkpoint.Member
	state, err := w.read(lossy, budget, func(t *checkpoint.Target) (state *checkpoint.State, err error) {
		for i, side := range w.Sides() {
			if _, passedOver := side.(Bookkeeping); !passedOver && !side.FollowsEntities() {
				t.Loaders[kinds[i].name] = checkpoint.NotInScenes{}
			}
		}
		state, members, err = checkpoint.ReadScene(text, t)
		return state, err
	})
	if err != nil {
		return nil, err
	}
	blockRows, _ := w.store.BlockFor(archetype.MaxBlockRows)
	scratch := New(Config{BlockRows: blockRows}, w.builtins)
	if err := scratch.adopt(state); err != nil {
		return nil, err
	}
	return w.extract(scratch, members)
}

// extract returns a scene for w of members, which are alive in from.
func (w *World) extract(from *World, members []checkpoint.Member) (*Scene, error) {
	s := &Scene{world: w, members: make([]member, len(members)), ids: map[string]int{}}
	x := &Extraction{For: w, from: from, scene: s, markers: map[int][]*Component{}}
	x.templater = codec.NewTemplater(func(bits uint64) (index int, stays bool) {
		if e := archetype.EntityOf(bits); from.store.Alive(e) {
			return x.Index(e.Slot()), from == w
		}
		return -1, from == w
	})
	for i, m := range members {
		x.batch.members = append(x.batch.members, m.Entity)
		s.standIns = append(s.standIns, archetype.EntityOf(uint64(i+1)))
		if i == 0 || m.HasID {
			s.named = append(s.named, i)
		}
		if m.HasID {
			s.ids[m.ID] = len(s.named) - 1
		}
	}
	if _, taken := s.ids[""]; !taken && len(members) > 0 {
		s.ids[""] = 0
	}
	for _, side := range from.Sides() {
		side.Extract(x)
	}
	s.connects = append(s.connects, x.fits...)
	for i := 0; i < len(members) && x.err == nil; i++ {
		x.extractRow(i)
	}
	if x.err != nil {
		return nil, x.err
	}
	return s, nil
}

// extractRow copies the components of the member with index i.
func (x *Extraction) extractRow(i int) {
	e, components := x.batch.members[i], x.markers[i]
	values := map[*Component]column.Pointer{}
	for _, c := range x.from.ComponentsOn(e) {
		if c.role != asMarker {
			own := x.counterpart(c)
			components, values[own] = append(components, own), c.at(e)
		}
	}
	slices.SortFunc(components, ByName)
	shape := x.For.shapeOf(components)
	row := reflect.New(shape.layout).UnsafePointer()
	x.scene.members[i] = member{shape.bundle, row}
	for k, c := range components {
		if c.Type.Size() == 0 {
			continue
		}
		// Safety: row was allocated with that layout, whose field k has the type of c.
		dst := column.At(row, shape.layout.Field(k).Offset, 1)
		c.Type.Copy(dst, values[c], 1)
		if f := x.Prepare(c.Type, dst); f.codec != nil {
			x.scene.varying = append(x.scene.varying, varying{i, c, f})
		}
	}
}

// counterpart returns the component of x.For that c, which is no marker, stands for.
func (x *Extraction) counterpart(c *Component) *Component {
	if c.defined {
		return x.For.Named(c.Name)
	}
	return x.For.ComponentOf(c.Type.Reflect()).AsData("ReadScene")
}

// A shape is a bundle that was made at run time: the components of a scene's member.
type shape struct {
	bundle *archetype.Bundle
	layout reflect.Type // a struct with a field for each component
}

// shapeOf returns the one shape for a list of components.
func (w *World) shapeOf(components []*Component) *shape {
	var key []byte
	for _, c := range components {
		key = binary.AppendUvarint(key, uint64(c.ID()))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.shapes[string(key)]; s != nil {
		return s
	}
	parts, fields := make([]reflect.StructField, len(components)), make([]archetype.Field, len(components))
	for k, c := range components {
		parts[k] = reflect.StructField{Name: "C" + strconv.Itoa(k), Type: c.Type.Reflect()}
	}
	layout := reflect.StructOf(parts)
	for k, c := range components {
		fields[k] = archetype.Field{Component: c.Stored, Offset: layout.Field(k).Offset}
	}
	return remember(&w.shapes, string(key), &shape{archetype.NewBundle(fields...), layout})
}
