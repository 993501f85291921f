package modeltest

import (
	"errors"
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// The model's refusals, which share these words with the library's.
var (
	errLocked    = errors.New(" while ")
	errMoved     = errors.New("changed inside a loop")
	errReentered = errors.New("Apply from a command")
)

// A state is the part of the model that a checkpoint holds.
type state struct {
	things      map[entity]*thing
	order       []*table // by first use
	tables      map[set]*table
	generations []uint32 // by slot
	free        []uint32 // last freed, first taken
	reserved    map[entity]bool
	resources   [resources]uint8
	timed       []timedEvent
	stepCount   uint64
	reseeded    int // what has been added to the seed
}

type thing struct {
	table   *table
	members set // those of its table, and the toggled ones
	values  [kinds]uint8
	targets [relations]entity
	sources [relations][]entity // in the order linked
	edges   [networks]modelEdges
}

type table struct {
	members set
	rows    []entity
}

// A model is a world built for clarity, from maps and slices.
type model struct {
	state
	blockRows int
	toggled   set
	version   int // counts structural changes
	locked    bool
	observers [2][]*modelObserver // of additions and of removals
	reactions *modelBuffer        // what observers have recorded
	settling  bool
	inboxes   [channels][]*modelInbox

	edgeVersions [networks]int // as version, for the loops over each type of edge

	systems     []modelSystem
	stepping    bool
	checkpoints [slots]*modelCheckpoint
}

func newModel(blockRows int, toggled set) *model {
	m := &model{blockRows: blockRows, toggled: toggled}
	m.state = state{things: map[entity]*thing{}, tables: map[set]*table{}, generations: []uint32{0}, reserved: map[entity]bool{}}
	m.reactions = &modelBuffer{m: m}
	return m
}

func (m *model) size() int           { return len(m.things) }
func (m *model) alive(e entity) bool { return m.things[e] != nil }
func (m *model) misuse(int)          {}

func (m *model) nth(i int) entity {
	for _, t := range m.order {
		if i < len(t.rows) {
			return t.rows[i]
		}
		i -= len(t.rows)
	}
	return entity{}
}

func (m *model) componentsOf(e entity) set {
	if it := m.things[e]; it != nil {
		return it.members
	}
	return 0
}

func (m *model) get(k shape, e entity, _ route) int {
	if it := m.things[e]; it != nil && it.members.has(k) {
		return int(it.values[k])
	}
	return absent
}

func (m *model) getAll(k shape, entities []entity) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		i := 0
		for e := range guarded(m, slices.Values(entities)) {
			if !yield(i, m.get(k, e, 0)) {
				return
			}
			i++
		}
	}
}

func (m *model) poke(k shape, e entity, v uint8, _ route) {
	if it := m.things[e]; it != nil && it.members.has(k) && k.holdsValue() {
		it.values[k] = v
	}
}

func (m *model) add(k shape, e entity, n uint8) {
	if n != 0 {
		m.poke(k, e, uint8(m.get(k, e, 0))+n, 0)
	}
}

func (m *model) census() (counts []tableCount) {
	for _, t := range m.order {
		counts = append(counts, tableCount{t.members, len(t.rows), (len(t.rows) + m.blockRows - 1) / m.blockRows})
	}
	return counts
}

func (m *model) survey(notes []note) []note {
	for _, t := range m.order {
		for _, e := range t.rows {
			it := m.things[e]
			notes = append(notes, note{"entity", int64(e.Bits())})
			for k := range it.members.all {
				if k.relation() {
					notes = append(notes, note{"target", int64(it.targets[k-kChildOf].Bits())})
				} else {
					notes = append(notes, note{"component", 1000*int64(k) + int64(it.values[k])})
				}
			}
			for r := range it.sources {
				for _, source := range it.sources[r] {
					notes = append(notes, note{"source", int64(source.Bits())})
				}
			}
		}
	}
	return notes
}

func (m *model) resource(which int, add uint8) int {
	m.resources[which] += add
	return int(m.resources[which])
}

func (m *model) handle(slot uint32) entity {
	return archetype.EntityOf(uint64(m.generations[slot])<<32 | uint64(slot))
}

func (m *model) reserve() entity {
	if len(m.free) == 0 {
		m.free, m.generations = append(m.free, uint32(len(m.generations))), append(m.generations, 1)
	}
	e := m.handle(m.free[len(m.free)-1])
	m.free, m.reserved[e] = m.free[:len(m.free)-1], true
	return e
}

func (m *model) release(e entity) {
	m.generations[e.Slot()]++
	m.free = append(m.free, e.Slot())
}

func (m *model) cancel(e entity) {
	if m.reserved[e] {
		delete(m.reserved, e)
		m.release(e)
	}
}

// enter makes e the last row of the table for members.
func (m *model) enter(e entity, members set) {
	m.things[e].members = members
	members &^= m.toggled
	t := m.tables[members]
	if t == nil {
		t = &table{members: members}
		m.tables[members], m.order = t, append(m.order, t)
	}
	t.rows, m.things[e].table = append(t.rows, e), t
	m.version++
}

// leave fills e's row with the last of its table.
func (m *model) leave(e entity) {
	t := m.things[e].table
	at := len(t.rows) - 1
	for t.rows[at] != e {
		at--
	}
	t.rows[at] = t.rows[len(t.rows)-1]
	t.rows = t.rows[:len(t.rows)-1]
	m.version++
}

