package space_test

import (
	"errors"
	"math"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
	"github.com/colonnade-ecs/colonnade/space/internal/laws"
)

// A step deals only the parts that have changed. A new scheduler deals them all.
func TestAStepAfterASmallChangeGivesWhatAFirstStepGives(t *testing.T) {
	w, _, entities := populate[laws.Flat32](cloud{point: uniform(0, 60)}, 7000)
	tally := func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, laws.TallyFlat32Pairs(), space.Periodic(space.Point{X: 60}))
	}
	s := scheduler.New(w)
	defer s.Close()
	s.Add("tally", tally)
	at, tallies := ecs.ComponentOf[laws.Flat32](w), ecs.ComponentOf[laws.Tally](w)
	moveTo := func(i int, x, y float32) func() {
		return func() { *at.Get(entities[i]) = laws.Flat32{X: x, Y: y} }
	}
	for i, change := range []func(){
		func() {},
		moveTo(3000, 30, 30),
		moveTo(6000, 0.1, 30),  // gains an image
		moveTo(100, -60.1, 30), // leaves the box
		moveTo(6000, 20, 20),
		moveTo(0, 5, 1e6), // is in the sample, so the ring changes
		func() {
			moveTo(3000, float32(math.NaN()), 0)()
			for range 2 {
				if err := s.Step(); !errors.Is(err, space.ErrPosition) {
					t.Fatalf("with a NaN: %v", err)
				}
			}
			moveTo(3000, 30, 30)()
		},
		func() {
			for _, e := range entities[1000:5000] {
				w.Despawn(e)
			}
		},
		func() { w.Clone(entities[6000], 750) },
	} {
		change()
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
		var saved ecs.Snapshot
		fresh := ecs.NewWorld()
		ecs.BundleOf[flat](fresh)
		want := ecs.Read[laws.Tally](ecs.NewQuery(fresh))
		if err := errors.Join(w.Snapshot(&saved), fresh.Restore(&saved)); err != nil {
			t.Fatal(err)
		}
		stepOnce(t, fresh, tally)
		for e, want := range ecs.Each(want) {
			if got := tallies.Get(e); *got != *want {
				t.Fatalf("after change %d, %v has %v, want %v", i, e, *got, *want)
			}
		}
	}
}

func TestAPositionMayEndInPadding(t *testing.T) {
	type padded struct {
		X, Y float32
		_    struct{}
	}
	type body struct{ At padded }
	type counted struct {
		At    padded
		Count laws.Tag
	}
	w := ecs.NewWorld()
	ecs.BundleOf[counted](w).SpawnFunc(100, func(i int, _ ecs.Entity, c *counted) { c.At.X, c.At.Y = float32(i%10), float32(i/10) })
	stepOnce(t, w, func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, space.LawOf(func(count *laws.Tag, _, _ *body) { *count++ }), space.Periodic(space.Point{X: 10, Y: 10}))
	})
	for e, count := range ecs.Each(ecs.Read[laws.Tag](ecs.NewQuery(w))) {
		if *count != 4 {
			t.Fatalf("%v has %d neighbours on a square lattice", e, *count)
		}
	}
}
