package scheduler

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
	"github.com/colonnade-ecs/colonnade/internal/side/resource"
)

// A send is a value on its way to a target.
type send[K, V any] struct {
	value V
	to    K
}

// A Scatter lets a per-chunk job change other entities and still run on all workers.
type Scatter[V any] struct {
	system *System
	post   *post[send[ecs.Entity, V]]
}

// NewScatter declares that a per-chunk job sends values to the T of any entity.
//
// Sends apply when the system ends, before its commands, as if one by one in the
// senders' iteration order: so a float sum has the bits of a plain loop, and the job
// itself still reads the old values. A system's scatters apply in the order declared.
// A send to an entity that is dead or has no T is skipped, and counted in [Stats].
//
// apply runs on all workers, each with targets of its own, so it must change only
// *target and read no other T. If it panics for several targets, the step reports any one.
// The scatter keeps the memory for one step's sends, so it does not allocate once warm.
// NewScatter panics after the system's set-up.
func NewScatter[T, V any](sys *System, apply func(target *T, value V)) Scatter[V] {
	sys.mayScatter("NewScatter", apply != nil)
	w := sys.scheduler.world
	component := w.ComponentOf(reflect.TypeFor[T]()).AsData("NewScatter")
	store, index, checked := w.Store(), component.Stored, sys.scheduler.checker != nil
	p := newPost[send[ecs.Entity, V]](sys.scheduler.workers, store.Len)
	sys.addScatter(access.Use{Label: component.Label, Component: index}, p, p.buckets, func(bucket int) (skipped int) {
		// Finding a batch of targets first lets their cache misses overlap.
		var entities [128]ecs.Entity
		var targets [len(entities)]column.Pointer
		for page := range p.read(bucket) {
			for sends := range slices.Chunk(page, len(entities)) {
				for i := range sends {
					entities[i] = sends[i].to
				}
				locate(store, index, targets[:], entities[:len(sends)], checked)
				for i, target := range targets[:len(sends)] {
					if target == nil {
						skipped++
					} else {
						apply(column.As[T](target), sends[i].value)
					}
				}
			}
		}
		return skipped
	})
	return Scatter[V]{sys, p}
}

// locate finds the targets. Checked denies the faster way, so that apply cannot use it.
func locate(store *archetype.Store, c *archetype.Component, targets []column.Pointer, entities []ecs.Entity, checked bool) {
	if !checked {
		store.Locate(targets, c, entities)
		return
	}
	for i, e := range entities {
		targets[i] = store.Value(c, e)
	}
}

// Of returns the sender for c, for use until the job returns from c. It panics
// unless c is a chunk that the job was given. Send all that one entity sends before
// going on to the next: the order given by two loops over a chunk would depend on
// where the chunks begin.
func (s Scatter[V]) Of(c ecs.Chunk) Sender[V] { return Sender[V]{laneOf(s.system, s.post, c)} }

// A Sender takes the sends of one chunk.
type Sender[V any] struct{ lane *lane[send[ecs.Entity, V]] }

// Send has value applied to the entity to when the system ends.
func (s Sender[V]) Send(to ecs.Entity, value V) {
	inline.Do(func() { *s.lane.add(slotOf(to)) = send[ecs.Entity, V]{value, to} })
}

// slotOf is not generic, so that its body reaches packages that do not import archetype.
func slotOf(e ecs.Entity) uint32 { return e.Slot() }

// A CellScatter is a [Scatter] to the elements of a slice, such as the cells of a grid.
type CellScatter[V any] struct {
	system *System
	post   *post[send[uint32, V]]
}

// NewCellScatter is [NewScatter] for the elements of a slice in the resource R. cells
// returns that slice, and is asked in every step, so the slice may be replaced between
// steps or by another system. The sends count as a write of R.
func NewCellScatter[R, T, V any](sys *System, cells func(*R) []T, apply func(cell *T, value V)) CellScatter[V] {
	sys.mayScatter("NewCellScatter", cells != nil && apply != nil)
	holder := ecs.WriteResource[R]((*ecs.World)(sys.scheduler.world))
	r := &resource.Of(sys.scheduler.world, reflect.TypeFor[R]()).Resource
	p := newPost[send[uint32, V]](sys.scheduler.workers, func() int { return min(len(cells(holder)), math.MaxInt32) })
	sys.addScatter(access.Use{Label: "the resource " + r.Label, Resource: r}, p, p.buckets, func(bucket int) int {
		all := cells(holder)
		for sends := range p.read(bucket) {
			applyToCells(all, sends, apply)
		}
		return 0
	})
	return CellScatter[V]{sys, p}
}

// applyToCells is a function of its own so that the loop has few values to keep across each call.
//
//go:noinline
func applyToCells[T, V any](cells []T, sends []send[uint32, V], apply func(*T, V)) {
	for i := range sends {
		apply(&cells[sends[i].to], sends[i].value)
	}
}

// Of is as [Scatter.Of].
func (s CellScatter[V]) Of(c ecs.Chunk) CellSender[V] {
	return CellSender[V]{laneOf(s.system, s.post, c)}
}

// A CellSender takes the sends of one chunk.
type CellSender[V any] struct{ lane *lane[send[uint32, V]] }

// Send has value applied to the element at index cell when the system ends. It
// panics if the slice has none there, or the index is 2³¹ − 1 or more.
func (s CellSender[V]) Send(cell int, value V) {
	inline.Do(func() {
		if uint(cell) >= uint(s.lane.limit) {
			panic(noCell{cell, s.lane.limit})
		}
		*s.lane.add(uint32(cell)) = send[uint32, V]{value, uint32(cell)}
	})
}

type noCell struct{ cell, cells int }

func (e noCell) Error() string {
	return fmt.Sprintf("scheduler: Send to cell %d of %d: the index must be within the slice as it was when the job began", e.cell, e.cells)
}

func laneOf[E any](sys *System, p *post[E], c ecs.Chunk) *lane[E] {
	if !sys.wasGiven(c) {
		panic(errForeignSender)
	}
	return p.lanes[p.first+int(archetype.Chunk(c).Lane())]
}

var errForeignSender = errors.New("scheduler: Of of a scatter needs the chunk that was given to the per-chunk job of its own system; a job that runs alone can write directly")

func (sys *System) mayScatter(op string, hasFunctions bool) {
	switch {
	case sys == nil || !hasFunctions:
		panic(fmt.Errorf("scheduler: %s needs a system and its functions, and got nil", op))
	case !sys.declared.Open:
		panic(fmt.Errorf("scheduler: %s on system %q after its set-up: call it there", op, sys.name()))
	}
}
