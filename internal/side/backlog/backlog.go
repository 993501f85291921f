// Package backlog is the side that keeps what readers have yet to read: the changes
// that a tracker has not reported, and the events in an inbox.
//
// A system's tracker or inbox carries that from one step to the next, so it is part
// of a checkpoint, under a key that is the same in every run of the same program.
// The two share one section of a file, sorted by key, and hence this one side.
// A tracker or inbox that was made on the world is not saved.
package backlog

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

var kind = world.Register(checkpoint.BacklogName, func(*world.World) *side { return new(side) })

type entity = world.Entity

// A reader is a system's tracker or inbox.
type reader interface {
	// blank returns an empty record of the reader's kind.
	blank() record
	// capture returns what the reader has yet to read, in the memory of reuse if
	// that is of its kind, or nil if that is the same as having no record.
	capture(t checkpoint.Type, reuse record) record
	// overflow returns the error, made by lose, if r holds more than the reader can.
	overflow(r record, lose func(format string, args ...any) error) error
	// install makes r what the reader has yet to read. A nil r makes it start afresh.
	install(r record)
}

// An entry is a reader under its key, which is the Type's name.
type entry struct {
	checkpoint.Type
	reader
	owner *access.System
}

type side struct {
	world.Standalone
	mu       sync.Mutex // guards all here, and the trackers while they are captured
	byKey    map[string]*entry
	sorted   []*entry // nil when it has to be made anew
	channels map[reflect.Type]*Channel
	watch    func(owner *access.System, label string)
}

// add registers r, with values of type t, until sys is released. what says which of
// the system's readers it is, and a number tells twins apart.
func (s *side) add(sys *access.System, what string, t *column.Type, r reader) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[string]*entry{}
	}
	keyOf := func(twin int) string { return fmt.Sprintf("%s %d of system %q", what, twin, sys.Name) }
	// Twins are numbered from 1 with no gap, so doubling and bisecting finds the next.
	bound := 1
	for s.byKey[keyOf(bound)] != nil {
		bound *= 2
	}
	key := keyOf(1 + sort.Search(bound-1, func(i int) bool { return s.byKey[keyOf(i+1)] == nil }))
	s.byKey[key], s.sorted = &entry{checkpoint.Type{Name: key, Column: t}, r, sys}, nil
	sys.Release = append(sys.Release, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if e := s.byKey[key]; e != nil && e.reader == r {
			delete(s.byKey, key)
			s.sorted = nil
		}
	})
}

// entries returns the entries by key. The caller holds s.mu.
func (s *side) entries() []*entry {
	if s.sorted == nil && len(s.byKey) > 0 {
		s.sorted = slices.SortedFunc(maps.Values(s.byKey), func(a, b *entry) int { return strings.Compare(a.Name, b.Name) })
	}
	return s.sorted
}

const noReader = "it holds the %s, which this world lacks: add the system first"

func (s *side) Capture(reuse checkpoint.Part) checkpoint.Part {
	p, ok := reuse.(*saved)
	if !ok {
		p = new(saved)
	}
	for _, r := range p.records {
		r.head().values.Clear()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The list is rewritten in place, and each record offered to the one that takes its place.
	old := p.records[:cap(p.records)]
	p.records = p.records[:0]
	for _, e := range s.entries() {
		if e.owner.IsRemoved() {
			continue
		}
		var spare record
		if len(p.records) < len(old) {
			spare = old[len(p.records)]
		}
		if r := e.capture(e.Type, spare); r != nil {
			p.records = append(p.records, r)
		}
	}
	return p
}

// Prepare has work only for a snapshot. A file was matched to the readers as it was read.
func (s *side) Prepare(part checkpoint.Part, borrowed bool) (checkpoint.Part, error) {
	p := part.(*saved)
	if !borrowed {
		return p, nil
	}
	deep := false
	for _, r := range p.records {
		h := r.head()
		to := s.byKey[h.Name]
		if to == nil || to.Column != h.Column {
			return nil, refuse(noReader, h.Name)
		}
		if err := to.overflow(r, refuse); err != nil {
			return nil, err
		}
		deep = deep || h.values.Len() > 0 && h.Codec.Deep()
	}
	if !deep {
		return p, nil
	}
	copied := &saved{make([]record, len(p.records))}
	for i, r := range p.records {
		var err error
		copied.records[i] = r.copy()
		if h := copied.records[i].head(); h.values.Len() > 0 {
			if h.values, err = h.values.Lend(h.Codec); err != nil {
				return nil, err
			}
		}
	}
	return copied, nil
}

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrDataLoss, fmt.Sprintf(format, args...))
}

func (s *side) Install(part checkpoint.Part, _ bool) {
	records := part.(*saved).records
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.entries() {
		if len(records) > 0 && records[0].head().Name == e.Name {
			e.install(records[0])
			records = records[1:]
		} else {
			e.install(nil)
		}
	}
}
