package modeltest

// Scenes: what a player does with them, on the model and on the library. A scene is a
// captured tree, or an export of the whole world read back.

import (
	"bytes"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type sceneWorld interface {
	// Both return a scene whose instances list their copies of members.
	captureScene(root entity, members []entity) (scene, error)
	readScene(members []entity) scene
}

type scene interface {
	spawn() []entity
	spawnLater(buffer) []entity
}

func sceneOperations() []operation {
	return []operation{
		{name: "make a scene", weight: 3, cost: 40, do: (*player).makeScene},
		{name: "Scene.Spawn", weight: 5, do: func(p *player) {
			if s := p.scene(); s != nil {
				p.keepAll(s.spawn())
			}
		}},
	}
}

// scene returns one that has been made, if there is room for an instance.
func (p *player) scene() scene {
	if s := choose(&p.dice, p.scenes[:]...); !p.crowded() {
		return s
	}
	return nil
}

func (p *player) makeScene() {
	if p.w.size() > min(p.population, 64) {
		return
	}
	slot, all := p.below(len(p.scenes)), make([]entity, p.w.size())
	for i := range all {
		all[i] = p.w.nth(i)
	}
	if p.oneIn(3) {
		p.scenes[slot] = p.w.readScene(all)
		return
	}
	s, err := p.w.captureScene(p.entity(), all)
	if p.noteError(err); err == nil {
		p.scenes[slot] = s
	}
}

func (p *player) recordScene(b buffer) {
	if s := p.scene(); s != nil {
		p.keepAll(s.spawnLater(b))
	}
}

func (p *player) keepAll(instance []entity) {
	for _, e := range instance {
		if p.noteEntity("copy", e); e != (entity{}) {
			p.keep("made", e)
		}
	}
}

// A modelScene is some members of a frozen copy of the model.
type modelScene struct {
	m, frozen      *model
	members, asked []entity
	index          map[entity]int
}

func (m *model) captureScene(root entity, asked []entity) (scene, error) {
	if !m.alive(root) {
		return nil, ecs.ErrDead
	}
	members, index := m.family([]entity{root})
	return &modelScene{m, &model{state: m.state.clone()}, members, asked, index}, nil
}

func (m *model) readScene(asked []entity) scene {
	members, index := m.family(rowsOf(m.order))
	return &modelScene{m, &model{state: m.state.clone()}, members, asked, index}
}

func (s *modelScene) reserve() (made []entity) {
	for range s.members {
		made = append(made, s.m.reserve())
	}
	return made
}

func (s *modelScene) answer(made []entity) []entity {
	copies := make([]entity, len(s.asked))
	for k, e := range s.asked {
		if i, inside := s.index[e]; inside {
			copies[k] = made[i]
		}
	}
	return copies
}

func (s *modelScene) spawn() []entity {
	var made []entity
	must(s.m.change(func() {
		made = s.reserve()
		s.create(made)
	}))
	return s.answer(made)
}

func (s *modelScene) spawnLater(into buffer) []entity {
	b, made := into.(*modelBuffer), s.reserve()
	b.list = append(b.list, modelCommand{reserved: made, run: func() error {
		if !slices.ContainsFunc(made, func(e entity) bool { return !s.m.reserved[e] }) {
			return s.m.change(func() { s.create(made) })
		}
		b.skipped++
		s.m.cancelAll(made)
		return nil
	}})
	return s.answer(made)
}

func (m *model) cancelAll(reserved []entity) {
	for _, e := range slices.Backward(reserved) {
		m.cancel(e)
	}
}

// create brings an instance to life under the reserved handles.
func (s *modelScene) create(made []entity) {
	for i, e := range s.members {
		components := s.frozen.componentsOf(e)
		for r := kChildOf; r < kinds; r++ {
			if _, inside := s.index[s.frozen.targetOf(r, e)]; !inside {
				components &^= r.set()
			}
		}
		s.m.create(made[i], components, 0)
		s.m.things[made[i]].values = s.frozen.things[e].values
	}
	for i, e := range s.members {
		for r := kChildOf; r < kinds; r++ {
			s.eachInside(s.frozen.sourcesOf(r, e), func(_, source int) { s.m.attach(r, made[source], made[i]) })
		}
		for network := range networks {
			edges := s.frozen.edgesOf(network, e)
			s.eachInside(edges.others[outgoing], func(k, to int) { s.m.addOutgoing(network, made[i], made[to], edges.values[k]) })
			s.eachInside(edges.others[incoming], func(_, from int) { s.m.addIncoming(network, made[from], made[i]) })
		}
	}
	s.m.notify(additions, everything, made...)
}

// eachInside visits those of list that are members, with their indexes in both.
func (s *modelScene) eachInside(list []entity, visit func(inList, member int)) {
	for k, e := range list {
		if i, inside := s.index[e]; inside {
			visit(k, i)
		}
	}
}

type realScene struct {
	*ecs.Scene
	asked []entity
}

func (r *library) captureScene(root entity, asked []entity) (scene, error) {
	s, err := ecs.CaptureScene(r.World, root)
	return realScene{s, asked}, err
}

func (r *library) readScene(asked []entity) scene {
	var text bytes.Buffer
	succeeds(r.ExportJSON(&text))
	s, err := ecs.ReadScene(r.World, &text, ecs.AllowDataLoss()) // of resources and systems
	succeeds(err)
	return realScene{s, asked}
}

func (s realScene) spawn() []entity { return s.answer(s.Spawn()) }

func (s realScene) spawnLater(b buffer) []entity {
	return s.answer(s.SpawnLater(b.(realBuffer).Commands))
}

func (s realScene) answer(in ecs.Instance) (copies []entity) {
	for _, e := range s.asked {
		copies = append(copies, in.Entity(e.String()))
	}
	return copies
}
