package edge_test

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// wantTown fails unless a, b and c have just the edges of smallTown.
func wantTown(t *testing.T, w *town, a, b, c ecs.Entity) {
	t.Helper()
	must(t, w.Check())
	names := map[ecs.Entity]string{a: "a", b: "b", c: "c"}
	var got []string
	for _, e := range []ecs.Entity{a, b, c} {
		for other := range w.knows.From(e) {
			got = append(got, names[e]+">"+names[other])
		}
		for other := range w.knows.To(e) {
			got = append(got, names[e]+"<"+names[other])
		}
		for other, debt := range w.owes.From(e) {
			got = append(got, fmt.Sprintf("%s owes %s %v %q %v", names[e], names[other], debt.Sum, names[debt.Witness], debt.Notes))
		}
	}
	wantEqual(t, strings.Join(got, ", "), `a<c, a<b, a owes b 2.5 "c" [rent], b>c, b>a, c>a, c<b, c owes c 0 "" []`)
}

func handWritten(t *testing.T) *bytes.Reader {
	text, err := os.ReadFile("testdata/scene.json")
	must(t, err)
	return bytes.NewReader(text)
}

func TestEachInstanceOfAHandWrittenSceneHasItsOwnEdges(t *testing.T) {
	w := smallTown(t)
	scene, err := ecs.ReadScene(w.World, handWritten(t))
	must(t, err)
	seen := 0
	ecs.OnAdd(w.World, func(e ecs.Entity, _ *ecs.ChildOf, _ *ecs.Commands) {
		for range w.knows.From(e) {
			seen++
		}
	})
	cmds := ecs.NewCommands(w.World)
	instances := []ecs.Instance{scene.Spawn(), scene.SpawnLater(cmds), scene.Spawn()}
	must(t, cmds.Apply())
	wantEqual(t, seen, 9)
	for _, in := range instances {
		wantTown(t, w, in.Entity("ann"), in.Entity("bob"), in.Entity("cy"))
		w.owes.Get(in.Entity("ann"), in.Entity("bob")).Notes[0] = "spoiled"
	}
}

func TestSceneBringsEdgesToAWorldThatIsLoadedFromIt(t *testing.T) {
	w := emptyTown()
	must(t, w.ImportJSON(handWritten(t)))
	var people [3]ecs.Entity
	for i := range people {
		must(t, people[i].UnmarshalText(fmt.Appendf(nil, "%dv1", i+1)))
	}
	wantTown(t, w, people[0], people[1], people[2])
}

func TestCapturedTreeKeepsTheEdgesWithinIt(t *testing.T) {
	w := smallTown(t)
	a, b, c, stranger := w.people[0], w.people[1], w.people[2], w.Spawn()
	childOf := ecs.RelationOf[ecs.ChildOf](w)
	must(t, childOf.Set(b, a), childOf.Set(c, a), w.knows.Set(a, stranger, knows{}), w.knows.Set(stranger, b, knows{}))
	scene, err := ecs.CaptureScene(w.World, a)
	must(t, err)
	w.owes.Get(a, b).Notes[0] = "spoiled"
	w.Despawn(a)
	for range 2 {
		in := scene.Spawn()
		wantTown(t, w, in.Entity(a.String()), in.Entity(b.String()), in.Entity(c.String()))
	}
	wantEqual(t, w.Describe(stranger), stranger.String()+" {}")
}

