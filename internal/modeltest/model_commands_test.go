package modeltest

import (
	"errors"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

const additions, removals = 0, 1

type modelObserver struct {
	kind shape
	call observer // nil once cancelled
}

func (m *model) observe(k shape, removal bool, fn observer) func() {
	o, list := &modelObserver{k, fn}, &m.observers[additions]
	if removal {
		list = &m.observers[removals]
	}
	*list = append(slices.Clip(*list), o)
	return func() {
		o.call = nil
		*list = slices.DeleteFunc(slices.Clone(*list), func(other *modelObserver) bool { return other == o })
	}
}

func (m *model) lock() (restore func()) {
	outer := m.locked
	m.locked = true
	return func() { m.locked = outer }
}

func (m *model) notify(event int, members set, entities ...entity) {
	list := m.observers[event]
	if len(list) == 0 {
		return
	}
	defer m.lock()()
	for _, e := range entities {
		for _, o := range list {
			if o.call != nil && (members & m.componentsOf(e)).has(o.kind) {
				add := o.call(e, m.get(o.kind, e, 0), m.reactions)
				m.add(o.kind, e, add)
			}
		}
	}
}

// change runs one structural operation, and then what its observers recorded. If
// the operation panics, that is dropped.
func (m *model) change(operation func()) error {
	if m.locked {
		panic(errLocked)
	}
	earlier, completed := len(m.reactions.list), false
	defer func() {
		if !completed {
			m.reactions.truncate(earlier)
		}
	}()
	operation()
	completed = true
	if m.settling || len(m.reactions.list) == 0 {
		return nil
	}
	return m.settle()
}

func (m *model) settle() (err error) {
	m.settling = true
	defer func() {
		m.reactions.Discard()
		m.settling = false
	}()
	for round := 0; len(m.reactions.list) > 0; round++ {
		if round == ecs.MaxObserverDepth {
			return errors.Join(err, ecs.ErrUnsettled)
		}
		due := m.reactions
		m.reactions = &modelBuffer{m: m}
		err = errors.Join(err, due.Apply())
	}
	return err
}

// A modelBuffer holds each command as the direct call that it stands for.
type modelBuffer struct {
	m        *model
	list     []modelCommand
	applying bool
	skipped  int
}

type modelCommand struct {
	run      func() error
	needs    []entity // alive
	reserved []entity
}

func (m *model) newBuffer() buffer { return &modelBuffer{m: m} }

func (b *modelBuffer) record(run func() error, needs ...entity) {
	b.list = append(b.list, modelCommand{run: run, needs: needs})
}

func (b *modelBuffer) Reserve() entity {
	e := b.m.reserve()
	b.list = append(b.list, modelCommand{reserved: []entity{e}, run: func() error {
		if b.m.reserved[e] {
			b.m.create(e, 0, 0)
		} else {
			b.skipped++
		}
		return nil
	}})
	return e
}

func (b *modelBuffer) Despawn(e entity) { b.record(func() error { return b.m.destroy(e) }, e) }

func (b *modelBuffer) spawn(bundle shape, v uint8) {
	b.record(func() error { return b.m.spawnMany(bundle, 1, v) })
}

func (b *modelBuffer) set(s shape, e entity, v uint8, _ route) {
	b.record(func() error { return b.m.insert(s, e, v) }, e)
}

func (b *modelBuffer) remove(s shape, e entity, _ route) {
	b.record(func() error { return b.m.extract(s, e) }, e)
}

func (b *modelBuffer) link(r shape, source, target entity) {
	b.record(func() error { return b.m.link(r, source, target) }, source, target)
}

func (b *modelBuffer) send(channel int, v uint8) {
	b.record(func() error { b.m.send(channel, v); return nil })
}

func (b *modelBuffer) call(fn func() error) { b.record(fn) }
func (b *modelBuffer) Len() int             { return len(b.list) }
func (b *modelBuffer) Skipped() int         { return b.skipped }
func (b *modelBuffer) Discard()             { b.truncate(0) }

func (b *modelBuffer) truncate(n int) {
	for _, c := range slices.Backward(b.list[n:]) {
		b.m.cancelAll(c.reserved)
	}
	b.list = b.list[:n]
}

func (b *modelBuffer) Apply() (err error) {
	if b.m.locked {
		panic(errLocked)
	}
	if b.applying {
		panic(errReentered)
	}
	b.applying = true
	defer func() {
		b.applying = false
		b.Discard()
	}()
	for len(b.list) > 0 {
		c := b.list[0]
		b.list = b.list[1:]
		if slices.ContainsFunc(c.needs, func(e entity) bool { return !b.m.alive(e) }) {
			b.skipped++
		} else {
			err = errors.Join(err, c.run())
		}
	}
	return err
}
