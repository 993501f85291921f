package ecs

import (
	"io"

	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A Scene is some entities, such as a prefab or a level, that can be added to one world
// any number of times. It is not part of the world: no query sees it and no checkpoint
// holds it, and it goes on working after a load, a rollback or a reset.
type Scene world.Scene

// ReadScene reads a scene for w from the JSON that [World.ImportJSON] takes, and spawns
// nothing. The world must have met its types. An error gives the line and the path.
//
// Only entities and what joins them make a scene. The seed, the step counts and the
// bookkeeping of an export are passed over, and resources, events or the state of trackers
// are an [ErrDataLoss]. A handle that names none of the entities is dead in every instance.
func ReadScene(w *World, src io.Reader, options ...LoadOption) (*Scene, error) {
	text, err := io.ReadAll(src)
	if err != nil {
		return nil, failed("ReadScene", err)
	}
	config := loadConfigOf(options)
	s, err := w.core().ReadScene(text, config.lossy, config.budget)
	return (*Scene)(s), failed("ReadScene", err)
}

// CaptureScene returns a scene of root and all that would die with it through [Cascade]
// relations, as they are now, [Disabled] or not. Each entity's id is what its String
// method returns. The originals stay in the world, and may be changed or despawned.
//
// Values are copied as by [World.Snapshot]. A link or an edge that leaves the tree is left
// out, and a field that holds an entity outside it keeps that handle. The cost is linear
// in the tree and the links to it. The error is an [ErrDead] or an [ErrUnsavable].
func CaptureScene(w *World, root Entity) (*Scene, error) {
	s, err := w.core().CaptureScene(root)
	return (*Scene)(s), failed("CaptureScene", err)
}

// Spawn adds an instance of the scene to its world. The instance has its own entities,
// slices and maps, and its links, edges and [Entity] fields, however deep, lead to its own
// members. Fields with the tag `ecs:"shared"` are copied by assignment.
//
// Each entity goes straight into its table, and observers run once all are complete.
// Spawn allocates only for what the values hold behind slices, maps and interfaces, and
// now and then for the ids of a scene that has more than seven. It is structural.
func (s *Scene) Spawn() Instance { return Instance{(*world.Scene)(s).Spawn()} }

// SpawnLater records [Scene.Spawn]. The instance's handles are reserved at once, as by
// [Commands.Reserve], so later commands may use them. In a buffer where Reserve would
// panic, such as a chunk buffer, the scene is spawned all the same, but it is
// [Instance.Entity] that panics: there, call Spawn from [Commands.Call] instead.
func (s *Scene) SpawnLater(cmds *Commands) Instance {
	return Instance{(*world.Scene)(s).SpawnLater(cmds.core())}
}

// An Instance finds the entities that one spawn of a [Scene] made. It may be kept or
// dropped: they do not depend on it.
type Instance struct{ handles world.Instance }

// Entity returns the instance's entity with the given id, or the zero Entity if the scene
// has no such id. The id "" stands for the first entity, which in a captured scene is the
// root. It costs one map lookup.
func (in Instance) Entity(id string) Entity { return in.handles.Entity(id) }
