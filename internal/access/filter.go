package access

import (
	"iter"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/mask"
)

// FilterOf returns a filter for the entities that have c, whose chunks hold its values.
func FilterOf(s *archetype.Store, c *archetype.Component) *archetype.Filter {
	f := s.NewFilter(func(m mask.Mask) bool { return c.Toggled() || m.Has(c.ID()) })
	if c.Toggled() {
		f.Require(c)
		f.Take(c)
	}
	return f
}

// Chunks yields the rows that f selects, in order. The loop must not change the store.
func Chunks(f *archetype.Filter) iter.Seq[archetype.Chunk] {
	return func(yield func(archetype.Chunk) bool) {
		f.Blocks()
		for i := 0; i < f.NumChunks() && yield(f.ChunkAt(i)); i++ {
		}
	}
}
