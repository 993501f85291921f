package checkpoint_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A Crew holds entities in every kind of place.
type Crew struct {
	Captain ecs.Entity
	Watch   [2]struct{ Who ecs.Entity }
	Shifts  [][]ecs.Entity
	Pay     map[ecs.Entity]int
	Posts   map[string][]ecs.Entity
}

const shipText = `{"entities": [
	{"id": "ship", "components": {"Position": {"X": 3}, "Crew": {
		"Captain": "ann", "Watch": [{"Who": "bob"}, {"Who": null}], "Shifts": [["ann", "bob"], []],
		"Pay": {"ann": 9, "bob": 4}, "Posts": {"helm": ["bob"]}}}},
	{"id": "ann", "relations": {"ChildOf": "ship", "Likes": "bob"}, "components": {"Health": {"Last": "ship"}, "Seasick": {"Helpers": ["bob"]}}},
	{"id": "bob", "relations": {"ChildOf": "ship"}, "components": {"Disabled": {}, "Bag": {"Items": ["rope"]}}},
	{"relations": {"ChildOf": "bob"}}],
	"sources": {"ChildOf": ["bob", "ann"]},
	"extras": {"edges": {"Debt": [
		{"from": "ann", "to": "bob", "rank": 1, "value": {"Witnesses": ["ship"]}},
		{"from": "ann", "to": "ann"},
		{"from": "ship", "to": "bob", "rank": 2},
		{"from": "bob", "to": "bob", "rank": 0}]}}}`

// Seasick is toggled.
type Seasick struct {
	ecs.Toggled
	Helpers []ecs.Entity
}

// A Debt is an edge.
type Debt struct{ Witnesses []ecs.Entity }

// A dock is a world that has met the types of shipText.
type dock struct {
	*ecs.World
	crew     ecs.Component[Crew]
	health   ecs.Component[Health]
	bag      ecs.Component[Bag]
	position ecs.Component[Position]
	seasick  ecs.Component[Seasick]
	likes    ecs.Relation[Likes]
	debts    ecs.Edges[Debt]
	commands *ecs.Commands
}

func newDock() *dock {
	w := newWorld(3)
	return &dock{w, ecs.ComponentOf[Crew](w), ecs.ComponentOf[Health](w), ecs.ComponentOf[Bag](w), ecs.ComponentOf[Position](w),
		ecs.ComponentOf[Seasick](w), ecs.RelationOf[Likes](w), ecs.EdgesOf[Debt](w), ecs.NewCommands(w)}
}

func readScene(t testing.TB, w *ecs.World, text string, options ...ecs.LoadOption) *ecs.Scene {
	t.Helper()
	scene, err := ecs.ReadScene(w, strings.NewReader(text), options...)
	must(t, err)
	return scene
}

func captureScene(t testing.TB, w *ecs.World, root ecs.Entity) *ecs.Scene {
	t.Helper()
	scene, err := ecs.CaptureScene(w, root)
	must(t, err)
	return scene
}

