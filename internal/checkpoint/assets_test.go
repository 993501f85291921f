package checkpoint_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	picture struct{ Name string }
	// A Sprite has an asset, which files know by name.
	Sprite struct {
		Name  string
		Image *picture `ecs:"shared"`
		Frame int      `ecs:"-"`
	}
	// A Costume has sprites in every kind of place.
	Costume struct {
		Hats   [2]Sprite
		Layers []Sprite
		Poses  map[string]Sprite
		Mesh   []int `ecs:"shared"`
	}
	glow struct {
		ecs.Toggled
		Sprite Sprite
	}
	window struct {
		ecs.NotSaved
		Icon  *picture `ecs:"shared"`
		Width int
	}
)

var pictures = map[string]*picture{"": nil, "bat": {"bat"}, "cat": {"cat"}}

func sprite(name string) Sprite { return Sprite{Name: name, Image: pictures[name]} }

func costume() Costume {
	return Costume{Hats: [2]Sprite{1: sprite("bat")}, Layers: []Sprite{sprite("cat")}, Poses: map[string]Sprite{"up": sprite("bat")}}
}

func bindSprites(w *ecs.World) (cancel func()) {
	return ecs.OnLoad(w, func(s *Sprite) error {
		var known bool
		if s.Image, known = pictures[s.Name]; !known {
			return fmt.Errorf("%q: %w", s.Name, errSpent)
		}
		return nil
	})
}

func (c *Costume) bound() bool {
	return c.Hats[1].Image == pictures["bat"] && c.Layers[0].Image == pictures["cat"] && c.Poses["up"].Image == pictures["bat"]
}

func TestSnapshotsAndScenesKeepSharedFields(t *testing.T) {
	value := costume()
	value.Mesh, value.Layers[0].Frame = []int{1}, 7
	w, e := worldWith(value)
	costumes, windows := ecs.ComponentOf[Costume](w), ecs.ComponentOf[window](w)
	windows.Set(e, window{Icon: pictures["cat"], Width: 80})
	back, scene := viaSnapshot(t, w), captureScene(t, w, e)
	w.Reset()
	must(t, back(w))
	for _, e := range []ecs.Entity{e, scene.Spawn().Entity("")} {
		if got := costumes.Get(e); !got.bound() || &got.Mesh[0] != &value.Mesh[0] || &got.Layers[0] == &value.Layers[0] || got.Layers[0].Frame != 0 {
			t.Errorf("got %+v", got)
		}
		wantDeep(t, "window", *windows.Get(e), window{Icon: pictures["cat"]})
	}
}

func TestFilesAndHashLeaveSharedFieldsOut(t *testing.T) {
	eachFormat(t, func(t *testing.T, via route) {
		w, e := worldWith(sprite("bat"))
		bare, _ := worldWith(Sprite{Name: "bat"})
		wantSame(t, w, bare)
		must(t, via(t, w)(w))
		wantDeep(t, "sprite", *ecs.ComponentOf[Sprite](w).Get(e), Sprite{Name: "bat"})
	})
}

func TestSharedFieldOfAResourceRollsBackAndOutlivesALoad(t *testing.T) {
	w := ecs.NewWorld()
	unmet, cursor := viaSnapshot(t, w), ecs.WriteResource[[1]Sprite](w)
	cursor[0].Image = pictures["bat"]
	wantSame(t, w, ecs.NewWorld())
	back, file := viaSnapshot(t, w), viaBinary(t, w)
	cursor[0] = Sprite{"cat", pictures["cat"], 3}
	must(t, file(w))
	wantDeep(t, "after a load", cursor[0], Sprite{"", pictures["cat"], 3})
	must(t, back(w))
	wantDeep(t, "after a rollback", cursor[0], Sprite{"", pictures["bat"], 3})
	must(t, unmet(w))
	wantDeep(t, "after a rollback to before it was met", cursor[0], Sprite{Frame: 3})
}

func TestSystemsTrackerIsBlindToSharedFields(t *testing.T) {
	w, e, step := watch(t, sprite("bat"))
	ecs.ComponentOf[Sprite](w).Get(e).Image = pictures["cat"]
	wantDeep(t, "changes", len(step()), 0)
}

func TestOnLoadLeavesATrackersOldValuesAsAnUnbrokenRunHasThem(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		for _, was := range []string{"bat", "a picture that is gone"} {
			w, e, step := watch(t, sprite(was))
			bindSprites(w)
			ecs.ComponentOf[Sprite](w).Set(e, sprite("cat"))
			must(t, via(t, w)(w))
			wantDeep(t, "changes", step(), []ecs.Change[Sprite]{{Entity: e, Kind: ecs.Changed, Old: Sprite{Name: was}, New: sprite("cat")}})
		}
	})
}

