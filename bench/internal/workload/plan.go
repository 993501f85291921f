package workload

import (
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// A cohort is a number of entities that start with the same components.
type cohort struct {
	set   model.Set
	count int
}

// A plan is a workload at one size. Making one costs nothing for each entity.
type plan struct {
	model.Model
	// cohorts are spawned in order, but those from mixFrom on in a random mixture.
	cohorts []cohort
	mixFrom int
	units   int
	Activity
	// passing is what an op gives every entity for a while.
	passing model.Set
}

// Activity is what happens in a step of a simulation besides its systems.
type Activity struct {
	// Each rate is a number of events a step, as a share of the entities.
	Birth, Death, Change, Access float64
	// Changing are the components that a change gives or takes.
	Changing []Changing
	// Accessed are the components that a random access reads.
	Accessed model.Set
}

// Changing is a component that entities gain and lose.
type Changing struct {
	Component int
	// Share is the share of those entities that have it at any time, above 0 and below 1.
	Share float64
	// Kinds says for each of the simulation's kinds whether it gains and loses the component. Nil means all.
	Kinds []bool
}

// AppliesTo reports whether entities of a kind gain and lose the component.
func (c Changing) AppliesTo(kind int) bool { return c.Kinds == nil || c.Kinds[kind] }

// rosters returns the number of rosters that a churner keeps.
func (a Activity) rosters() (n int) {
	for _, c := range a.Changing {
		if c.Kinds != nil && a.churn() > 0 {
			n++
		}
	}
	return n
}

func (a Activity) churn() float64 { return a.Birth + a.Death + a.Change }

// withChurn returns a with its rates of birth, death and change scaled to sum to *total.
func (a Activity) withChurn(total *float64) Activity {
	if own := a.churn(); total != nil && own > 0 {
		a.Birth, a.Death, a.Change = a.Birth/own**total, a.Death/own**total, a.Change/own**total
	}
	return a
}

func (p *plan) population() int {
	n := 0
	for _, c := range p.cohorts {
		n += c.count
	}
	return n
}

// most returns the greatest number of events that a rate gives in a step.
func (p *plan) most(rate float64) int {
	if rate == 0 {
		return 0
	}
	return int(rate*float64(p.population())) + 1
}

func (p *plan) slots() int { return p.population() + p.most(p.Birth) }

func (p *plan) mostEvents() int { return p.most(p.Birth) + p.most(p.Death) + p.most(p.Change) }

// overhead returns the bytes that a run keeps outside the storage being measured.
func (p *plan) overhead() int64 {
	const handle, slot, set, event = 8, 4, 8, 24
	n := int64(p.slots())*handle + int64(p.most(p.Access))*(handle+slot)
	if p.churn() > 0 {
		n += int64(p.slots())*(slot+set) + int64(p.mostEvents())*event
	}
	if rosters := int64(p.rosters()); rosters > 0 {
		const kind = 2
		n += int64(p.slots()) * (kind + rosters*2*slot)
	}
	return n
}

// grid returns about the most bytes that a search for neighbours keeps: sorted copies, sums and cells.
func (p *plan) grid() int64 {
	if p.Side == 0 {
		return 0
	}
	if p.HasSearch() {
		return p.pools()
	}
	return int64(p.population()) * int64(128+3*p.Bytes(p.All()))
}

func (p *plan) load() model.Load {
	var l model.Load
	hold := func(set model.Set, n float64) {
		l.Values += n * float64(set.Len())
		l.Bytes += n * float64(p.Bytes(set))
	}
	for _, c := range p.cohorts {
		n := float64(c.count) * (1 + p.Birth)
		l.Entities += n
		hold(c.set|p.passing, n)
	}
	for _, c := range p.Changing {
		for kind, cohort := range p.cohorts {
			if c.AppliesTo(kind) {
				hold(model.SetOf(c.Component), float64(cohort.count)*(1+p.Birth)*c.Share)
			}
		}
	}
	if p.passing != 0 {
		l.Moving = l.Bytes
	}
	l.Tables = math.Ldexp(float64(len(p.cohorts)), len(p.Changing)+p.passing.Len())
	return l
}

// spread appends cohorts that share n entities evenly among the given number of
// tables: base, with each combination of the components from first on.
func (p *plan) spread(base model.Set, first, tables, n int) {
	for i := range tables {
		count := n / tables
		if i < n%tables {
			count++
		}
		p.cohorts = append(p.cohorts, cohort{base | model.Set(i)<<first, count})
	}
}
