package space_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

type gridGuest struct{}

func (gridGuest) StableName() string { return "inn.Guest" }

type gridInn = space.Occupancy[gridGuest]

// gridRoutes are the ways to copy one world into another, or into itself.
var gridRoutes = []func(from, to *ecs.World) error{
	func(from, to *ecs.World) error {
		var snapshot ecs.Snapshot
		return errors.Join(from.Snapshot(&snapshot), to.Restore(&snapshot))
	},
	func(from, to *ecs.World) error {
		var file bytes.Buffer
		return errors.Join(from.Save(&file), to.Load(&file))
	},
	func(from, to *ecs.World) error {
		var file bytes.Buffer
		return errors.Join(from.ExportJSON(&file), to.ImportJSON(&file))
	},
}

// A gridRegister is a plain model of an occupancy: each cell's entities, in order of arrival.
type gridRegister [][]ecs.Entity

func (m gridRegister) cellOf(e ecs.Entity) int {
	return slices.IndexFunc(m, func(in []ecs.Entity) bool { return slices.Contains(in, e) })
}

func (m gridRegister) keep(stays func(ecs.Entity) bool) {
	for cell := range m {
		m[cell] = slices.DeleteFunc(m[cell], func(e ecs.Entity) bool { return !stays(e) })
	}
}

func (m gridRegister) put(e ecs.Entity, cell, limit int) bool {
	if m.cellOf(e) != cell && len(m[cell]) != limit {
		m.keep(func(other ecs.Entity) bool { return other != e })
		m[cell] = append(m[cell], e)
	}
	return m.cellOf(e) == cell
}

// compare returns the empty cells, and fails unless o agrees with m.
func (m gridRegister) compare(t *testing.T, o *gridInn, known []ecs.Entity) (empty []int) {
	t.Helper()
	for cell, want := range m {
		if len(want) == 0 {
			empty = append(empty, cell)
		}
		if got := slices.Collect(o.In(cell)); !slices.Equal(got, want) || o.Count(cell) != len(want) || o.First(cell) != append(got, ecs.Entity{})[0] {
			t.Fatalf("cell %d has %d: %v, first %v; want %v", cell, o.Count(cell), got, o.First(cell), want)
		}
	}
	for _, e := range known {
		if got, want := o.CellOf(e), m.cellOf(e); got != want {
			t.Fatalf("%v is in cell %d, want %d", e, got, want)
		}
	}
	return empty
}

func TestOccupancyAgreesWithAPlainModel(t *testing.T) {
	for seed := range uint64(18) {
		r, limit := rand.New(rand.NewPCG(seed, 5)), []int{1, 3, space.AnyNumber}[seed%3]
		w := ecs.NewWorld()
		o := space.NewOccupancy[gridGuest](w, space.Lattice{X: 1 + r.IntN(4), Y: 1 + r.IntN(3), Z: r.IntN(3)}, limit)
		model, known, stream := make(gridRegister, o.Len()), []ecs.Entity{{}}, new(scheduler.Rand)
		cmds, childOf := ecs.NewCommands(w), ecs.RelationOf[ecs.ChildOf](w)
		for turn := range 400 {
			e, cell := known[max(0, len(known)-1-r.IntN(20))], r.IntN(o.Len())
			got, want := false, false
			switch op := r.IntN(100); {
			case op < 15:
				known = append(known, w.Spawn())
				if op < 3 && w.Alive(e) {
					gridMust(t, childOf.Set(known[len(known)-1], e))
				}
			case op < 25:
				e = cmds.Reserve()
				known = append(known, e)
				fallthrough
			case op < 35:
				skipped := cmds.Skipped()
				o.SetLater(cmds, e, cell)
				gridMust(t, cmds.Apply())
				got, want = cmds.Skipped() == skipped, w.Alive(e) && model.put(e, cell, limit)
			case op < 75 && w.Alive(e):
				got, want = o.Set(e, cell), model.put(e, cell, limit)
			case op < 80:
				got, want = o.Remove(e), model.cellOf(e) >= 0
				model.keep(func(other ecs.Entity) bool { return other != e })
			case op < 90:
				w.Despawn(e)
			case op < 92 && w.Alive(e):
				known = append(known, w.CloneTree(e, 1)...)
			case op < 94:
				w.Compact()
			case op < 99:
				hash := w.Hash()
				gridMust(t, gridRoutes[r.IntN(3)](w, w))
				got, want = w.Hash() == hash, true
			default:
				w.Reset()
			}
			if got != want {
				t.Fatalf("seed %d, turn %d: got %t", seed, turn, got)
			}
			model.keep(w.Alive)
			if empty := model.compare(t, o, known); turn%100 == 50 {
				gridWantUniform(t, empty, func() int { return o.RandomEmpty(stream) })
			}
			gridMust(t, w.Check())
		}
	}
}

