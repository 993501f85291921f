package inspect_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

const get, post = http.MethodGet, http.MethodPost

type sized struct {
	Name        string
	Components  []string
	Rows, Bytes int
	Toggled     bool
}

type worldView struct {
	Tables, Components, Edges list[sized]
	Resources                 list[struct{ Name, Text string }]
}

func TestTheWorldListsLiveTablesBySize(t *testing.T) {
	p := newPond(t)
	p.World.Despawn(p.World.Spawn()) // leaves an empty table
	got := view[worldView](idle(t, p.Scheduler), "world")
	const want = "[{ [Energy Fish Position Velocity] 119 3332 false} { [ChildOf Position Reed] 29 464 false} { [Position Reed] 1 16 false}"
	if tables := fmt.Sprint(got.Tables.Items); got.Tables.Total != 4 || !strings.HasPrefix(tables, want) {
		t.Errorf("the tables are %s", tables)
	}
	if first := got.Components.Items[0]; first.Name != "Position" || first.Rows != fishes+reeds || first.Bytes != 8*(fishes+reeds) {
		t.Errorf("the largest component is %+v", first)
	}
	if e := got.Edges.Items; len(e) != 1 || e[0].Name != "Likes" || e[0].Rows != 40 {
		t.Errorf("the edges are %+v", e)
	}
	if r := fmt.Sprint(got.Resources.Items); !strings.Contains(r, "{Grid[Water] ") || !strings.Contains(r, "{Census Births 0, Changes 0, Sizes nil}") {
		t.Errorf("the resources are %s", r)
	}
}

type foundView = list[struct {
	Entity     string
	Components list[struct{ Name, Text string }]
}]

func (c client) count(filter string) int {
	c.t.Helper()
	return view[foundView](c, "entities", "filter", filter).Total
}

func TestFiltersFindByComponentsAndByFields(t *testing.T) {
	p := newPond(t)
	ecs.ComponentOf[ecs.Disabled](p.World).Set(p.Fish[9], ecs.Disabled{})
	ecs.ComponentOf[Velocity](p.World).Get(p.Fish[5]).X = float32(math.NaN())
	ecs.ComponentOf[Velocity](p.World).Get(p.Fish[6]).X = 0.1
	c := idle(t, p.Scheduler)
	for filter, want := range map[string]int{
		"": fishes + reeds, "Fish": fishes, "!Fish": reeds, "Fish, !Disabled": fishes - 1, "Disabled": 1,
		"Position ! Velocity !ChildOf": 1, "fixture.Reed and ecs.ChildOf": reeds - 1, "Reed, Position, only": 1, "only": 0,
		"Fish, Position.X < 10": 10, "Fish Position.X<=10": 11, "Fish && Position.X>=10 && Position.Y == 3": 11, "Position.X > 118": 1,
		"Position.Y = -5": reeds, "Position.Y != -5": fishes, "Energy < 1000000002": 2,
		"Velocity.X == NaN": 1, "Velocity.X != NaN": fishes - 1, "Velocity.X != 1": 2, "Velocity.X < Inf": fishes - 1, "Velocity.X == 0.1": 1,
		"Label.Bigger == 18446744073709551615": 1, "Label.Bigger == 18446744073709551614": 0, "Label.Big < -9223372036854775806": 1,
		"Label.Odd[1] == -Inf": 1, "Label.Awake == true": 1, "Label.Awake == false": 0, "Label.secret == 42": 1,
		"Label.Friend == " + p.Fish[1].String(): 1, "Label.Friend != " + p.Fish[1].String(): 0,
		"Label.Text == " + strconv.Quote(markup) + ", Fish": 1, "Label.Text > a": 0,
	} {
		if got := c.count(filter); got != want {
			t.Errorf("%q finds %d, want %d", filter, got, want)
		}
	}
}

