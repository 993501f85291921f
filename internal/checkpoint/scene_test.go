package checkpoint_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

const scene = `{
  "entities": [
    {"id": "moon", "relations": {"ChildOf": "earth", "Likes": null},
     "components": {"Position": {"X": "NaN"}, "Health": {"Last": 7, "Points": 3}}},
    {"id": "earth", "components": {"sim.Position": {"Y": "-Inf"}, "Bag": {"Items": ["air"], "Count": {"air": 1}}}},
    {"id": 7, "components": {"checkpoint_test.Exact": {"Big": 18446744073709551615}, "Disabled": {}}},
    {"relations": {"ChildOf": "earth"}}
  ]
}`

func handle(t *testing.T, text string) (e ecs.Entity) {
	must(t, e.UnmarshalText([]byte(text)))
	return e
}

func TestSceneNeedsNoBookkeeping(t *testing.T) {
	for _, text := range []string{scene, "\ufeff" + strings.ReplaceAll(scene, "\n", "\r\n")} {
		s := startedSim(t, 4, 2)
		sum := s.tally.Sum
		must(t, s.ImportJSON(strings.NewReader(text)))
		must(t, s.Check())
		moon, earth, seven, last := handle(t, "1v1"), handle(t, "2v1"), handle(t, "3v1"), handle(t, "4v1")
		pos := ecs.ComponentOf[Position](s.World)
		if s.Len() != 4 || !math.IsNaN(pos.Get(moon).X) || *pos.Get(earth) != (Position{0, math.Inf(-1)}) ||
			*ecs.ComponentOf[Health](s.World).Get(moon) != (Health{Points: 3, Last: seven}) ||
			ecs.ComponentOf[Exact](s.World).Get(seven).Big != math.MaxUint64 ||
			!slices.Equal(slices.Collect(ecs.RelationOf[ecs.ChildOf](s.World).Sources(earth)), []ecs.Entity{moon, last}) {
			t.Errorf("got %s", exported(t, s.World))
		}
		if s.tally.Sum != sum || s.Steps() != 0 || !strings.Contains(string(exported(t, s.World)), `"seed": 7,`) {
			t.Error("want the seed and the resources kept, and the step count reset")
		}
	}
}

func TestTypeDefinedAsEntityTakesAnID(t *testing.T) {
	type target ecs.Entity
	w := ecs.NewWorld()
	targets := ecs.ComponentOf[target](w)
	must(t, w.ImportJSON(strings.NewReader(`{"entities": [{"components": {"target": "b"}}, {"id": "b"}]}`)))
	if got := ecs.Entity(*targets.Get(handle(t, "1v1"))); got != handle(t, "2v1") {
		t.Errorf("the target is %v", got)
	}
}

func TestEntityCutFromAnExportStaysDead(t *testing.T) {
	s := newSim(t, 4, false)
	must(t, s.ImportJSON(strings.NewReader(`{"free": ["5v2"], "entities": [{},
		{"id": "3v1", "components": {"Health": {"Last": "2v4"}, "Exact": {"Dead": "4v4294967295"}}}]}`)))
	must(t, s.Check())
	if got := fmt.Sprint(s.Spawn(), s.Spawn(), s.Spawn(), s.Spawn()); got != "5v2 1v1 2v5 7v1" || !s.Alive(handle(t, "6v1")) {
		t.Errorf("the next handles are %s", got)
	}
}