// gridTwoGuests returns a world with two entities, in cells 1 and 2 of four.
func gridTwoGuests() (w *ecs.World, o *gridInn, a, b ecs.Entity) {
	w = ecs.NewWorld()
	o, a, b = space.NewOccupancy[gridGuest](w, space.Lattice{X: 2, Y: 2}, 1), w.Spawn(), w.Spawn()
	o.Set(a, 1)
	o.Set(b, 2)
	return w, o, a, b
}

func TestObserversSeeWhereTheDyingAreAndMayCallItOff(t *testing.T) {
	w, o, a, _ := gridTwoGuests()
	ecs.ComponentOf[gridGuest](w).Set(a, gridGuest{})
	cancel := ecs.OnRemove(w, func(e ecs.Entity, _ *gridGuest, _ *ecs.Commands) { panic(fmt.Sprint("in cell ", o.CellOf(e))) })
	wantPanic(t, "in cell 1", func() { w.Despawn(a) })
	if cancel(); o.First(1) != a {
		t.Error("the entity is alive, and has left its cell")
	}
	var heir ecs.Entity
	ecs.OnRemove(w, func(e ecs.Entity, _ *gridGuest, cmds *ecs.Commands) {
		heir = cmds.Reserve()
		o.SetLater(cmds, heir, o.CellOf(e))
	})
	if w.Despawn(a); o.CellOf(heir) != 1 {
		t.Error("the cell was not free for the observer's command")
	}
}

func TestARestoredOccupancyForgetsTheDeadInAWorldThatNeverSetItUp(t *testing.T) {
	w, _, a, b := gridTwoGuests()
	bare := ecs.NewWorld()
	gridMust(t, gridRoutes[0](w, bare))
	bare.Despawn(a)
	gridRegister{nil, nil, {b}, nil}.compare(t, ecs.ReadResource[gridInn](bare), []ecs.Entity{a, b})
}

func TestASceneEmptiesTheOccupancyThatItKeeps(t *testing.T) {
	w, o, a, b := gridTwoGuests()
	gridMust(t, w.ImportJSON(strings.NewReader(`{"entities":[{},{},{}]}`)))
	empty := make(gridRegister, 4).compare(t, o, []ecs.Entity{a, b})
	stream := new(scheduler.Rand)
	gridWantUniform(t, empty, func() int { return o.RandomEmpty(stream) })
}

func TestACheckpointWithoutTheOccupancyLeavesItWithNoCells(t *testing.T) {
	w, o, a, _ := gridTwoGuests()
	gridMust(t, gridRoutes[1](ecs.NewWorld(), w))
	gridMust(t, w.Check())
	if w.Spawn() != a || o.CellOf(a) != -1 {
		t.Error("a new entity has the cell of an old one")
	}
	wantPanic(t, "call NewGrid or NewOccupancy", func() { o.Set(a, 0) })
}

