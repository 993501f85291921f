package ecs_test

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type tie struct{ N int32 }

func tied(n int) (*ecs.World, ecs.Edges[tie], []ecs.Entity) {
	w := ecs.NewWorld()
	first := w.Spawn()
	return w, ecs.EdgesOf[tie](w), append([]ecs.Entity{first}, w.Clone(first, n-1)...)
}

// spelled lists edges as slot:value.
func spelled(edges iter.Seq2[ecs.Entity, *tie]) string {
	var all []string
	for other, value := range edges {
		all = append(all, fmt.Sprintf("%d:%d", other.Slot(), value.N))
	}
	return strings.Join(all, " ")
}

func TestEdgesKeepTheOrderMadeAndDieWithEitherEnd(t *testing.T) {
	w, ties, es := tied(5)
	for i, to := range []int{3, 1, 0, 4, 2, 1} {
		must(t, errors.Join(ties.Set(es[0], es[to], tie{int32(i)}), ties.Set(es[to], es[4], tie{int32(i)})))
	}
	wantEqual(t, "from", spelled(ties.From(es[0])), "4:0 2:5 1:2 5:3 3:4")
	wantEqual(t, "to", spelled(ties.To(es[4])), "4:0 2:5 1:3 5:3 3:4")
	w.Despawn(es[1])
	wantList(t, "removed", []bool{ties.Remove(es[0], es[0]), ties.Remove(es[0], es[0])}, true, false)
	heir := w.Spawn()
	wantEqual(t, "from", spelled(ties.From(es[0])), "4:0 5:3 3:4")
	wantEqual(t, "to", spelled(ties.To(es[4])), "4:0 1:3 5:3 3:4")
	wantEqual(t, "of the slot's next entity", spelled(ties.From(heir))+spelled(ties.To(heir)), "")

	must(t, ties.Set(heir, es[0], tie{}))
	for _, err := range []error{ties.Set(es[1], es[0], tie{}), ties.Set(es[0], ecs.Entity{}, tie{})} {
		wantEqual(t, "refused as dead", errors.Is(err, ecs.ErrDead), true)
	}
	wantEqual(t, "by the old handle", fmt.Sprint(ties.Get(es[1], es[0]), ties.Remove(es[1], es[0]), spelled(ties.From(es[1]))), "<nil> false")
	must(t, w.Check())
}

func TestEdgesMayBeMadeInALoopOverAQueryButNotOverThemselves(t *testing.T) {
	w, ties, es := tied(3)
	for c := range ecs.NewQuery(w).Chunks() {
		for _, e := range c.Entities() {
			must(t, ties.Set(es[0], e, tie{}))
		}
	}
	for other := range ties.From(es[0]) {
		must(t, errors.Join(ties.Set(es[0], other, tie{1}), ecs.EdgesOf[alpha](w).Set(es[0], other, alpha{})))
		w.Despawn(w.Spawn())
	}
	wantEqual(t, "replaced", spelled(ties.From(es[0])), "1:1 2:1 3:1")
	_ = wantPanic(t, func() { ties.From(es[0])(func(ecs.Entity, *tie) bool { return w.Despawn(es[2]) }) }, "changed inside a loop", "Commands")
}

func TestMisuseOfEdgesIsLoud(t *testing.T) {
	w, ties, es := tied(2)
	ecs.OnAdd(w, func(ecs.Entity, *alpha, *ecs.Commands) {
		_ = wantPanic(t, func() { _ = ties.Set(es[0], es[1], tie{}) }, "Set[ecs_test.tie]", "SetLater")
		_ = wantPanic(t, func() { ties.Remove(es[0], es[1]) }, "Remove[ecs_test.tie]", "RemoveLater")
	})
	ecs.ComponentOf[alpha](w).Set(es[0], alpha{})
	_ = wantPanic(t, func() { ecs.EdgesOf[*tie](w) }, "EdgesOf[*ecs_test.tie]", "use ecs_test.tie")
	_ = wantPanic(t, func() { ecs.EdgesOf[ecs.ChildOf](w) }, "EdgesOf[ecs.ChildOf]", "use RelationOf")
	_ = wantPanic(t, func() { ties.SetLater(ecs.NewCommands(ecs.NewWorld()), es[0], es[1], tie{}) }, "another world")
	column, other := ecs.WriteEdges[tie](ecs.NewQuery(w)), ecs.NewQuery(w)
	for c := range other.Chunks() {
		_ = wantPanic(t, func() { spelled(column.Of(c, 0)) }, "another query")
	}
	_ = wantPanic(t, func() { ecs.WriteEdges[tie](other) }, "WriteEdges[ecs_test.tie]", "already run")
}

func TestRemovedEdgesReleaseWhatTheyPointTo(t *testing.T) {
	w, _, es := tied(400)
	boxes := ecs.EdgesOf[boxed](w)
	var held []weak.Pointer[cargo]
	for _, e := range es[1:] {
		for _, ends := range [][2]ecs.Entity{{es[0], e}, {e, es[0]}} {
			value := boxed{new(cargo)}
			held = append(held, weak.Make(value.P))
			must(t, boxes.Set(ends[0], ends[1], value))
		}
	}
	for i, e := range es[1:] {
		if i%3 == 1 {
			w.Despawn(e)
		} else if i%3 == 2 {
			boxes.Remove(es[0], e)
			boxes.Remove(e, es[0])
		}
	}
	runtime.GC()
	for i, p := range held {
		wantEqual(t, fmt.Sprint("value ", i, " is kept"), p.Value() != nil, i/2%3 == 0)
	}
	must(t, w.Check())
}

