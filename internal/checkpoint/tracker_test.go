package checkpoint_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type Hero struct {
	Points  int
	Hands   [2]struct{ Holds []string }
	Skills  map[string]int
	Odds    map[float64][]int
	Born    time.Time
	Luck    rand.PCG
	Sprite  *int `ecs:"-"`
	Scratch int  `ecs:"-"`
}

// watch returns a world with one value that a system's tracker has reported, and a
// function that takes a step and returns what the tracker saw in it.
func watch[T any](t *testing.T, value T) (w *ecs.World, e ecs.Entity, step func() []ecs.Change[T]) {
	w, e = worldWith(value)
	var seen []ecs.Change[T]
	steps := scheduler.New(w)
	t.Cleanup(steps.Close)
	steps.Add("watch", func(sys *scheduler.System) scheduler.Job {
		tracker := ecs.NewTracker[T](sys)
		return scheduler.Serial(func() error { seen = slices.Collect(tracker.Changes()); return nil })
	})
	must(t, steps.Step())
	return w, e, func() []ecs.Change[T] { must(t, steps.Step()); return seen }
}

func TestTrackerReportsTheSameAfterAResume(t *testing.T) {
	sprite, noon := new(1), berlinNoon(t)
	nothing := func(*Hero) {}
	armed := func(h *Hero) { h.Hands[1].Holds = append(make([]string, 0, 4), "axe") }
	rearm := func(h *Hero) { h.Hands[1].Holds[0] = "bow" }
	appendAndCut := func(h *Hero) { h.Hands[1].Holds = append(h.Hands[1].Holds, "net")[:1] }
	skilled := func(h *Hero) { h.Skills = map[string]int{"run": 1} }
	betting := func(h *Hero) { h.Odds = map[float64][]int{math.NaN(): {1}, 0.5: {2}} }
	emptyHanded := func(h *Hero) { h.Hands[0].Holds = make([]string, 0, 4) }
	drawn := func(h *Hero) { h.Sprite, h.Scratch = sprite, 3 }
	born := func(h *Hero) { h.Born = noon }
	hurt, heal := func(h *Hero) { h.Points-- }, func(h *Hero) { h.Points++ }
	for name, c := range map[string]struct {
		begin, before, after func(*Hero) // before and after the checkpoint
		reported             bool
	}{
		"undone beside a slice":          {armed, hurt, heal, false},
		"undone beside a map":            {skilled, hurt, heal, false},
		"undone beside an empty slice":   {emptyHanded, hurt, heal, false},
		"undone beside a time":           {born, hurt, heal, false},
		"appended within capacity":       {armed, nothing, appendAndCut, false},
		"appended and then written":      {armed, hurt, func(h *Hero) { appendAndCut(h); rearm(h) }, true},
		"written through a slice":        {armed, nothing, rearm, true},
		"written before the checkpoint":  {armed, rearm, nothing, true},
		"written through a map":          {skilled, nothing, func(h *Hero) { h.Skills["run"]++ }, true},
		"a key replaced":                 {skilled, nothing, func(h *Hero) { h.Skills = map[string]int{"fly": 1} }, true},
		"written through float keys":     {betting, nothing, func(h *Hero) { h.Odds[0.5][0]++ }, true},
		"an equal slice":                 {armed, func(h *Hero) { hurt(h); armed(h) }, heal, false},
		"an equal map":                   {skilled, func(h *Hero) { hurt(h); skilled(h) }, heal, false},
		"an equal map with a NaN":        {betting, nothing, betting, false},
		"nil becomes empty":              {nothing, nothing, emptyHanded, true},
		"the same time again":            {born, nothing, born, false},
		"the same instant in other zone": {born, nothing, func(h *Hero) { h.Born = h.Born.UTC() }, true},
		"a marshaler moves on":           {nothing, nothing, func(h *Hero) { h.Luck.Uint64() }, true},
		"unsaved fields put back":        {drawn, nothing, drawn, false},
		"unsaved fields set":             {nothing, drawn, nothing, false},
		"unsaved fields are zero in Old": {drawn, hurt, drawn, true},
	} {
		t.Run(name, func(t *testing.T) {
			eachRoute(t, func(t *testing.T, via route) {
				var hero Hero
				c.begin(&hero)
				unbroken, e, stepUnbroken := watch(t, hero)
				resumed, _, stepResumed := watch(t, Hero{})
				c.before(ecs.ComponentOf[Hero](unbroken).Get(e))
				must(t, via(t, unbroken)(resumed))
				wantSame(t, unbroken, resumed)

				c.after(ecs.ComponentOf[Hero](unbroken).Get(e))
				c.after(ecs.ComponentOf[Hero](resumed).Get(e))
				wantSame(t, unbroken, resumed)
				want, got := stepUnbroken(), stepResumed()
				if fmt.Sprint(got) != fmt.Sprint(want) || (len(want) > 0) != c.reported {
					t.Errorf("the unbroken run saw %v, and the resumed one %v", want, got)
				}
			})
		})
	}
}

func TestOldIsTheValueAsLastReported(t *testing.T) {
	w, e, step := watch(t, [][]int{{1}})
	rows := *ecs.ComponentOf[[][]int](w).Get(e)
	for i := 1; i < 4; i++ {
		rows[0][0]++
		changes := step()
		if len(changes) != 1 || changes[0].Old[0][0] != i || changes[0].New[0][0] != i+1 {
			t.Fatalf("write %d gave %v", i, changes)
		}
		changes[0].Old[0][0] = -1 // it is the caller's
	}
}

