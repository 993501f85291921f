package relation

import (
	"fmt"
	"sync"

	"github.com/colonnade-ecs/colonnade/internal/side/relation/links"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A side is all the relations of one world.
type side struct {
	world     *world.World
	mu        sync.Mutex  // held to add a relation
	relations []*Relation // by name, so that no order depends on ids; replaced, never edited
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
		for _, e := range c.Members() {
			copies := c.Of(e.Slot())
			if target := r.Links.Target(e.Slot()); target != 0 && !c.Has(target) {
				for _, source := range copies {
					r.Links.Link(source.Slot(), target)
				}
			}
			for original := r.Links.First(e.Slot()); original != 0; original = r.Links.Next(original) {
				for i, source := range c.Of(original) {
					r.Links.Link(source.Slot(), copies[i].Slot())
				}
			}
		}
	}
}

func (s *side) Compact() {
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