func wantDeep[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func ends(edges iter.Seq2[ecs.Entity, *Debt]) (list []ecs.Entity) {
	for e := range edges {
		list = append(list, e)
	}
	return list
}

// wantShip verifies that the entities are one whole instance of shipText.
func (d *dock) wantShip(t *testing.T, ship, ann, bob ecs.Entity) {
	t.Helper()
	crew := Crew{Captain: ann, Shifts: [][]ecs.Entity{{ann, bob}, {}}, Pay: map[ecs.Entity]int{ann: 9, bob: 4}, Posts: map[string][]ecs.Entity{"helm": {bob}}}
	crew.Watch[0].Who = bob
	wantDeep(t, "crew", d.crew.Get(ship), &crew)
	wantDeep(t, "health", d.health.Get(ann), &Health{Last: ship})
	wantDeep(t, "bag", d.bag.Get(bob), &Bag{Items: []string{"rope"}})
	childOf, disabled := ecs.RelationOf[ecs.ChildOf](d), ecs.ComponentOf[ecs.Disabled](d)
	wantDeep(t, "children", slices.Collect(childOf.Sources(ship)), []ecs.Entity{bob, ann})
	wantDeep(t, "grandchildren", len(slices.Collect(childOf.Sources(bob))), 1)
	wantDeep(t, "admirers", slices.Collect(d.likes.Sources(bob)), []ecs.Entity{ann})
	wantDeep(t, "the seasick", []*Seasick{d.seasick.Get(ann), d.seasick.Get(bob)}, []*Seasick{{Helpers: []ecs.Entity{bob}}, nil})
	wantDeep(t, "debt", d.debts.Get(ann, bob), &Debt{[]ecs.Entity{ship}})
	wantDeep(t, "creditors", ends(d.debts.From(ann)), []ecs.Entity{bob, ann})
	wantDeep(t, "debtors", ends(d.debts.To(bob)), []ecs.Entity{bob, ann, ship})
	wantDeep(t, "disabled", []bool{disabled.Has(ship), disabled.Has(ann), disabled.Has(bob)}, []bool{false, false, true})
}

// eachShip runs test with a read and a captured scene of shipText, spawned directly and by
// command. spawn returns the ship, Ann and Bob.
func eachShip(t *testing.T, test func(t *testing.T, d *dock, spawn func() (ship, ann, bob ecs.Entity))) {
	for _, name := range []string{"read", "read later", "captured", "captured later"} {
		t.Run(name, func(t *testing.T) {
			d, ids := newDock(), []string{"ship", "ann", "bob"}
			scene := readScene(t, d.World, shipText)
			if strings.HasPrefix(name, "captured") {
				original := scene.Spawn()
				ship := original.Entity("ship")
				scene, ids = captureScene(t, d.World, ship), []string{"", original.Entity("ann").String(), original.Entity("bob").String()}
				d.crew.Get(ship).Shifts[0][0] = ship
				d.Despawn(ship)
			}
			wantDeep(t, "entities before spawning", d.Len(), 0)
			test(t, d, func() (ship, ann, bob ecs.Entity) {
				var in ecs.Instance
				if strings.HasSuffix(name, "later") {
					in = scene.SpawnLater(d.commands)
					must(t, d.commands.Apply())
				} else {
					in = scene.Spawn()
				}
				return in.Entity(ids[0]), in.Entity(ids[1]), in.Entity(ids[2])
			})
			must(t, d.Check())
		})
	}
}

func TestEachInstanceHasItsOwnHandlesSlicesAndMaps(t *testing.T) {
	eachShip(t, func(t *testing.T, d *dock, spawn func() (ship, ann, bob ecs.Entity)) {
		keptShip, keptAnn, keptBob := spawn()
		for range 5 {
			ship, ann, bob := spawn()
			d.wantShip(t, ship, ann, bob)
			crew := d.crew.Get(ship)
			crew.Shifts[0][0], crew.Pay[ship], crew.Posts["helm"][0], d.bag.Get(bob).Items[0] = ship, 1, ship, "knife"
			d.debts.Get(ann, bob).Witnesses[0], d.seasick.Get(ann).Helpers[0] = ann, ann
		}
		d.wantShip(t, keptShip, keptAnn, keptBob)
		wantDeep(t, "entities", d.Len(), 24)
		wantDeep(t, "tables", len(d.Stats().Tables), 4)
	})
}

func TestObserversSeeAWholeInstanceAndMaySpawnAnother(t *testing.T) {
	eachShip(t, func(t *testing.T, d *dock, spawn func() (ship, ann, bob ecs.Entity)) {
		flag, seen := readScene(t, d.World, `{"entities": [{"components": {"Position": {}}}, {}]}`), 0
		ecs.OnAdd(d.World, func(ship ecs.Entity, crew *Crew, c *ecs.Commands) {
			d.wantShip(t, ship, crew.Captain, crew.Watch[0].Who)
			d.likes.SetLater(c, flag.SpawnLater(c).Entity(""), ship)
			wantPanic(t, "record it with SpawnLater", func() { flag.Spawn() })
		})
		ecs.OnAdd(d.World, func(ecs.Entity, *ecs.ChildOf, *ecs.Commands) { seen++ })
		ship, ann, bob := spawn()
		d.wantShip(t, ship, ann, bob)
		wantDeep(t, "children, flags and entities", []int{seen, len(slices.Collect(d.likes.Sources(ship))), d.Len()}, []int{3, 1, 6})
	})
}

func TestSceneOutlivesLoadsAndRollbacks(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		eachShip(t, func(t *testing.T, d *dock, spawn func() (ship, ann, bob ecs.Entity)) {
			spawn()
			back := via(t, d.World)
			spawn()
			want := d.Hash()
			d.Reset()
			d.Compact()
			must(t, back(d.World))
			ship, ann, bob := spawn()
			d.wantShip(t, ship, ann, bob)
			wantDeep(t, "hash", d.Hash(), want)
		})
	})
}

func TestMakingASceneChangesNoHash(t *testing.T) {
	d := newDock()
	root := d.Spawn()
	want := d.Hash()
	readScene(t, d.World, shipText)
	captureScene(t, d.World, root)
	wantDeep(t, "hash", d.Hash(), want)
}

