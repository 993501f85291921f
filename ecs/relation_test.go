package ecs_test

import (
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func targetOf[R any](r ecs.Relation[R], source ecs.Entity) ecs.Entity {
	target, ok := r.Target(source)
	if ok == (target == ecs.Entity{}) {
		panic("Target's results disagree")
	}
	return target
}

func TestSourceOutlivesItsTargets(t *testing.T) {
	for name, together := range map[string]bool{"one by one": false, "together": true} {
		t.Run(name, func(t *testing.T) {
			eachRoute(t, despawns, func(r *rig[alpha]) {
				es := numbered(r, 3)
				e, p, q := es[0], es[1], es[2]
				like, owe := ecs.RelationOf[likes](r.w), ecs.RelationOf[owes](r.w)
				must(r.T, errors.Join(like.Set(e, p), owe.Set(e, q), like.Set(p, q), like.Set(q, e)))
				if together {
					r.despawn(p, q)
				} else {
					r.despawn(p)
					wantEqual(r.T, "the other link", targetOf(owe, e), q)
					wantList(r.T, "its sources", slices.Collect(owe.Sources(q)), e)
					wantList(r.T, "dead sources", slices.Collect(like.Sources(q)))
					r.despawn(q)
				}
				numbered(r, 6) // takes the dead ones' slots
				wantWhole(r, e, 0)
				wantList(r.T, "targets", []ecs.Entity{targetOf(like, e), targetOf(owe, e)}, ecs.Entity{}, ecs.Entity{})
				wantList(r.T, "sources", slices.Collect(like.Sources(e)))
				wantEqual(r.T, "tagged", ecs.NewQuery(r.w, ecs.AnyOf(ecs.With[likes](), ecs.With[owes]())).Count(), 0)
			})
		})
	}
}

func TestCycleIsRefusedAndTheOldParentKept(t *testing.T) {
	eachRoute(t, adopts, func(r *rig[alpha]) {
		for _, length := range []int{1, 2, scaled(1000, 100)} {
			chain := []ecs.Entity{r.w.Spawn()}
			for i := range length {
				chain = append(chain, r.w.Spawn())
				must(r.T, r.parent.Set(chain[i+1], chain[i]))
			}
			if err := r.adopt(chain[1], chain[length]); !errors.Is(err, ecs.ErrCycle) {
				r.T.Fatalf("a cycle of %d: got %v", length, err)
			}
			wantEqual(r.T, "parent", targetOf(r.parent, chain[1]), chain[0])
			must(r.T, r.adopt(chain[length], chain[0]))
			wantEqual(r.T, "new parent", targetOf(r.parent, chain[length]), chain[0])
		}
	})
}

func TestDeadEndOfALinkIsRefused(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		es := numbered(r, 3)
		must(r.T, r.parent.Set(es[0], es[1]))
		r.despawn(es[2])
		for _, err := range []error{r.parent.Set(es[0], es[2]), r.parent.Set(es[2], es[0]), r.parent.Set(es[0], ecs.Entity{})} {
			if !errors.Is(err, ecs.ErrDead) {
				r.T.Fatalf("got %v", err)
			}
		}
		wantEqual(r.T, "parent", targetOf(r.parent, es[0]), es[1])
	})
}

func TestDeepChainDiesWithoutRecursion(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	kill := func(r *rig[alpha], depth int) {
		root, bystander := r.w.Spawn(), r.spawn(alpha{1})
		for last := root; depth > 0; depth-- {
			e := r.w.Spawn()
			if err := r.parent.Set(e, last); err != nil {
				r.T.Fatal(err)
			}
			last = e
		}
		wantEqual(r.T, "links", turns(func(body func() bool) { r.parent.TopDown()(func(_, _ ecs.Entity) bool { return body() }) }), r.w.Len()-2)
		r.despawn(root)
		wantEqual(r.T, "entities", r.w.Len(), 1)
		wantWhole(r, bystander, 1)
	}
	eachRoute(t, despawns, func(r *rig[alpha]) { kill(r, scaled(10_000, 500)) })
	kill(newRig[alpha](t, ecs.NewWorld()), scaled(1_000_000, 20_000))
}

func TestCascadeTakesDisabledChildrenAndCyclesOfTwoRelations(t *testing.T) {
	type bound struct{ ecs.Cascade }
	eachRoute(t, despawns, func(r *rig[alpha]) {
		es := numbered(r, 5)
		like := ecs.RelationOf[likes](r.w)
		must(r.T, errors.Join(r.parent.Set(es[1], es[0]), r.parent.Set(es[2], es[1]), ecs.RelationOf[bound](r.w).Set(es[0], es[2]),
			r.parent.Set(es[0], es[3]), like.Set(es[4], es[2])))
		ecs.ComponentOf[ecs.Disabled](r.w).Set(es[1], ecs.Disabled{})
		r.despawn(es[0])
		wantEqual(r.T, "entities", r.w.Len(), 2)
		wantList(r.T, "children", slices.Collect(r.parent.Sources(es[3])))
		wantEqual(r.T, "link to a cascaded entity", targetOf(like, es[4]), ecs.Entity{})
	})
}

