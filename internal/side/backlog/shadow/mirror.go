package shadow

import (
	"bytes"
	"reflect"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// A mirror is the reported state of one block. A zero entity is a hole.
type mirror struct {
	entities []archetype.Entity
	values   column.Pointer // with the capacity of entities
	holes    bool           // there may be some
	aligned  uint64
}

var entityType = column.TypeOf(reflect.TypeFor[archetype.Entity]())

// align gives every block a mirror of its length, in which each row holds either
// that row's entity or a hole.
func (s *Shadow) align() {
	if s.aligned == s.store.Version()+1 {
		return
	}
	s.aligned = s.store.Version() + 1
	s.doubt = s.strays.lostCount > 0
	moved := s.strays.moved
	s.strays.moved = moved[:0] // refilled no faster than it is read
	for _, e := range moved {
		if s.strays.get(e) != nil {
			s.strays.file(e, s.lacks(e))
		}
	}
	if s.component.Toggled() {
		return
	}
	for _, b := range s.filter.Blocks() {
		for len(s.mirrors) <= b.ID() {
			s.mirrors = append(s.mirrors, mirror{})
		}
		s.alignMirror(&s.mirrors[b.ID()], b.Entities())
	}
	for i := range s.mirrors {
		if m := &s.mirrors[i]; m.aligned != s.aligned && len(m.entities) == 0 {
			*m = mirror{} // gone for two alignments, so probably for good
		} else if m.aligned != s.aligned {
			s.alignMirror(m, nil)
		}
	}
}

func (s *Shadow) alignMirror(m *mirror, now []archetype.Entity) {
	m.aligned = s.aligned
	if len(now) > 0 && len(now) == len(m.entities) && bytes.Equal(asBytes(now), asBytes(m.entities)) {
		return
	}
	for row, e := range m.entities {
		if e != (archetype.Entity{}) && (row >= len(now) || e != now[row]) {
			s.strays.put(e, s.typ.At(m.values, row))
			s.strays.file(e, s.lacks(e))
			m.punch(s.typ, row)
		}
	}
	m.holes = true
	if len(now) > cap(m.entities) {
		capacity := min(max(len(now), 2*cap(m.entities)), archetype.MaxBlockRows)
		values := s.typ.New(capacity, 0)
		s.typ.Copy(values, m.values, len(m.entities))
		m.entities, m.values = append(make([]archetype.Entity, 0, capacity), m.entities...), values
	}
	m.entities = m.entities[:len(now)] // rows past the old length are holes
}

func asBytes(entities []archetype.Entity) []byte {
	return entityType.Bytes(column.Addr(&entities[0]), len(entities))
}

func (m *mirror) punch(t *column.Type, row int) {
	m.entities[row] = archetype.Entity{}
	t.Release(t.At(m.values, row), 1)
}

func (m *mirror) empty(t *column.Type) {
	t.Release(m.values, len(m.entities))
	clear(m.entities)
	m.entities = m.entities[:0]
}
