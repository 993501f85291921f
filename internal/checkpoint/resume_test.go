package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestResumedRunMatchesUnbrokenRun(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		for i, rows := range [][2]int{{4032, 4032}, {3, 3}, {1, 70}, {70, 2}} {
			unbroken, resumed := startedSim(t, rows[0], 20+i), newSim(t, rows[1], true)
			resumed.run(t, 7*i) // what it held before must leave no trace
			must(t, via(t, unbroken.World)(resumed.World))
			for range 40 {
				wantSame(t, unbroken.World, resumed.World)
				unbroken.run(t, 1)
				resumed.run(t, 1)
			}
			checkExact(t, resumed.World)
			if unbroken.tally.Sum != resumed.tally.Sum {
				t.Fatal("the runs saw different orders")
			}
		}
	})
}

func TestRollbackReplaysTheSameFuture(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		s, unbroken := startedSim(t, 4, 0), startedSim(t, 4032, 0)
		for round := range 15 {
			back := via(t, s.World)
			for range 2 {
				s.run(t, round)
				must(t, back(s.World))
				wantSame(t, unbroken.World, s.World)
			}
			if round%4 == 0 {
				s.Compact()
			}
			s.run(t, 2)
			unbroken.run(t, 2)
		}
	})
}

func TestOneSnapshotServesManyStatesAndWorlds(t *testing.T) {
	var snapshot ecs.Snapshot
	other := newWorld(5)
	ecs.ComponentOf[Bag](other).Set(other.Spawn(), Bag{note: "other"})
	for i := range 12 {
		from, into := startedSim(t, 3, 3*i%20).World, newSim(t, 3, true).World
		if i%3 == 2 {
			from, into = other, ecs.NewWorld()
		}
		must(t, from.Snapshot(&snapshot))
		must(t, into.Restore(&snapshot))
		wantSame(t, from, into)
	}
}

func TestRestoreDropsLinksMadeSince(t *testing.T) {
	w := ecs.NewWorld()
	a, b, likes := w.Spawn(), w.Spawn(), ecs.RelationOf[Likes](w)
	var snapshot ecs.Snapshot
	must(t, w.Snapshot(&snapshot))
	must(t, likes.Set(a, b))
	must(t, w.Restore(&snapshot))
	must(t, w.Check())
	if _, linked := likes.Target(a); linked {
		t.Error("the link survived")
	}
}

func TestSnapshotSharesNothingWithAnyWorld(t *testing.T) {
	w := newWorld(2)
	bags, tally := ecs.ComponentOf[Bag](w), ecs.WriteResource[Tally](w)
	var last ecs.Entity
	for i := range 5 {
		last = w.Spawn()
		bags.Set(last, Bag{Items: []string{fmt.Sprint(i)}, Count: map[string]int{"a": i}})
	}
	tally.Log = []uint16{1}
	want, back := w.Hash(), viaSnapshot(t, w)
	for range 3 {
		bags.Get(last).Items[0], bags.Get(last).Count["a"], tally.Log[0] = "changed", -1, 9
		if must(t, back(w)); w.Hash() != want {
			t.Fatal("a later write reached the snapshot")
		}
	}
}

func TestReadersRunSideBySide(t *testing.T) {
	s := startedSim(t, 4, 11)
	want, into := s.Hash(), viaSnapshot(t, s.World)
	var group sync.WaitGroup
	for range 4 {
		fork := newSim(t, 4, false)
		group.Go(func() {
			if err := into(fork.World); err != nil || fork.Hash() != want || s.Hash() != want {
				t.Error("the hashes differ; error:", err)
			}
		})
	}
	group.Wait()
}

