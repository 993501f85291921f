package checkpoint_test

// These worlds are valid though unusual, so each must save and load.

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestUnsavableComponentThatNoEntityHasIsNoObstacle(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		unbroken, _ := worldWith(leaky{})
		unbroken.Reset()
		unbroken.Compact()
		resumed := ecs.NewWorld()
		ecs.ComponentOf[leaky](resumed)
		must(t, via(t, unbroken)(resumed))
		wantSame(t, unbroken, resumed)

		// Its table has kept its place in the order of iteration.
		var orders [2][]ecs.Entity
		for i, w := range []*ecs.World{unbroken, resumed} {
			ecs.ComponentOf[Position](w).Set(w.Spawn(), Position{})
			ecs.ComponentOf[leaky](w).Set(w.Spawn(), leaky{})
			for c := range ecs.NewQuery(w).Chunks() {
				orders[i] = append(orders[i], c.Entities()...)
			}
			wantError(t, w.Save(io.Discard), ecs.ErrUnsavable, "OnHit")
		}
		if !slices.Equal(orders[0], orders[1]) {
			t.Errorf("the orders are %v", orders)
		}
	})
}

type statsLeaky struct{ Level *int }

func (statsLeaky) StableName() string { return "stats" }

func TestSavedValuesOfATypeThatCanNoLongerBeSavedAreRefused(t *testing.T) {
	eachFormat(t, func(t *testing.T, via route) {
		component, _ := worldWith(statsV0{1})
		resource, w := ecs.NewWorld(), ecs.NewWorld()
		ecs.WriteResource[statsV0](resource).Level = 1
		ecs.ComponentOf[statsLeaky](w)
		ecs.ReadResource[statsLeaky](w)
		wantError(t, via(t, component)(w, ecs.AllowDataLoss()), ecs.ErrUnsavable, "component checkpoint_test.statsLeaky.Level")
		wantError(t, via(t, resource)(w, ecs.AllowDataLoss()), ecs.ErrUnsavable, "resource checkpoint_test.statsLeaky.Level")
	})
}

func TestNamesakeThatIsOnlyMetIsNoObstacle(t *testing.T) {
	meetOthers := func(w *ecs.World) {
		type State struct{ Mood string }
		ecs.ComponentOf[State](w)
		ecs.ReadResource[State](w)
		{
			type State struct{ Hook func() }
			ecs.ComponentOf[State](w)
		}
	}
	type State struct{ Level int }
	eachRoute(t, func(t *testing.T, via route) {
		from, e := worldWith(State{3})
		ecs.WriteResource[State](from).Level = 4
		meetOthers(from)
		both, alone := ecs.NewWorld(), ecs.NewWorld()
		meetOthers(both)
		for _, w := range []*ecs.World{both, alone} {
			states, resource := ecs.ComponentOf[State](w), ecs.ReadResource[State](w)
			must(t, via(t, from)(w))
			if wantSame(t, from, w); states.Get(e).Level != 3 || resource.Level != 4 {
				t.Errorf("got %v and %v", *states.Get(e), *resource)
			}
		}
	})
}

func TestSaveRefusesNamesakesThatNoReaderCouldTellApart(t *testing.T) {
	w, _ := worldWith(statsV1{})
	resource := ecs.NewWorld()
	ecs.WriteResource[statsV1](resource).Level = 1
	file, hash := saved(t, w), w.Hash()
	ecs.ComponentOf[statsMoved](w)
	ecs.ReadResource[statsMoved](resource)
	for _, err := range []error{w.Save(io.Discard), w.ExportJSON(io.Discard), w.Load(bytes.NewReader(file)), resource.Save(io.Discard)} {
		wantError(t, err, ecs.ErrUnsavable, `are both named "stats"`)
	}
	if must(t, viaSnapshot(t, w)(w)); w.Hash() != hash {
		t.Error("meeting a type changed the hash")
	}
}

// Each level of a shaft is one map, and 13 levels of JSON.
type shaft struct {
	Down map[int][1][1][1][1][1][1][1][1][1][1]shaft
}

