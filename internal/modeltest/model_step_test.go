package modeltest

import (
	"errors"
	"maps"
	"runtime"
	"slices"

	"github.com/colonnade-ecs/colonnade/scheduler"
)

var (
	errStepping = errors.New("during a step")
	errSettling = errors.New("from a command of an observer")
)

type modelSystem struct {
	*systemSpec
	query   *modelQuery
	cmds    *modelBuffer
	tracker *modelTracker
	inbox   *modelInbox
}

func (m *model) install(program []*systemSpec) {
	for _, spec := range program {
		m.systems = append(m.systems, modelSystem{
			spec, m.newQuery(spec.query).(*modelQuery), &modelBuffer{m: m},
			&modelTracker{m: m, kind: spec.tracked, reported: map[entity]int{}}, m.newInbox(spec.channel, spec.limit).(*modelInbox),
		})
	}
}

func (m *model) steps() uint64 { return m.stepCount }

// step runs the systems one by one, which is what a step means.
func (m *model) step() (err error) {
	if m.stepping || m.locked || m.settling {
		return scheduler.ErrBusy
	}
	m.stepping = true
	defer func() {
		m.stepping = false
		for _, sys := range m.systems {
			sys.cmds.Discard()
		}
		if r := recover(); r != nil {
			if crash, ok := r.(runtime.Error); ok {
				panic(crash)
			}
			err = r.(error)
		}
	}()
	for _, sys := range m.systems {
		if m.stepCount%uint64(sys.every) == 0 {
			m.run(sys)
		}
		if !sys.deferred {
			must(sys.cmds.Apply())
		}
	}
	for _, sys := range m.systems {
		must(sys.cmds.Apply())
	}
	m.tick()
	return nil
}

func (m *model) run(sys modelSystem) {
	defer m.lock()()
	switch sys.job {
	case jobSerial:
		must(sys.serial(sys.cmds, sys.tracker.changes, sys.inbox))
	case jobReduce:
		sum := uint64(1)
		sys.query.chunks(1, func(entities []entity, values []int) bool {
			sum = merge(sum, fold(entities, values))
			return true
		})
		sys.done(sum)
	default:
		columns := sys.query.columns
		sys.query.chunks(0, func(entities []entity, values []int) bool {
			sys.perChunk(m, entities, values, func(e entity) int { return m.get(sys.lookup, e, 0) }, sys.cmds)
			for i, v := range values {
				if c := columns[i%len(columns)]; c.mode.writes() {
					m.poke(c.kind, entities[i/len(columns)], uint8(v), 0)
				}
			}
			return true
		})
	}
}

// A modelCheckpoint is a state, and what each system carries.
type modelCheckpoint struct {
	state
	reported []map[entity]int
	inboxes  []modelInbox
}

func (s state) clone() state {
	things, order := make(map[entity]*thing, len(s.things)), make([]*table, len(s.order))
	s.tables = make(map[set]*table, len(order))
	for i, t := range s.order {
		order[i] = &table{t.members, slices.Clone(t.rows)}
		s.tables[t.members] = order[i]
		for _, e := range t.rows {
			it := *s.things[e]
			for r := range it.sources {
				it.sources[r] = slices.Clone(it.sources[r])
			}
			it.cloneEdges()
			it.table, things[e] = order[i], &it
		}
	}
	s.things, s.order = things, order
	s.generations, s.free, s.reserved = slices.Clone(s.generations), slices.Clone(s.free), maps.Clone(s.reserved)
	return s
}

func (in modelInbox) clone() modelInbox {
	in.events = slices.Clone(in.events)
	return in
}

func (m *model) save(slot int, f format) {
	if m.stepping && f != asJSON {
		panic(errStepping)
	}
	saved := &modelCheckpoint{state: m.state.clone()}
	for _, sys := range m.systems {
		saved.reported, saved.inboxes = append(saved.reported, maps.Clone(sys.tracker.reported)), append(saved.inboxes, sys.inbox.clone())
	}
	m.checkpoints[slot] = saved
}

func (m *model) load(slot int, damage uint32) {
	switch {
	case m.stepping:
		panic(errStepping)
	case m.locked:
		panic(errLocked)
	case m.settling:
		panic(errSettling)
	case damage != 0:
		return
	}
	saved := m.checkpoints[slot]
	m.state = saved.clone()
	m.version++
	m.moveEdges()
	for i, sys := range m.systems {
		sys.tracker.reported, *sys.inbox = maps.Clone(saved.reported[i]), saved.inboxes[i].clone()
	}
}

func (m *model) restart(format, dice) {}