func TestWhatIsNotSaved(t *testing.T) {
	type sprite struct {
		ecs.NotSaved
		Texture *int
	}
	eachRoute(t, func(t *testing.T, via route) {
		w := ecs.NewWorld()
		e, sprites, bags := w.Spawn(), ecs.ComponentOf[sprite](w), ecs.ComponentOf[Bag](w)
		tally, screen := ecs.WriteResource[Tally](w), ecs.WriteResource[sprite](w)
		sprites.Set(e, sprite{})
		bags.Set(e, Bag{note: "kept"})
		before := w.Hash()
		sprites.Get(e).Texture, bags.Get(e).Cache, tally.Hook, screen.Texture = new(1), new(2), func() {}, new(3)
		if w.Hash() != before {
			t.Error("the hash covers what is not saved")
		}
		back := via(t, w)
		tally.Sum = 5
		must(t, back(w))
		if *sprites.Get(e) != (sprite{}) || !reflect.DeepEqual(*bags.Get(e), Bag{note: "kept"}) {
			t.Errorf("components: %+v, %+v", sprites.Get(e), bags.Get(e))
		}
		if tally.Sum != 0 || tally.Hook == nil || screen.Texture == nil {
			t.Errorf("resources: %+v, %+v", tally, screen)
		}
	})
}

func TestHashInsideATrackerLoopDisturbsNothing(t *testing.T) {
	w := ecs.NewWorld()
	var seen []string
	steps := scheduler.New(w)
	defer steps.Close()
	steps.Add("watch", func(sys *scheduler.System) scheduler.Job {
		tracker := ecs.NewTracker[Position](sys)
		return scheduler.Serial(func() error {
			for c := range tracker.Changes() {
				w.Hash()
				seen = append(seen, c.Entity.String())
			}
			return nil
		})
	})
	ecs.BundleOf[mover](w).SpawnN(3, mover{})
	must(t, steps.Step())
	w.Reset()
	must(t, steps.Step())
	if fmt.Sprint(seen) != "[1v1 2v1 3v1 1v1 2v1 3v1]" {
		t.Errorf("saw %v", seen)
	}
}

func TestSystemsMissingFromACheckpointStartAfresh(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		plain, fresh, used := ecs.NewWorld(), newSim(t, 4, false), startedSim(t, 4, 11)
		ecs.ComponentOf[Health](plain).Set(plain.Spawn(), Health{})
		must(t, via(t, plain)(fresh.World))
		must(t, via(t, plain)(used.World))
		wantSame(t, fresh.World, used.World)
		if used.run(t, 1); used.tally.Sum == 0 {
			t.Error("the tracker did not report the loaded component")
		}
	})
}

func TestLoadingFiresNoObserverAndKeepsQueries(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		from, w := ecs.NewWorld(), ecs.NewWorld()
		ecs.ComponentOf[Velocity](from).Set(from.Spawn(), Velocity{})
		ecs.BundleOf[mover](from).SpawnN(3, mover{Position: Position{X: 2}})
		ecs.BundleOf[mover](w).SpawnN(1, mover{})
		q := ecs.NewQuery(w)
		pos, mirror := ecs.Read[Position](q), ecs.NewTracker[Position](w)
		for range mirror.Changes() {
			q.Count()
		}
		fail := func(ecs.Entity, *Position, *ecs.Commands) { t.Error("an observer fired") }
		ecs.OnAdd(w, fail)
		ecs.OnRemove(w, fail)
		must(t, via(t, from)(w))
		sum, changes := 0.0, ""
		for _, p := range ecs.Each(pos) {
			sum += p.X
		}
		for c := range mirror.Changes() {
			changes += c.Kind.String()
		}
		if sum != 6 || q.Count() != 3 || changes != "RemovedAddedAddedAdded" {
			t.Errorf("sum %v, count %d, changes %s", sum, q.Count(), changes)
		}
		wantPanic(t, "inside a loop", func() {
			for range q.Chunks() {
				must(t, via(t, from)(w))
			}
		})
	})
}

