package modeltest

import (
	"errors"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"pgregory.net/rapid"
)

// A savepoint is a checkpoint of a caravan, taken before the given step.
type savepoint struct {
	realCheckpoint
	step int
}

// An eventful run is a caravan that is rolled back, restarted and tripped, and must
// all the same have the hash of an unbroken one after every step.
type eventful struct {
	*caravan
	t      *rapid.T
	hashes []uint64 // of the unbroken run, by step count
	points []*savepoint
}

func anySchedule(d *dice) schedule {
	how := choose(d, schedules...)
	how.checked = d.oneIn(4)
	return how
}

func (r *eventful) compare(after string) {
	if got, want := r.Hash(), r.hashes[r.Steps()]; got == want {
		return
	}
	unbroken := newCaravan(r.plan, schedules[0])
	defer unbroken.steps.Close()
	for unbroken.Steps() < r.Steps() {
		succeeds(unbroken.steps.Step())
	}
	differences, err := ecs.Diff(unbroken.World, r.World, 3)
	r.t.Fatalf("after %s, at step %d of %+v: %v %v", after, r.Steps(), r.plan, differences, err)
}

func (r *eventful) mark(d *dice) *savepoint {
	p := &savepoint{step: int(r.Steps())}
	p.take(r.World, d.format())
	r.points = append(r.points, p)
	return p
}

// fail takes a step in which the named system fails.
func (r *eventful) fail(system string, d *dice) {
	r.tripping, r.panics = system, d.oneIn(2)
	if err := r.steps.Step(); !errors.Is(err, errFailed) {
		r.t.Fatalf("a step in which %s fails returned %v", system, err)
	}
	r.tripping = ""
}

// mishap does one thing, or none, that must leave no trace.
func (r *eventful) mishap(d *dice) (what string) {
	switch d.below(12) {
	case 0, 1:
		r.mark(d)
		return "saving"
	case 2:
		r.mark(d).put(r.World)
		return "saving and loading"
	case 3:
		choose(d, r.points...).put(r.World)
		return "going to another checkpoint"
	case 4:
		p := r.mark(d)
		r.steps.Close()
		r.caravan = newCaravan(r.plan, anySchedule(d))
		p.put(r.World)
		return "a restart"
	case 5:
		r.fail(firstTrip, d)
		return "a step that failed before it wrote"
	case 6:
		p := r.mark(d)
		r.fail(lastTrip, d)
		p.put(r.World)
		return "a step that failed and was rolled back"
	case 7:
		r.Compact()
		return "Compact"
	}
	return "nothing"
}

// playEventful takes so many turns, each of a mishap and a step, and returns the changes that trackers reported.
func playEventful(t *rapid.T, d *dice, p plan, turns int) uint64 {
	r := &eventful{caravan: newCaravan(p, schedules[0]), t: t}
	step := func() {
		if err := r.steps.Step(); err != nil {
			t.Fatalf("at step %d of %+v: %v", r.Steps(), p, err)
		}
	}
	for r.hashes = []uint64{r.Hash()}; len(r.hashes) <= turns; r.hashes = append(r.hashes, r.Hash()) {
		step()
	}
	changes := ecs.ReadResource[ledger](r.World).Changes
	r.steps.Close()

	r.caravan = newCaravan(p, anySchedule(d))
	defer func() { r.steps.Close() }()
	r.mark(d)
	for range turns {
		what := r.mishap(d)
		r.compare(what)
		step()
		r.compare(what + " and a step")
	}
	succeeds(r.Check())
	return changes
}

func TestResumeAtRandomSteps(t *testing.T) {
	changes := uint64(0)
	check(t, 1, func(t *rapid.T) {
		d := drawDice(t)
		changes += playEventful(t, &d, newPlan(&d, choose(&d, 1, 2, 3, 8, 40, archetype.MaxBlockRows), choose(&d, 1, 3, 8, 20, 70)), 16)
	})
	if t.Logf("trackers reported %d changes", changes); changes < 100 && !t.Failed() {
		t.Error("the runs are too dull to test anything")
	}
}

func TestResumeWithThousandsOfEntities(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	turns := 5
	if *long > 0 {
		turns = 20
	}
	checkOnce(t, func(t *rapid.T) {
		d := drawDice(t)
		playEventful(t, &d, newPlan(&d, archetype.MaxBlockRows, choose(&d, 1, 2)*archetype.MaxBlockRows+d.below(200)), turns)
	})
}