func TestCopiesOfATreeWithAHubKeepBothOrders(t *testing.T) {
	w := emptyTown()
	hub, childOf := w.Spawn(), ecs.RelationOf[ecs.ChildOf](w)
	crowd := w.Clone(hub, 900)
	for i := range crowd {
		must(t, w.owes.Set(hub, crowd[i*7%900], owes{Sum: float64(i)}), w.owes.Set(crowd[i*11%900], hub, owes{Sum: float64(-i)}))
	}
	for i, e := range crowd {
		if i%20 == 0 {
			must(t, childOf.Set(e, hub))
		} else if i%3 != 0 {
			w.Despawn(e)
		}
	}
	withinTree := func(root ecs.Entity) (sums []float64) {
		for _, edges := range []iter.Seq2[ecs.Entity, *owes]{w.owes.From(root), w.owes.To(root)} {
			for other, debt := range edges {
				if parent, _ := childOf.Target(other); parent == root {
					sums = append(sums, debt.Sum)
				}
			}
		}
		return sums
	}
	scene, err := ecs.CaptureScene(w.World, hub)
	must(t, err)
	want := withinTree(hub)
	for _, root := range append(w.CloneTree(hub, 2), scene.Spawn().Entity("")) {
		if got := withinTree(root); len(got) != 90 || !slices.Equal(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
	must(t, w.Check())
}

func TestOnLoadSeesTheValuesOfEdges(t *testing.T) {
	w, seal := smallTown(t), new(int)
	file, text := stored(t, w.World)
	ecs.OnLoad(w.World, func(debt *owes) error { debt.Seal = seal; return nil })
	for _, load := range []func() error{
		func() error { return w.Load(bytes.NewReader(file)) },
		func() error { return w.ImportJSON(bytes.NewReader(text)) },
	} {
		must(t, load())
		wantEqual(t, w.owes.Get(w.people[0], w.people[1]).Seal, seal)
	}
	scene, err := ecs.ReadScene(w.World, handWritten(t))
	must(t, err)
	cy := scene.Spawn().Entity("cy")
	wantEqual(t, w.owes.Get(cy, cy).Seal, seal) // although the text leaves its value out
}

func edgesIn(edges string) *strings.Reader {
	return strings.NewReader(`{"entities": [{"id": "a"}, {"id": "b"}], "extras": {"edges": {` + edges + `}}}`)
}

func TestMistakesInJSONAreNamed(t *testing.T) {
	w := smallTown(t)
	hash := w.Hash()
	for edges, phrase := range map[string]string{
		`"Knows": [{"from": "a"}]`:                                      `Knows[0]: invalid checkpoint: an edge needs the ids "from" and "to"`,
		`"Knows": [null]`:                                               `an edge needs the ids`,
		`"Knows": [["a", "b"]]`:                                         `expected an object`,
		`"Knows": {"from": "a"}`:                                        `expected an array`,
		`"Knows": [{"from": "a", "to": "z"}]`:                           `no entity has the id "z"`,
		`"Knows": [{"from": "a", "to": "9v1"}]`:                         `the target 9v1 is not among the entities`,
		`"Knows": [{"from": "9v1", "to": "a"}]`:                         `the source 9v1 is not among the entities`,
		`"Knows": [{"from": "a", "to": "b"}, {"from": "a", "to": "b"}]`: `Knows[1]: invalid checkpoint: an earlier edge town.Knows has the same`,
		`"Knows": [], "town.Knows": []`:                                 `appears twice`,
		`"Owes": [{"from": "a", "to": "b", "Sum": 1}]`:                  `Sum`,
		`"Owes": [{"from": "a", "to": "b", "value": {"Sun": 1}}]`:       `Sun`,
		`"Owes": [{"from": "a", "to": "b", "rank": "first"}]`:           `rank`,
		`"owes": []`: `write "Owes"`,
	} {
		_, sceneErr := ecs.ReadScene(w.World, edgesIn(edges))
		for _, err := range []error{sceneErr, w.ImportJSON(edgesIn(edges))} {
			if err == nil || !strings.Contains(err.Error(), phrase) {
				t.Errorf("%s: got %v, want %q", edges, err, phrase)
			}
		}
		wantEqual(t, w.Hash(), hash)
	}
}

func TestValuesThatAreLeftOutCountAgainstTheMemoryLimit(t *testing.T) {
	type bulky [1 << 16]byte
	w := ecs.NewWorld()
	ecs.EdgesOf[bulky](w)
	wantError(t, w.ImportJSON(edgesIn(`"bulky": [{"from": "a", "to": "b"}, {"from": "b", "to": "a"}]`), ecs.MemoryLimit(100_000)), ecs.ErrTooLarge, "bulky[1]")
}

func TestHandleInAValueStaysDead(t *testing.T) {
	w := emptyTown()
	must(t, w.ImportJSON(edgesIn(`"Owes": [{"from": "a", "to": "b", "value": {"Witness": "2v1"}}]`)))
	met := 0
	for c := range ecs.NewQuery(w).Chunks() {
		for _, debt := range w.owes.From(c.Entities()[0]) {
			met++
			wantEqual(t, w.Alive(debt.Witness), false)
		}
	}
	wantEqual(t, met, 1)
}
