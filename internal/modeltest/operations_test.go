package modeltest

import (
	"iter"
	"slices"
)

type operation struct {
	name      string
	weight    int
	do        func(*player)
	cost      int  // in ordinary operations, if far more than one; see setting.thrift
	outermost bool // never nested in another
}

var operations []operation

func init() { // because operations perform operations
	operations = []operation{
		{name: "Bundle.Spawn", weight: 8, do: func(p *player) {
			if p.crowded() {
				p.noteIf("was alive", p.w.despawn(p.entity()))
			} else {
				p.keep("made", p.w.spawnWith(p.shape(p.bundles), p.value()))
			}
		}},
		{name: "Set", weight: 16, do: func(p *player) { p.w.set(p.shape(p.parts), p.entity(), p.value(), p.route()) }},
		{name: "Remove", weight: 12, do: func(p *player) { p.noteIf("had", p.w.remove(p.removable(), p.entity(), p.route())) }},
		{name: "SpawnN", weight: 4, do: func(p *player) { p.w.spawnN(p.shape(p.bundles), p.count(), p.value()) }},
		{name: "Spawn", weight: 3, do: func(p *player) {
			if p.keep("made", p.w.spawn()); p.w.size() > p.population {
				p.w.despawn(p.entity())
			}
		}},
		{name: "SpawnFunc", weight: 4, do: (*player).spawnFunc},
		{name: "Clone", weight: 6, do: (*player).clone},
		{name: "Despawn", weight: 12, do: func(p *player) { p.noteIf("was alive", p.w.despawn(p.entity())) }},
		{name: "DespawnAll", weight: 3, do: func(p *player) { p.note("count", p.w.despawnAll(p.query().query)) }},
		{name: "SetAll", weight: 8, do: func(p *player) { p.note("count", p.w.setAll(p.shape(p.typed), p.query().query, p.value())) }},
		{name: "RemoveAll", weight: 8, do: func(p *player) { p.note("count", p.w.removeAll(p.shape(p.typed), p.query().query)) }},
		{name: "Reset", weight: 1, do: func(p *player) { p.w.reset() }},
		{name: "Compact", weight: 3, cost: 10, do: func(p *player) { p.w.compact() }},
		{name: "Get", weight: 8, do: func(p *player) { p.note("value", p.w.get(p.shape(p.kinds), p.entity(), p.route())) }},
		{name: "GetAll", weight: 2, do: (*player).getAll},
		{name: "write", weight: 8, do: func(p *player) { p.w.poke(p.shape(p.data), p.entity(), p.value(), p.route()) }},
		{name: "Alive", weight: 2, do: func(p *player) { p.noteIf("alive", p.w.alive(p.entity())) }},
		{name: "Components", weight: 1, cost: 6, do: func(p *player) { p.note("set", int(p.w.componentsOf(p.entity()))) }},
		{name: "Stats", weight: 1, cost: 60, do: (*player).census},
		{name: "resource", weight: 2, do: func(p *player) { p.note("value", p.w.resource(p.below(resources), p.value())) }},

		{name: "link", weight: 20, do: func(p *player) { p.noteError(p.w.link(p.shape(p.relations), p.entity(), p.entity())) }},
		{name: "Target", weight: 3, do: func(p *player) {
			target, ok := p.w.target(p.shape(p.relations), p.entity())
			p.noteEntity("target", target)
			p.noteIf("linked", ok)
		}},
		{name: "Sources", weight: 4, do: func(p *player) {
			p.w.sources(p.shape(p.relations), p.entity())(func(e entity) bool { return p.noteSource(e) && p.goOn() })
		}},
		{name: "TopDown", weight: 2, cost: 6, do: func(p *player) {
			p.w.topDown(p.shape(p.relations))(func(source, target entity) bool {
				p.noteEntity("target", target)
				return p.noteSource(source) && p.goOn()
			})
		}},

		{name: "NewQuery", weight: 3, cost: 10, do: func(p *player) { p.newQuery(p.below(len(p.queries))) }},
		{name: "Count", weight: 2, do: func(p *player) { p.note("count", p.query().Count()) }},
		{name: "Matches", weight: 2, do: func(p *player) { p.noteIf("matches", p.query().Matches(p.entity())) }},
		{name: "loop", weight: 12, do: (*player).loop},
		{name: "Sort", weight: 4, cost: 3, do: func(p *player) {
			if q := p.query(); len(q.spec.columns) > 0 {
				q.sort(p.key())
			}
		}},

		{name: "record", weight: 16, do: func(p *player) { p.record(p.buffer()) }},
		{name: "Apply", weight: 8, do: (*player).apply},
		{name: "Discard", weight: 1, do: func(p *player) { p.buffer().Discard() }},
		{name: "observe", weight: 3, do: (*player).observe},
		{name: "runaway", weight: 1, do: (*player).runaway, cost: 1000, outermost: true},
		{name: "Changes", weight: 8, do: (*player).track},
		{name: "Send", weight: 6, do: func(p *player) { p.w.send(p.below(channels), p.value()) }},
		{name: "Inbox", weight: 3, do: (*player).receive},
		{name: "Step", weight: 6, cost: 30, do: func(p *player) { p.noteError(p.w.step()) }},
		{name: "checkpoint", weight: 2, do: (*player).checkpoint, cost: 60},
		{name: "restart", weight: 1, do: (*player).restart, cost: 300, outermost: true},
		{name: "misuse", weight: 2, cost: 20, do: func(p *player) {
			p.w.misuse(p.below(len(misuses)))
			p.refused = true
		}},
	}
	operations = append(operations, edgeOperations()...)
	operations = append(operations, chanceOperations()...)
	operations = append(operations, sceneOperations()...)
}