func TestBuiltInsAndQueriedRelationsNeedNoHandle(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		from, w := ecs.NewWorld(), ecs.NewWorld()
		a, b, c := from.Spawn(), from.Spawn(), from.Spawn()
		ecs.ComponentOf[ecs.Disabled](from).Set(a, ecs.Disabled{})
		must(t, ecs.RelationOf[ecs.ChildOf](from).Set(c, a))
		must(t, ecs.RelationOf[ecs.ChildOf](from).Set(b, a))
		must(t, via(t, from)(w))
		if got := slices.Collect(ecs.RelationOf[ecs.ChildOf](w).Sources(a)); !slices.Equal(got, []ecs.Entity{c, b}) {
			t.Errorf("children: %v", got)
		}
		must(t, ecs.RelationOf[Likes](from).Set(b, b))
		ecs.ComponentOf[Fleeting](from).Set(b, Fleeting{})
		ecs.NewQuery(w, ecs.With[Likes](), ecs.With[Fleeting]())
		must(t, via(t, from)(w))
		wantSame(t, from, w)
		wantPanic(t, "in use as a component", func() { ecs.RelationOf[Fleeting](w) })
		if w.Despawn(a); w.Len() != 0 {
			t.Error("the cascade did not follow the loaded links")
		}
	})
}

func TestHashChangesWithEverySavedThing(t *testing.T) {
	type change func(w *ecs.World, e []ecs.Entity)
	pos, likes := ecs.ComponentOf[Position], func(w *ecs.World, source, target ecs.Entity) {
		must(t, ecs.RelationOf[Likes](w).Set(source, target))
	}
	nothing := func(*ecs.World, []ecs.Entity) {}
	for want, pair := range map[string][2]change{
		"entity 2v1 sim.Position.Y: 0 != 1":                       {nothing, func(w *ecs.World, e []ecs.Entity) { pos(w).Get(e[1]).Y = 1 }},
		"entity 1v1 sim.Position: {\"X\": 0, \"Y\": 0} != absent": {nothing, func(w *ecs.World, e []ecs.Entity) { pos(w).Remove(e[0]) }},
		"entity 3v1 slot: free, to become 3v2 != alive as 3v1":    {func(w *ecs.World, e []ecs.Entity) { w.Despawn(e[2]) }, nothing},
		"entity 4v1 slot: never used != reserved as 4v1":          {nothing, func(w *ecs.World, _ []ecs.Entity) { ecs.NewCommands(w).Reserve() }},
		"sim.Position: absent != {\"X\": 1, \"Y\": 0}":            {nothing, func(w *ecs.World, _ []ecs.Entity) { ecs.WriteResource[Position](w).X = 1 }},
		"entity 1v1 ecs.ChildOf: 2v1 != 3v1": {
			func(w *ecs.World, e []ecs.Entity) { must(t, ecs.RelationOf[ecs.ChildOf](w).Set(e[0], e[1])) },
			func(w *ecs.World, e []ecs.Entity) { must(t, ecs.RelationOf[ecs.ChildOf](w).Set(e[0], e[2])) }},
		"source order of " + pkg + "Likes[0]: 1v1 != 2v1": {
			func(w *ecs.World, e []ecs.Entity) { likes(w, e[0], e[2]); likes(w, e[1], e[2]) },
			func(w *ecs.World, e []ecs.Entity) { likes(w, e[0], e[0]); likes(w, e[1], e[2]); likes(w, e[0], e[2]) }},
		"free list[0]: 1v2 != 2v2": {
			func(w *ecs.World, e []ecs.Entity) { w.Despawn(e[0]); w.Despawn(e[1]) },
			func(w *ecs.World, e []ecs.Entity) { w.Despawn(e[1]); w.Despawn(e[0]) }},
		"row order of {sim.Position}[0]: 1v1 != 3v1": {nothing, func(w *ecs.World, e []ecs.Entity) { pos(w).Remove(e[0]); pos(w).Set(e[0], Position{}) }},
		"table order[2]: absent != {ecs.Disabled, sim.Position}": {nothing, func(w *ecs.World, e []ecs.Entity) {
			ecs.ComponentOf[ecs.Disabled](w).Set(e[2], ecs.Disabled{})
			ecs.ComponentOf[ecs.Disabled](w).Remove(e[2])
		}},
		"steps: 0 != 1": {nothing, func(w *ecs.World, _ []ecs.Entity) {
			steps := scheduler.New(w)
			defer steps.Close()
			must(t, steps.Step())
		}},
	} {
		var worlds [2]*ecs.World
		for i, apply := range pair {
			w := ecs.NewWorld()
			entities := []ecs.Entity{w.Spawn(), w.Spawn(), w.Spawn()}
			for _, e := range entities {
				pos(w).Set(e, Position{})
			}
			apply(w, entities)
			worlds[i] = w
		}
		wantDiff(t, worlds[0], worlds[1], want)
	}
	wantDiff(t, ecs.NewWorld(ecs.Seed(1)), ecs.NewWorld(ecs.Seed(2)), "seed: 1 != 2")
}