func TestDeepestValueLoads(t *testing.T) {
	var deepest shaft
	for range 1000 {
		deepest = shaft{map[int][1][1][1][1][1][1][1][1][1][1]shaft{0: {{{{{{{{{{deepest}}}}}}}}}}}}
	}
	eachRoute(t, func(t *testing.T, via route) {
		from, _ := worldWith(deepest)
		w, _ := worldWith(shaft{})
		must(t, via(t, from)(w))
		wantSame(t, from, w)
	})
}

// Hull is renamed to Keel, and Mast to Spar.
type (
	Hull            struct{ Plates int }
	Keel            struct{ Plates int }
	Mast            struct{ Plates int }
	Spar            struct{ Plates int }
	Previous[T any] struct{ Was T }
	Dirty[T any]    struct{}
)

func (Hull) StableName() string { return "fleet.Hull" }
func (Keel) StableName() string { return "fleet.Hull" }
func (Mast) StableName() string { return "fleet.Mast" }
func (Spar) StableName() string { return "fleet.Mast" }

// fleet returns a world that has the two types inside others, wherever a checkpoint
// names a type, and a function that describes all of those values.
func fleet[H, M ~struct{ Plates int }](t *testing.T, plates int) (*ecs.World, func() string) {
	w, e := worldWith(H{plates})
	hull, mast := ecs.ComponentOf[Previous[H]](w), ecs.ComponentOf[Previous[M]](w)
	nested, dirty, list := ecs.ComponentOf[Previous[[]Previous[M]]](w), ecs.ComponentOf[Dirty[H]](w), ecs.WriteResource[[]M](w)
	var seen []string
	steps := scheduler.New(w)
	t.Cleanup(steps.Close)
	steps.Add("watch", func(sys *scheduler.System) scheduler.Job {
		tracker, inbox := ecs.NewTracker[Previous[H]](sys), ecs.NewInbox[Previous[M]](sys, 4)
		return scheduler.Serial(func() error {
			seen = []string{fmt.Sprint(slices.Collect(tracker.Changes()), slices.Collect(inbox.Read()))}
			return nil
		})
	})
	hull.Set(e, Previous[H]{H{2 * plates}})
	must(t, steps.Step())
	hull.Set(e, Previous[H]{H{3 * plates}})
	mast.Set(e, Previous[M]{M{4 * plates}})
	nested.Set(e, Previous[[]Previous[M]]{[]Previous[M]{{M{5 * plates}}}})
	dirty.Set(e, Dirty[H]{})
	ecs.EventsOf[Previous[M]](w).Send(Previous[M]{M{6 * plates}})
	*list = []M{{7 * plates}}
	return w, func() string {
		must(t, steps.Step())
		return fmt.Sprint(*hull.Get(e), *mast.Get(e), *nested.Get(e), dirty.Has(e), *list, seen)
	}
}