func (p *player) crowded() bool  { return p.w.size() >= p.population }
func (p *player) buffer() buffer { return choose(&p.dice, p.buffers[:]...) }

func (p *player) removable() shape { return p.shape(choose(&p.dice, p.parts, p.kinds)) }

func (p *player) getAll() {
	entities := make([]entity, p.below(6))
	for i := range entities {
		entities[i] = p.entity()
	}
	if p.oneIn(16) {
		entities = slices.Repeat(entities, 60) // several batches
	}
	for i, v := range p.w.getAll(p.shape(p.typed), entities) {
		p.note("index", i)
		if p.note("value", v); i%40 < 4 && !p.goOn() {
			break
		}
	}
}

func (p *player) spawnFunc() {
	p.w.spawnFunc(p.shape(p.bundles), p.count(), func(i int, e entity) uint8 {
		p.note("number", i)
		p.noteIf("alive", p.w.alive(p.keep("making", e)))
		p.meddle(12)
		return p.value()
	})
}

func (p *player) clone() {
	n, tree := p.count(), p.oneIn(2)
	if tree {
		n = min(n, 1+p.below(3))
	}
	for _, e := range p.w.clone(p.entity(), n, tree) {
		p.keep("made", e)
	}
}

func (p *player) census() {
	for _, t := range p.w.census() {
		p.note("table", int(t.members))
		p.note("rows", t.rows)
		p.note("blocks", t.blocks)
	}
}

func (p *player) querySpec() querySpec {
	some := func(n int) (members set) {
		for p.oneIn(n) {
			members |= p.shape(p.kinds).set()
		}
		return members
	}
	spec := querySpec{with: some(5), without: some(4), exact: p.oneIn(10), disabled: p.oneIn(3), route: p.route()}
	for p.oneIn(6) {
		spec.anyOf = append(spec.anyOf, some(2)|p.shape(p.kinds).set())
	}
	if p.oneIn(6) {
		return spec
	}
	spec.columns = []columnSpec{{p.shape(p.typed), choose(&p.dice, modeRead, modeWrite)}}
	for range p.below(4) {
		c := columnSpec{p.shape(p.data), mode(p.below(int(modes)))}
		if !c.kind.typed() {
			c.mode = choose(&p.dice, modeReadDynamic, modeWriteDynamic)
		}
		if !slices.ContainsFunc(spec.columns, func(other columnSpec) bool { return other.kind == c.kind }) {
			spec.columns = append(spec.columns, c)
		}
	}
	return spec
}

func (p *player) newQuery(slot int) {
	spec := p.querySpec()
	p.queries[slot] = heldQuery{p.w.newQuery(spec), spec}
}

func (p *player) query() heldQuery {
	slot := p.below(len(p.queries))
	if p.queries[slot].query == nil {
		p.newQuery(slot)
	}
	p.note("query", slot)
	return p.queries[slot]
}

func (p *player) key() func(int) int {
	factor, classes := 1+p.below(250), choose(&p.dice, 2, 5, 251)
	return func(v int) int {
		p.note("key of", v)
		p.meddle(40)
		return v * factor % classes
	}
}

func (p *player) loop() {
	q, add := p.query(), p.value()
	row := func(e entity, v int) bool {
		p.noteEntity("row", e)
		p.note("value", v)
		return p.goOn()
	}
	switch form := p.below(5); {
	case form < 2 || len(q.spec.columns) == 0:
		q.chunks(add, func(entities []entity, values []int) bool {
			p.noteChunk(entities, values)
			return p.goOn()
		})
	case form == 2:
		q.each(add)(row)
	case form == 3:
		q.sorted(p.key())(row)
	default:
		q.zip(add)(func(a, b int) bool {
			p.note("first", a)
			p.note("second", b)
			return p.goOn()
		})
	}
}

func (p *player) noteChunk(entities []entity, values []int) {
	p.note("chunk", len(entities))
	for _, e := range entities {
		p.noteEntity("row", e)
	}
	for _, v := range values {
		p.note("value", v)
	}
}

