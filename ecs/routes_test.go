package ecs_test

// The usual fault in an ECS is a second route that skips a step of the first.
// This file lists every route once, and the other tests run through them all.

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
	core "github.com/colonnade-ecs/colonnade/internal/world"
)

type (
	alpha   struct{ N int64 }
	beta    struct{ N, M int32 }
	flagged struct{}
	likes   struct{} // a relation
	owes    struct{} // another

	// The routes keep these to themselves.
	picked  struct{}
	trigger struct{}
	holds   struct{ ecs.Cascade }
)

// pair is the bundle that every route spawns.
type pair[T any] struct {
	Value T
	Beta  beta
}

var six = beta{6, -6}

// A route is one way to make each change. A change that it cannot make is nil.
type route[T any] struct {
	name    string
	spawn   func(r *rig[T], v T) ecs.Entity // with v and six
	set     func(r *rig[T], e ecs.Entity, v T)
	remove  func(r *rig[T], e ecs.Entity)
	despawn func(r *rig[T], es ...ecs.Entity)
	adopt   func(r *rig[T], child, parent ecs.Entity) error
}

// A rig is a world with handles for the component T under test.
type rig[T any] struct {
	T      *testing.T
	route  route[T]
	w      *ecs.World
	value  ecs.Component[T]
	beta   ecs.Component[beta]
	pair   ecs.Bundle[pair[T]]
	parent ecs.Relation[ecs.ChildOf]
	cmds   *ecs.Commands
}

func routes[T any]() []route[T] {
	direct := route[T]{
		name: "direct",
		spawn: func(r *rig[T], v T) ecs.Entity {
			e := r.w.Spawn()
			r.beta.Set(e, six)
			r.value.Set(e, v)
			return e
		},
		set:    func(r *rig[T], e ecs.Entity, v T) { r.value.Set(e, v) },
		remove: func(r *rig[T], e ecs.Entity) { r.value.Remove(e) },
		despawn: func(r *rig[T], es ...ecs.Entity) {
			for _, e := range es {
				r.w.Despawn(e)
			}
		},
		adopt: func(r *rig[T], child, parent ecs.Entity) error { return r.parent.Set(child, parent) },
	}
	type single struct{ Value T }
	all := []route[T]{
		direct,
		{
			name:   "bundle",
			spawn:  func(r *rig[T], v T) ecs.Entity { return r.pair.Spawn(pair[T]{v, six}) },
			set:    func(r *rig[T], e ecs.Entity, v T) { ecs.BundleOf[single](r.w).Set(e, single{v}) },
			remove: func(r *rig[T], e ecs.Entity) { ecs.BundleOf[single](r.w).Remove(e) },
		},
		{
			name: "fill",
			spawn: func(r *rig[T], v T) (made ecs.Entity) {
				r.pair.SpawnFunc(1, func(_ int, e ecs.Entity, p *pair[T]) { made, *p = e, pair[T]{v, six} })
				return made
			},
		},
		{
			name: "bulk",
			spawn: func(r *rig[T], v T) ecs.Entity {
				q := ecs.NewQuery(r.w)
				before := entitiesOf(q)
				r.pair.SpawnN(1, pair[T]{v, six})
				return slices.DeleteFunc(entitiesOf(q), func(e ecs.Entity) bool { return slices.Contains(before, e) })[0]
			},
			set:     func(r *rig[T], e ecs.Entity, v T) { r.picking(func(q *ecs.Query) { r.value.SetAll(q, v) }, e) },
			remove:  func(r *rig[T], e ecs.Entity) { r.picking(func(q *ecs.Query) { r.value.RemoveAll(q) }, e) },
			despawn: func(r *rig[T], es ...ecs.Entity) { r.picking(func(q *ecs.Query) { r.w.DespawnAll(q) }, es...) },
		},
		deferred("command", byCommand[T]),
		deferred("observer", byObserver[T]),
		{
			name:   "dynamic",
			set:    func(r *rig[T], e ecs.Entity, v T) { r.dynamic().Set(e, reflect.ValueOf(v)) },
			remove: func(r *rig[T], e ecs.Entity) { r.dynamic().Remove(e) },
		},
		{
			name: "cascade",
			despawn: func(r *rig[T], es ...ecs.Entity) {
				holder := r.w.Spawn()
				for _, e := range es {
					must(r.T, ecs.RelationOf[holds](r.w).Set(e, holder))
				}
				r.w.Despawn(holder)
			},
		},
		{
			name: "clone",
			spawn: func(r *rig[T], v T) ecs.Entity {
				prefab := r.pair.Spawn(pair[T]{v, six})
				ecs.ComponentOf[ecs.Disabled](r.w).Set(prefab, ecs.Disabled{})
				defer r.w.Despawn(prefab)
				return r.w.Clone(prefab, 1)[0]
			},
		},
	}
	// A checkpoint refuses a pointer, or copies what it points to.
	if !column.TypeOf(reflect.TypeFor[T]()).HasPointers() {
		all = append(all, resumed(direct, "load", reload), resumed(direct, "restore", rollBack))
	}
	return all
}