func TestABadFilterNamesItsCause(t *testing.T) {
	c := idle(t, newPond(t).Scheduler)
	for filter, cause := range map[string]string{
		"posit":                     `no component is named "posit": try Position`,
		"Positions":                 `no component is named "Positions"`,
		"Position.Z > 1":            `Position has no field "Z": it has X, Y`,
		"Position > 1":              "name a field, such as Position.X",
		"Position.X":                "Position.X needs a comparison",
		"Position.X >":              "needs a value",
		"Position.X => 1":           `"=>" is not a comparison`,
		"Position.X > ten":          `Position.X: "ten" is not a number`,
		"Position.X < NaN":          "NaN has no order",
		"Position.X[0] > 1":         "Position.X is not an array",
		"Energy > 0.5":              `"0.5" is not a whole number`,
		"Energy > 3000000000":       "does not fit in int32",
		"Energy.X > 1":              "Energy has no fields",
		"Fish > 1":                  "Fish is not a number",
		"Label.Odd[3] > 0":          "has length 3, and no element [3]",
		"Label.Odd[1 > 0":           "expected .Field or [index]",
		"Label.Friend == 7":         "not a handle",
		`Label.Text == "open`:       "closing quote",
		"!Position.X > 1":           "the component is absent",
		"Fish or Reed":              `has no "or"`,
		"Fish, !Fish":               "both have and lack Fish",
		"!":                         `no component is named ""`,
		"\xff<":                     "no component is named",
		strings.Repeat("Fish ", 65): "at most 64 terms",
	} {
		c.refused(cause, get, "entities", "filter", filter)
	}
	c.refused("from is", get, "entities", "from", "-1")
}

