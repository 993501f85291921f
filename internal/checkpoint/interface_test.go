package checkpoint_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

type (
	behaviour interface{ act() }
	idle      struct{}
	guard     struct{ Post ecs.Entity }
	patrol    struct{ Stops []ecs.Entity }
	grudges   map[ecs.Entity]int
	// chase is registered as a pointer.
	chase struct {
		Prey   ecs.Entity
		Steps  int16
		Sprite Sprite
	}
	either struct{ First, Second behaviour }
	// rogue is not registered, and hooked cannot be saved.
	rogue  struct{ N int }
	hooked struct{ Call func() }

	Brain struct {
		Now   behaviour
		Plans []behaviour
		Odds  map[behaviour]int8
	}
)

func (idle) act()    {}
func (guard) act()   {}
func (patrol) act()  {}
func (grudges) act() {}
func (*chase) act()  {}
func (*either) act() {}
func (rogue) act()   {}
func (hooked) act()  {}

func (idle) StableName() string  { return "ai.Idle" }
func (guard) StableName() string { return "ai.Guard" }
func (chase) StableName() string { return "ai.Chase" }
func (Brain) StableName() string { return "ai.Brain" }

func init() {
	ecs.RegisterInterface[behaviour](idle{}, guard{}, patrol{}, grudges{}, &chase{})
	ecs.RegisterInterface[behaviour](idle{}, (*either)(nil), hooked{})
}

func brainAbout(e ecs.Entity) Brain {
	return Brain{
		Now:   &chase{Prey: e, Steps: 3, Sprite: sprite("bat")},
		Plans: []behaviour{nil, idle{}, &either{guard{e}, patrol{[]ecs.Entity{e, {}}}}, grudges{e: 2}, guard{}},
		Odds:  map[behaviour]int8{nil: 1, idle{}: 2, guard{e}: 3, guard{}: 4},
	}
}

// thinker returns a world whose one entity has a brain that is about itself.
func thinker() (*ecs.World, ecs.Entity, *Brain) {
	w, e := worldWith(Brain{})
	bindSprites(w)
	brain := ecs.ComponentOf[Brain](w).Get(e)
	*brain = brainAbout(e)
	return w, e, brain
}

func spoil(b *Brain) {
	b.Now.(*chase).Steps++
	b.Plans[2].(*either).Second.(patrol).Stops[0] = ecs.Entity{}
	clear(b.Plans[3].(grudges))
}

func TestRegisteredInterfacesAreSavedLikeAnyValue(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		w, e, brain := thinker()
		*ecs.WriteResource[Brain](w) = brainAbout(e)
		hash, back := w.Hash(), via(t, w)
		for range 2 {
			spoil(brain)
			spoil(ecs.WriteResource[Brain](w))
			must(t, back(w))
			brain = ecs.ComponentOf[Brain](w).Get(e)
			wantDeep(t, "component", *brain, brainAbout(e))
			wantDeep(t, "resource", *ecs.ReadResource[Brain](w), brainAbout(e))
			wantDeep(t, "hash", w.Hash(), hash)
		}
	})
}

func TestScenesMapTheEntitiesInsideInterfaces(t *testing.T) {
	w, original, _ := thinker()
	brains := ecs.ComponentOf[Brain](w)
	for _, scene := range []*ecs.Scene{readScene(t, w, string(exported(t, w))), captureScene(t, w, original)} {
		for range 2 {
			e := scene.Spawn().Entity("")
			wantDeep(t, "instance", *brains.Get(e), brainAbout(e))
			spoil(brains.Get(e))
		}
	}
	wantDeep(t, "original", *brains.Get(original), brainAbout(original))
	e := readScene(t, w, `{"entities": [{"id": "me", "components": {"Brain": {"Now": "Idle", "Plans": [{"Guard": {"Post": "me"}}]}}}]}`).Spawn().Entity("me")
	wantDeep(t, "written by hand", *brains.Get(e), Brain{Now: idle{}, Plans: []behaviour{guard{e}}})
}

