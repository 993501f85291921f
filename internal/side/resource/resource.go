// Package resource is the side that keeps the values of which a world has just one.
//
// Users hold a resource's address, so loading writes into it and never replaces it.
// A resource whose saved part is zero is the same as one that the world has never
// met, and is left out of checkpoints.
package resource

import (
	"reflect"
	"slices"
	"sync"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

var kind = world.Register(checkpoint.ResourcesName, func(w *world.World) *side { return &side{world: w} })

// A Resource is the one value of its type in a world.
type Resource struct {
	access.Resource
	name  string      // the stable name
	codec *codec.Type // from Prepare to Install; nil if the type cannot be saved
}

type side struct {
	world.Standalone
	world     *world.World
	mu        sync.Mutex
	resources []*Resource // in the order met
	byType    map[reflect.Type]*Resource
}

// Of returns w's resource of type t, which starts as zero.
func Of(w *world.World, t reflect.Type) *Resource { return kind.Of(w).resourceOf(t) }

// All returns every resource that w has met. The caller must not change the slice.
func All(w *world.World) []*Resource { return kind.Of(w).all() }

func (s *side) resourceOf(t reflect.Type) *Resource {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.byType[t]
	if r == nil {
		typ := column.TypeOf(t)
		r = &Resource{Resource: access.Resource{Label: t.String(), Type: typ, Value: typ.New(1, 0)}, name: s.world.StableName(t)}
		if s.byType == nil {
			s.byType = map[reflect.Type]*Resource{}
		}
		s.resources, s.byType[t] = append(s.resources, r), r
	}
	return r
}

func (s *side) all() []*Resource {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.resources
}

func (r *Resource) view() entry { return entry{checkpoint.Type{Name: r.name, Column: r.Type}, r.Value} }

func (s *side) Capture(reuse checkpoint.Part) checkpoint.Part {
	p, ok := reuse.(*saved)
	if !ok {
		p = new(saved)
	}
	clear(p.entries)
	p.entries = p.entries[:0]
	for _, r := range s.all() {
		p.entries = append(p.entries, r.view())
	}
	return p
}

func (s *side) Prepare(part checkpoint.Part, borrowed bool) (checkpoint.Part, error) {
	p := part.(*saved)
	if p.keep {
		return p, nil
	}
	for _, r := range s.resources {
		e := r.view()
		if err := e.compileLive(); err != nil {
			return nil, err
		}
		r.codec = e.Codec
	}
	if !borrowed || !slices.ContainsFunc(p.entries, func(e entry) bool { return e.Codec.Deep() }) {
		return p, nil
	}
	copied := &saved{entries: slices.Clone(p.entries)}
	return copied, copied.Own()
}

// Install takes shared fields from a snapshot. A file has none, so then they stay.
func (s *side) Install(part checkpoint.Part, borrowed bool) {
	p := part.(*saved)
	if p.keep {
		return
	}
	for _, r := range s.resources {
		if r.codec != nil {
			r.codec.Clear(codec.At(r.Value), borrowed)
		}
	}
	for _, e := range p.entries {
		e.Codec.Assign(codec.At(s.resourceOf(e.Column.Reflect()).Value), codec.At(e.value), borrowed)
	}
}