const pkg = "github.com/colonnade-ecs/colonnade/internal/checkpoint_test."

func wantDiff(t *testing.T, a, b *ecs.World, want string) {
	t.Helper()
	first, err := ecs.Diff(a, b, 1)
	all, _ := ecs.Diff(a, b, 100)
	if a.Hash() == b.Hash() || err != nil || len(first) != 1 || first[0].String() != want || all[0] != first[0] {
		t.Errorf("want %s, got %v, %v", want, first, err)
	}
	if none, err := ecs.Diff(a, a, 1); none != nil || err != nil {
		t.Errorf("a world differs from itself: %v, %v", none, err)
	}
}

func TestDiffNamesWhatSystemsCarry(t *testing.T) {
	const tracker, inbox = pkg + `Health tracker 1 of system \"watch\"`, pkg + `Hit inbox 1 of system \"watch\"`
	world := func(systems string) *ecs.World {
		s := newSim(t, 4, false)
		must(t, s.ImportJSON(bytes.NewBufferString(`{"entities": [{"components": {"Health": {}}}], "systems": {`+systems+`}}`)))
		return s.World
	}
	pending := func(change string) *ecs.World { return world(`"` + tracker + `": {"pending": [` + change + `]}`) }
	events := func(list string) *ecs.World { return world(`"` + inbox + `": {"events": [` + list + `]}`) }
	trackerName, inboxName := pkg+`Health tracker 1 of system "watch"`, pkg+`Hit inbox 1 of system "watch"`
	changed := pending(`{"entity": "1v1", "old": {"Points": 1}}`)
	wantDiff(t, pending(""), changed, trackerName+": 0 pending != 1 pending")
	wantDiff(t, world(""), changed, "entity 1v1 "+trackerName+" old value: none != its own")
	wantDiff(t, pending(`{"entity": "1v1", "old": {"Points": 2}}`), changed, trackerName+"[0].Points: 2 != 1")
	wantDiff(t, events(""), events("{}"), inboxName+": absent != 1 waiting and 0 dropped")
	wantDiff(t, events(`{"Why": [1]}`), events(`{"Why": [2]}`), inboxName+"[0].Why[0]: 1 != 2")
}

func TestHashIgnoresPadding(t *testing.T) {
	w := ecs.NewWorld()
	e := w.Spawn()
	ecs.ComponentOf[Health](w).Set(e, Health{Points: 1})
	want, memory := w.Hash(), ecs.DynamicOf(w, reflect.TypeFor[Health]()).Bytes(e)
	if memory[1], memory[3] = 0xff, 0xff; w.Hash() != want {
		t.Error("padding changed the hash")
	}
	if binary.NativeEndian.PutUint32(memory[4:], 2); w.Hash() == want {
		t.Error("a field did not change the hash")
	}
}

func TestSeedIsTheOptionsAndThenTheCheckpoints(t *testing.T) {
	const seed = 1<<63 + 5
	eachRoute(t, func(t *testing.T, via route) {
		from, w := ecs.NewWorld(ecs.Seed(seed)), ecs.NewWorld()
		before := w.Seed()
		if must(t, via(t, from)(w)); before != 0 || from.Seed() != seed || w.Seed() != seed {
			t.Errorf("the default is %d, the option gave %d, and loading %d", before, from.Seed(), w.Seed())
		}
	})
}