func TestDiffLooksInsideInterfaces(t *testing.T) {
	a, _, _ := thinker()
	b, _, brain := thinker()
	brain.Now.(*chase).Steps = 4
	wantDiff(t, a, b, "entity 1v1 ai.Brain.Now.(checkpoint_test.chase).Steps: 3 != 4")
	brain.Now = idle{}
	wantDiff(t, a, b, `entity 1v1 ai.Brain.Now: {"ai.Chase": {"Prey": "1v1", "Steps": 3, "Sprite": {"Name": "bat"}}} != {"ai.Idle": {}}`)
}

func TestTrackerComparesWhatAnInterfaceHolds(t *testing.T) {
	w, e, step := watch(t, brainAbout(ecs.Entity{}))
	brain := ecs.ComponentOf[Brain](w).Get(e)
	stranger := behaviour(rogue{1000})
	for i, c := range []struct {
		edit    func()
		changes int
	}{
		{func() { *brain = brainAbout(ecs.Entity{}) }, 0},
		{func() { brain.Now.(*chase).Steps++ }, 1},
		{func() { brain.Now = guard{} }, 1},
		{func() { brain.Now = stranger }, 1},
		{func() {}, 0},
		{func() { brain.Plans[1] = nil }, 1},
	} {
		if c.edit(); len(step()) != c.changes {
			t.Errorf("edit %d did not give %d changes", i, c.changes)
		}
	}
}

func TestInterfaceThatCannotBeSavedNamesTheCause(t *testing.T) {
	loop := &either{}
	loop.First, loop.Second = loop, loop
	for cause, held := range map[string]behaviour{
		"holds a checkpoint_test.rogue: pass one to ecs.RegisterInterface[checkpoint_test.behaviour]": rogue{},
		"holds a *checkpoint_test.idle":      &idle{},
		"holds a nil *checkpoint_test.chase": (*chase)(nil),
		"hooked.Call":                        hooked{},
		"contains itself":                    loop,
	} {
		w, e := worldWith(Brain{Now: held})
		_, err := ecs.CaptureScene(w, e)
		for _, err := range []error{err, w.Save(new(bytes.Buffer)), w.ExportJSON(new(bytes.Buffer)), w.Snapshot(new(ecs.Snapshot))} {
			wantError(t, err, ecs.ErrUnsavable, cause)
		}
	}
}

func TestInterfacesNestAsDeepAsSlices(t *testing.T) {
	var chain behaviour
	for range 1000 {
		chain = &either{First: chain}
	}
	w, e := worldWith(Brain{Now: chain})
	eachRoute(t, func(t *testing.T, via route) { must(t, via(t, w)(w)) })
	ecs.ComponentOf[Brain](w).Set(e, Brain{Now: &either{First: chain}})
	wantError(t, w.Save(new(bytes.Buffer)), ecs.ErrUnsavable, "nested over 1000 deep")
	deep := strings.Repeat(`{"either": {"First": `, 1000) + `"Idle"` + strings.Repeat("}}", 1000)
	wantError(t, w.ImportJSON(strings.NewReader(`{"entities": [{"components": {"Brain": {"Now": `+deep+`}}}]}`)), ecs.ErrCorrupt, "nested over 1000 deep")
}

type (
	// A later version of the program has no guards, and a wider chase.
	conduct    interface{ act() }
	laterChase struct {
		Sprite Sprite
		Steps  int64
		Prey   ecs.Entity
	}
	laterBrain struct{ Plans []conduct }
)

func (laterChase) act()               {}
func (laterChase) StableName() string { return "ai.Chase" }
func (laterBrain) StableName() string { return "ai.Brain" }

