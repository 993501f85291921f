package modeltest

import (
	"iter"
	"slices"
)

type job int

const (
	jobSerial job = iota
	jobReduce
	jobPerChunk
)

// A systemSpec is one system, as both the model and the library run it.
type systemSpec struct {
	job               job
	every             int
	records, deferred bool
	query             querySpec

	// A per-chunk job looks up lookup on the target of relation and on some other
	// entity. Its commands use part, bundle and relation.
	lookup, part, bundle, relation shape
	looksUp                        bool

	// A serial job owns a tracker and an inbox.
	tracked        shape
	channel, limit int
	serial         func(buffer, iter.Seq[change], inbox) error

	done func(uint64) // of a reduction
}

func (p *player) program() (specs []*systemSpec) {
	for more := p.systems; more; more = len(specs) < 8 && !p.oneIn(4) {
		s := &systemSpec{
			job: min(job(p.below(6)), jobPerChunk), every: choose(&p.dice, 1, 1, 1, 2, 3), records: p.oneIn(3), deferred: p.oneIn(2), query: p.broadQuery(),
			lookup: p.shape(p.typed), part: p.shape(p.parts), bundle: p.shape(p.bundles), relation: p.shape(p.relations),
			tracked: p.shape(p.kinds), channel: p.below(channels), limit: 1 + p.below(6), serial: p.serial,
			done: func(sum uint64) { p.note("reduced", int(uint32(sum))) },
		}
		if len(specs) > 0 && len(specs[len(specs)-1].query.columns) > 0 {
			s.lookup = specs[len(specs)-1].query.columns[0].kind // which may forbid fusing the two
		}
		// Looking up what it writes would make the job depend on where chunks begin.
		s.looksUp = p.oneIn(2) && !slices.ContainsFunc(s.query.columns, func(c columnSpec) bool { return c.kind == s.lookup && c.mode.writes() })
		if !s.tracked.observable() {
			s.tracked = kPosition
		}
		specs = append(specs, s)
	}
	return specs
}

// broadQuery usually drops the terms, so that systems share entities.
func (p *player) broadQuery() querySpec {
	spec := p.querySpec()
	if p.oneIn(3) {
		return spec
	}
	return querySpec{columns: spec.columns[:min(len(spec.columns), 2)]}
}

func (p *player) serial(cmds buffer, changes iter.Seq[change], in inbox) error {
	if p.oneIn(2) {
		p.readChanges(changes)
	}
	if p.oneIn(2) {
		p.readEvents(in)
	}
	for p.spend(2) {
		p.record(cmds)
	}
	if p.oneIn(3) {
		return p.callback()
	}
	return nil
}

func digest(seed uint64, e entity, values []int) dice {
	d := dice(seed ^ e.Bits()<<8)
	for _, v := range values {
		d = dice(d.next() + uint64(v))
	}
	return d
}

// fold depends on the order of rows, and merge on where chunks begin.
func fold(entities []entity, values []int) uint64 {
	d := digest(uint64(len(entities)), entities[0], values)
	return d.next()
}

func merge(a, b uint64) uint64 { return 31*a + b }

// perChunk replaces each row's values by a function of them all, so that systems
// give another result in another order. w is used only to read.
func (s *systemSpec) perChunk(w world, entities []entity, values []int, lookup func(entity) int, cmds buffer) {
	width := len(s.query.columns)
	for row, e := range entities {
		cells := values[row*width:][:width]
		seed := w.steps()
		target, _ := w.target(s.relation, e)
		if s.looksUp {
			seed += uint64(lookup(target)+lookup(w.nth(int(e.Slot())%w.size()))) << 16
		}
		d := digest(seed, e, cells)
		for i := range cells {
			cells[i] = int(d.value())
		}
		if !s.records {
			continue
		}
		switch d.below(20) {
		case 0, 1:
			cmds.set(s.part, e, d.value(), d.route())
		case 2:
			cmds.remove(s.part, target, d.route())
			cmds.remove(s.part, e, d.route())
		case 3:
			cmds.spawn(s.bundle, d.value())
		case 4:
			cmds.Despawn(e)
		case 5:
			cmds.link(s.relation, e, w.nth(d.below(w.size())))
		case 6:
			cmds.send(s.channel, d.value())
		}
	}
}
