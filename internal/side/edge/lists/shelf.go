package lists

import (
	"math/bits"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
)

// MaxRun is the most entries that lie together in memory.
const MaxRun = 256

// capacities lists the sizes of room that a run can have. Each has a shelf.
var capacities = [...]int{1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, MaxRun}

// pageBytes is about the most that a page takes, unless one room alone takes more.
const pageBytes = 16 << 10

// A shelf holds rooms of one capacity, in pages. As with the rows of a table, the
// last room fills the gap that another leaves. So lists that grow leave no holes behind.
type shelf struct {
	pages    []page
	rooms    uint32 // in use
	shift    uint8  // a page has 1<<shift rooms
	capacity int
}

// A page has an owner for each room, and a key and a value for each place in a room.
// Values with pointers are zero in the places that are not in use.
type page struct {
	keys   []uint32
	values column.Pointer
	owners []owner
}

func newShelf(capacity int, t *column.Type) shelf {
	rooms := max(pageBytes/(capacity*(keyBytes+t.Size())+ownerBytes), 1)
	return shelf{capacity: capacity, shift: uint8(bits.Len(uint(rooms)) - 1)}
}

// locate returns the page of a room, and the room's number within it.
func (s *shelf) locate(room uint32) (*page, int) {
	return &s.pages[room>>(s.shift&31)], int(room & (1<<(s.shift&31) - 1))
}

// pagesInUse returns the number of pages that have a room in use.
func (s *shelf) pagesInUse() int { return int((s.rooms + 1<<s.shift - 1) >> s.shift) }

func (s *shelf) addPage(t *column.Type) {
	places := s.capacity << s.shift
	s.pages = append(s.pages, page{make([]uint32, places), t.New(places, 0), make([]owner, 1<<s.shift)})
}

// trim drops the empty pages but one, which keeps a list that grows and shrinks from allocating.
func (s *shelf) trim() {
	if keep := s.pagesInUse() + 1; keep < len(s.pages) {
		clear(s.pages[keep:])
		s.pages = s.pages[:keep]
	}
}

// A run is some consecutive entries of one list. It has a room unless it is empty.
type run struct {
	room  uint32
	len   uint16
	shelf uint8
	flags flags
}

// flags say more of a list's first run.
type flags uint8

const (
	long    flags = 1 << iota // the list goes on in segments
	shifted                   // entries may lie before their hints
)

func (r run) is(f flags) bool { return r.flags&f != 0 }

// An owner is whose run a room holds: a slot, or a segment's number with the bit ofSegment.
type owner uint32

const ofSegment owner = 1 << 31

func (l *Lists) runOf(o owner) *run {
	if o&ofSegment != 0 {
		return &l.segments[o&^ofSegment].run
	}
	return l.heads.At(uint32(o))
}

// entries returns the keys and the values of r, which has a room. The capacity of
// the keys is that of the room.
func (l *Lists) entries(r run) (keys []uint32, values column.Pointer) {
	inline.Do(func() {
		s := &l.shelves[r.shelf]
		p, i := s.locate(r.room)
		at := i * s.capacity
		keys, values = p.keys[at:at+int(r.len):at+s.capacity], l.value(p.values, at)
	})
	return keys, values
}

// cachedPlaces is about the most that a shelf can have and stay in the second-level cache.
const cachedPlaces = 1 << 17

// prefetchAfter asks for the entries that lie a few rooms after the given one.
//
// Lists that were made or compacted in the order of their slots lie in that order, which is
// also how a loop over entities tends to visit them. But such a loop often skips most, and
// then the processor sees no stream to follow, and waits for the keys and values of each list.
func (l *Lists) prefetchAfter(s *shelf, room uint32) {
	const roomsAhead, keysInLine = 5, 16
	p, i := s.locate(min(room+roomsAhead, s.rooms-1))
	var lines [6]column.Pointer
	for k := range len(lines) / 2 {
		at := min(i*s.capacity+k*keysInLine, len(p.keys)-1)
		lines[2*k], lines[2*k+1] = column.Addr(&p.keys[at]), l.value(p.values, at)
	}
	column.Prefetch(lines[:])
}

// value returns the address of value i of an array.
func (l *Lists) value(values column.Pointer, i int) column.Pointer {
	// Safety: callers stay within a room, and a page has a value for each place.
	return column.At(values, uintptr(i), l.size)
}

// rehouse moves r, which is o's, to the smallest room that holds n entries.
func (l *Lists) rehouse(o owner, r *run, n int) {
	old := *r
	for r.shelf = 0; capacities[r.shelf] < n; {
		r.shelf++
	}
	s := &l.shelves[r.shelf]
	if r.room, s.rooms = s.rooms, s.rooms+1; s.pagesInUse() > len(s.pages) {
		s.addPage(l.typ)
	}
	p, i := s.locate(r.room)
	if p.owners[i] = o; old.len > 0 {
		l.move(*r, old)
		l.vacate(old)
	}
}

// move moves the entries of one run to the room of another.
func (l *Lists) move(to, from run) {
	toKeys, toValues := l.entries(to)
	keys, values := l.entries(from)
	copy(toKeys[:len(keys)], keys)
	l.typ.Copy(toValues, values, len(keys))
	l.typ.Release(values, len(keys))
}

// vacate gives up the room of r, whose values have been released.
func (l *Lists) vacate(r run) {
	s := &l.shelves[r.shelf]
	if s.rooms--; r.room != s.rooms {
		lastPage, last := s.locate(s.rooms)
		p, i := s.locate(r.room)
		p.owners[i] = lastPage.owners[last]
		moved := l.runOf(p.owners[i])
		l.move(r, *moved)
		moved.room = r.room
	}
	s.trim()
}

// push adds key to o's run r, which is shorter than MaxRun, and returns the address of
// its value. expected is the length that the run is going to reach, if known.
func (l *Lists) push(o owner, r *run, key uint32, expected int) column.Pointer {
	n := int(r.len)
	if n == 0 || n == capacities[r.shelf] {
		l.rehouse(o, r, min(max(n+1, expected), MaxRun))
	}
	r.len++
	keys, values := l.entries(*r)
	keys[n] = key
	return l.value(values, n)
}

// cut removes entry i from o's run r, and closes the gap.
func (l *Lists) cut(o owner, r *run, i int) {
	keys, values := l.entries(*r)
	last := len(keys) - 1
	if copy(keys[i:], keys[i+1:]) > 0 {
		r.flags |= shifted
	}
	if l.typ.HasPointers() {
		for ; i < last; i++ {
			l.typ.Copy(l.value(values, i), l.value(values, i+1), 1)
		}
		l.typ.Release(l.value(values, last), 1)
	} else {
		memory, size := l.typ.Bytes(values, len(keys)), l.typ.Size()
		copy(memory[i*size:], memory[(i+1)*size:])
	}
	if r.len--; last == 0 {
		l.empty(r)
	} else if last <= cap(keys)/3 {
		l.rehouse(o, r, last)
	}
}

// empty drops the entries and the room of r.
func (l *Lists) empty(r *run) {
	keys, values := l.entries(*r)
	l.typ.Release(values, len(keys))
	l.vacate(*r)
	*r = run{flags: r.flags & long}
}
