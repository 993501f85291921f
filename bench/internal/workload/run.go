package workload

import (
	"math"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// A run is a plan being carried out on one store.
type run struct {
	*plan
	strategy model.Strategy
	config   model.Config
	store    model.Store
	seed     uint64
	rng      *rand.Rand
	// results digests what ops have returned.
	results uint64
	// kinds holds the number of each slot's cohort, if the plan needs that.
	kinds []uint16
}

func newRun(pl *plan, s model.Strategy, p Params) *run {
	cfg := model.Config{Model: &pl.Model, Slots: pl.slots(), Workers: p.Workers, Fusion: p.Fusion}
	return &run{plan: pl, strategy: s, config: cfg, store: s.New(cfg), seed: p.Seed, rng: rand.New(rand.NewPCG(p.Seed, 1))}
}

// intN returns a number below n. Unlike rand's, it is the same on every architecture and version.
func (r *run) intN(n int) int { return int(r.rng.Uint64() >> 32 * uint64(n) >> 32) }

func (r *run) chance(p float64) bool { return float64(r.rng.Uint64()>>11) < p*(1<<53) }

func (r *run) shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, r.intN(i+1))
	}
}

// vary returns the components of a new entity of a cohort: its own, and each changing one by its share.
func (r *run) vary(cohort int) model.Set {
	set := r.cohorts[cohort].set
	for _, c := range r.Changing {
		if c.AppliesTo(cohort) && r.chance(c.Share) {
			set |= model.SetOf(c.Component)
		}
	}
	return set
}

// populate spawns the cohorts, gives each entity values of its own, and returns
// the components of each slot.
func (r *run) populate() []model.Set {
	sets, kinds, ordered := make([]model.Set, 0, r.slots()), make([]uint16, 0, r.slots()), 0
	for i, c := range r.cohorts {
		for range c.count {
			sets, kinds = append(sets, r.vary(i)), append(kinds, uint16(i))
		}
		if i < r.mixFrom {
			ordered = len(sets)
		}
	}
	r.shuffle(len(sets)-ordered, func(i, j int) {
		i, j = ordered+i, ordered+j
		sets[i], sets[j], kinds[i], kinds[j] = sets[j], sets[i], kinds[j], kinds[i]
	})
	if r.rosters() > 0 {
		r.kinds = kinds[:r.slots()]
	}

	event := make([]model.Event, 1)
	for first, end := 0, 0; first < len(sets); first = end {
		for end < len(sets) && sets[end] == sets[first] {
			end++
		}
		event[0] = model.Event{Op: model.Spawn, Set: sets[first], First: int32(first), N: int32(end - first)}
		r.store.Apply(event)
	}
	for slot, set := range sets {
		for c := range set.All() {
			value, _ := r.store.Get(slot, c)
			lanes := model.Lanes(value)
			for i := range lanes {
				// From 1 to 2, with every bit of the fraction in play.
				lanes[i] = math.Float64frombits(math.Float64bits(1) | mix(mix(r.seed, uint64(slot)), uint64(c<<16|i))>>12)
			}
		}
	}
	if r.HasSearch() {
		for slot := range sets {
			r.place(slot)
		}
	}
	return sets
}

// whole returns the event that applies op to every entity of a plan with one cohort.
func (r *run) whole(op model.Op, component int) model.Event {
	c := r.cohorts[0]
	return model.Event{Op: op, Set: c.set, Component: uint8(component), N: int32(c.count), Whole: true}
}

// mix folds x into the digest h, through the finaliser of SplitMix64.
func mix(h, x uint64) uint64 {
	h = (h+0x9e3779b97f4a7c15)*0xd1342543de82ef95 + x
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// checksum reads the state through the handles, dead ones too, so that it sees a
// value on the wrong entity or a handle that came back to life, and never sees
// the store's own order.
func (r *run) checksum() uint64 {
	h := mix(mix(r.results, r.store.Tally()), uint64(r.store.Len()))
	for slot := range r.config.Slots {
		for c, component := range r.Components {
			value, ok := r.store.Get(slot, c)
			if !ok {
				continue
			}
			h = mix(h, uint64(slot)*model.MaxComponents+uint64(c))
			if component.Narrow > 0 {
				for _, bits := range model.Values[uint32](value)[:component.Narrow] {
					h = mix(h, uint64(bits))
				}
				continue
			}
			for _, x := range model.Lanes(value) {
				h = mix(h, math.Float64bits(x))
			}
		}
	}
	return h
}

// parts lists the parts of a step.
func (r *run) parts() (parts []Part) {
	for _, sys := range r.Systems {
		parts = append(parts, Part{sys.Name, SystemPart})
	}
	if r.Access > 0 {
		parts = append(parts, Part{"(random access)", LookupsPart})
	}
	if r.churn() > 0 {
		parts = append(parts, Part{"(births, deaths, changes)", ChangesPart})
	}
	return parts
}
