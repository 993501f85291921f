package modeltest

// Edges, links that come with a spawn, and trackers of targets: what a player does
// with them, and the model's side.

import (
	"iter"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// There are three types of edge: one without a value, one with plain data, one with a slice.
const networks = 3

type direction int

const (
	outgoing direction = iota
	incoming
)

type edgeWorld interface {
	setEdge(network int, from, to entity, v uint8) error
	getEdge(network int, from, to entity) int
	removeEdge(network int, from, to entity) bool
	// edges adds add to each value before it yields it.
	edges(network int, e entity, d direction, add uint8) iter.Seq2[entity, int]
	surveyEdges(notes []note) []note

	spawnLinked(bundle, r shape, v uint8, target entity) entity
	trackTargets(r shape) iter.Seq[change]
}

type edgeBuffer interface {
	setEdge(network int, from, to entity, v uint8)
	removeEdge(network int, from, to entity)
	spawnLinked(bundle, r shape, v uint8, target entity)
}

func edgeOperations() []operation {
	return []operation{
		{name: "Edges.Set", weight: 14, do: func(p *player) {
			network, e, d := p.network(), p.entity(), direction(p.below(2))
			for more := true; more; more = p.oneIn(2) {
				ends := [2]entity{e, p.entity()}
				p.noteError(p.w.setEdge(network, ends[d], ends[1-d], p.value()))
			}
		}},
		{name: "Edges.Get", weight: 2, do: func(p *player) {
			network, e := p.network(), p.entity()
			p.note("value", p.w.getEdge(network, e, p.entity()))
		}},
		{name: "Edges.Remove", weight: 6, do: func(p *player) { p.noteIf("had", p.w.removeEdge(p.network(), p.entity(), p.entity())) }},
		{name: "loop over edges", weight: 6, do: func(p *player) {
			p.w.edges(p.network(), p.entity(), direction(p.below(2)), p.value())(func(other entity, v int) bool {
				p.noteEntity("other end", other)
				p.note("value", v)
				p.meddle(4)
				return p.goOn()
			})
		}},
		{name: "record edges", weight: 5, do: func(p *player) { p.recordEdge(p.buffer(), p.entity()) }},
		{name: "SpawnLinked", weight: 3, do: func(p *player) {
			if !p.crowded() {
				p.keep("made", p.w.spawnLinked(p.shape(p.bundles), p.shape(p.relations), p.value(), p.entity()))
			}
		}},
		{name: "track targets", weight: 2, do: func(p *player) { p.trackers[p.below(len(p.trackers))] = p.w.trackTargets(p.shape(p.relations)) }},
	}
}

// network favours one for each run, so that its edges meet.
func (p *player) network() int {
	if p.oneIn(4) {
		return p.below(networks)
	}
	return int(p.salt % networks)
}

func (p *player) recordEdge(b buffer, e entity) {
	switch roll := p.below(6); {
	case roll == 0 && !p.crowded():
		b.spawnLinked(p.shape(p.bundles), p.shape(p.relations), p.value(), e)
	case roll < 2:
		b.removeEdge(p.network(), e, p.entity())
	case roll < 4:
		b.setEdge(p.network(), p.entity(), e, p.value())
	default:
		b.setEdge(p.network(), e, p.entity(), p.value())
	}
}

// modelEdges is one entity's edges of one type.
type modelEdges struct {
	others [2][]entity // by direction, in the order made
	values []uint8     // of the outgoing
}

func (it *thing) cloneEdges() {
	for i, e := range it.edges {
		it.edges[i] = modelEdges{[2][]entity{slices.Clone(e.others[outgoing]), slices.Clone(e.others[incoming])}, slices.Clone(e.values)}
	}
}

func (m *model) edgesOf(network int, e entity) *modelEdges {
	if it := m.things[e]; it != nil {
		return &it.edges[network]
	}
	return new(modelEdges)
}

func (m *model) edgeValue(network int, from, to entity) *uint8 {
	source := m.edgesOf(network, from)
	if i := slices.Index(source.others[outgoing], to); i >= 0 {
		return &source.values[i]
	}
	return nil
}

func (m *model) getEdge(network int, from, to entity) int {
	switch value := m.edgeValue(network, from, to); {
	case value == nil:
		return absent
	case network == 0:
		return 0
	default:
		return int(*value)
	}
}

func (m *model) addOutgoing(network int, from, to entity, v uint8) {
	source := m.edgesOf(network, from)
	source.others[outgoing], source.values = append(source.others[outgoing], to), append(source.values, v)
	m.edgeVersions[network]++
}

func (m *model) addIncoming(network int, from, to entity) {
	target := m.edgesOf(network, to)
	target.others[incoming] = append(target.others[incoming], from)
}

func (m *model) setEdge(network int, from, to entity, v uint8) error {
	switch value := m.edgeValue(network, from, to); {
	case !m.alive(from) || !m.alive(to):
		return ecs.ErrDead
	case value != nil:
		*value = v
	case m.locked:
		panic(errLocked)
	default:
		m.addOutgoing(network, from, to, v)
		m.addIncoming(network, from, to)
	}
	return nil
}

func (m *model) removeEdge(network int, from, to entity) bool {
	if m.locked {
		panic(errLocked)
	}
	source, target := m.edgesOf(network, from), m.edgesOf(network, to)
	i := slices.Index(source.others[outgoing], to)
	if i < 0 {
		return false
	}
	source.others[outgoing], source.values = slices.Delete(source.others[outgoing], i, i+1), slices.Delete(source.values, i, i+1)
	target.others[incoming] = slices.DeleteFunc(target.others[incoming], func(e entity) bool { return e == from })
	m.edgeVersions[network]++
	return true
}

// isolate removes the edges of an entity that is dying.
func (m *model) isolate(e entity) {
	for network := range networks {
		others := &m.edgesOf(network, e).others
		for len(others[outgoing]) > 0 {
			m.removeEdge(network, e, others[outgoing][0])
		}
		for len(others[incoming]) > 0 {
			m.removeEdge(network, others[incoming][0], e)
		}
	}
}

// cloneEdges gives made, which has n copies of each of members in turn, their edges.
func (m *model) cloneEdges(members []entity, index map[entity]int, made []entity, n int) {
	for network := range networks {
		for i, e := range members {
			original := m.edgesOf(network, e)
			for c, twin := range made[i*n : (i+1)*n] {
				for k, to := range original.others[outgoing] {
					if j, inside := index[to]; inside {
						m.addOutgoing(network, twin, made[j*n+c], original.values[k])
					} else {
						must(m.setEdge(network, twin, to, original.values[k]))
					}
				}
				for _, from := range original.others[incoming] {
					if j, inside := index[from]; inside {
						m.addIncoming(network, made[j*n+c], twin)
					}
				}
			}
		}
	}
}

// moveEdges stands for all that may move every value.
func (m *model) moveEdges() {
	for network := range networks {
		m.edgeVersions[network]++
	}
}

func (m *model) edges(network int, e entity, d direction, add uint8) iter.Seq2[entity, int] {
	return func(yield func(entity, int) bool) {
		version := m.edgeVersions[network]
		for _, other := range m.edgesOf(network, e).others[d] {
			ends := [2]entity{e, other}
			*m.edgeValue(network, ends[d], ends[1-d]) += add
			if !yield(other, m.getEdge(network, ends[d], ends[1-d])) {
				return
			}
			if m.edgeVersions[network] != version {
				panic(errMoved)
			}
		}
	}
}

func (m *model) surveyEdges(notes []note) []note {
	for network := range networks {
		notes = noteEdges(notes, m, network, rowsOf(m.order))
	}
	return notes
}

func noteEdges(notes []note, w edgeWorld, network int, entities []entity) []note {
	for _, e := range entities {
		for d, what := range [...]string{outgoing: "edge to", incoming: "edge from"} {
			for other, v := range w.edges(network, e, direction(d), 0) {
				notes = append(notes, note{"edge of", int64(e.Bits())}, note{what, int64(other.Bits())}, note{"edge", int64(1000*network + v)})
			}
		}
	}
	return notes
}

func (m *model) spawnLinked(bundle, r shape, v uint8, target entity) (e entity) {
	must(m.createLinked(&e, bundle, r, v, target))
	return e
}

func (m *model) createLinked(e *entity, bundle, r shape, v uint8, target entity) error {
	return m.change(func() {
		if !m.alive(target) {
			panic(ecs.ErrDead)
		}
		*e = m.create(m.reserve(), bundle.set()|r.set(), v)
		m.attach(r, *e, target)
		m.notify(additions, bundle.set()|r.set(), *e)
	})
}

func (b *modelBuffer) spawnLinked(bundle, r shape, v uint8, target entity) {
	b.record(func() error { return b.m.createLinked(new(entity), bundle, r, v, target) }, target)
}

func (b *modelBuffer) setEdge(network int, from, to entity, v uint8) {
	b.record(func() error { return b.m.setEdge(network, from, to, v) }, from, to)
}

func (b *modelBuffer) removeEdge(network int, from, to entity) {
	b.record(func() error { b.m.removeEdge(network, from, to); return nil }, from, to)
}

// numberOf stands for a target in a change. It is 0 only for the zero entity.
func numberOf(e entity) int { return int(e.Slot())<<12 + int(e.Bits()>>32) }

func (m *model) trackTargets(r shape) iter.Seq[change] {
	return (&modelTracker{m: m, kind: r, reported: map[entity]int{}, targets: true}).changes
}

// value returns what the tracker sees of e.
func (t *modelTracker) value(e entity) int {
	if target, linked := t.m.target(max(t.kind, kChildOf), e); t.targets && linked {
		return numberOf(target)
	}
	return t.m.get(t.kind, e, 0)
}