func TestPagesHoldEachEntityOnce(t *testing.T) {
	p := newPond(t)
	c := idle(t, p.Scheduler)
	var got, want []string
	for _, e := range slices.Concat(p.Fish[3:], p.Reeds[1:]) {
		want = append(want, e.String())
	}
	for from := 0; from < 200; from += 50 {
		for _, found := range view[foundView](c, "entities", "filter", "Position.X >= 3", "from", strconv.Itoa(from)).Items {
			got = append(got, found.Entity)
			if first := found.Components.Items[0]; first.Name != "Position" || !strings.HasPrefix(first.Text, "X ") {
				t.Fatalf("the preview begins with %+v, not with what the filter names", first)
			}
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestAToggledComponentIsFoundDrawnWatchedAndEditedLikeAnyOther(t *testing.T) {
	p := newPond(t)
	hunger := ecs.ComponentOf[Hungry](p.World)
	for i := 0; i < fishes; i += 3 {
		hunger.Set(p.Fish[i], Hungry{Since: float32(i)})
	}
	var changes []string
	inspect.Watch(p.Scheduler, p.Fish[1], func(c inspect.Change) { changes = append(changes, c.Field+"="+c.New) })
	inspect.StopAtNaN(p.Scheduler)
	c := idle(t, p.Scheduler, inspect.Editable())

	world := view[worldView](c, "world")
	if !slices.ContainsFunc(world.Components.Items, func(k sized) bool { return k.Name == "Hungry" && k.Toggled && k.Rows == 40 }) {
		t.Errorf("the components are %+v", world.Components)
	}
	table := world.Tables.Items[0]
	for filter, want := range map[string]int{
		"Hungry": 40, "Fish, !Hungry": 80, "Hungry.Since >= 60, Position.X < 90": 10, strings.Join(table.Components, ", ") + ", only": table.Rows,
	} {
		if got := c.count(filter); got != want {
			t.Errorf("%q finds %d, want %d", filter, got, want)
		}
	}
	if got := view[pointsView](c, "points", "x", "Position.X", "y", "Hungry.Since"); len(got.X) != 40 || !slices.Equal(got.X, got.Y) || len(got.Groups) != 2 {
		t.Errorf("the points are %+v", got)
	}

	c.do("edit", "entity", p.Fish[9].String(), "kind", "toggled", "name", "Hungry", "path", ".Since", "value", "NaN")
	hunger.Set(p.Fish[1], Hungry{Since: 5})
	err := p.Scheduler.Step()
	if c.rows(p.Fish[9])["Hungry.Since"].Text != "NaN" || !strings.Contains(fmt.Sprint(err), "Hungry.Since of entity 10v1") || fmt.Sprint(changes) != "[Hungry.Since=5]" {
		t.Errorf("the step returned %v, and the watch saw %v", err, changes)
	}
}

// The inspector does not use queries, so this checks it against them, over several blocks.
func TestFiltersAgreeWithQueries(t *testing.T) {
	type Asleep struct{ ecs.Toggled }
	w, r := ecs.NewWorld(), rand.New(rand.NewPCG(3, 4))
	var all []ecs.Entity
	ecs.BundleOf[reed](w).SpawnFunc(9001, func(_ int, e ecs.Entity, _ *reed) { all = append(all, e) })
	for i, e := range all {
		if r.IntN(3) == 0 && i < 7000 {
			ecs.ComponentOf[Hungry](w).Set(e, Hungry{})
		}
		if r.IntN(50) == 0 {
			ecs.ComponentOf[Asleep](w).Set(e, Asleep{})
		}
		if r.IntN(40) == 0 {
			ecs.ComponentOf[Energy](w).Set(e, 1)
		}
	}
	c := idle(t, scheduler.New(w))
	for choice := range 27 {
		var words []string
		var terms []ecs.Term
		for _, typ := range []reflect.Type{reflect.TypeFor[Hungry](), reflect.TypeFor[Asleep](), reflect.TypeFor[Energy]()} {
			switch d := ecs.DynamicOf(w, typ); choice % 3 {
			case 1:
				words, terms = append(words, typ.Name()), append(terms, d.With())
			case 2:
				words, terms = append(words, "!"+typ.Name()), append(terms, d.Without())
			}
			choice /= 3
		}
		var want []ecs.Entity
		for chunk := range ecs.NewQuery(w, terms...).Chunks() {
			want = append(want, chunk.Entities()...)
		}
		got := view[foundView](c, "entities", "filter", strings.Join(words, " "), "from", strconv.Itoa(max(len(want)-1, 0)))
		if got.Total != len(want) || len(want) > 0 && got.Items[0].Entity != want[len(want)-1].String() {
			t.Errorf("%q finds %+v, and a query %d", words, got, len(want))
		}
	}
}

func TestEveryComponentHasANameOfItsOwn(t *testing.T) {
	w := ecs.NewWorld()
	e := w.Spawn()
	type Position struct{ X int }
	ecs.ComponentOf[Position](w).Set(e, Position{})
	{
		type Position struct{ Z int }
		ecs.ComponentOf[Position](w).Set(e, Position{1})
	}
	for _, name := range []string{"hit points, max", "hit", markup, "only"} {
		d, err := ecs.Define(w, name, reflect.TypeFor[int]())
		must(err)
		d.Set(e, reflect.ValueOf(len(name)))
	}
	c := idle(t, scheduler.New(w))
	names := view[worldView](c, "world").Tables.Items[0].Components
	if len(slices.Compact(slices.Clone(names))) != 6 || c.count(strings.Join(names, ", ")) != 1 {
		t.Errorf("the names are %q", names)
	}
	if c.count("hit points, max == 15, hit == 3, Position#2.Z == 1") != 1 {
		t.Error("the entity is not found by its values")
	}
	c.refused("could mean Position#1 or Position#2", get, "entities", "filter", "Position")
}

func TestAnEntityShowsExactValuesLinksAndEdges(t *testing.T) {
	p := newPond(t)
	gone := p.World.Spawn()
	p.World.Despawn(gone)
	ecs.ComponentOf[Label](p.World).Set(p.Fish[2], Label{Text: strings.Repeat("é", 5000), Friend: gone})
	c := idle(t, p.Scheduler)
	first, second, parent, child := p.Fish[0].String(), p.Fish[1].String(), p.Reeds[0].String(), p.Reeds[1].String()
	for e, want := range map[ecs.Entity]map[string]string{
		p.Fish[0]: {
			"Position.X": "0", "Energy": "1000000000", "Fish": "", "Label.Text": strconv.Quote(markup), "Label.secret": "42",
			"Label.Big": "-9223372036854775807", "Label.Bigger": "18446744073709551615", "Label.Odd[0]": "+Inf", "Label.Odd[2]": "0.1",
			"Label.Friend": second, "Likes.to[" + second + "]": second, "Likes.to[" + second + "].Much": "0", "Likes.to": "15 more",
		},
		p.Fish[1]:  {"Likes.from[" + first + "]": first},
		p.Reeds[0]: {"ChildOf.source[" + child + "]": child, "ChildOf.source": "more"},
		p.Reeds[1]: {"ChildOf.target": parent},
	} {
		rows := c.rows(e)
		for path, text := range want {
			if got, found := rows[path]; !found || got.Text != text {
				t.Errorf("%v has %s = %+v, want %s", e, path, got, text)
			}
		}
	}
	if rows := c.rows(p.Fish[2]); rows["Label.Friend"].Note != "not alive" || len(rows["Label.Text"].Text) > 1100 || rows["Label.Text"].Editable {
		t.Errorf("a dead friend and a long text are %+v", rows)
	}
	for _, handle := range []string{gone.String(), "4000000000v1", "0v0"} {
		if got := view[entityView](c, "entity", "entity", handle); got.Alive || got.Sections.Total != 0 {
			t.Errorf("%s is %+v", handle, got)
		}
	}
	c.refused("not a handle", get, "entity", "entity", "fish")
}

func TestLongListsGoOnWhereTheyStopped(t *testing.T) {
	p := newPond(t)
	c := idle(t, p.Scheduler)
	must(p.Scheduler.Run(t.Context(), 30))
	rows := view[section](c, "resource", "name", "Census").Rows
	if last := rows[len(rows)-1]; last != (row{Path: ".Sizes", Text: "5 more", Kind: "more", From: 25}) {
		t.Errorf("the resource ends with %+v", last)
	}
	parent, liker := p.Reeds[0].String(), p.Fish[0].String()
	for _, test := range []struct {
		kind, name, entity, path, first string
		rows                            int
	}{
		{"resource", "Census", "", ".Sizes", ".Sizes[25]", 5},
		{"links", "ChildOf", parent, ".source", ".source[" + p.Reeds[26].String() + "]", 4},
		{"edges", "Likes", liker, ".to", ".to[" + p.Fish[26].String() + "]", 2 * 15},
	} {
		got := view[section](c, "more", "kind", test.kind, "name", test.name, "entity", test.entity, "path", test.path, "from", "25").Rows
		if len(got) != test.rows || got[0].Path != test.first {
			t.Errorf("%s goes on with %+v", test.name, got)
		}
	}
	c.refused(`no resource is named "Sensus"`, get, "resource", "name", "Sensus")
	c.refused("Fish is not a relation", get, "more", "kind", "links", "name", "Fish", "entity", liker)
	c.refused("not alive", get, "more", "kind", "links", "name", "ChildOf", "entity", "9999v1")
}

func TestEditingIsOffUnlessTheProgramAllowsIt(t *testing.T) {
	p := newPond(t)
	before := p.World.Hash()
	got := idle(t, p.Scheduler).try(post, "edit", "entity", p.Fish[0].String(), "name", "Energy", "value", "1")
	if got.Code != http.StatusForbidden || !strings.Contains(got.Error, "inspect.Editable") || p.World.Hash() != before {
		t.Errorf("got %+v", got)
	}
}

func TestAnEditSetsOneValueOrNothing(t *testing.T) {
	p := newPond(t)
	c, e := idle(t, p.Scheduler, inspect.Editable()), p.Fish[0].String()
	c.do("edit", "entity", e, "name", "Label", "path", ".Big", "value", "9223372036854775807")
	c.do("edit", "entity", e, "name", "Label", "path", ".Text", "value", `"two\nlines"`)
	c.do("edit", "entity", p.Fish[3].String(), "kind", "edges", "name", "Likes", "path", ".from["+e+"].Much", "value", "-Inf")
	c.do("edit", "kind", "resource", "name", "Census", "path", ".Births", "value", " 12 ")
	label := ecs.ComponentOf[Label](p.World).Get(p.Fish[0])
	if much := ecs.EdgesOf[Likes](p.World).Get(p.Fish[0], p.Fish[3]).Much; label.Big != math.MaxInt64 || label.Text != "two\nlines" ||
		!math.IsInf(much, -1) || ecs.ReadResource[Census](p.World).Births != 12 {
		t.Errorf("after the edits: %+v, %v", label, much)
	}

	before := p.World.Hash()
	c.refused("does not fit in int32", post, "edit", "entity", e, "name", "Energy", "value", "1"+strings.Repeat("0", 10))
	c.refused("has no value", post, "edit", "entity", e, "name", "Label", "path", ".Text")
	c.refused("unexported", post, "edit", "entity", e, "name", "Label", "path", ".secret", "value", "1")
	c.refused("is not a number, a bool", post, "edit", "entity", e, "name", "Position", "value", "1")
	c.refused("has no Reed", post, "edit", "entity", e, "name", "Reed", "value", "1")
	c.refused("there is no Likes", post, "edit", "entity", e, "kind", "edges", "name", "Likes", "path", ".to["+e+"].Much", "value", "1")
	c.refused("names no edge", post, "edit", "entity", e, "kind", "edges", "name", "Likes", "path", ".Much", "value", "1")
	c.refused("lattice", post, "edit", "kind", "resource", "name", "Grid[Water]", "path", ".X", "value", "100")
	if p.World.Hash() != before {
		t.Error("an edit that was refused has changed the world")
	}
}

type systemsView struct {
	Stages list[struct {
		Depth        int
		Group        bool
		Title, Waits string
		Passes       []struct {
			Systems []struct{ Name, Notes string }
			Manner  string
		}
	}]
	Remarks []string
	Stats   list[scheduler.Stats]
}

func TestThePlanIsTakenApartIntoGroupsStagesAndPasses(t *testing.T) {
	p := newPond(t)
	const odd = `a "b" + "c" (d): e`
	nothing := func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return nil }) }
	p.Scheduler.Add(odd, nothing, p.Scheduler.Group("rare", scheduler.Every(3)), scheduler.Every(2))
	p.Scheduler.Add("off", nothing)
	p.Scheduler.Pause("off")
	c := idle(t, p.Scheduler)
	must(p.Scheduler.Run(t.Context(), 5))
	got := view[systemsView](c, "systems")
	var lines []string
	for _, st := range got.Stages.Items {
		lines = append(lines, fmt.Sprint(st.Depth, st.Group, " ", st.Title, st.Passes))
	}
	want := []string{
		"0 false stage 1[{[{swim } {tire }] fused, on all workers}]",
		"0 true [{[{life }] }]",
		"1 false stage 2[{[{breed }] serial}]",
		"1 false stage 3[{[{count }] serial}]",
		"0 true [{[{rare every 3 steps}] }]",
		"1 false stage 4[{[{" + odd + " every 2 steps}] serial}]",
	}
	if !slices.Equal(lines, want) || got.Stages.Items[3].Waits != `"breed" runs alone` || !slices.Equal(got.Remarks, []string{`paused: "off"`}) {
		t.Errorf("got\n%s\n%+v", strings.Join(lines, "\n"), got)
	}
	if swim := got.Stats.Items[0]; swim.Name != "swim" || swim.Runs != 5 {
		t.Errorf("the first system has %+v", swim)
	}
}