// record adds one command to b, or several about one entity.
func (p *player) record(b buffer) {
	if p.oneIn(6) {
		p.recordScene(b)
	}
	e := p.entity()
	if !p.crowded() && p.oneIn(5) {
		e = p.keep("reserved", b.Reserve())
	}
	for more := true; more; more = p.oneIn(3) {
		roll := p.below(16)
		if p.note("command", roll); p.oneIn(6) {
			p.recordEdge(b, e)
		}
		switch {
		case roll < 4:
			b.set(p.shape(p.parts), e, p.value(), p.route())
		case roll < 7:
			b.remove(p.removable(), e, p.route())
		case roll < 9:
			b.link(p.shape(p.relations), e, p.entity())
		case roll < 11 && !p.crowded():
			b.spawn(p.shape(p.bundles), p.value())
		case roll < 13:
			b.Despawn(e)
		case roll < 14:
			b.send(p.below(channels), p.value())
		default:
			b.call(p.callback)
		}
	}
}

func (p *player) callback() error {
	p.note("called", 0)
	p.meddle(1)
	if p.oneIn(12) {
		return errFailed
	}
	return nil
}

func (p *player) apply() {
	b := p.buffer()
	p.note("waiting", b.Len())
	p.noteError(b.Apply())
	p.note("waiting", b.Len())
	p.note("skipped", b.Skipped())
}

func (p *player) observe() {
	slot := p.below(len(p.observers))
	o := &p.observers[slot]
	if o.cancel != nil {
		o.cancel()
		o.cancel()
	}
	*o = heldObserver{kind: p.shape(p.kinds), removal: p.oneIn(2), temper: choose(&p.dice, 1, 2, 4, 100)}
	if o.kind.observable() && !p.oneIn(4) {
		p.register(slot)
	}
}

func (p *player) register(slot int) {
	o := p.observers[slot]
	p.observers[slot].cancel = p.w.observe(o.kind, o.removal, func(e entity, v int, cmds buffer) uint8 {
		p.note("observer", slot)
		p.keep("sees", e)
		p.note("value", v)
		if p.spend(o.temper) {
			p.record(cmds)
		}
		p.meddle(4 * o.temper)
		return uint8(p.below(4) / 3)
	})
}

// runaway has two observers undo each other for ever.
func (p *player) runaway() {
	k, victim := p.shape(p.typed), p.entity()
	defer p.w.observe(k, false, func(e entity, _ int, cmds buffer) uint8 {
		if e == victim {
			cmds.remove(k, e, 1)
		}
		return 0
	})()
	defer p.w.observe(k, true, func(e entity, v int, cmds buffer) uint8 {
		if e == victim {
			cmds.set(k, e, uint8(v+1), 1)
		}
		return 0
	})()
	p.w.set(k, victim, 0, 1)
	p.w.remove(k, victim, 1)
}

func (p *player) track() {
	slot := p.below(len(p.trackers))
	if p.trackers[slot] == nil || p.oneIn(20) {
		k := p.shape(p.kinds)
		if !k.trackable() {
			return
		}
		p.trackers[slot] = p.w.newTracker(k)
	}
	p.readChanges(p.trackers[slot])
}

func (p *player) readChanges(changes iter.Seq[change]) {
	for c := range changes {
		p.noteEntity(c.kind.String(), c.entity)
		p.note("old", c.old)
		p.note("new", c.new)
		if !p.goOn() {
			break
		}
	}
}

func (p *player) receive() {
	slot := p.below(len(p.inboxes))
	if p.inboxes[slot] == nil || p.oneIn(20) {
		p.inboxes[slot] = p.w.newInbox(p.below(channels), 1+p.below(6))
	}
	p.readEvents(p.inboxes[slot])
}

func (p *player) readEvents(in inbox) {
	p.note("waiting", in.Len())
	p.note("dropped", int(in.Dropped()))
	for v := range in.read() {
		p.note("event", v)
		if p.meddle(4); p.oneIn(6) {
			break
		}
	}
}

func (p *player) checkpoint() {
	switch slot := p.below(slots); {
	case !p.saved[slot] || p.oneIn(2):
		f := p.format()
		p.note("save", int(f))
		p.w.save(slot, f)
		p.saved[slot] = true
	case p.oneIn(6):
		p.note("load damaged", slot)
		p.w.load(slot, 1+uint32(p.below(1<<20)))
		p.refused = true
	default:
		p.note("load", slot)
		p.w.load(slot, 0)
	}
}

// restart does what a program does that saves, ends and starts again: it loses all
// that a checkpoint does not hold, and makes its handles and observers anew.
func (p *player) restart() {
	for _, b := range p.buffers {
		b.Discard()
	}
	clear(p.trackers[:])
	clear(p.inboxes[:])
	clear(p.scenes[:])
	p.w.restart(p.format(), p.dice)
	p.equip()
	for slot, q := range p.queries {
		if q.query != nil {
			p.queries[slot].query = p.w.newQuery(q.spec)
		}
	}
	for slot, o := range p.observers {
		if o.cancel != nil {
			o.cancel()
			p.register(slot)
		}
	}
}
