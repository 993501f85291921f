//go:build linux

package driver

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A trial is the input of one call.
type trial struct {
	title   string
	rows    int
	buffers []*buffer
	values  []view // for each parameter: its rows, or its value
	tables  []view // for each parameter: the elements of its slice, if it has one
	overlap bool
	sample  bool // whether the interpreter is to repeat it
}

// A buffer is an array that gets a region of its own.
type buffer struct {
	name     string
	layout   *layout
	bytes    []byte
	start    int // in the region
	readOnly bool
}

// A view is a slice of a buffer.
type view struct {
	buffer           int
	offset, len, cap int // the offset is in bytes
}

// Where buffers lie in their regions. Any other placement is a distance from the start, in units of their alignment.
const (
	atStart = 0
	atEnd   = -1
)

// trials yields the inputs on which the forms are compared, short ones first.
func (s *subject) trials(yield func(*trial) bool) {
	largest, finest := 1, 4
	for _, p := range s.params {
		largest, finest = max(largest, p.layout.size), min(finest, p.layout.typ.Align())
	}
	// Each trial has a seed of its own, so that leaving some out does not change the others.
	more, number := true, s.seed%*stride
	try := func(next func() *trial) {
		if number++; more && number%*stride == 0 {
			s.Rand = rand.New(rand.NewPCG(s.seed, number-s.seed%*stride))
			if t := next(); t != nil {
				more = yield(t)
			}
		}
	}
	for rows := range 2*widestGroup + 2 {
		for _, placement := range []int{atEnd, atStart} {
			try(func() *trial {
				t := s.newTrial(rows, placement)
				t.sample = rows >= 16 && rows < 20 && placement == atEnd
				return t
			})
		}
	}
	for _, rows := range []int{widestTurn - 1, widestTurn, widestTurn + widestGroup + group, 2 * widestTurn} {
		for _, placement := range []int{atEnd, atStart} {
			try(func() *trial { return s.newTrial(min(rows, regionSize/2/largest), placement) })
		}
	}
	for placement := 1; placement*finest < 64; placement++ { // Every place in a cache line.
		try(func() *trial { return s.newTrial(group+s.IntN(40), placement) })
	}
	for range 12 {
		try(func() *trial {
			if t := s.newTrial(1+s.IntN(40), atEnd); s.makeOverlap(t) {
				return t
			}
			return nil
		})
	}
	// Enough rows that the assembly has to return to Go between them.
	try(func() *trial {
		return s.newTrial(min(pick(s.Rand, 70, 70, 130, 130, 300, 300, 600, 4111), regionSize/2/largest), atEnd)
	})
}

func (s *subject) newTrial(rows, placement int) *trial {
	special := pick(s.Rand, 0, 0, 0, 10, 50, 300)
	// If rows are much alike then whole groups take one branch, which is how code gets skipped.
	alike := pick(s.Rand, 0, 0, 0, 85, 100)
	t := &trial{rows: rows, title: fmt.Sprintf("%d rows, placement %d, %d‰ special, %d%% alike", rows, placement, special, alike)}
	repeats := make([]bool, rows)
	for i := 1; i < rows; i++ {
		repeats[i] = s.IntN(100) < alike
	}
	add := func(name string, l *layout, n int, readOnly bool, repeats []bool) view {
		b := &buffer{name: name, layout: l, bytes: make([]byte, n*l.size), start: placement * l.typ.Align(), readOnly: readOnly}
		if placement == atEnd {
			b.start = regionSize - len(b.bytes)
		}
		for i := range n {
			if row := b.bytes[i*l.size:][:l.size]; repeats != nil && repeats[i] {
				copy(row, b.bytes[(i-1)*l.size:])
			} else {
				l.fill(row, s.Rand, special)
			}
		}
		t.buffers = append(t.buffers, b)
		return view{buffer: len(t.buffers) - 1, len: n, cap: n}
	}
	for i, p := range s.params {
		var table view
		name := fmt.Sprint("parameter ", i)
		if p.table != nil {
			n := s.ShortestTable + pick(s.Rand, 0, s.IntN(4), s.IntN(12), s.IntN(20))
			table = add("table in "+name, p.table, n+pick(s.Rand, 0, 0, 0, 3), true, nil)
			table.len = n
		}
		t.tables = append(t.tables, table)
		if p.isRow {
			t.values = append(t.values, add(name, p.layout, rows, p.readOnly, repeats))
		} else {
			t.values = append(t.values, add(name, p.layout, 1, true, nil))
		}
	}
	return t
}

// makeOverlap moves another slice into the memory of rows that are written, if their types allow that.
func (s *subject) makeOverlap(t *trial) bool {
	for _, i := range s.Perm(len(s.params)) {
		for _, j := range s.Perm(len(s.params)) {
			guest, l := &t.values[j], s.params[j].layout
			if !s.params[j].isRow {
				guest, l = &t.tables[j], s.params[j].table
			}
			if i != j && l != nil && !s.params[i].readOnly && s.moveInto(t, &t.values[i], guest, l) {
				t.overlap = true
				t.title += fmt.Sprintf(", parameter %d at byte %d and %d at byte %d of one array", i, t.values[i].offset, j, guest.offset)
				return true
			}
		}
	}
	return false
}

// moveInto makes guest, whose elements have the layout l, a slice of the same array as host, or of an array in one of its rows.
func (s *subject) moveInto(t *trial, host, guest *view, l *layout) bool {
	b := t.buffers[host.buffer]
	if b.layout.typ == l.typ {
		shift := pick(s.Rand, 0, 1, 1, 3, 7, 8, host.len-1, host.len)
		*guest = view{host.buffer, 0, guest.len, guest.cap}
		pick(s.Rand, host, guest).offset = shift * l.size
		for len(b.bytes) < max(host.offset+host.cap*l.size, guest.offset+guest.cap*l.size) {
			row := make([]byte, l.size)
			l.fill(row, s.Rand, 0)
			b.bytes = append(b.bytes, row...)
		}
		b.start = regionSize - len(b.bytes)
		return true
	}
	for i, first := range b.layout.leaves {
		run := b.layout.leaves[i:min(i+max(guest.cap, 1), len(b.layout.leaves))]
		array, isElement := strings.CutSuffix(first.path, "[0]")
		if isElement && len(run) >= guest.cap && !slices.ContainsFunc(run, func(at leaf) bool {
			return at.typ != l.typ || at.ignored || !strings.HasPrefix(at.path, array)
		}) {
			*guest = view{host.buffer, s.IntN(host.len)*b.layout.size + first.offset, guest.len, guest.cap}
			return true
		}
	}
	return false
}