func TestSourcesKeepTheOrderLinked(t *testing.T) {
	eachRoute(t, adopts|despawns, func(r *rig[alpha]) {
		es := numbered(r, 7)
		for _, i := range []int{4, 2, 6, 1, 5, 3, 2} {
			must(r.T, r.adopt(es[i], es[0]))
		}
		r.despawn(es[4])
		wantEqual(r.T, "removed", r.parent.Remove(es[1]), true)
		wantEqual(r.T, "removed again", r.parent.Remove(es[1]), false)
		must(r.T, r.adopt(es[6], es[3]))
		wantList(r.T, "children", slices.Collect(r.parent.Sources(es[0])), es[2], es[5], es[3])
		var links []ecs.Entity
		for source, target := range r.parent.TopDown() {
			links = append(links, source, target)
		}
		wantList(r.T, "top down", links, es[2], es[0], es[5], es[0], es[3], es[0], es[6], es[3])
	})
}

func TestCloneTreePointsInnerLinksAtTheCopies(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		es := numbered(r, 6)
		outside, root, fan := es[0], es[1], es[5]
		like, disabled := ecs.RelationOf[likes](r.w), ecs.ComponentOf[ecs.Disabled](r.w)
		must(r.T, errors.Join(r.parent.Set(root, outside), r.parent.Set(es[3], root), r.parent.Set(es[2], root), r.parent.Set(es[4], es[2]),
			like.Set(es[4], es[3]), like.Set(es[3], outside), like.Set(fan, root)))
		disabled.Set(root, ecs.Disabled{})
		disabled.Set(es[4], ecs.Disabled{})
		copies := r.w.CloneTree(root, 4)
		wantList(r.T, "children of the outside parent", slices.Collect(r.parent.Sources(outside)), append([]ecs.Entity{root}, copies...)...)
		wantEqual(r.T, "enabled", ecs.NewQuery(r.w).Count(), 4+4*4)
		for _, c := range copies {
			children := slices.Collect(r.parent.Sources(c))
			leaf := slices.Collect(r.parent.Sources(children[1]))[0]
			for n, e := range []ecs.Entity{c, children[1], children[0], leaf} {
				wantWhole(r, e, n+1)
			}
			wantEqual(r.T, "inner link", targetOf(like, leaf), children[0])
			wantEqual(r.T, "outer link", targetOf(like, children[0]), outside)
			wantList(r.T, "links from outside", slices.Collect(like.Sources(c)))
		}
		alone := r.w.Clone(es[2], 1)[0]
		wantEqual(r.T, "a plain clone's parent", targetOf(r.parent, alone), root)
		wantList(r.T, "a plain clone's children", slices.Collect(r.parent.Sources(alone)))
		wantEqual(r.T, "no copies", len(r.w.CloneTree(root, 0)), 0)
	})
}

func TestRelationAndComponentDoNotMix(t *testing.T) {
	type heavy struct {
		ecs.Cascade
		N int
	}
	w := ecs.NewWorld()
	ecs.RelationOf[likes](w)
	ecs.ComponentOf[flagged](w)
	_ = wantPanic(t, func() { ecs.ComponentOf[likes](w) }, "is a relation")
	_ = wantPanic(t, func() { ecs.Read[likes](ecs.NewQuery(w)) }, "is a relation")
	_ = wantPanic(t, func() { ecs.RelationOf[flagged](w) }, "in use as a component")
	_ = wantPanic(t, func() { ecs.RelationOf[alpha](w) }, "empty struct")
	_ = wantPanic(t, func() { ecs.ComponentOf[heavy](w) }, "empty struct")
}

type channel[T any] struct{} // a relation for each T

// linkBy returns a function that links by the relation for T.
func linkBy[T any](w *ecs.World) func(source, target ecs.Entity) error {
	return ecs.RelationOf[channel[T]](w).Set
}

// There are more orphans than blocks, and the tables times the sets of relations are too.
func TestDespawnOfATargetWithAMillionLinksAmongManyTables(t *testing.T) {
	if testing.Short() {
		t.Skip("makes over a million links")
	}
	w := ecs.NewWorld()
	links := []func(source, target ecs.Entity) error{
		linkBy[[0]int](w), linkBy[[1]int](w), linkBy[[2]int](w), linkBy[[3]int](w), linkBy[[4]int](w),
		linkBy[[5]int](w), linkBy[[6]int](w), linkBy[[7]int](w), linkBy[[8]int](w), linkBy[[9]int](w),
	}
	const sources = 220 * 1024 // with five links each on average
	target := w.Spawn()
	for i := range sources {
		e := w.Spawn()
		for bit, link := range links {
			if i>>bit&1 != 0 {
				must(t, link(e, target))
			}
		}
	}
	wantEqual(t, "despawned", w.Despawn(target), true)
	wantEqual(t, "entities with nothing left", ecs.NewQuery(w, ecs.Exactly()).Count(), sources)
	must(t, w.Check())
}

func TestCloneTreeKeepsTheOrderOfItsOwnSourcesAmidOthers(t *testing.T) {
	for seed := range uint64(30) {
		r := newRig[alpha](t, ecs.NewWorld())
		es, like, random := numbered(r, 12), ecs.RelationOf[likes](r.w), rand.New(rand.NewPCG(seed, 0))
		inTree := 1 + random.IntN(len(es))
		for _, e := range es[1:inTree] {
			must(t, r.parent.Set(e, es[0]))
		}
		var want, got []int64
		for _, i := range random.Perm(len(es)) {
			if must(t, like.Set(es[i], es[0])); i < inTree {
				want = append(want, int64(i))
			}
		}
		for source := range like.Sources(r.w.CloneTree(es[0], 2)[1]) {
			got = append(got, r.value.Get(source).N)
		}
		wantList(t, "sources", got, want...)
		must(t, r.w.Check())
	}
}
