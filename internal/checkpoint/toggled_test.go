package checkpoint_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// One program's Curse and Damp, before and after they were marked.
type (
	curseFields struct {
		Turns int32
		Words []string
		By    ecs.Entity
	}
	plainCurse   curseFields
	toggledCurse struct {
		ecs.Toggled
		Turns int32
		Words []string
		By    ecs.Entity
	}
	plainDamp   struct{}
	toggledDamp struct{ ecs.Toggled }
	victim      struct{ Number int32 }
)

func (plainCurse) StableName() string   { return "game.Curse" }
func (toggledCurse) StableName() string { return "game.Curse" }
func (plainDamp) StableName() string    { return "game.Damp" }
func (toggledDamp) StableName() string  { return "game.Damp" }
func (victim) StableName() string       { return "game.Victim" }

func makePlainCurse(f curseFields) plainCurse { return plainCurse(f) }
func makeToggledCurse(f curseFields) toggledCurse {
	return toggledCurse{Turns: f.Turns, Words: f.Words, By: f.By}
}

// cursed returns a world of n victims, some with either component, and their handles.
func cursed[Curse, Damp any](n int, curse func(curseFields) Curse) (*ecs.World, []ecs.Entity) {
	w, entities := ecs.NewWorld(), make([]ecs.Entity, n)
	curses, damps := ecs.ComponentOf[Curse](w), ecs.ComponentOf[Damp](w)
	ecs.ComponentOf[victim](w).Bundle().SpawnFunc(n, func(i int, e ecs.Entity, v *victim) { v.Number, entities[i] = int32(i), e })
	var damp Damp
	for i, e := range entities {
		if i%3 != 1 {
			curses.Set(e, curse(curseFields{int32(i), []string{fmt.Sprint("word", i)}, entities[i/2]}))
		}
		if i%5 < 2 {
			damps.Set(e, damp)
		}
	}
	return w, entities
}

func described(w *ecs.World, entities []ecs.Entity) (lines []string) {
	for _, e := range entities {
		lines = append(lines, w.Describe(e))
	}
	return lines
}

func TestFilesLoadAfterATypeIsMarkedOrUnmarked(t *testing.T) {
	n := 4500
	if testing.Short() {
		n = 300
	}
	plain, entities := cursed[plainCurse, plainDamp](n, makePlainCurse)
	toggled, _ := cursed[toggledCurse, toggledDamp](n, makeToggledCurse)
	mixed, _ := cursed[plainCurse, toggledDamp](n, makePlainCurse)
	want, worlds := described(plain, entities), []*ecs.World{plain, toggled, mixed}
	var files, texts [][]byte
	for _, w := range worlds {
		files, texts = append(files, saved(t, w)), append(texts, exported(t, w))
	}
	for from := range worlds {
		for to, w := range worlds {
			for format, load := range map[string]func() error{
				"binary": func() error { return w.Load(bytes.NewReader(files[from])) },
				"JSON":   func() error { return w.ImportJSON(bytes.NewReader(texts[from])) },
			} {
				w.Reset()
				must(t, load())
				if must(t, w.Check()); !slices.Equal(described(w, entities), want) || w.Len() != n {
					t.Errorf("%s from world %d into world %d has other contents", format, from, to)
				}
				if w == toggled && len(w.Stats().Tables) != 1 {
					t.Errorf("%s from world %d leaves %d tables", format, from, len(w.Stats().Tables))
				}
			}
		}
	}
}

func TestStoredToggledWorldStillLoads(t *testing.T) {
	w, _ := cursed[toggledCurse, toggledDamp](7, makeToggledCurse)
	const hash = 0x4b7e8b0213853fb1
	if w.Hash() != hash {
		t.Errorf("the hash is %#x", w.Hash())
	}
	for name, load := range map[string]func([]byte) error{
		"testdata/toggled.checkpoint": func(file []byte) error { return w.Load(bytes.NewReader(file)) },
		"testdata/toggled.json":       func(file []byte) error { return w.ImportJSON(bytes.NewReader(file)) },
	} {
		file, err := os.ReadFile(name)
		must(t, err)
		w.Reset()
		if must(t, load(file)); w.Hash() != hash {
			t.Errorf("%s loads with the hash %#x", name, w.Hash())
		}
	}
}

func TestWorldThatHasNoToggledValueIsStoredAsIfItNeverHad(t *testing.T) {
	w, entities := cursed[toggledCurse, toggledDamp](4, makeToggledCurse)
	ecs.ComponentOf[toggledCurse](w).RemoveAll(ecs.NewQuery(w))
	ecs.ComponentOf[toggledDamp](w).RemoveAll(ecs.NewQuery(w))
	never := ecs.NewWorld()
	ecs.ComponentOf[victim](never).Bundle().SpawnFunc(len(entities), func(i int, _ ecs.Entity, v *victim) { v.Number = int32(i) })
	if !bytes.Equal(saved(t, w), saved(t, never)) {
		t.Error("the files differ")
	}
}

