package modeltest

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func (m *model) target(r shape, source entity) (entity, bool) {
	if it := m.things[source]; it != nil {
		return it.targets[r-kChildOf], it.table.members.has(r)
	}
	return entity{}, false
}

func (m *model) targetOf(r shape, source entity) entity { return m.things[source].targets[r-kChildOf] }

func (m *model) sourcesOf(r shape, target entity) []entity {
	if it := m.things[target]; it != nil {
		return it.sources[r-kChildOf]
	}
	return nil
}

func (m *model) sources(r shape, target entity) iter.Seq[entity] {
	return guarded(m, slices.Values(m.sourcesOf(r, target)))
}

func (m *model) attach(r shape, source, target entity) {
	m.things[source].targets[r-kChildOf] = target
	m.things[target].sources[r-kChildOf] = append(m.sourcesOf(r, target), source)
}

func (m *model) unlink(r shape, source entity) {
	if target := m.things[m.targetOf(r, source)]; target != nil {
		target.sources[r-kChildOf] = slices.DeleteFunc(target.sources[r-kChildOf], func(e entity) bool { return e == source })
	}
	m.things[source].targets[r-kChildOf] = entity{}
}

func (m *model) link(r shape, source, target entity) error {
	if m.locked {
		panic(errLocked)
	}
	if !m.alive(source) || !m.alive(target) {
		return ecs.ErrDead
	}
	for up := target; r.cascades() && m.alive(up); up = m.targetOf(r, up) {
		if up == source {
			return ecs.ErrCycle
		}
	}
	return m.change(func() {
		m.version++
		gained := r.set() &^ m.componentsOf(source)
		m.move(source, m.componentsOf(source)|gained)
		if m.targetOf(r, source) != target {
			m.unlink(r, source)
			m.attach(r, source, target)
		}
		m.notify(additions, gained, source)
	})
}

func bySlot(a, b entity) int { return cmp.Compare(a.Slot(), b.Slot()) }

// topDown walks the trees by their roots' slots. Then it enters each cycle where
// a climb from the lowest slot that leads to it first comes round.
func (m *model) topDown(r shape) iter.Seq2[entity, entity] {
	var order []entity
	listed := map[entity]bool{}
	var walk func(entity)
	walk = func(e entity) {
		if listed[e] {
			return
		}
		listed[e] = true
		if m.alive(m.targetOf(r, e)) {
			order = append(order, e)
		}
		for _, source := range m.sourcesOf(r, e) {
			walk(source)
		}
	}
	all := slices.SortedFunc(maps.Keys(m.things), bySlot)
	for _, e := range all {
		if !m.alive(m.targetOf(r, e)) {
			walk(e)
		}
	}
	for _, e := range all {
		for climbed := map[entity]bool{}; !listed[e] && !climbed[e]; e = m.targetOf(r, e) {
			climbed[e] = true
		}
		walk(e)
	}
	return func(yield func(entity, entity) bool) {
		for e := range guarded(m, slices.Values(order)) {
			if !yield(e, m.targetOf(r, e)) {
				return
			}
		}
	}
}

// family returns roots and then, breadth first, all that would die with them,
// each with its index.
func (m *model) family(roots []entity) ([]entity, map[entity]int) {
	index := map[entity]int{}
	for i, e := range roots {
		index[e] = i
	}
	for i := 0; i < len(roots); i++ {
		for _, r := range [...]shape{kChildOf, kOwnedBy} {
			for _, source := range m.sourcesOf(r, roots[i]) {
				if _, known := index[source]; !known {
					index[source], roots = len(roots), append(roots, source)
				}
			}
		}
	}
	return roots, index
}

// kill despawns roots from the last to the first, and then what cascades from them.
func (m *model) kill(roots []entity) {
	doomed, index := m.family(roots)
	type orphan struct {
		source   entity
		relation shape
	}
	var orphans []orphan
	for r := kChildOf; r < kinds; r++ {
		for _, e := range doomed {
			for _, source := range m.sourcesOf(r, e) {
				if _, dies := index[source]; !dies {
					orphans = append(orphans, orphan{source, r})
				}
			}
		}
	}
	m.notify(removals, everything, doomed...)
	for _, o := range orphans {
		m.notify(removals, o.relation.set(), o.source)
	}
	slices.Reverse(doomed[:len(roots)])
	for _, e := range doomed {
		for r := kChildOf; r < kinds; r++ {
			m.unlink(r, e)
		}
		m.isolate(e)
		m.leave(e)
		m.release(e)
		delete(m.things, e)
	}
	for _, o := range orphans {
		m.unlink(o.relation, o.source)
		m.move(o.source, m.componentsOf(o.source)&^o.relation.set())
	}
}

func (m *model) clone(root entity, n int, tree bool) (made []entity) {
	must(m.change(func() {
		if !m.alive(root) {
			panic(ecs.ErrDead)
		}
		members, index := []entity{root}, map[entity]int{root: 0}
		if tree {
			members, index = m.family(members)
		}
		for _, e := range members {
			for range n {
				twin := m.create(m.reserve(), m.componentsOf(e)&^(m.componentsOf(root)&kDisabled.set()), 0)
				m.things[twin].values, made = m.things[e].values, append(made, twin)
			}
		}
		for r := kChildOf; r < kinds; r++ {
			for i, e := range members {
				target, linked := m.target(r, e)
				_, inside := index[target]
				for c := 0; c < n && linked && !inside; c++ {
					m.attach(r, made[i*n+c], target)
				}
				for _, source := range m.sourcesOf(r, e) {
					j, inside := index[source]
					for c := 0; c < n && inside; c++ {
						m.attach(r, made[j*n+c], made[i*n+c])
					}
				}
			}
		}
		m.cloneEdges(members, index, made, n)
		m.notify(additions, everything, made...)
	}))
	return made[:n]
}
