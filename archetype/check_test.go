package archetype

import (
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
)

func TestCheckNoticesEachKindOfCorruption(t *testing.T) {
	// The table has blocks of 4, 4 and 2 rows. Slot 11 is reserved, and 12 is free.
	for _, c := range []struct {
		name, want string
		corrupt    func(f *fixture, t *Table)
	}{
		{"a wrong rank", "listed false", func(_ *fixture, t *Table) { t.rank = 5 }},
		{"a table listed twice", "has rank 0 at place 1", func(f *fixture, t *Table) { f.order = append(f.order, t) }},
		{"a wrong history", "history disagrees", func(f *fixture, _ *Table) { f.ranks.words[0]++ }},
		{"rows marked as none", "marked occupied false", func(f *fixture, t *Table) { f.vacate(t) }},
		{"a block of no table", "out of place", func(_ *fixture, t *Table) { t.blocks[1].table = nil }},
		{"a wrong block index", "out of place", func(_ *fixture, t *Table) { t.blocks[1].index = 0 }},
		{"a wrong block id", "out of place", func(_ *fixture, t *Table) { t.blocks[1].id = t.blocks[0].id }},
		{"more rows than room", "out of place", func(_ *fixture, t *Table) { t.tail.cap = 1 }},
		{"a gap between blocks", "out of place", func(_ *fixture, t *Table) { t.blocks[1].len-- }},
		{"an empty last block", "out of place", func(_ *fixture, t *Table) { t.tail.len = 0 }},
		{"a wrong tail", "tail is not the last", func(_ *fixture, t *Table) { t.tail = t.blocks[0] }},
		{"a record of another row", "record disagrees", func(f *fixture, _ *Table) { f.records[1].at++ }},
		{"a record of another generation", "record disagrees", func(f *fixture, _ *Table) { f.records[1].gen++ }},
		{"a missing array", "not indexed", func(f *fixture, t *Table) { f.number.setArray(t.tail.id, nil) }},
		{"a stale array", "not indexed", func(_ *fixture, t *Table) { t.tail.arrays[0] = t.blocks[0].arrays[0] }},
		{"an array too many", "components index", func(f *fixture, t *Table) { f.tag.setArray(t.tail.id, t.tail.entities) }},
		{"a pointer left behind", "not released", func(f *fixture, t *Table) { column.Slice[string](f.text.In(t.tail), 4)[3] = "x" }},
		{"a wrong count", "10 rows for 11", func(f *fixture, _ *Table) { f.live++ }},
		{"a lost block", "0 spare of 4", func(f *fixture, _ *Table) { f.blocks = append(f.blocks, &Block{}) }},
		{"a slot freed twice", "free list twice", func(f *fixture, _ *Table) { f.free = append(f.free, 12) }},
		{"slot 0 freed", "slot 0 is in the free list", func(f *fixture, _ *Table) { f.free = append(f.free, 0) }},
		{"a slot that does not exist", "slot 13 is in the free list", func(f *fixture, _ *Table) { f.free = append(f.free, 13) }},
		{"a living slot freed", "free is true", func(f *fixture, _ *Table) { f.free = append(f.free, 1) }},
		{"a retired slot freed", "free is true", func(f *fixture, _ *Table) { f.records[12].gen = 0 }},
		{"a retired slot reserved", "generation 0", func(f *fixture, _ *Table) { f.records[11].gen = 0 }},
		{"a lost slot", "free is false", func(f *fixture, _ *Table) { f.free = nil }},
		{"a living slot with no row", "11 slots alive", func(f *fixture, _ *Table) { f.free, f.records[12].at = nil, f.records[1].at }},
		{"a wrong count of reserved", "1 reserved", func(f *fixture, _ *Table) { f.pending++ }},
	} {
		f := newFixture(4)
		es := f.spawn(10)
		f.Reserve()
		f.Cancel(f.Reserve())
		f.verify(t, es)
		c.corrupt(f, f.TableOf(es[0]))
		if err := f.Check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: want %q, got %v", c.name, c.want, err)
		}
	}
}