func TestSnapshotAndDiffSeeIntoToggledValues(t *testing.T) {
	w, entities := cursed[toggledCurse, toggledDamp](6, makeToggledCurse)
	twin, _ := cursed[toggledCurse, toggledDamp](6, makeToggledCurse)
	var snapshot ecs.Snapshot
	must(t, w.Snapshot(&snapshot))
	for range 2 {
		ecs.ComponentOf[toggledCurse](w).Get(entities[2]).Words[0] = "changed"
		ecs.ComponentOf[toggledDamp](w).Remove(entities[5])
		differences, err := ecs.Diff(w, twin, 10)
		if must(t, err); len(differences) != 2 || differences[0].Entity != entities[2] || differences[0].Name != "game.Curse" || differences[1].Name != "game.Damp" {
			t.Errorf("got %v", differences)
		}
		if must(t, w.Restore(&snapshot)); w.Hash() != twin.Hash() {
			t.Error("the snapshot shares a slice with the world")
		}
	}
}

func TestToggledValuesFollowTheRulesOfSavingAndLoading(t *testing.T) {
	type (
		unsavable struct {
			ecs.Toggled
			P *int
		}
		expiring struct {
			ecs.Toggled
			At time.Time
		}
	)
	w, entities := cursed[toggledCurse, toggledDamp](6, makeToggledCurse)
	file, text := saved(t, w), exported(t, w)
	wantError(t, w.Load(bytes.NewReader(file), ecs.MemoryLimit(64)), ecs.ErrTooLarge, "limit")
	wantError(t, w.ImportJSON(bytes.NewReader(text), ecs.MemoryLimit(64)), ecs.ErrTooLarge, "limit")
	wantError(t, w.ImportJSON(strings.NewReader(`{"entities": [{"components": {"Damp": {}, "game.Damp": {}}}]}`)), ecs.ErrCorrupt, "twice")

	hooked := 0
	ecs.OnLoad(w, func(*toggledCurse) error { hooked++; return nil })
	must(t, w.Load(bytes.NewReader(file)))
	if must(t, w.ImportJSON(bytes.NewReader(text))); hooked != 8 {
		t.Errorf("OnLoad saw %d values, want 8", hooked)
	}

	other := ecs.NewWorld()
	ecs.ComponentOf[victim](other)
	damps := ecs.ComponentOf[toggledDamp](other)
	wantError(t, other.Load(bytes.NewReader(file)), ecs.ErrDataLoss, "game.Curse")
	if must(t, other.Load(bytes.NewReader(file), ecs.AllowDataLoss())); !damps.Has(entities[5]) || len(other.Components(entities[2])) != 1 {
		t.Errorf("without curses, got %v", described(other, entities))
	}

	times := ecs.ComponentOf[expiring](w)
	times.Set(entities[0], expiring{At: time.Date(2025, 1, 1, 0, 0, 0, 0, time.FixedZone("ship", 5400))})
	if must(t, w.Load(bytes.NewReader(saved(t, w)))); times.Get(entities[0]).At.Location().String() != "ship" {
		t.Errorf("the time comes back as %v", times.Get(entities[0]).At)
	}

	ecs.ComponentOf[unsavable](w).Set(entities[0], unsavable{})
	wantError(t, w.Save(new(bytes.Buffer)), ecs.ErrUnsavable, "a pointer")
}

func TestImpossibleToggledSectionIsRefused(t *testing.T) {
	w, _ := cursed[toggledCurse, toggledDamp](2, makeToggledCurse)
	list, before := payloads(saved(t, w)), w.Hash()
	// The types are Curse, Damp and Victim, of which Damp takes no bytes.
	load := func(payload string) error {
		var file bytes.Buffer
		out := wire.NewWriter(&file, 2)
		for i, tag := range slices.Concat(sections, []string{"XTRA"}) {
			out.Section(tag, func() { out.Bytes(list[i]) })
		}
		out.Section("PART", func() { out.Bytes([]byte(payload)) })
		return w.Load(&file)
	}
	for what, payload := range map[string]string{
		"an unknown component": "\x01\x03\x01\x01\x00\x00\x00",
		"one of a table":       "\x01\x02\x01\x01\x00\x00\x00\x07\x00\x00\x00",
		"a component twice":    "\x02\x01\x01\x01\x00\x00\x00\x01\x01\x02\x00\x00\x00",
		"slot 0":               "\x01\x01\x01\x00\x00\x00\x00",
		"a slot past the end":  "\x01\x01\x01\xff\xff\xff\xff",
		"a slot twice":         "\x01\x01\x02\x01\x00\x00\x00\x01\x00\x00\x00",
		"too few slots":        "\x01\x01\xff\xff\xff\x7f\x01\x00\x00\x00",
		"no value":             "\x01\x00\x01\x01\x00\x00\x00",
	} {
		if err := load(payload); !isRefusal(err) || w.Hash() != before {
			t.Errorf("%s: got %v", what, err)
		}
	}
	must(t, load("\x01\x01\x01\x02\x00\x00\x00"))
}