// resumed is the route that follows each direct change with a checkpoint.
func resumed[T any](direct route[T], name string, resume func(testing.TB, *ecs.World)) route[T] {
	return route[T]{
		name:    name,
		spawn:   func(r *rig[T], v T) ecs.Entity { e := direct.spawn(r, v); resume(r.T, r.w); return e },
		set:     func(r *rig[T], e ecs.Entity, v T) { direct.set(r, e, v); resume(r.T, r.w) },
		remove:  func(r *rig[T], e ecs.Entity) { direct.remove(r, e); resume(r.T, r.w) },
		despawn: func(r *rig[T], es ...ecs.Entity) { direct.despawn(r, es...); resume(r.T, r.w) },
		adopt: func(r *rig[T], child, parent ecs.Entity) error {
			defer resume(r.T, r.w)
			return direct.adopt(r, child, parent)
		},
	}
}

// reload saves w and loads it again.
func reload(t testing.TB, w *ecs.World) {
	var file bytes.Buffer
	must(t, w.Save(&file))
	must(t, w.Load(&file))
}

// rollBack takes w to an empty state and back.
func rollBack(t testing.TB, w *ecs.World) {
	var now, empty ecs.Snapshot
	must(t, errors.Join(w.Snapshot(&now), ecs.NewWorld().Snapshot(&empty), w.Restore(&empty), w.Restore(&now)))
}

func byCommand[T any](r *rig[T], record func(*ecs.Commands)) error {
	record(r.cmds)
	return r.cmds.Apply()
}

func byObserver[T any](r *rig[T], record func(*ecs.Commands)) error {
	defer ecs.OnAdd(r.w, func(e ecs.Entity, _ *trigger, c *ecs.Commands) {
		c.Despawn(e)
		record(c)
	})()
	ecs.BundleOf[struct{ trigger }](r.w).SpawnLater(r.cmds, struct{ trigger }{})
	return r.cmds.Apply()
}

// deferred is the route that records each change in the buffer that run supplies.
func deferred[T any](name string, run func(*rig[T], func(*ecs.Commands)) error) route[T] {
	return route[T]{
		name: name,
		spawn: func(r *rig[T], v T) (e ecs.Entity) {
			must(r.T, run(r, func(c *ecs.Commands) {
				e = c.Reserve()
				r.pair.SetLater(c, e, pair[T]{v, six})
			}))
			return e
		},
		set: func(r *rig[T], e ecs.Entity, v T) {
			must(r.T, run(r, func(c *ecs.Commands) { r.value.SetLater(c, e, v) }))
		},
		remove: func(r *rig[T], e ecs.Entity) {
			must(r.T, run(r, func(c *ecs.Commands) { r.value.RemoveLater(c, e) }))
		},
		despawn: func(r *rig[T], es ...ecs.Entity) {
			must(r.T, run(r, func(c *ecs.Commands) {
				for _, e := range es {
					c.Despawn(e)
				}
			}))
		},
		adopt: func(r *rig[T], child, parent ecs.Entity) error {
			return run(r, func(c *ecs.Commands) { r.parent.SetLater(c, child, parent) })
		},
	}
}

// picking calls use with a query that matches exactly es.
func (r *rig[T]) picking(use func(*ecs.Query), es ...ecs.Entity) {
	tag, q := ecs.ComponentOf[picked](r.w), ecs.NewQuery(r.w, ecs.With[picked](), ecs.IncludeDisabled())
	for _, e := range es {
		tag.Set(e, picked{})
	}
	defer tag.RemoveAll(q)
	use(q)
}

