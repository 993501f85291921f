package world_test

// This file is a whole kind of side state, and the model for a new one: an entity
// may be led by another, and then dies with it and is cloned with its tree.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

var leashKind = world.Register("leashes", func(w *world.World) *leashes { return &leashes{world: w} })

func leashesOf(w *ecs.World) *leashes { return leashKind.Of((*world.World)(w)) }

const leashBytes = 16

// leaders maps each entity that is led to its leader.
type leaders map[ecs.Entity]ecs.Entity

func (l leaders) led() []ecs.Entity {
	return slices.SortedFunc(maps.Keys(l), func(a, b ecs.Entity) int { return cmp.Compare(a.Bits(), b.Bits()) })
}

func (l leaders) check(alive func(ecs.Entity) bool) error {
	for _, e := range l.led() {
		if !alive(e) || !alive(l[e]) {
			return checkpoint.Invalid("the leash from %v to %v has a dead end", e, l[e])
		}
	}
	return nil
}

type leashes struct {
	world *world.World
	held  leaders
}

func (s *leashes) FollowsEntities() bool   { return true }
func (s *leashes) AddOrphans(*world.Batch) {}
func (s *leashes) Check() error            { return s.held.check(s.world.Store().Alive) }

func (s *leashes) AddDependents(b *world.Batch, newest []ecs.Entity) bool {
	for _, e := range s.held.led() {
		if slices.Contains(newest, s.held[e]) {
			b.Add(e)
		}
	}
	return false
}

func (s *leashes) Forget(entities []ecs.Entity) {
	for _, e := range entities {
		delete(s.held, e)
	}
}

func (s *leashes) Clone(c *world.Copies) {
	for _, e := range c.Members() {
		leader, led := s.held[e]
		for i := 0; led && i < len(c.Of(e.Slot())); i++ {
			if twin := c.Of(e.Slot())[i]; c.Has(leader.Slot()) {
				s.held[twin] = c.Of(leader.Slot())[i]
			} else {
				s.held[twin] = leader
			}
		}
	}
}

func (s *leashes) Extract(x *world.Extraction) {
	for led, e := range x.Members() {
		if leader := x.Index(s.held[e].Slot()); leader >= 0 {
			into := leashKind.Of(x.For)
			x.OnSpawn(func(instance []ecs.Entity) {
				if into.held == nil {
					into.held = leaders{}
				}
				into.held[instance[led]] = instance[leader]
			})
		}
	}
}

func (s *leashes) Compact() {
	if len(s.held) == 0 {
		s.held = nil
	}
}

func (s *leashes) Measure(add func(*world.Component, int, int)) {
	add(nil, leashBytes*len(s.held), leashBytes*len(s.held))
}

func (s *leashes) Capture(checkpoint.Part) checkpoint.Part { return &savedLeashes{s.held} }

func (s *leashes) Read(r *checkpoint.Reader) checkpoint.Part {
	p := &savedLeashes{leaders{}}
	for list := r.Entities(); len(list) >= 2; list = list[2:] {
		p.leaders[list[0]] = list[1]
	}
	r.Fail(p.check(r.Alive))
	return p
}

func (s *leashes) Import(m *checkpoint.Importer, v jsondoc.Value) checkpoint.Part {
	p := &savedLeashes{leaders{}}
	for e, leader := range v.Entries() {
		p.leaders[m.Entity(e)] = m.Entity(leader)
	}
	m.Later(func() { v.Fail(p.check(m.Alive)) })
	return p
}

func (s *leashes) Prepare(p checkpoint.Part, _ bool) (checkpoint.Part, error) { return p, nil }

func (s *leashes) Install(p checkpoint.Part, _ bool) {
	if s.held = nil; p != nil {
		s.held = maps.Clone(p.(*savedLeashes).leaders)
	}
}

type savedLeashes struct{ leaders }

func (p *savedLeashes) Compile(*checkpoint.State) error { return nil }
func (p *savedLeashes) Empty() bool                     { return len(p.leaders) == 0 }

func (p *savedLeashes) Own() error {
	p.leaders = maps.Clone(p.leaders)
	return nil
}

func (p *savedLeashes) Write(w *wire.Writer) {
	var list []ecs.Entity
	for _, e := range p.led() {
		list = append(list, e, p.leaders[e])
	}
	checkpoint.WriteEntities(w, list)
}

func (p *savedLeashes) Export(x *checkpoint.Exporter) {
	x.List("{}", "", func() {
		for _, e := range p.led() {
			x.Member("", e.String())
			x.Handle(p.leaders[e])
		}
	})
}

func (p *savedLeashes) Diff(d *checkpoint.Differ, other checkpoint.Part) {
	theirs, both := other.(*savedLeashes).leaders, leaders{}
	maps.Copy(both, p.leaders)
	maps.Copy(both, theirs)
	for _, e := range both.led() {
		d.Note(checkpoint.Difference{Entity: e, Name: "leashes"}, fmt.Sprint(p.leaders[e]), fmt.Sprint(theirs[e]))
	}
}