func TestTrackerFindsMapKeysByWhatIsSaved(t *testing.T) {
	type cell struct{ At [2]int }
	type visit struct {
		Day  int
		Hint *int `ecs:"-"`
	}
	type atlas struct {
		Cells  map[cell]int
		Visits map[visit]int
		Slopes map[[1]struct{ X float64 }]int
	}
	slope := func(x float64) map[[1]struct{ X float64 }]int { return map[[1]struct{ X float64 }]int{{{x}}: 1} }
	w, e, step := watch(t, atlas{map[cell]int{{}: 1}, map[visit]int{{1, new(1)}: 1}, slope(0)})
	a := ecs.ComponentOf[atlas](w).Get(e)
	for i, c := range []struct {
		write   func()
		changes int
	}{
		{func() { a.Visits = map[visit]int{{1, new(2)}: 1} }, 0},
		{func() { a.Visits = map[visit]int{{2, nil}: 1} }, 1},
		{func() { a.Cells[cell{}]++ }, 1},
		{func() { a.Slopes = slope(math.Copysign(0, -1)) }, 1},
	} {
		if c.write(); len(step()) != c.changes {
			t.Errorf("write %d did not give %d changes", i, c.changes)
		}
	}
}

func TestTrackerOnTheWorldSeesWhatIsNotSaved(t *testing.T) {
	first := new(1)
	w, e := worldWith(Bag{Items: []string{"a"}, Cache: first})
	tracker, bag := ecs.NewTracker[Bag](w), ecs.ComponentOf[Bag](w).Get(e)
	for range tracker.Changes() {
		bag.Items = append(bag.Items, "b")[:1]
	}
	if changes := slices.Collect(tracker.Changes()); changes != nil {
		t.Errorf("a slice that only moved gave %v", changes)
	}
	bag.Cache = new(1)
	if changes := slices.Collect(tracker.Changes()); len(changes) != 1 || changes[0].Old.Cache != first {
		t.Errorf("another pointer gave %v", changes)
	}
}

type (
	knot []knot
	// touchy marshals only while it has something behind its pointer.
	touchy struct {
		n    *byte
		fail bool
	}
	wild struct {
		Pointer *int
		Items   []int
		Knot    knot
		NaNs    map[float64]bool
		Touchy  touchy
		Kept    int `ecs:"-"`
	}
)

func (v touchy) MarshalBinary() ([]byte, error) {
	if v.fail {
		return nil, errSpent
	}
	return []byte{*v.n}, nil
}

func (v *touchy) UnmarshalBinary(data []byte) error { v.n = &data[0]; return nil }

func TestTrackerOfWhatCannotBeSavedReportsEachChangeOnce(t *testing.T) {
	loop := func(v *wild) {
		v.Knot = make(knot, 2)
		v.Knot[0], v.Knot[1] = v.Knot, v.Knot
	}
	w, e, step := watch(t, wild{Items: []int{1}})
	for i, write := range []func(*wild){
		func(v *wild) { v.Pointer = new(1) },
		func(v *wild) { v.Items[0]++ },
		func(v *wild) { v.Kept++ },
		loop, loop,
		func(v *wild) { v.Knot, v.NaNs = nil, map[float64]bool{math.NaN(): true, math.NaN(): false} },
		func(v *wild) { v.NaNs, v.Touchy = nil, touchy{n: new(byte(1))} },
		func(v *wild) { *v.Touchy.n++ },
		func(v *wild) { v.Touchy.fail = true },
	} {
		write(ecs.ComponentOf[wild](w).Get(e))
		if first, again := len(step()), len(step()); first != 1 || again != 0 {
			t.Errorf("write %d was reported %d times, and then %d", i, first, again)
		}
	}
}

// Trackers once compared by address, so a file may owe a change that its values do not show.
func TestChangeThatAFileOwesIsReported(t *testing.T) {
	for _, edit := range [][2]string{{`"shared": true`, `"shared": false`}, {`"Points": 1`, `"Points": 0`}} {
		w, e, _ := watch(t, Hero{Skills: map[string]int{}})
		ecs.ComponentOf[Hero](w).Get(e).Points++
		text := bytes.Replace(exported(t, w), []byte(edit[0]), []byte(edit[1]), 1)
		loaded, _, step := watch(t, Hero{})
		must(t, loaded.ImportJSON(bytes.NewReader(text)))
		if edit[0] == `"shared": true` {
			wantDiff(t, w, loaded, "entity 1v1 "+pkg+`Hero tracker 1 of system "watch" old value: shared != its own`)
		}
		want := loaded.Hash()
		must(t, viaBinary(t, loaded)(loaded))
		ecs.ComponentOf[Hero](loaded).Get(e).Points = 0
		if len(step()) != 1 || len(step()) != 0 || want == w.Hash() {
			t.Errorf("with %s the change was not reported once", edit[1])
		}
	}
}

func TestLoadedSlicesHaveNoRoomToSpare(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		w, e := worldWith([]byte{1, 2, 3})
		must(t, via(t, w)(w))
		lists, twin := ecs.ComponentOf[[]byte](w), w.Clone(e, 1)[0]
		*lists.Get(e), *lists.Get(twin) = append(*lists.Get(e), 4), append(*lists.Get(twin), 5)
		if got := *lists.Get(e); got[3] != 4 {
			t.Errorf("the clone's append changed the original to %v", got)
		}
	})
}
