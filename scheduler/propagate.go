package scheduler

import (
	"errors"
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/side/relation"
	"github.com/colonnade-ecs/colonnade/internal/side/relation/links"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// Propagate returns a job that passes the component T down the hierarchy of the relation R,
// as transforms need. It calls update once for each entity that has a T and is not
// [ecs.Disabled], and only after the call for the entity's target has returned. parent is
// the target's T, or nil if there is no target or it has none. The result is that of
// updating level by level.
//
// update runs on all workers, and is bound as the function of [PerChunk] is. It writes own,
// only reads parent, and reaches other components through lookups. A lookup of T itself
// keeps the job on one worker. Links that lead into a cycle are taken on one worker, in
// the order of [ecs.Relation.TopDown].
//
// In a step after links have changed, one worker first lists them anew. Propagate
// declares what it uses, so call it in the set-up of sys.
func Propagate[R, T any](sys *System, update func(e ecs.Entity, own, parent *T)) Job {
	if update == nil {
		panic(errors.New("scheduler: Propagate needs a function, and got nil"))
	}
	ecs.RelationOf[R](sys)
	p := &propagation[T]{
		relation: relation.Of(sys.scheduler.world.ComponentOf(reflect.TypeFor[R]())),
		disabled: ecs.ReadLookup[ecs.Disabled](sys),
		update:   update,
	}
	// Each worker has branches of its own, so this lookup does not confine the job.
	divided := (*world.Query)(ecs.NewQuery(sys, ecs.With[T]())).Declared()
	divided.Divided = true
	p.values = ecs.WriteLookup[T](sys)
	sys.declared.Uses[len(sys.declared.Uses)-1].Query = divided

	roots := ecs.NewQuery(sys, ecs.Without[R]())
	column := ecs.Write[T](roots)
	return Phases(
		PerChunk(roots, func(c ecs.Chunk) {
			values := column.Of(c)
			for i, e := range c.Entities() {
				update(e, &values[i], nil)
			}
		}),
		PerRange(p.prepare, func(int, int) { p.visit(p.split.Trunk) }),
		PerRange(func() int { return len(p.split.Branches) }, func(from, to int) { p.visit(p.split.Beginning(from, to)) }),
	)
}

// A propagation is the state of one [Propagate].
type propagation[T any] struct {
	relation *relation.Relation
	values   ecs.Lookup[T]
	disabled ecs.Lookup[ecs.Disabled]
	update   func(e ecs.Entity, own, parent *T)

	split   links.Split
	version relation.Version // of split
}

// branches is about how many branches a large hierarchy is cut into, which is enough to
// keep many workers evenly busy. It is also the size up to which a subtree is never cut.
const branches = 256

// prepare brings the split up to date, and returns 1 if it has a trunk.
func (p *propagation[T]) prepare() int {
	if g := &p.relation.Links; p.version != p.relation.Version() {
		p.split.Cut(g, max(g.Len()/branches, branches))
		p.version = p.relation.Version()
	}
	return min(len(p.split.Trunk), 1)
}

func (p *propagation[T]) visit(steps []links.Step) {
	store := p.relation.Store
	for _, step := range steps {
		e := store.InSlot(step.Source)
		if own := p.values.Get(e); own != nil && !p.disabled.Has(e) {
			p.update(e, own, p.values.Get(store.InSlot(step.Target)))
		}
	}
}