func (r *rig[T]) dynamic() ecs.Dynamic { return ecs.DynamicOf(r.w, reflect.TypeFor[T]()) }

func (r *rig[T]) spawn(v T) ecs.Entity                 { return r.route.spawn(r, v) }
func (r *rig[T]) set(e ecs.Entity, v T)                { r.route.set(r, e, v) }
func (r *rig[T]) remove(e ecs.Entity)                  { r.route.remove(r, e) }
func (r *rig[T]) despawn(es ...ecs.Entity)             { r.route.despawn(r, es...) }
func (r *rig[T]) adopt(child, parent ecs.Entity) error { return r.route.adopt(r, child, parent) }

// changes is a set of the changes that a test makes.
type changes uint8

const (
	spawns changes = 1 << iota
	sets           // and removes
	despawns
	adopts
)

// eachRoute runs test on every route that can make one of the given changes, with
// both sizes of block. What a route cannot do is done directly.
func eachRoute[T any](t *testing.T, made changes, test func(r *rig[T])) {
	all := routes[T]()
	for _, way := range all {
		can := spawns | sets | despawns | adopts
		if way.spawn == nil {
			can, way.spawn = can&^spawns, all[0].spawn
		}
		if way.set == nil {
			can, way.set, way.remove = can&^sets, all[0].set, all[0].remove
		}
		if way.despawn == nil {
			can, way.despawn = can&^despawns, all[0].despawn
		}
		if way.adopt == nil {
			can, way.adopt = can&^adopts, all[0].adopt
		}
		if can&made != 0 {
			t.Run(way.name, func(t *testing.T) {
				eachSize(t, func(r *rig[T]) {
					r.route = way
					test(r)
				})
			})
		}
	}
}

// eachSize runs test on the direct route with full and with tiny blocks, and then
// checks the world.
func eachSize[T any](t *testing.T, test func(r *rig[T])) {
	for _, rows := range []int{archetype.MaxBlockRows, 3} {
		t.Run(fmt.Sprint("rows=", rows), func(t *testing.T) {
			r := newRig[T](t, worldOf(rows))
			test(r)
			must(t, r.w.Check())
		})
	}
}

func worldOf(blockRows int) *ecs.World {
	return ecs.NewWorld(func(c *core.Config) { c.BlockRows = blockRows })
}

func newRig[T any](t *testing.T, w *ecs.World) *rig[T] {
	return &rig[T]{
		T: t, route: routes[T]()[0], w: w, cmds: ecs.NewCommands(w),
		value: ecs.ComponentOf[T](w), beta: ecs.ComponentOf[beta](w),
		pair: ecs.BundleOf[pair[T]](w), parent: ecs.RelationOf[ecs.ChildOf](w),
	}
}

// numbered spawns n entities by r's route, the ith with alpha{i}.
func numbered(r *rig[alpha], n int) []ecs.Entity {
	es := make([]ecs.Entity, n)
	for i := range es {
		es[i] = r.spawn(alpha{int64(i)})
	}
	return es
}

// wantWhole fails unless e has alpha{n} and six.
func wantWhole(r *rig[alpha], e ecs.Entity, n int) {
	r.T.Helper()
	if a, b := r.value.Get(e), r.beta.Get(e); a == nil || b == nil || a.N != int64(n) || *b != six {
		r.T.Fatalf("want alpha %d and beta %v, got %s", n, six, r.w.Describe(e))
	}
}

func entitiesOf(q *ecs.Query) (es []ecs.Entity) {
	for c := range q.Chunks() {
		es = append(es, c.Entities()...)
	}
	return es
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantList[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// wantPanic fails unless f panics with an error of ours that has all the phrases.
func wantPanic(t testing.TB, f func(), phrases ...string) (err error) {
	t.Helper()
	var value any
	func() {
		defer func() { value = recover() }()
		f()
	}()
	err, ok := value.(error)
	if _, crash := value.(runtime.Error); !ok || crash {
		t.Fatalf("want a panic that says %q, got %v", phrases, value)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Fatalf("the panic does not say %q: %v", phrase, err)
		}
	}
	return err
}

// scaled returns full, or short under -short.
func scaled(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}