func TestSceneErrorsGiveLineAndPath(t *testing.T) {
	s := startedSim(t, 4, 2)
	for _, name := range []string{"a.Twin", "b.Twin"} {
		_, err := ecs.Define(s.World, name, reflect.TypeFor[int]())
		must(t, err)
	}
	ecs.ComponentOf[leaky](s.World)
	before := s.Hash()
	entities := func(list string) string { return "{\"entities\":\n[" + list + "]}" }
	const tracker = `"` + pkg + `Health tracker 1 of system \"watch\""`
	for _, c := range []struct {
		json string
		want error
		text string
	}{
		{`{}`, ecs.ErrNotCheckpoint, `no "entities"`},
		{`{"novel": 1, "version": 4}`, ecs.ErrVersion, "version 4"},
		{scene[:100], ecs.ErrTruncated, "line 4"},
		{`{"entity": []}`, ecs.ErrCorrupt, `unknown key "entity"`},
		{entities(`{}, {"components": {"Position": {"X": true}}}`), ecs.ErrCorrupt, "line 2, at $.entities[1].components.Position.X: invalid checkpoint: expected a number"},
		{entities(`{"components": {"Position": {"Z": 1}}}`), ecs.ErrDataLoss, "it has X, Y"},
		{entities(`{"components": {"osition": {}}}`), ecs.ErrDataLoss, `has not met the component "osition"`},
		{entities(`{"components": {"position": {}}}`), ecs.ErrDataLoss, `write "Position", since case`},
		{`{"entities": [], "resources": {"TALLY ": {}}}`, ecs.ErrDataLoss, `write "Tally"`},
		{entities(`{"components": {"Position": 0}}`), ecs.ErrCorrupt, "expected an object, found a number"},
		{entities(`{"components": {"leaky": {}}}`), ecs.ErrUnsavable, "OnHit"},
		{entities(`{"components": {"Twin": 1}}`), ecs.ErrCorrupt, `could be "a.Twin" or "b.Twin"`},
		{entities(`{"components": {"Position": {}, "sim.Position": {}}}`), ecs.ErrCorrupt, "sim.Position appears twice"},
		{entities(`{"components": {"ChildOf": {}}}`), ecs.ErrCorrupt, `under "relations"`},
		{entities(`{"relations": {"Position": "1v1"}}`), ecs.ErrCorrupt, `under "components"`},
		{entities(`{"relations": {"Likes": "you"}}`), ecs.ErrCorrupt, `no entity has the id "you"`},
		{entities(`{"relations": {"Likes": "1v2"}}`), ecs.ErrCorrupt, "target 1v2 is not among"},
		{entities(`{"id": 1, "relations": {"ChildOf": 2}}, {"id": 2, "relations": {"ChildOf": 1}}`), ecs.ErrCorrupt, "$.entities[1].relations.ChildOf: invalid checkpoint: this link closes a cycle"},
		{entities(`null`), ecs.ErrCorrupt, "found null"},
		{entities(`{"id": "a"}, {"id": "a"}`), ecs.ErrCorrupt, `two entities have the id "a"`},
		{entities(`{"id": "1v1"}, {"id": "1v2"}`), ecs.ErrCorrupt, "taken twice"},
		{entities(`{"id": "1v0"}`), ecs.ErrCorrupt, "count from 1"},
		{entities(`{"id": "4000000000v1"}`), ecs.ErrCorrupt, "out of proportion"},
		{`{"entities": [], "free": ["a"]}`, ecs.ErrCorrupt, "expected a handle"},
		{`{"entities": [], "resources": {"Tally": {}, "checkpoint_test.Tally": {}}}`, ecs.ErrCorrupt, "appears twice"},
		{`{"entities": [], "systems": {` + tracker + `: {"pending": [{"entity": "1v1"}]}}}`, ecs.ErrCorrupt, "no such entity"},
	} {
		wantError(t, s.ImportJSON(strings.NewReader(c.json)), c.want, c.text)
	}
	if s.Hash() != before {
		t.Error("a refused scene changed the world")
	}
}

// wantDead verifies that e is not alive, now or when its slot is given out, twice over.
func wantDead(t *testing.T, w *ecs.World, e ecs.Entity) {
	t.Helper()
	must(t, w.Check())
	for range 2 {
		if ecs.BundleOf[mover](w).SpawnN(int(e.Slot()), mover{}); w.Alive(e) {
			t.Errorf("%v is alive", e)
		}
		w.Reset()
	}
}

func TestHandleThatNoEntityOfASceneHasStaysDead(t *testing.T) {
	for name, c := range map[string]struct{ dead, rest string }{
		"beside a named entity":   {"2v1", `, {"id": "added"}]`},
		"beside one with no id":   {"3v2", `, {}, {}]`},
		"in the last generation":  {"2v4294967295", `, {"id": "added"}]`},
		"above every slot":        {"9v1", `]`},
		"in an export with more":  {"9v1", `, {}], "free": []`},
		"in an export with a gap": {"9v1", `, {"id": "3v1"}], "free": []`},
	} {
		t.Run(name, func(t *testing.T) {
			w, e := worldWith(Health{})
			must(t, w.ImportJSON(strings.NewReader(`{"entities": [{"id": "1v1", "components": {"Health": {"Last": "`+c.dead+`"}}}`+c.rest+`}`)))
			if held := ecs.ComponentOf[Health](w).Get(e).Last; held != handle(t, c.dead) || w.Len() != 1+strings.Count(c.rest, "{") {
				t.Errorf("got %s", exported(t, w))
			}
			wantDead(t, w, handle(t, c.dead))
		})
	}
}

func TestExportThatHoldsAHandleYetToComeKeepsItsHash(t *testing.T) {
	from, _ := worldWith(Health{Last: handle(t, "9v1")})
	w, _ := worldWith(Health{})
	must(t, viaJSON(t, from)(w))
	wantSame(t, from, w)
}

func TestHandleInAResourceThatASceneKeepsIsDead(t *testing.T) {
	type party struct {
		Leader ecs.Entity
		Ranks  map[ecs.Entity][][1]ecs.Entity
	}
	for which := range 3 {
		w := ecs.NewWorld()
		var all []ecs.Entity
		for range 70_000 { // more than so small a scene may spell out
			all = append(all, w.Spawn())
		}
		held := []ecs.Entity{all[0], all[1], all[len(all)-1]}
		*ecs.WriteResource[party](w) = party{held[0], map[ecs.Entity][][1]ecs.Entity{held[1]: {{held[2]}}}}
		must(t, w.ImportJSON(strings.NewReader(`{"entities": [{"id": "sun"}, {"relations": {"ChildOf": "sun"}}]}`)))
		if w.Len() != 2 || ecs.ReadResource[party](w).Leader != held[0] {
			t.Errorf("got %s", exported(t, w))
		}
		wantDead(t, w, held[which])
	}
}
