package checkpoint_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type Hero struct {
	Points int
	Hands  [2]struct{ Holds []string }
	Skills map[string]int
}

// watchHeroes returns a world with one hero that a tracker has reported, and a
// function that takes a step and returns what the tracker saw in it.
func watchHeroes(t *testing.T, hero Hero) (w *ecs.World, e ecs.Entity, step func() string) {
	w = ecs.NewWorld()
	e = w.Spawn()
	ecs.ComponentOf[Hero](w).Set(e, hero)
	var seen []ecs.Change[Hero]
	steps := scheduler.New(w)
	t.Cleanup(steps.Close)
	steps.Add("watch", func(sys *scheduler.System) scheduler.Job {
		tracker := ecs.NewTracker[Hero](sys)
		return scheduler.Serial(func() error { seen = slices.Collect(tracker.Changes()); return nil })
	})
	must(t, steps.Step())
	return w, e, func() string { must(t, steps.Step()); return fmt.Sprint(seen) }
}

// A tracker compares slices and maps by identity, which copying them would lose.
func TestTrackerOfSlicesAndMapsResumesInTheMiddleOfAChange(t *testing.T) {
	armed := func(h *Hero) { h.Hands[1].Holds = []string{"axe"} }
	skilled := func(h *Hero) { h.Skills = map[string]int{} }
	emptyHanded := func(h *Hero) { h.Hands[0].Holds = make([]string, 0, 4) }
	hurt, heal := func(h *Hero) { h.Points-- }, func(h *Hero) { h.Points++ }
	for name, c := range map[string]struct {
		begin, before, after func(*Hero)
		reported             bool
	}{
		"undone beside a slice":        {armed, hurt, heal, false},
		"undone beside a map":          {skilled, hurt, heal, false},
		"undone beside an empty slice": {emptyHanded, hurt, heal, false},
		"written through a slice":      {armed, hurt, func(h *Hero) { h.Hands[1].Holds[0] = "bow" }, true},
		"an equal slice is another":    {armed, func(h *Hero) { hurt(h); armed(h) }, heal, true},
		"an equal map is another":      {skilled, func(h *Hero) { hurt(h); skilled(h) }, heal, true},
	} {
		t.Run(name, func(t *testing.T) {
			eachRoute(t, func(t *testing.T, via route) {
				var hero Hero
				c.begin(&hero)
				unbroken, e, stepUnbroken := watchHeroes(t, hero)
				resumed, _, stepResumed := watchHeroes(t, Hero{})
				c.before(ecs.ComponentOf[Hero](unbroken).Get(e))
				must(t, via(t, unbroken)(resumed))
				wantSame(t, unbroken, resumed)

				c.after(ecs.ComponentOf[Hero](unbroken).Get(e))
				c.after(ecs.ComponentOf[Hero](resumed).Get(e))
				if want, got := stepUnbroken(), stepResumed(); got != want || (want != "[]") != c.reported {
					t.Errorf("the unbroken run saw %s, and the resumed one %s", want, got)
				}
			})
		})
	}
}

func TestSharedOldValueIsPartOfTheState(t *testing.T) {
	w, e, _ := watchHeroes(t, Hero{Skills: map[string]int{}})
	ecs.ComponentOf[Hero](w).Get(e).Points++
	apart, _, _ := watchHeroes(t, Hero{})
	must(t, apart.ImportJSON(bytes.NewReader(bytes.Replace(exported(t, w), []byte(`"shared": true`), []byte(`"shared": false`), 1))))
	wantDiff(t, w, apart, "entity 1v1 "+pkg+`Hero tracker 1 of system "watch" old value: shared != its own`)
}
