package lists

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
)

// A twin is Lists beside slices that must agree with them. A key's value is valueOf(key).
type twin[T comparable] struct {
	*testing.T
	Lists
	valueOf func(uint32) T
	keys    [4][]uint32
	hints   map[entry]Hint
}

func newTwin[T comparable](t *testing.T, valueOf func(uint32) T) *twin[T] {
	return &twin[T]{T: t, Lists: New(column.TypeOf(reflect.TypeFor[T]())), valueOf: valueOf, hints: map[entry]Hint{}}
}

func (w *twin[T]) add(slot, key uint32) {
	if _, has := w.hints[entry{slot, key}]; !has {
		w.hints[entry{slot, key}] = HintFor(w.Len(slot))
		*column.As[T](w.Append(slot, key, 0)) = w.valueOf(key)
		w.keys[slot] = append(w.keys[slot], key)
	}
}

func (w *twin[T]) remove(slot, key uint32) {
	hint, has := w.hints[entry{slot, key}]
	if w.Remove(slot, key, hint) != has {
		w.Fatalf("removing %d from slot %d did not report %v", key, slot, has)
	}
	delete(w.hints, entry{slot, key})
	if i := slices.Index(w.keys[slot], key); i >= 0 {
		w.keys[slot] = slices.Delete(w.keys[slot], i, i+1)
	}
}

func (w *twin[T]) compare(skip int) {
	if err := w.Check(); err != nil {
		w.Fatal(err)
	}
	for slot, keys := range w.keys {
		var got []uint32
		for key, value := range w.Entries(uint32(slot), skip) {
			if found, _ := w.Find(uint32(slot), key, w.hints[entry{uint32(slot), key}]); found != value || *column.As[T](value) != w.valueOf(key) {
				w.Fatalf("key %d of slot %d is not found by its first hint, or has the value %v", key, slot, *column.As[T](value))
			}
			var found [Batch]column.Pointer
			if w.FindInEach(&found, []uint32{uint32(slot)}, key, []Hint{w.hints[entry{uint32(slot), key}]}); found[0] != value {
				w.Fatalf("key %d of slot %d is not found in a batch", key, slot)
			}
			got = append(got, key)
		}
		if want := keys[min(skip, len(keys)):]; !slices.Equal(got, want) {
			w.Fatalf("slot %d has %v\nwant %v", slot, got, want)
		}
	}
}

func playTwin[T comparable](t *testing.T, valueOf func(uint32) T) {
	r, w, spare, longest := rand.New(rand.NewPCG(1, 2)), newTwin(t, valueOf), newTwin(t, valueOf), 0
	for range 120 {
		slot, n := r.Uint32N(uint32(len(w.keys))), 1<<r.IntN(11)
		switch keys := w.keys[slot]; r.IntN(12) {
		case 0:
			for _, key := range keys {
				delete(w.hints, entry{slot, key})
			}
			w.Clear(slot)
			w.keys[slot] = nil
		case 1:
			w.Compact()
		case 2:
			spare.CopyFrom(&w.Lists)
			w.Lists, spare.Lists = spare.Lists, w.Lists
		case 3, 4, 5: // a stretch, which empties whole runs
			for _, key := range slices.Clone(keys[r.IntN(2)*r.IntN(len(keys)+1):]) {
				if w.remove(slot, key); r.IntN(n) == 0 {
					break
				}
			}
		case 6:
			for range n {
				w.remove(slot, r.Uint32N(2000))
			}
		default:
			for range n {
				w.add(slot, r.Uint32N(2000))
			}
		}
		w.compare(r.IntN(2) * r.IntN(600))
		longest = max(longest, len(w.keys[slot]))
	}
	if longest < 4*MaxRun {
		t.Errorf("the longest list had only %d entries", longest)
	}
}

func TestListsAgreeWithSlices(t *testing.T) {
	t.Run("plain", func(t *testing.T) { playTwin(t, func(key uint32) [3]uint16 { return [3]uint16{uint16(key), 1, 2} }) })
	t.Run("pointers", func(t *testing.T) { playTwin(t, func(key uint32) string { return strconv.Itoa(int(key)) }) })
	t.Run("no values", func(t *testing.T) { playTwin(t, func(uint32) struct{} { return struct{}{} }) })
}

func TestHintsOutlastRemovalsAndCompacting(t *testing.T) {
	for name, c := range map[string]struct{ added, from, to uint32 }{
		"the first of a few":     {5, 0, 1},
		"the last of a few":      {5, 4, 5},
		"the whole first run":    {MaxRun + 5, 0, MaxRun},
		"the end of a first run": {MaxRun + 5, MaxRun - 9, MaxRun},
		"all segments":           {MaxRun + 5, MaxRun - 2, MaxRun + 5},
	} {
		t.Run(name, func(t *testing.T) {
			w := newTwin(t, func(key uint32) uint32 { return key })
			for key := range c.added {
				w.add(1, key)
			}
			for key := c.to; key > c.from; key-- {
				w.remove(1, key-1)
			}
			for key := range uint32(3) {
				w.add(1, 1000+key)
				w.compare(0)
				w.Compact()
				w.compare(0)
			}
		})
	}
}

func TestAShelfTooLargeForTheCacheIsReadToItsLastRoom(t *testing.T) {
	const slots = cachedPlaces/2 + 3
	w := newTwin(t, func(key uint32) uint32 { return key })
	for slot := range uint32(slots) {
		*column.As[uint32](w.Append(slot, slot+1, 2)) = slot + 2
	}
	for slot := range uint32(slots) {
		if keys, values, _ := w.First(slot); len(keys) != 1 || keys[0] != slot+1 || *column.As[uint32](values) != slot+2 {
			t.Fatalf("slot %d has the keys %v, or another's value", slot, keys)
		}
	}
}

func TestMemoryFollowsTheEntries(t *testing.T) {
	const slots, each = 4000, 11
	w := newTwin(t, func(key uint32) uint32 { return key })
	for key := range uint32(each) { // all lists pass through every size together
		for slot := range uint32(slots) {
			w.Append(slot, key, 0)
		}
	}
	if used, reserved := w.Bytes(); reserved > used*8/5 {
		t.Errorf("%d bytes are held for %d", reserved, used)
	}
	for key := range uint32(20 * MaxRun) {
		w.Append(slots, key, 0)
	}
	for slot := range uint32(slots + 1) {
		w.Clear(slot)
	}
	if _, reserved := w.Bytes(); reserved > len(capacities)*pageBytes || w.index != nil {
		t.Errorf("%d bytes are held for no entry, or the index is", reserved)
	}
	w.Compact()
	if _, reserved := w.Bytes(); reserved != 0 {
		t.Errorf("%d bytes are held after Compact", reserved)
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(*Lists){
		"a count":         func(l *Lists) { l.len++ },
		"a room":          func(l *Lists) { l.heads.At(1).room++ },
		"a chain's count": func(l *Lists) { c := l.chains[1]; c.len++; l.chains[1] = c },
		"the index":       func(l *Lists) { delete(l.index, entry{1, MaxRun}) },
		"a key twice":     func(l *Lists) { l.Append(2, 7, 0); l.Append(2, 7, 0) },
	} {
		w := newTwin(t, func(uint32) bool { return true })
		for key := range uint32(MaxRun + 5) {
			w.add(1, key)
		}
		if damage(&w.Lists); w.Check() == nil {
			t.Errorf("damage to %s is not found", name)
		}
	}
}
