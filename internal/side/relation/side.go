package relation

import (
	"fmt"
	"sync"

	"github.com/colonnade-ecs/colonnade/internal/base/paged"
	"github.com/colonnade-ecs/colonnade/internal/side/relation/links"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A side is all the relations of one world.
type side struct {
	world     *world.World
	mu        sync.Mutex  // held to add a relation
	relations []*Relation // by name, so that no order depends on ids; replaced, never edited

	inner paged.Array[uint32] // during Clone, by slot: how many of its sources are members too
}

// all returns the relations, for a caller that may run beside the making of handles.
func (s *side) all() []*Relation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.relations
}

func (s *side) FollowsEntities() bool { return true }

// AddDependents adds the sources of cascading relations. Two such relations together
// may form a cycle, which ends because a batch takes no entity twice.
func (s *side) AddDependents(b *world.Batch, newest []entity) (mayOrphan bool) {
	for _, e := range newest {
		for _, r := range s.relations {
			source := r.Links.First(e.Slot())
			mayOrphan = mayOrphan || source != 0 && !r.cascade
			for ; source != 0 && r.cascade; source = r.Links.Next(source) {
				b.Add(r.Store.InSlot(source))
			}
		}
	}
	return mayOrphan
}

func (s *side) AddOrphans(b *world.Batch) {
	for _, r := range s.relations {
		if r.cascade || r.Links.Len() == 0 {
			continue
		}
		for _, e := range b.Members() {
			for source := r.Links.First(e.Slot()); source != 0; source = r.Links.Next(source) {
				if !b.Has(source) {
					b.Orphan(r.Store.InSlot(source), r.Marker)
				}
			}
		}
	}
}

// Forget cuts the links from entities. Each link to them is from one of them or from an orphan.
func (s *side) Forget(entities []entity) {
	for _, r := range s.relations {
		for i := 0; r.Links.Len() > 0 && i < len(entities); i++ {
			r.Links.Unlink(entities[i].Slot())
		}
	}
}

// Clone points a link that leaves the batch at the same target, and one within it
// at the target's copy. The latter go target by target, which keeps the order of sources.
func (s *side) Clone(c *world.Copies) {
	for _, r := range s.relations {
		if r.Links.Len() == 0 {
			continue
		}
		for _, e := range c.Members() {
			switch target := r.Links.Target(e.Slot()); {
			case target == 0:
			case c.Has(target):
				*s.inner.At(target)++
			default:
				for _, source := range c.Of(e.Slot()) {
					r.Links.Link(source.Slot(), target)
				}
			}
		}
		for _, e := range c.Members() {
			if target := r.Links.Target(e.Slot()); s.inner.Get(target) != 0 {
				count := s.inner.At(target)
				r.cloneSources(c, e.Slot(), int(*count))
				*count = 0
			}
		}
	}
}

// cloneSources links the copies of the count members that have the same target as
// the member one. That target may have any number of other sources, so the search
// for the oldest goes outward from one, and ends when it has met them all.
func (r *Relation) cloneSources(c *world.Copies, one uint32, count int) {
	oldest := one
	for older, newer, met := one, one, 1; met < count; {
		if older = r.Links.Previous(older); c.Has(older) {
			oldest, met = older, met+1
		}
		if newer = r.Links.Next(newer); c.Has(newer) {
			met++
		}
	}
	targets := c.Of(r.Links.Target(one))
	for original := oldest; count > 0; original = r.Links.Next(original) {
		if !c.Has(original) {
			continue
		}
		for i, source := range c.Of(original) {
			r.Links.Link(source.Slot(), targets[i].Slot())
		}
		count--
	}
}

func (s *side) Compact() {
	s.inner.Compact()
	for _, r := range s.relations {
		r.Links.Compact()
	}
}

func (s *side) Check() error {
	for _, r := range s.all() {
		if err := r.check(); err != nil {
			return fmt.Errorf("relation %s: %w", r.Marker.Label, err)
		}
	}
	return nil
}

func (s *side) Measure(add func(*world.Component, int, int)) {
	for _, r := range s.all() {
		add(r.Marker, links.NodeBytes*r.Links.Len(), r.Links.Bytes())
	}
}
