package backlog

import (
	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/paged"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/side/backlog/shadow"
	"github.com/colonnade-ecs/colonnade/internal/side/relation"
)

// Targets is a tracker of the targets of one relation. They are in no column that a
// shadow could mirror, so it keeps by slot the link that it last reported.
//
// One link for each slot is enough. Removals are reported first, so the link of a
// slot's old entity is gone before that of its new one is entered.
type Targets struct {
	relation *relation.Relation
	filter   *archetype.Filter // the sources
	reported paged.Array[link]
	shown    [2]entity // the old and the new target of the change being reported
	walks    uint64
}

type link struct{ source, target entity }

// NewTargets returns the tracker through which sys, or the world if that is nil, tracks
// r. Its values have type t, a struct of just one entity.
func NewTargets(r *relation.Relation, t *column.Type, sys *access.System) *Targets {
	marker := r.Marker
	filter := access.FilterOf(marker.World.Store(), marker.Stored)
	targets := &Targets{relation: r, filter: filter}
	declareTracker(marker, filter, sys)
	if sys.IsSaved() {
		kind.Of(marker.World).add(sys, marker.Name+" target tracker", t, targets)
	}
	return targets
}

// Changes is [shadow.Shadow.Changes].
func (t *Targets) Changes(visit shadow.Visit) {
	t.walks++
	walk := t.walks
	address := func(i int) column.Pointer {
		if t.shown[i] == (entity{}) {
			return nil
		}
		return column.Addr(&t.shown[i])
	}
	t.pending(func(source, old, now entity) bool {
		var reported link
		if t.shown = [2]entity{old, now}; now != (entity{}) {
			reported = link{source, now}
		}
		*t.reported.At(source.Slot()) = reported
		// A nested walk has taken over whatever this one had left.
		return visit(source, address(0), address(1)) && t.walks == walk
	})
}

// pending visits the unreported changes. A target is zero where there is none.
func (t *Targets) pending(visit func(source, old, now entity) bool) {
	for _, was := range t.reported.All() {
		if t.relation.Target(was.source) == (entity{}) && !visit(was.source, was.target, entity{}) {
			return
		}
	}
	for _, b := range t.filter.Blocks() {
		for _, e := range b.Entities() {
			was, now := t.reported.Get(e.Slot()), t.relation.Target(e)
			if was.source != e {
				was = link{}
			}
			if was.target != now && !visit(e, was.target, now) {
				return
			}
		}
	}
}

func (*Targets) blank() record { return new(changes) }

func (*Targets) overflow(record, func(string, ...any) error) error { return nil }

func (t *Targets) capture(typ checkpoint.Type, reuse record) record {
	c := emptyChanges(typ, reuse)
	t.pending(func(source, old, _ entity) bool {
		has := noOld
		if old != (entity{}) {
			has = ownOld
			c.values.Add(column.Addr(&t.reported.At(source.Slot()).target), 1)
		}
		c.entities, c.olds = append(c.entities, source), append(c.olds, has)
		return true
	})
	return c
}

// install needs the links to have been replaced. They have, since sides are installed in the
// order of their packages' initialisation, and this one imports package relation.
func (t *Targets) install(r record) {
	t.walks++
	t.reported.CopyFrom(&paged.Array[link]{})
	c, ok := r.(*changes)
	if !ok {
		return
	}
	for _, b := range t.filter.Blocks() {
		for _, e := range b.Entities() {
			*t.reported.At(e.Slot()) = link{e, t.relation.Target(e)}
		}
	}
	next := 0
	for i, e := range c.entities {
		if was := t.reported.At(e.Slot()); c.olds[i] != noOld {
			*was = link{e, *column.As[entity](c.values.At(next))}
			next++
		} else if was.source == e {
			*was = link{}
		}
	}
}