func TestWarmEdgesDoNotAllocate(t *testing.T) {
	w, ties, es := tied(20)
	cmds, q, bodies, childOf := ecs.NewCommands(w), ecs.NewQuery(w), ecs.BundleOf[struct{ alpha }](w), ecs.RelationOf[ecs.ChildOf](w)
	column, tracker := ecs.WriteEdges[tie](q), ecs.NewTracker[ecs.Target[ecs.ChildOf]](w)
	var snapshot ecs.Snapshot
	churn := func() {
		hub := ecs.SpawnLinked(bodies, struct{ alpha }{}, childOf, es[0])
		for _, e := range es {
			_ = ties.Set(hub, e, tie{})
			ties.SetLater(cmds, e, hub, tie{})
		}
		ties.RemoveLater(cmds, hub, es[0])
		ecs.SpawnLinkedLater(cmds, bodies, struct{ alpha }{}, childOf, hub)
		_ = cmds.Apply()
		for other, value := range ties.From(hub) {
			value.N += ties.Get(other, hub).N
		}
		for _, value := range ties.To(hub) {
			value.N++
		}
		for c := range q.Chunks() {
			for _, value := range column.Of(c, 0) {
				value.N++
			}
		}
		for range tracker.Changes() {
			continue
		}
		_, _ = w.Snapshot(&snapshot), w.Restore(&snapshot)
		w.Despawn(hub)
	}
	churn()
	if allocations := testing.AllocsPerRun(20, churn); allocations != 0 && !underCoverage() && !underRace() {
		t.Errorf("%v allocations", allocations)
	}
}

func TestDescribeAndStatsShowEdges(t *testing.T) {
	w, ties, es := tied(11)
	before := w.Stats().Memory.Used
	for i, e := range es[1:] {
		must(t, ties.Set(e, es[0], tie{int32(i)}))
	}
	wantEqual(t, "a leaf", w.Describe(es[2]), "3v1 {ecs_test.tie to: [1v1 {N:1}]}")
	wantEqual(t, "the hub is cut short", strings.HasSuffix(w.Describe(es[0]), "8v1 {N:6}, 9v1 {N:7}, and 2 more]}"), true)
	stats := w.Stats()
	edges := stats.Edges[0]
	wantList(t, "figures", []int{edges.Edges, edges.Size, edges.Memory.Used, stats.Memory.Used - before}, 10, 4, 130, 130)
	wantEqual(t, "a line", strings.HasSuffix(stats.String(), "  ecs_test.tie\n"), true)
}

func TestDynamicReadsAndSetsATarget(t *testing.T) {
	w, _, es := tied(2)
	for _, typ := range []reflect.Type{reflect.TypeFor[alpha](), reflect.TypeFor[likes]()} {
		_, is := ecs.DynamicOf(w, typ).Relation()
		wantEqual(t, "a relation before any handle says so", is, false)
	}
	links, is := ecs.DynamicOf(w, reflect.TypeFor[ecs.ChildOf]()).Relation()
	wantEqual(t, "ChildOf is a relation", is, true)
	must(t, links.Set(es[1], es[0]))
	wantList(t, "targets", []ecs.Entity{targetOf(links, es[1]), targetOf(ecs.RelationOf[ecs.ChildOf](w), es[1])}, es[0], es[0])
	wantEqual(t, "a cycle is refused", errors.Is(links.Set(es[0], es[1]), ecs.ErrCycle), true)
}

func TestOnlyATrackerOfTargetsSeesARelink(t *testing.T) {
	type target = ecs.Target[likes]
	type embedding struct{ target }
	w, _, es := tied(3)
	like := ecs.RelationOf[likes](w)
	markers, targets, components := ecs.NewTracker[likes](w), ecs.NewTracker[target](w), ecs.NewTracker[embedding](w)
	must(t, like.Set(es[0], es[1]))
	wantList(t, "first reports", []int{len(drained(markers)), len(drained(targets)), len(drained(components))}, 1, 1, 0)
	must(t, like.Set(es[0], es[2]))
	wantList(t, "markers", drained(markers))
	wantList(t, "targets", drained(targets), ecs.Change[target]{Entity: es[0], Kind: ecs.Changed, Old: target{es[1]}, New: target{es[2]}})
}

func TestMisuseOfSpawnLinkedIsLoud(t *testing.T) {
	type body struct{ alpha }
	w, _, es := tied(1)
	other := ecs.NewWorld()
	bodies, like := ecs.BundleOf[body](w), ecs.RelationOf[likes](w)
	err := wantPanic(t, func() { ecs.SpawnLinked(bodies, body{}, like, ecs.Entity{}) }, "SpawnLinked[ecs_test.body]")
	wantEqual(t, "ErrDead", errors.Is(err, ecs.ErrDead), true)
	_ = wantPanic(t, func() { ecs.SpawnLinkedLater(ecs.NewCommands(other), bodies, body{}, like, es[0]) }, "another world")
	_ = wantPanic(t, func() { ecs.SpawnLinked(ecs.BundleOf[body](other), body{}, like, es[0]) }, "another world")
	wantEqual(t, "entities", w.Len(), 1)
	ecs.SpawnLinked(bodies, body{}, like, es[0])
	wantEqual(t, "tables", len(w.Stats().Tables), 2)
}