func TestInstanceIsUsableBeforeItsCommandIsApplied(t *testing.T) {
	d, direct := newDock(), newDock()
	scene := readScene(t, d.World, shipText)
	ship := scene.SpawnLater(d.commands).Entity("ship")
	wantDeep(t, "commands", d.commands.Len(), 1)
	d.position.SetLater(d.commands, ship, Position{X: 8})
	wantDeep(t, "alive", d.Alive(ship), false)
	must(t, d.commands.Apply())
	wantDeep(t, "position", d.position.Get(ship), &Position{X: 8})

	d = newDock()
	readScene(t, d.World, shipText).SpawnLater(d.commands)
	must(t, d.commands.Apply())
	readScene(t, direct.World, shipText).Spawn()
	wantSame(t, direct.World, d.World)
}

func TestInstanceThatIsDiscardedOrResetAwayNeverAppears(t *testing.T) {
	for skipped, drop := range []func(*dock){func(d *dock) { d.commands.Discard() }, func(d *dock) { d.Reset() }} {
		d := newDock()
		ship := readScene(t, d.World, shipText).SpawnLater(d.commands).Entity("ship")
		drop(d)
		must(t, errors.Join(d.commands.Apply(), d.Check()))
		if d.Len() != 0 || !bytes.Contains(exported(t, d.World), []byte(`"reserved": []`)) || d.commands.Skipped() != skipped {
			t.Errorf("%d commands were skipped, and the world is %s", d.commands.Skipped(), exported(t, d.World))
		}
		wantDead(t, d.World, ship)
	}
}

func TestSceneSpawnsFromChunksAlikeOnAnyWorkers(t *testing.T) {
	run := func(workers int) *ecs.World {
		d := newDock()
		scene, steps := readScene(t, d.World, shipText), scheduler.New(d.World, scheduler.Workers(workers))
		defer steps.Close()
		ecs.BundleOf[mover](d).SpawnN(40, mover{})
		steps.Add("launch", func(sys *scheduler.System) scheduler.Job {
			q, commands := ecs.NewQuery(sys, ecs.With[Velocity]()), sys.ChunkCommands()
			return scheduler.PerChunk(q, func(c ecs.Chunk) {
				for range c.Entities() {
					in := scene.SpawnLater(commands.Of(c))
					wantPanic(t, "call Spawn in Commands.Call", func() { in.Entity("ship") })
				}
			})
		})
		must(t, steps.Step())
		wantDeep(t, "entities", d.Len(), 200)
		return d.World
	}
	wantSame(t, run(1), run(4))
}

func TestInstanceFindsEveryKindOfID(t *testing.T) {
	d, items := newDock(), []string{`{}`, `{"id": "7v2", "components": {"Position": {"X": 7}}}`}
	for i := 100; i < 120; i++ {
		items = append(items, fmt.Sprintf(`{"id": %d, "components": {"Position": {"X": %[1]d}}}`, i))
	}
	scene := readScene(t, d.World, `{"entities": [`+strings.Join(items, ",")+`]}`)
	first, second := scene.Spawn(), scene.Spawn()
	for id, x := range map[string]float64{"7v2": 7, "100": 100, "119": 119} {
		if a, b := first.Entity(id), second.Entity(id); a == b || d.position.Get(a).X != x || d.position.Get(b).X != x {
			t.Errorf("the id %s gives %v and %v", id, a, b)
		}
	}
	wantDeep(t, "the first entity", first.Entity(""), handle(t, "1v1"))
	empty := readScene(t, d.World, `{"entities": []}`).Spawn()
	wantDeep(t, "absent ids", [3]ecs.Entity{first.Entity("99"), empty.Entity(""), ecs.Instance{}.Entity("")}, [3]ecs.Entity{})
}

func TestHandleThatASceneLacksNamesNobody(t *testing.T) {
	d := newDock()
	ecs.BundleOf[mover](d).SpawnN(9, mover{})
	text := `{"entities": [{"components": {"Crew": {"Captain": "1v1", "Pay": {"5v1": 1, "6v1": 2, "1v0": 3}}}}]}`
	crew := *d.crew.Get(readScene(t, d.World, text).Spawn().Entity(""))
	wantDeep(t, "keys", len(crew.Pay), 3)
	for _, e := range slices.AppendSeq([]ecs.Entity{crew.Captain}, maps.Keys(crew.Pay)) {
		if d.Alive(e) || e.Slot() <= archetype.MaxEntities {
			t.Errorf("%v is alive, or may come to be", e)
		}
	}
	eachRoute(t, func(t *testing.T, via route) {
		other := newDock()
		ecs.BundleOf[mover](other)
		must(t, via(t, d.World)(other.World))
		wantSame(t, d.World, other.World)
	})
}

