package ecs

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/side/relation"
)

// A Target is where a link of the relation R leads. It is for [NewTracker]: a tracker of
// Target[R] reports each source whose link is new, is gone or has another target, whereas
// one of R itself sees only the marker come and go. It is not a component, and to use
// it as one panics.
type Target[R any] struct {
	Entity Entity
}

// A targetType is a [Target], or a struct that embeds one and is then an ordinary component.
type targetType interface {
	// relationOf returns the relation, or nil unless value is a Target itself.
	relationOf(value any, s Scope) *relation.Relation
}

func (*Target[R]) relationOf(value any, s Scope) *relation.Relation {
	if _, itself := value.(*Target[R]); !itself {
		return nil
	}
	return RelationOf[R](s).relation
}

// Relation returns the handle through which to read and set the targets of d, and whether
// d is a relation. A type is one once [RelationOf] has met it, or if it embeds [Cascade].
func (d Dynamic) Relation() (Relation[Dynamic], bool) {
	if !d.component.IsMarker() {
		return Relation[Dynamic]{}, false
	}
	return Relation[Dynamic]{relation.Of(d.component)}, true
}

// SpawnLinked returns a new entity with the components in value and a link to target. It goes
// straight into its final table, and observers see it with the link. SpawnLinked panics if
// target is not alive.
func SpawnLinked[B, R any](bundle Bundle[B], value B, link Relation[R], target Entity) Entity {
	return link.relation.SpawnerOf(bundle.bundle).Spawn(target, column.Addr(&value))
}

// SpawnLinkedLater records [SpawnLinked] in cmds, which may be a chunk buffer. It is skipped,
// and spawns nothing, if target is not alive by then.
func SpawnLinkedLater[B, R any](cmds *Commands, bundle Bundle[B], value B, link Relation[R], target Entity) {
	cmds.core().RecordAction(&link.relation.SpawnerOf(bundle.bundle).Later, target, column.Addr(&value))
}