func TestGenericTypeLoadsAfterItsArgumentIsRenamed(t *testing.T) {
	eachFormat(t, func(t *testing.T, via route) {
		old, describeOld := fleet[Hull, Mast](t, 1)
		renamed, describe := fleet[Keel, Spar](t, 0)
		must(t, via(t, old)(renamed))
		if got, want := describe(), describeOld(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

// fleetHash is what the first release gives.
const fleetHash uint64 = 0x1b06ac11d472fbbc

func TestAliasesAreNotHashed(t *testing.T) {
	if w, _ := fleet[Hull, Mast](t, 1); w.Hash() != fleetHash {
		t.Errorf("the hash is %#x", w.Hash())
	}
}

var writeGolden = flag.Bool("write-golden", false, "write the golden files of version 3")

func TestGoldenFilesOfVersion3(t *testing.T) {
	const hash uint64 = 0x70001398c52e46d2 // never changes
	build := func(plates int) *ecs.World {
		w, _ := fleet[Hull, Mast](t, plates)
		ecs.ReadResource[statsV2](w)
		ecs.WriteResource[statsV1](w).Level = int16(plates)
		ecs.ReadResource[Calendar](w)
		return w
	}
	want := build(1)
	*ecs.WriteResource[Calendar](want) = Calendar{berlinNoon(t), map[time.Time][]time.Time{{}: {berlinNoon(t).In(time.FixedZone("ship", -7200))}}}
	for path, data := range map[string][]byte{"testdata/v3.checkpoint": saved(t, want), "testdata/v3.json": exported(t, want)} {
		if *writeGolden {
			must(t, os.WriteFile(path, data, 0o666))
		}
		golden, err := os.ReadFile(path)
		if must(t, err); !bytes.Equal(golden, data) {
			t.Errorf("%s is no longer what is written", path)
		}
		w, load := build(0), (*ecs.World).Load
		if strings.HasSuffix(path, ".json") {
			load = (*ecs.World).ImportJSON
		}
		if must(t, load(w, bytes.NewReader(golden))); w.Hash() != hash || !bytes.Equal(saved(t, w), saved(t, want)) {
			t.Errorf("%s loads with the hash %#x", path, w.Hash())
		}
	}
}

type (
	// deadline declares its methods, and lease only inherits them.
	deadline[T any] struct {
		time.Time
		grace *byte
	}
	alarm struct {
		time.Time
		volume *byte
	}
	lease struct {
		alarm
		Tenant *string
	}
)

func (d deadline[T]) MarshalBinary() ([]byte, error) { return d.AppendBinary([]byte{*d.grace}) }

func (d *deadline[T]) UnmarshalBinary(data []byte) error {
	d.grace = &data[0]
	return d.Time.UnmarshalBinary(data[1:])
}

func (a *alarm) MarshalBinary() ([]byte, error) { return []byte{*a.volume}, nil }

func (a *alarm) UnmarshalBinary(data []byte) error {
	a.volume = &data[0]
	return nil
}

func TestStructThatEmbedsAMarshalerMayDeclareItsOwnMethods(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		from, e := worldWith(deadline[int]{berlinNoon(t).UTC(), new(byte(5))})
		ecs.WriteResource[alarm](from).volume = new(byte(6))
		w, _ := worldWith(deadline[int]{})
		loud := ecs.ReadResource[alarm](w)
		must(t, via(t, from)(w))
		if got := ecs.ComponentOf[deadline[int]](w).Get(e); !got.Equal(berlinNoon(t)) || *got.grace != 5 || *loud.volume != 6 {
			t.Errorf("got %v and %v", got, loud)
		}
	})
	w, _ := worldWith(lease{})
	wantError(t, w.Save(io.Discard), ecs.ErrUnsavable, "checkpoint_test.lease must declare both itself")
}

func TestFailedRestoreRegistersNothing(t *testing.T) {
	define := func(w *ecs.World, name string, layout reflect.Type) ecs.Dynamic {
		d, err := ecs.Define(w, name, layout)
		must(t, err)
		return d
	}
	for name, spoil := range map[string]func(from, into *ecs.World){
		"a name that is taken": func(from, into *ecs.World) {
			define(from, "second", reflect.TypeFor[int]()).Set(from.Spawn(), reflect.ValueOf(1))
			define(into, "second", reflect.TypeFor[string]())
		},
		"a marshaler that fails": func(from, _ *ecs.World) { ecs.ComponentOf[brittle](from).Set(from.Spawn(), brittle{2}) },
		"a resource that fails":  func(from, _ *ecs.World) { ecs.WriteResource[brittle](from).budget = 2 },
		"a system that is missing": func(from, _ *ecs.World) {
			steps := scheduler.New(from)
			t.Cleanup(steps.Close)
			steps.Add("watch", func(sys *scheduler.System) scheduler.Job {
				ecs.NewTracker[Position](sys)
				return scheduler.Serial(func() error { return nil })
			})
		},
	} {
		from, e := worldWith(Position{})
		ecs.WriteResource[Velocity](from).X = 1
		define(from, "first", reflect.TypeFor[int]()).Set(e, reflect.ValueOf(1))
		w := ecs.NewWorld()
		if spoil(from, w); viaSnapshot(t, from)(w) == nil {
			t.Fatalf("%s: Restore succeeded", name)
		}
		_, defined := ecs.Named(w, "first")
		if _, met := ecs.Named(w, "sim.Position"); defined || met {
			t.Errorf("%s: the world now knows a component", name)
		}
		wantError(t, w.ImportJSON(strings.NewReader(`{"entities": [], "resources": {"Velocity": {}}}`)), ecs.ErrDataLoss, "has not met")
	}
}