func TestVariantsMayChangeOrGo(t *testing.T) {
	ecs.RegisterInterface[conduct](laterChase{})
	eachFormat(t, func(t *testing.T, via route) {
		from, e := worldWith(Brain{Plans: []behaviour{guard{}, &chase{Steps: -2}}})
		w, _ := worldWith(laterBrain{})
		must(t, via(t, from)(w, ecs.AllowDataLoss()))
		wantDeep(t, "plans", ecs.ComponentOf[laterBrain](w).Get(e).Plans, []conduct{nil, laterChase{Steps: -2}})
	})
}

func TestBadInterfacesInJSONAreRefused(t *testing.T) {
	w, _, _ := thinker()
	for brain, want := range map[string]struct {
		err  error
		text string
	}{
		`{"Now": "Flee"}`:                    {ecs.ErrDataLoss, `holds a "Flee", which is not among its registered types: ai.Chase, ai.Guard, ai.Idle`},
		`{"Now": {}}`:                        {ecs.ErrCorrupt, "expected one type with its value"},
		`{"Now": {"Idle": {}, "Guard": {}}}`: {ecs.ErrCorrupt, "expected one type with its value"},
		`{"Now": 3}`:                         {ecs.ErrCorrupt, "expected an object"},
		`{"Now": {"Guard": {"Pots": null}}}`: {ecs.ErrDataLoss, "Now.Guard.Pots"},
		`{"Now": "hooked"}`:                  {ecs.ErrUnsavable, "hooked.Call"},
		`{"Odds": [["patrol", 1]]}`:          {ecs.ErrCorrupt, "cannot be compared"},
	} {
		wantError(t, w.ImportJSON(strings.NewReader(`{"entities": [{"components": {"Brain": `+brain+`}}]}`)), want.err, want.text)
	}
}

type otherIdle struct{ idle }

func (otherIdle) StableName() string { return "engine.Idle" }

func TestShortNameOfAVariantMustBeUnique(t *testing.T) {
	type state interface{ act() }
	type machine struct{ Now state }
	ecs.RegisterInterface[state](idle{}, otherIdle{})
	w, _ := worldWith(machine{})
	err := w.ImportJSON(strings.NewReader(`{"entities": [{"components": {"machine": {"Now": "Idle"}}}]}`))
	wantError(t, err, ecs.ErrCorrupt, `"Idle" could be "ai.Idle" or "engine.Idle"`)
}

// resealed returns a file of the given version with these sections, and correct checksums.
func resealed(version int, list [][]byte) []byte {
	var buf bytes.Buffer
	w, tags := wire.NewWriter(&buf, version), sections
	if version == 3 {
		tags = append(append([]string{"WRLD", "NAME"}, sections[1:]...), "XTRA")
	}
	for i, payload := range list {
		w.Section(tags[i], func() { w.Bytes(payload) })
	}
	return buf.Bytes()
}

func TestInterfacesAreStoredAsSpecified(t *testing.T) {
	const entityKind, int8Kind, mapKind, interfaceKind = 12, 2, 17, 20
	types := b(1, "ai.Brain", 0, structKind, 2, "Now", interfaceKind, "Odds", mapKind, interfaceKind, int8Kind)
	tables, w := b(1, 1, 0, 1, pair{1, 1}), ecs.NewWorld()
	brains := ecs.ComponentOf[Brain](w)
	load := func(values ...any) error {
		return w.Load(bytes.NewReader(resealed(3, [][]byte{make([]byte, 16), b(0), types, tables, b(0, 0, 0), b(values...), nil, b(0), b(0), b(0)})))
	}
	described := string(b("ai.Guard", structKind, 1, "Post", entityKind))
	must(t, load(1, described, pair{1, 1}, 3, 0, 5, 1, pair{}, 6))
	e := handle(t, "1v1")
	wantDeep(t, "brain", *brains.Get(e), Brain{Now: guard{e}, Odds: map[behaviour]int8{nil: 5, guard{}: 6}})

	wantError(t, load(2, described), ecs.ErrCorrupt, "repeated text 2 in section VALS is out of range")
	wantError(t, load(1, described+"x"), ecs.ErrCorrupt, "bytes left over")
	wantError(t, load(1, described[:12]), ecs.ErrCorrupt, "ends too soon")
	wantError(t, load(1, string(b("ai.Flee", structKind, 0)), 0), ecs.ErrDataLoss, `ai.Brain.Now holds a "ai.Flee"`)
	wantError(t, load(0, 2, 1, string(b(pkg+"patrol", structKind, 0)), 1), ecs.ErrCorrupt, "cannot be compared")
	nested := b(1, string(b(pkg+"either", structKind, 1, "First", interfaceKind)), bytes.Repeat([]byte{1}, 1000), 0, 0)
	wantError(t, load(nested), ecs.ErrCorrupt, "nested over 1000 deep")
	old := resealed(1, [][]byte{make([]byte, 16), types, tables, b(0, 0, 0), b(0, 0), nil, b(0), b(0)})
	wantError(t, w.Load(bytes.NewReader(old)), ecs.ErrCorrupt, "unknown kind of type 20")
}

