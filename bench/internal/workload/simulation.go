package workload

import (
	"math"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// A Simulation is a world described by shares and rates, at no particular size.
type Simulation struct {
	Name, Description string
	// Entities is the size to run at when none is given, or zero.
	Entities int
	Model    model.Model
	Kinds    []Kind
	Activity
}

// A Kind is the components that a share of the entities start with. Only the
// ratios between shares matter.
type Kind struct {
	Set   model.Set
	Share float64
}

// Chance returns the share of a kind's entities that have all of with and none of without.
func (s *Simulation) Chance(kind int, with, without model.Set) float64 {
	chance, has := 1.0, s.Kinds[kind].Set
	for _, c := range s.Changing {
		if !c.AppliesTo(kind) {
			continue
		}
		if with.Has(c.Component) {
			chance, has = chance*c.Share, has|model.SetOf(c.Component)
		} else if without.Has(c.Component) {
			chance *= 1 - c.Share
		}
	}
	if has&(with|without) != with {
		return 0
	}
	return chance
}

// Workload returns the workload whose op is one step of s: its systems, then its
// random accesses, then its births, deaths and changes.
func (s *Simulation) Workload() Workload {
	w := Workload{
		Name: s.Name, Description: s.Description, Entities: s.Entities,
		axes: []Axis{Entities, Workers}, removes: s.churn() > 0, plan: s.plan, start: startSteps, checkSize: s.checkWork,
	}
	if w.removes {
		w.axes = append(w.axes, Churn)
	}
	return w
}

func (s *Simulation) plan(p Params) *plan {
	pl := &plan{Model: s.Model, units: p.Entities, Activity: s.withChurn(p.Churn)}
	pl.Scheduled = true
	if pl.HasSearch() {
		pl.Side = math.Sqrt(float64(p.Entities))
	}
	var total, before float64
	for _, k := range s.Kinds {
		total += k.Share
	}
	// Rounding the running total makes the counts add up exactly.
	given := 0
	for _, k := range s.Kinds {
		before += k.Share
		upTo := int(math.Round(before / total * float64(p.Entities)))
		pl.cohorts = append(pl.cohorts, cohort{k.Set, upTo - given})
		given = upTo
	}
	return pl
}

// startSteps starts a workload whose op is a step.
func startSteps(r *run) *Trial {
	sets := r.populate()
	t := &Trial{Op: r.store.Step}
	t.Bytes, t.Touched = r.traffic(sets)
	if r.churn() == 0 && r.Access == 0 {
		return t
	}
	s := &stepper{run: r, picks: make([]int32, 0, r.most(r.Access))}
	if r.churn() > 0 {
		s.churner = newChurner(r, sets)
	}
	t.Reset, t.Op, t.TimedOp = s.reset, s.step, s.stepTimed
	return t
}

// traffic returns a step's Trial.Bytes and Trial.Touched.
func (r *run) traffic(sets []model.Set) (streamed, touched int64) {
	counts := map[model.Set]int64{}
	for _, set := range sets {
		counts[set]++
	}
	for set, n := range counts {
		var used model.Set
		for i := range r.Systems {
			if sys := &r.Systems[i]; sys.Matches(set) {
				used |= sys.Reads | sys.Writes
				streamed += n * int64(r.Bytes(sys.Reads)+2*r.Bytes(sys.Writes))
			}
		}
		touched += n * int64(r.Bytes(used))
	}
	return streamed, touched
}

// A stepper runs steps that have random accesses or structural changes.
type stepper struct {
	*run
	churner *churner // nil if nothing changes
	picks   []int32
	owed    float64
}

func (s *stepper) reset() {
	if s.churner != nil {
		s.placeNewborn()
		s.churner.rebalance()
		s.placeNewborn()
	}
	s.picks = s.picks[:0]
	for range due(&s.owed, s.Access, s.units) {
		slot := int32(s.intN(s.units))
		if s.churner != nil {
			slot = s.churner.order[slot]
		}
		s.picks = append(s.picks, slot)
	}
	s.store.Pick(s.picks)
	if s.churner != nil {
		s.churner.draw()
	}
}

func (s *stepper) step() {
	s.store.Step()
	s.access()
	if s.churner != nil {
		s.change()
	}
}

func (s *stepper) stepTimed(times []time.Duration) {
	s.store.StepTimed(times)
	start := time.Now()
	s.access()
	if s.Access > 0 {
		times[len(s.Systems)] += time.Since(start)
	}
	if s.churner != nil {
		start = time.Now()
		s.change()
		times[len(times)-1] += time.Since(start)
	}
}

func (s *stepper) change() { s.store.Apply(s.churner.events) }

func (r *run) access() {
	for c := range r.Accessed.All() {
		r.results = mix(r.results, math.Float64bits(r.store.Sum(c)))
	}
}
