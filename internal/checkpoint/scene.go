package checkpoint

import "github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"

// A Member is an entity of a scene.
type Member struct {
	Entity entity // in the State
	ID     string
	HasID  bool
}

// ReadScene is [ReadJSON] for entities that are to be added to a world. It also returns
// them, in the order of the text.
func ReadScene(text []byte, t *Target) (*State, []Member, error) {
	t.scene = true
	m, err := importJSON(text, t)
	if err != nil {
		return nil, nil, err
	}
	members := make([]Member, len(m.items))
	for i, it := range m.items {
		id, _, _ := parseID(it.id)
		members[i] = Member{it.handle, id, it.id.Kind() != jsondoc.Null}
	}
	return &m.State, members, nil
}

// NotInScenes stands in for the Loader of a kind of state that belongs to a whole world,
// such as resources. It refuses any.
type NotInScenes struct{ Loader }

// Import returns no Part.
func (NotInScenes) Import(m *Importer, v jsondoc.Value) Part {
	empty := v.Kind() == jsondoc.Null || v.Kind() == jsondoc.Object
	if v.Kind() == jsondoc.Object {
		for range v.Entries() {
			empty = false
		}
	}
	if !empty {
		v.Fail(m.Lose("a scene holds only entities, and this belongs to a whole world: remove it, or use ImportJSON"))
	}
	return nil
}