func TestAnyChangeToStoredInterfacesLoadsOrIsRefused(t *testing.T) {
	w, _, _ := thinker()
	list := payloads(saved(t, w))
	const values = 5
	for at := range list[values] {
		for _, flip := range []byte{1, 1 << (1 + at%7)} {
			list[values][at] ^= flip
			if err := w.Load(bytes.NewReader(resealed(3, list)), ecs.AllowDataLoss()); err == nil {
				must(t, w.Save(new(bytes.Buffer)))
			} else if !isRefusal(err) && !errors.Is(err, errSpent) {
				t.Fatalf("byte %d flipped by %x: %v", at, flip, err)
			}
			list[values][at] ^= flip
		}
	}
}

func TestGoldenFilesWithInterfaces(t *testing.T) {
	const hash uint64 = 0xbaaa8c68d21cd2e7
	want, e, _ := thinker()
	*ecs.WriteResource[Brain](want) = Brain{Now: guard{e}}
	wantDeep(t, "hash", want.Hash(), hash)
	for path, data := range map[string][]byte{"testdata/v3-interfaces.checkpoint": saved(t, want), "testdata/v3-interfaces.json": exported(t, want)} {
		golden, err := os.ReadFile(path)
		must(t, err)
		if !bytes.Equal(data, golden) {
			t.Errorf("%s is no longer what is written", path)
		}
		w, _, _ := thinker()
		w.Reset()
		ecs.ReadResource[Brain](w)
		if strings.HasSuffix(path, "json") {
			must(t, w.ImportJSON(bytes.NewReader(golden)))
		} else {
			must(t, w.LoadFile(path))
		}
		wantSame(t, want, w)
	}
}

func TestMisuseOfRegisterPanics(t *testing.T) {
	type tardy interface{ act() }
	ecs.NewTracker[struct{ Now tardy }](ecs.NewWorld())
	wantPanic(t, "register before making trackers", func() { ecs.RegisterInterface[tardy](idle{}) })
	wantPanic(t, "is no interface", func() { ecs.RegisterInterface(idle{}) })
	wantPanic(t, "with no example", func() { ecs.RegisterInterface[behaviour]() })
	wantPanic(t, "with nil", func() { ecs.RegisterInterface[behaviour](nil) })
	wantPanic(t, `both named "ai.Idle"`, func() { ecs.RegisterInterface[behaviour](&idle{}) })
}

// The first value of a type is found by reflection, and later ones by a shortcut.
func TestANilPointerInAnInterfaceIsRefusedAfterAGoodOneOfItsType(t *testing.T) {
	w, _ := worldWith(Brain{Plans: []behaviour{&chase{}, &chase{}, (*chase)(nil)}})
	for _, err := range []error{w.Save(new(bytes.Buffer)), w.Snapshot(new(ecs.Snapshot))} {
		wantError(t, err, ecs.ErrUnsavable, "holds a nil *checkpoint_test.chase")
	}
}