func TestOnLoadBindsEveryValueThatIsRead(t *testing.T) {
	eachFormat(t, func(t *testing.T, via route) {
		build := func() (*ecs.World, *ecs.Inbox[Sprite]) {
			w, inbox := inboxWorld[Sprite](t, 4)
			ecs.ComponentOf[Costume](w)
			ecs.ComponentOf[glow](w)
			ecs.EdgesOf[Sprite](w)
			ecs.ReadResource[Sprite](w)
			return w, inbox
		}
		from, _ := build()
		e := from.Spawn()
		ecs.ComponentOf[Costume](from).Set(e, costume())
		ecs.ComponentOf[ecs.Disabled](from).Set(e, ecs.Disabled{})
		ecs.ComponentOf[glow](from).Set(e, glow{Sprite: sprite("bat")})
		ecs.EventsOf[Sprite](from).Send(sprite("cat"))
		must(t, ecs.EdgesOf[Sprite](from).Set(e, e, sprite("bat")))
		*ecs.WriteResource[Sprite](from) = sprite("cat")

		w, inbox := build()
		cancel := bindSprites(w)
		must(t, via(t, from)(w))
		wantSame(t, from, w)
		wantDeep(t, "the component is bound", ecs.ComponentOf[Costume](w).Get(e).bound(), true)
		wantDeep(t, "toggled", ecs.ComponentOf[glow](w).Get(e).Sprite, sprite("bat"))
		wantDeep(t, "events", slices.Collect(inbox.Read()), []Sprite{sprite("cat")})
		wantDeep(t, "edge", *ecs.EdgesOf[Sprite](w).Get(e, e), sprite("bat"))
		wantDeep(t, "resource", *ecs.ReadResource[Sprite](w), sprite("cat"))

		before := w.Hash()
		ecs.ComponentOf[Costume](from).Get(e).Poses["down"] = Sprite{Name: "rat"}
		wantError(t, via(t, from)(w), errSpent, `OnLoad[checkpoint_test.Sprite]: "rat"`)
		wantDeep(t, "hash after a refusal", w.Hash(), before)
		cancel()
		must(t, via(t, from)(w))
	})
}

func TestOnLoadBindsASceneOnceAndNoSnapshot(t *testing.T) {
	w, calls := ecs.NewWorld(), 0
	sprites := ecs.ComponentOf[Sprite](w)
	bindSprites(w)
	ecs.OnLoad(w, func(s *Sprite) error {
		calls++
		wantDeep(t, "what the earlier hook left", *s, sprite("bat"))
		wantPanic(t, "while an OnLoad function is running", func() { w.Spawn() })
		return nil
	})
	scene := readScene(t, w, `{"entities": [{"components": {"Sprite": {"Name": "bat"}}}]}`)
	scene.Spawn()
	e := scene.Spawn().Entity("")
	must(t, viaSnapshot(t, w)(w))
	wantDeep(t, "sprite", *sprites.Get(e), sprite("bat"))
	wantDeep(t, "calls", calls, 1)
	wantPanic(t, "nil function", func() { ecs.OnLoad[Sprite](w, nil) })
}

type (
	element uint64
	ratio   float64
	colour  struct{ R, G, B uint8 }
	word    string
	painted struct {
		colour
		Gloss int
	}
	Spell struct {
		Element element
		Resists map[element]ratio
		Colours []colour
		Word    word
		Paint   painted
	}
)

func (e *element) UnmarshalText(text []byte) error {
	i := slices.Index([]string{"none", "fire", "Infinity"}, string(text))
	if *e = element(i); i < 0 {
		return fmt.Errorf("no element is called %q", text)
	}
	return nil
}

func (r *ratio) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%f%%", r)
	*r /= 100
	return err
}

func (c *colour) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "#%02x%02x%02x", &c.R, &c.G, &c.B)
	return err
}

func (*word) UnmarshalText([]byte) error { return errors.ErrUnsupported }

func TestJSONTakesNamesThroughUnmarshalText(t *testing.T) {
	w, _ := worldWith(Spell{})
	text := func(spell string) string { return `{"entities": [{"components": {"Spell": ` + spell + `}}]}` }
	e := readScene(t, w, text(`{"Element": "fire", "Resists": {"Infinity": "50%", "7": 2}, "Colours": ["#ff0080", {"G": 1}], "Word": "fire"}`)).Spawn().Entity("")
	spell := ecs.ComponentOf[Spell](w).Get(e)
	wantDeep(t, "spell", *spell, Spell{Element: 1, Resists: map[element]ratio{2: 0.5, 7: 2}, Colours: []colour{{255, 0, 128}, {G: 1}}, Word: "fire"})
	wantError(t, w.ImportJSON(strings.NewReader(text(`{"Element": "fyre"}`))), ecs.ErrCorrupt, `Spell.Element: invalid checkpoint: no element is called "fyre"`)
	wantError(t, w.ImportJSON(strings.NewReader(text(`{"Paint": "#ff0080"}`))), ecs.ErrCorrupt, "expected an object")

	// These spell numbers, if not ones that fit.
	for _, number := range []string{`"1e999"`, `"+Inf"`} {
		tooLarge := text(`{"Element": ` + number + `}`)
		wantError(t, w.ImportJSON(strings.NewReader(tooLarge)), ecs.ErrDataLoss, "does not fit")
		clamped := readScene(t, w, tooLarge, ecs.AllowDataLoss()).Spawn().Entity("")
		wantDeep(t, number, ecs.ComponentOf[Spell](w).Get(clamped).Element, math.MaxUint64)
	}
	spell = ecs.ComponentOf[Spell](w).Get(e)

	// An export writes these as strings, which are no names.
	spell.Element, spell.Resists = math.MaxUint64, map[element]ratio{0: ratio(math.Inf(1)), 1: ratio(math.Float64frombits(oddNaN))}
	other, _ := worldWith(Spell{})
	must(t, viaJSON(t, w)(other))
	wantSame(t, w, other)
}
