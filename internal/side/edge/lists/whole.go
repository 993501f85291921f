package lists

// This file has what is done to all the lists at once.

import (
	"fmt"
	"iter"
	"maps"

	"github.com/colonnade-ecs/colonnade/column"
)

// The sizes of the parts. Those of the maps' entries are without the maps' spare room.
const (
	keyBytes     = 4
	ownerBytes   = 4
	headBytes    = 8
	segmentBytes = 24
	indexBytes   = 16
)

// Bytes returns the memory that the entries need, and the memory that l holds.
func (l *Lists) Bytes() (used, reserved int) {
	entryBytes := keyBytes + l.typ.Size()
	reserved = l.heads.Cap()*headBytes + cap(l.segments)*segmentBytes + len(l.index)*indexBytes
	for i := range l.shelves {
		s := &l.shelves[i]
		reserved += len(s.pages) << s.shift * (s.capacity*entryBytes + ownerBytes)
	}
	return l.len * entryBytes, reserved
}

// Compact lays the lists out anew in the order of their slots, each in the least room.
func (l *Lists) Compact() {
	packed := New(l.typ)
	for slot := range l.Slots() {
		n := l.Len(slot)
		for key, value := range l.Entries(slot, 0) {
			l.typ.Copy(packed.Append(slot, key, n), value, 1)
		}
		if l.heads.Get(slot).flags != 0 { // the hints outlast this, and entries of segments may have moved up
			packed.heads.At(slot).flags |= shifted
		}
	}
	*l = packed
}

// CopyFrom makes l equal to src, which has the same type, in the memory that l has.
// Values are copied as by assignment.
func (l *Lists) CopyFrom(src *Lists) {
	l.heads.CopyFrom(&src.heads)
	for i := range l.shelves {
		l.shelves[i].copyFrom(&src.shelves[i], l.typ)
	}
	l.len, l.unused, l.segments = src.len, src.unused, append(l.segments[:0], src.segments...)
	if len(src.chains) == 0 {
		l.chains, l.index = nil, nil
		return
	}
	if l.index == nil {
		l.chains, l.index = map[uint32]chain{}, make(map[entry]place, len(src.index))
	}
	clear(l.chains)
	clear(l.index)
	maps.Copy(l.chains, src.chains)
	maps.Copy(l.index, src.index)
}

func (s *shelf) copyFrom(src *shelf, t *column.Type) {
	s.rooms = src.rooms
	s.trim()
	for len(s.pages) < s.pagesInUse() {
		s.addPage(t)
	}
	for i, p := range s.pages {
		if i >= s.pagesInUse() {
			t.Release(p.values, len(p.keys))
			continue
		}
		copy(p.keys, src.pages[i].keys)
		copy(p.owners, src.pages[i].owners)
		t.Copy(p.values, src.pages[i].values, len(p.keys))
	}
}

// Pages yields the arrays that hold all the values, with their lengths. Between the
// values of entries lie others that are zero or, if the type has no pointers, stale.
func (l *Lists) Pages() iter.Seq2[column.Pointer, int] {
	return func(yield func(column.Pointer, int) bool) {
		for i := range l.shelves {
			s := &l.shelves[i]
			for _, p := range s.pages[:s.pagesInUse()] {
				if !yield(p.values, len(p.keys)) {
					return
				}
			}
		}
	}
}

// Check verifies that rooms and runs name each other, that every key is found where it
// lies, and hence lies there alone, and that the counts are right.
func (l *Lists) Check() error {
	rooms := 0
	for i := range l.shelves {
		s := &l.shelves[i]
		for room := range s.rooms {
			p, k := s.locate(room)
			if r := l.runOf(p.owners[k]); r.room != room || int(r.shelf) != i || r.len == 0 || int(r.len) > s.capacity {
				return fmt.Errorf("room %d for %d entries is not that of its owner", room, s.capacity)
			}
		}
		rooms += int(s.rooms)
	}
	total, indexed := 0, 0
	seen := map[uint32]uint32{} // the last slot in whose list each key was met
	for slot := range l.Slots() {
		n := 0
		for keys, values := range l.Runs(slot) {
			for i, key := range keys {
				if found, _ := l.Find(slot, key, HintFor(n+i)); found != l.value(values, i) || seen[key] == slot+1 {
					return fmt.Errorf("the list of slot %d has %d twice, or where it is not sought", slot, key)
				}
				seen[key] = slot + 1
			}
			n, rooms = n+len(keys), rooms-1
		}
		if n != l.Len(slot) {
			return fmt.Errorf("the list of slot %d has %d entries and counts %d", slot, n, l.Len(slot))
		}
		total, indexed = total+n, indexed+l.chains[slot].len
	}
	if total != l.len || indexed != len(l.index) || rooms != 0 {
		return fmt.Errorf("%d entries listed and %d counted, %d in segments and %d indexed, %d rooms astray", total, l.len, indexed, len(l.index), rooms)
	}
	return nil
}