func TestCapturedSceneKeepsOuterHandlesAndDropsOuterLinks(t *testing.T) {
	d := newDock()
	childOf, port, fan, root := ecs.RelationOf[ecs.ChildOf](d), d.Spawn(), d.Spawn(), d.Spawn()
	must(t, errors.Join(childOf.Set(root, port), d.likes.Set(root, port), d.likes.Set(fan, root)))
	must(t, errors.Join(d.debts.Set(root, port, Debt{}), d.debts.Set(fan, root, Debt{})))
	d.health.Set(root, Health{Last: port})
	d.bag.Set(root, Bag{Cache: new(1)})
	twin := captureScene(t, d.World, root).Spawn().Entity(root.String())
	wantDeep(t, "health", d.health.Get(twin), &Health{Last: port})
	wantDeep(t, "what is not saved", d.bag.Get(twin), &Bag{})
	wantDeep(t, "children", ecs.NewQuery(d, ecs.With[ecs.ChildOf]()).Count(), 1)
	wantDeep(t, "admirers", ecs.NewQuery(d, ecs.With[Likes]()).Count(), 2)
	wantDeep(t, "edges", append(ends(d.debts.From(twin)), ends(d.debts.To(twin))...), nil)
	must(t, d.Check())
}

func TestExportIsASceneWithDefinedComponents(t *testing.T) {
	d := newDock()
	mass, err := ecs.Define(d.World, "mass", reflect.TypeFor[[]int]())
	must(t, err)
	d.Despawn(d.Spawn())
	original := readScene(t, d.World, shipText).Spawn()
	mass.Set(original.Entity("ann"), reflect.ValueOf([]int{70}))
	in := readScene(t, d.World, string(exported(t, d.World))).Spawn()
	twin := func(id string) ecs.Entity { return in.Entity(original.Entity(id).String()) }
	d.wantShip(t, twin("ship"), twin("ann"), twin("bob"))
	wantDeep(t, "mass", mass.Get(twin("ann")).Index(0).Int(), 70)
}

func TestBadScenesAreRefused(t *testing.T) {
	d := newDock()
	ecs.ReadResource[Tally](d)
	read := func(src io.Reader, options ...ecs.LoadOption) error {
		scene, err := ecs.ReadScene(d.World, src, options...)
		if (scene == nil) == (err == nil) {
			t.Errorf("got the scene %v and the error %v", scene, err)
		}
		return err
	}
	const withResource = `{"resources": {"Tally": {"Sum": 1}}, "entities": []}`
	wantError(t, read(strings.NewReader(withResource)), ecs.ErrDataLoss, "at $.resources: loading would lose data: a scene holds only entities")
	must(t, read(strings.NewReader(withResource), ecs.AllowDataLoss()))
	wantError(t, read(strings.NewReader(strings.Replace(shipText, `"Likes": "bob"`, `"Likes": "rob"`, 1))), ecs.ErrCorrupt, "line 5, at $.entities[1].relations.Likes")
	wantError(t, read(strings.NewReader(shipText), ecs.MemoryLimit(10)), ecs.ErrTooLarge, "ReadScene")
	wantError(t, read(iotest.ErrReader(errSpent)), errSpent, "ReadScene")

	root := d.Spawn()
	ecs.ComponentOf[leaky](d).Set(root, leaky{})
	_, err := ecs.CaptureScene(d.World, root)
	wantError(t, err, ecs.ErrUnsavable, "OnHit")
	_, err = ecs.CaptureScene(d.World, ecs.Entity{})
	wantError(t, err, ecs.ErrDead, "CaptureScene")
}

func TestMisuseOfAScenePanics(t *testing.T) {
	d := newDock()
	scene := readScene(t, d.World, shipText)
	wantPanic(t, "another world", func() { scene.SpawnLater(newDock().commands) })
	wantPanic(t, "ReadScene or CaptureScene", func() { (*ecs.Scene)(nil).Spawn() })
	scene.Spawn()
	wantPanic(t, "inside a loop", func() {
		for range ecs.Each(ecs.Read[Health](ecs.NewQuery(d))) {
			scene.Spawn()
		}
	})
	root := d.Spawn()
	ecs.ComponentOf[brittle](d).Set(root, brittle{2})
	wantPanic(t, "spent", func() { captureScene(t, d.World, root).Spawn() })
	must(t, d.Check())
}

func TestSpawningASceneAllocatesOnlyItsSlices(t *testing.T) {
	d := newDock()
	for slices, bag := range []string{`{}`, `{"Items": ["rope"]}`} {
		scene := readScene(t, d.World, `{"entities": [{"id": "a", "components": {"Bag": `+bag+`}},
			{"id": "b", "relations": {"ChildOf": "a"}, "components": {"Health": {"Last": "a"}}}]}`)
		direct := testing.AllocsPerRun(50, func() { d.Despawn(scene.Spawn().Entity("a")) })
		later := testing.AllocsPerRun(50, func() {
			d.commands.Despawn(scene.SpawnLater(d.commands).Entity("a"))
			must(t, d.commands.Apply())
		})
		wantDeep(t, "allocations", []float64{direct, later}, []float64{float64(slices), float64(slices)})
	}
}
