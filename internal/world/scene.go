package world

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
)

// A Scene is entities that are in no world, laid out so that spawning them is quick. Each
// member is a bundle and its value, which the store copies into the member's final table.
// What is left to do is listed beforehand: the sides' state, and the values that must
// differ from instance to instance.
type Scene struct {
	world    *World
	members  []member
	standIns []Entity                  // by member: its index plus one, as a slot
	connects []func(instance []Entity) // what the sides have to do, in order
	varying  []varying

	named []int          // the members that an Instance remembers: the first, and those with an id
	ids   map[string]int // to indexes of named
	spare []Entity       // for the handles that do not fit in an Instance
}

type member struct {
	bundle *archetype.Bundle
	value  column.Pointer
}

// A varying is a component whose value has slices, maps or handles of members.
type varying struct {
	member    int
	component *Component
	Fitting
}

// An Instance is the handles of the named members of one spawned scene. The first few
// lie in the Instance itself, and others in memory that is allocated for many at once.
type Instance struct {
	scene *Scene
	few   [8]Entity
	more  []Entity
	blind *Commands // the buffer that could reserve no handles, if it was recorded in one
}

// spareHandles is how many handles are allocated at once for instances.
const spareHandles = 1024

// instance picks the named members from the entities of an instance.
func (s *Scene) instance(entities []Entity) Instance {
	in := Instance{scene: s}
	if more := len(s.named) - len(in.few); more > 0 {
		if len(s.spare) < more {
			s.spare = make([]Entity, max(more, spareHandles))
		}
		in.more, s.spare = s.spare[:more], s.spare[more:]
	}
	for k, i := range s.named {
		*in.at(k) = entities[i]
	}
	return in
}

func (in *Instance) at(k int) *Entity {
	if k < len(in.few) {
		return &in.few[k]
	}
	return &in.more[k-len(in.few)]
}

// Entity returns the entity that has the id, or zero.
func (in *Instance) Entity(id string) Entity {
	if in.blind != nil {
		panic(Misuse("Instance.Entity of a scene that was recorded in %s, where handles would depend on timing: "+
			"call Spawn in Commands.Call, or SpawnLater in a Serial job", in.blind.where))
	}
	if in.scene != nil {
		if k, ok := in.scene.ids[id]; ok {
			return *in.at(k)
		}
	}
	return Entity{}
}

// Spawn adds an instance to the scene's world.
func (s *Scene) Spawn() Instance {
	s.requireMade("Spawn")
	s.world.RequireUnlocked("Scene.Spawn", "", Entity{}, useSpawnLater)
	in := s.instance(s.spawn(nil))
	s.world.finish()
	return in
}

func (s *Scene) requireMade(op string) {
	if s == nil || s.world == nil {
		panic(Misuse("%s of a nil or zero Scene: get one from ReadScene or CaptureScene", op))
	}
}

// spawn makes an instance, under the reserved handles if there are any. It returns the
// entities in memory that the next batch reuses.
func (s *Scene) spawn(reserved []Entity) []Entity {
	if len(s.members) == 0 {
		return nil
	}
	w := s.world
	b := w.newBatch()
	b.members = append(b.members, s.standIns...)
	w.scratch.spawner = spawner{s, reserved}
	defer func() { w.scratch.spawner = spawner{} }()
	return w.insertBatch(&w.scratch.spawner, b, 1)
}

// A spawner is the template for one instance of a scene.
type spawner struct {
	*Scene
	reserved []Entity
}

func (s *spawner) Tables() int { return len(s.members) }

func (s *spawner) SpawnCopies(dst []Entity, standIn Entity, _ int) []Entity {
	i, handle := standIn.Slot()-1, Entity{}
	if len(s.reserved) > 0 {
		handle = s.reserved[i]
	}
	return append(dst, s.world.store.Spawn(handle, s.members[i].bundle, s.members[i].value))
}

func (s *spawner) Connect(c *Copies) {
	for _, connect := range s.connects {
		connect(c.all)
	}
	for _, v := range s.varying {
		v.Fit(v.component.at(c.all[v.member]), c.all)
	}
}

// A laterScene is an instance that waits in a Commands. Its handles are held[from:to].
type laterScene struct {
	*Scene
	from, to int
}

// SpawnLater records Spawn, and reserves the instance's handles if c allows that.
func (s *Scene) SpawnLater(c *Commands) Instance {
	if s.requireMade("SpawnLater"); c.world != s.world {
		panic(ForeignError("Scene.SpawnLater", "", "a Commands"))
	}
	c.requireOpen()
	in, from := Instance{blind: c}, len(c.held)
	if !c.unordered {
		s.world.store.Grow(len(s.members))
		for range s.members {
			c.held = append(c.held, s.world.store.Reserve())
		}
		in, c.reserved = s.instance(c.held[from:]), true
	}
	c.list = append(c.list, command{value: len(c.scenes), op: opScene})
	c.scenes = append(c.scenes, laterScene{s, from, len(c.held)})
	return in
}

// spawnScene spawns c.scenes[i], unless a Reset or a load has taken any of its handles.
func (c *Commands) spawnScene(i int) bool {
	s := c.scenes[i]
	reserved := c.held[s.from:s.to]
	if slices.ContainsFunc(reserved, func(e Entity) bool { return !c.world.store.Reserved(e) }) {
		c.cancelScene(i)
		return false
	}
	s.spawn(reserved)
	return true
}

// cancelScene gives up the handles of c.scenes[i].
func (c *Commands) cancelScene(i int) {
	for _, e := range slices.Backward(c.held[c.scenes[i].from:c.scenes[i].to]) {
		c.world.store.Cancel(e)
	}
}