func (m *model) move(e entity, members set) {
	if changed := m.componentsOf(e) ^ members; changed&^m.toggled != 0 {
		m.leave(e)
		m.enter(e, members)
	} else if changed != 0 {
		m.things[e].members = members
		m.version++
	}
}

func (m *model) write(e entity, members set, v uint8) {
	it := m.things[e]
	for k := range members.all {
		if k.holdsValue() {
			it.values[k] = v
		}
	}
}

// create brings the reserved handle e to life.
func (m *model) create(e entity, members set, v uint8) entity {
	delete(m.reserved, e)
	m.things[e] = new(thing)
	m.enter(e, members)
	m.write(e, members, v)
	return e
}

func (m *model) spawn() entity { return m.spawnWith(shapes, 0) }

func (m *model) spawnWith(bundle shape, v uint8) (e entity) {
	var members set
	if bundle != shapes {
		members = bundle.set()
	}
	must(m.change(func() {
		e = m.create(m.reserve(), members, v)
		m.notify(additions, members, e)
	}))
	return e
}

func (m *model) spawnN(bundle shape, n int, v uint8) { must(m.spawnMany(bundle, n, v)) }

func (m *model) spawnMany(bundle shape, n int, v uint8) error {
	return m.change(func() {
		made := make([]entity, n)
		for i := range made {
			made[i] = m.create(m.reserve(), bundle.set(), v)
		}
		m.notify(additions, bundle.set(), made...)
	})
}

func (m *model) spawnFunc(bundle shape, n int, fill func(int, entity) uint8) {
	must(m.change(func() {
		var e entity
		defer func() { m.cancel(e) }()
		defer m.lock()()
		for i := range n {
			e = m.reserve()
			m.create(e, bundle.set(), fill(i, e))
			m.notify(additions, bundle.set(), e)
		}
	}))
}

func (m *model) set(s shape, e entity, v uint8, _ route) {
	if !m.alive(e) {
		panic(ecs.ErrDead)
	}
	must(m.insert(s, e, v))
}

func (m *model) insert(s shape, e entity, v uint8) error {
	gained := s.set() &^ m.componentsOf(e)
	if gained == 0 {
		m.write(e, s.set(), v)
		return nil
	}
	return m.change(func() {
		m.move(e, m.componentsOf(e)|gained)
		m.write(e, s.set(), v)
		m.notify(additions, gained, e)
	})
}

func (m *model) remove(s shape, e entity, _ route) bool {
	had := m.componentsOf(e)&s.set() != 0
	must(m.extract(s, e))
	return had
}

func (m *model) extract(s shape, e entity) error {
	return m.change(func() {
		if !m.alive(e) {
			return
		}
		m.notify(removals, s.set(), e)
		if s.relation() {
			m.unlink(s, e)
		}
		m.move(e, m.componentsOf(e)&^s.set())
	})
}

func rowsOf(tables []*table) (rows []entity) {
	for _, t := range tables {
		rows = append(rows, t.rows...)
	}
	return rows
}

// moveAll gives each of rows in turn the components that to names, and returns those that changed.
func (m *model) moveAll(rows []entity, to func(set) set) (moved []entity) {
	for _, e := range rows {
		if members := to(m.componentsOf(e)); members != m.componentsOf(e) {
			m.move(e, members)
			moved = append(moved, e)
		}
	}
	return moved
}

func (m *model) setAll(k shape, q query, v uint8) (n int) {
	must(m.change(func() {
		rows := q.(*modelQuery).rows()
		gainers := m.moveAll(rows, func(s set) set { return s | k.set() })
		for _, e := range rows {
			m.poke(k, e, v, 0)
		}
		n = len(rows)
		m.notify(additions, k.set(), gainers...)
	}))
	return n
}

func (m *model) removeAll(k shape, q query) (n int) {
	must(m.change(func() {
		rows := q.(*modelQuery).rows()
		m.notify(removals, k.set(), rows...)
		n = len(m.moveAll(rows, func(s set) set { return s &^ k.set() }))
	}))
	return n
}

func (m *model) despawn(e entity) bool {
	alive := m.alive(e)
	must(m.destroy(e))
	return alive
}

func (m *model) destroy(e entity) error {
	return m.change(func() {
		if m.alive(e) {
			m.kill([]entity{e})
		}
	})
}

func (m *model) despawnAll(q query) (n int) {
	must(m.change(func() {
		rows := q.(*modelQuery).rows()
		n = len(rows)
		m.kill(rows)
	}))
	return n
}

func (m *model) reset() {
	emptied := false
	defer func() {
		for slot := len(m.generations) - 1; emptied && len(m.reserved) > 0; slot-- {
			m.cancel(m.handle(uint32(slot)))
		}
	}()
	must(m.change(func() {
		m.kill(rowsOf(m.order))
		emptied = true
	}))
}

func (m *model) compact() { must(m.change(func() { m.version++; m.moveEdges() })) }

// guarded is seq under the rule of loops: it panics if the body changes the
// structure and goes on.
func guarded[T any](m *model, seq iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		version := m.version
		for x := range seq {
			if !yield(x) {
				return
			}
			if m.version != version {
				panic(errMoved)
			}
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
