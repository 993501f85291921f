package edge

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

var kind = world.Register("edges", func(w *world.World) *side { return &side{world: w} })

// A side is all the networks of one world.
type side struct {
	world    *world.World
	mu       sync.Mutex // held to add a network
	networks []*Network // by name; replaced, never edited
	copier   copier
}

// All returns a network for each type of edge that w has met, by name. The caller must
// not change the slice.
func All(w *world.World) []*Network { return kind.Peek(w).all() }

func (s *side) all() []*Network {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.networks
}

func (s *side) networkOf(t reflect.Type) *Network {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.networks, func(n *Network) bool { return n.Type.Reflect() == t }); i >= 0 {
		return s.networks[i]
	}
	typ := column.TypeOf(t)
	n := &Network{Name: s.world.StableName(t), Store: s.world.Store(), graph: newGraph(typ), world: s.world}
	n.Edges = access.Edges{Label: t.String(), Type: typ, EachRun: n.eachRun}
	s.networks = append(slices.Clip(s.networks), n)
	slices.SortStableFunc(s.networks, func(a, b *Network) int { return cmp.Compare(a.Name, b.Name) })
	return n
}

func (s *side) FollowsEntities() bool { return true }

// AddDependents and AddOrphans have nothing to add: an edge takes nothing along when it goes.
func (s *side) AddDependents(*world.Batch, []entity) bool { return false }
func (s *side) AddOrphans(*world.Batch)                   {}

func (s *side) Forget(entities []entity) {
	for _, n := range s.networks {
		before := n.len()
		for i := 0; n.len() > 0 && i < len(entities); i++ {
			n.isolate(entities[i].Slot())
		}
		if n.len() != before {
			n.Version++
		}
	}
}

func (s *side) Clone(c *world.Copies) {
	for _, n := range s.networks {
		if n.len() > 0 {
			s.copier.copy(n, c)
		}
	}
}

func (s *side) Compact() {
	s.copier = copier{}
	for _, n := range s.networks {
		n.out.Compact()
		n.in.Compact()
		n.Version++
	}
}

func (s *side) Check() error {
	for _, n := range s.all() {
		if err := n.check(func(slot uint32) bool { return n.Store.InSlot(slot) != entity{} }); err != nil {
			return fmt.Errorf("edges %s: %w", n.Label, err)
		}
		if !n.Recycled && n.hasRecycled() {
			return fmt.Errorf("edges %s: an end in a recycled slot has gone unnoticed", n.Label)
		}
	}
	return nil
}

func (s *side) Measure(add func(*world.Component, int, int)) {
	for _, n := range s.all() {
		used, reserved := n.Bytes()
		add(nil, used, reserved)
	}
}