func TestAnImpossibleOccupancyIsNamedByCheckAndByEveryUse(t *testing.T) {
	const scene = `{"entities":[{"id":"1v1"},{"id":"2v1"}],"resources":{"space.Occupancy[inn.Guest]":{"Lattice":{"X":2,"Y":2},"Occupants":{"Limit":1,"Arrivals":2,
		"Members":[{"Entity":"1v1","Cell":1,"Arrival":1},{"Entity":"2v1","Cell":2,"Arrival":2}],"Empty":[0,3]}}}}`
	original, _, a, b := gridTwoGuests()
	w := ecs.NewWorld()
	o := ecs.WriteResource[gridInn](w)
	for _, c := range [][3]string{
		{`"X":2`, `"X":0`, "must be at least 1"},
		{`"X":2`, `"X":1000000000`, "Empty must list"},
		{`"Limit":1`, `"Limit":0`, "limit of a cell is 0"},
		{`"Cell":2`, `"Cell":4`, "2v1 is in cell 4"},
		{`"Cell":2`, `"Cell":1`, "2v1 is in cell 1"},
		{`"Arrival":2`, `"Arrival":1`, "an Arrival of its own"},
		{`"Arrivals":2`, `"Arrivals":1`, "an Arrival of its own"},
		{`"Arrivals":2`, `"Arrivals":18446744073709551615`, "the limit is"},
		{`"Entity":"2v1"`, `"Entity":"1v1"`, "a member twice"},
		{`[0,3]`, `[0,0]`, "Empty must list"},
		{`[0,3]`, `[0,1]`, "Empty must list"},
		{`[0,3]`, `[0,-1]`, "Empty must list"},
	} {
		gridMust(t, w.ImportJSON(strings.NewReader(strings.Replace(scene, c[0], c[1], 1))))
		if err := w.Check(); !errors.Is(err, ecs.ErrCorrupt) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v", c[1], err)
		}
		wantPanic(t, c[2], func() { o.Set(a, 0) })
		wantPanic(t, c[2], func() { o.CellOf(a) })
		w.Despawn(a)
	}
	crowded := strings.NewReplacer(`"Limit":1`, `"Limit":2`, `"Cell":2`, `"Cell":1`).Replace(scene) // cell 2 is in neither list
	if gridMust(t, w.ImportJSON(strings.NewReader(crowded))); !errors.Is(w.Check(), ecs.ErrCorrupt) {
		t.Error("a lost cell went unnoticed")
	}
	gridMust(t, w.ImportJSON(strings.NewReader(scene)))
	if (gridRegister{nil, {a}, {b}, nil}).compare(t, o, []ecs.Entity{a, b}); w.Hash() != original.Hash() {
		t.Error("the stored form has changed")
	}
	if err := w.ImportJSON(strings.NewReader(`{"version":2,"entities":[],"extras":{"occupancy":1}}`)); !strings.Contains(fmt.Sprint(err), "among the resources") {
		t.Errorf("got %v", err)
	}
}

func TestOccupancyMisuseIsLoud(t *testing.T) {
	w, o, a, b := gridTwoGuests()
	w.Despawn(b)
	hash := w.Hash()
	for want, misuse := range map[string]func(){
		"give 1 or more, or AnyNumber": func() { space.NewOccupancy[gridGuest](w, o.Lattice, 0) },
		"must be at least 1":           func() { space.NewOccupancy[gridGuest](w, space.Lattice{}, 1) },
		"Set of 2v1":                   func() { o.Set(b, 0) },
		"-1 stands for none":           func() { o.Set(a, -1) },
		"no cell 4":                    func() { o.SetLater(ecs.NewCommands(w), a, 4) },
		"another world":                func() { o.SetLater(ecs.NewCommands(ecs.NewWorld()), a, 0) },
		"call NewGrid or NewOccupancy": func() { ecs.ReadResource[space.Occupancy[int]](w).RandomEmpty(new(scheduler.Rand)) },
	} {
		wantPanic(t, want, misuse)
	}
	if w.Hash() != hash {
		t.Error("the world has changed")
	}
	wantPanic(t, "changed inside a loop", func() {
		for e := range o.In(1) {
			w.Despawn(e)
		}
	})

	s := scheduler.New(w, scheduler.Checked())
	defer s.Close()
	s.Add("puts", func(sys *scheduler.System) scheduler.Job {
		o, e := ecs.ReadResource[gridInn](sys), w.Spawn()
		return scheduler.Serial(func() error {
			o.Set(e, 0)
			return nil
		})
	})
	if err := s.Step(); !errors.Is(err, scheduler.ErrAccess) {
		t.Errorf("Set without WriteResource: got %v", err)
	}
}

func TestSetLaterInACellThatIsGoneFailsAndSparesTheOtherCommands(t *testing.T) {
	w, o, a, b := gridTwoGuests()
	cmds := ecs.NewCommands(w)
	o.SetLater(cmds, a, 3)
	o.SetLater(cmds, b, 0)
	space.NewOccupancy[gridGuest](w, space.Lattice{X: 1, Y: 1}, 1)
	if err := cmds.Apply(); !strings.Contains(fmt.Sprint(err), "no cell 3") || o.CellOf(b) != 0 {
		t.Errorf("got %v, and the second guest is in cell %d", err, o.CellOf(b))
	}
}

func BenchmarkRestoreOccupancy(b *testing.B) {
	w, r := ecs.NewWorld(), scheduler.NewRand(1)
	o, guests := space.NewOccupancy[gridGuest](w, space.Lattice{X: 300, Y: 300}, space.AnyNumber), make([]ecs.Entity, 37_000)
	for i := range guests {
		guests[i] = w.Spawn()
		o.Set(guests[i], 0)
	}
	for range 10 * len(guests) {
		o.Set(guests[r.IntN(len(guests))], r.IntN(o.Len()))
	}
	var snapshot ecs.Snapshot
	gridMust(b, w.Snapshot(&snapshot))
	for b.Loop() {
		gridMust(b, w.Restore(&snapshot))
	}
}
