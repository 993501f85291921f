package results

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/machine"
	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// Axis is a quantity that a sweep varies.
type Axis string

// The axes, named as the fields of Case are in JSON.
const (
	Entities Axis = "entities"
	Tables   Axis = "tables"
	Width    Axis = "width"
	Churn    Axis = "churn"
	Workers  Axis = "workers"
)

// Of returns the axis's value in c.
func (a Axis) Of(c Case) float64 {
	return map[Axis]float64{
		Entities: float64(c.Entities), Tables: float64(c.Tables), Width: float64(c.Width),
		Churn: c.Churn, Workers: float64(c.Workers),
	}[a]
}

// With returns c with the axis set to v.
func (a Axis) With(c Case, v float64) Case {
	if a == Churn {
		c.Churn = v
		return c
	}
	*map[Axis]*int{Entities: &c.Entities, Tables: &c.Tables, Width: &c.Width, Workers: &c.Workers}[a] = int(v)
	return c
}

// Tick writes a value briefly, such as "16k" or "0.5%".
func (a Axis) Tick(v float64) string {
	if a == Churn {
		return strconv.FormatFloat(v, 'f', -1, 64) + "%"
	}
	return count.Format(int(v))
}

// Phrase writes a value with its unit, such as "16k entities".
func (a Axis) Phrase(v float64) string {
	switch a {
	case Entities:
		return plural(v, "entity", "entities")
	case Tables:
		return plural(v, "table", "tables")
	case Workers:
		return plural(v, "worker", "workers")
	case Width:
		return fmt.Sprintf("%.0f-byte components", v)
	default:
		return a.Tick(v) + " churn"
	}
}

// Sweep is what a sweep adds to its results.
type Sweep struct {
	Axis       Axis                `json:"axis"`
	Bandwidth  []machine.Bandwidth `json:"bandwidth"`
	Crossovers []Crossover         `json:"crossovers"`
}

// Crossover is a stretch of the axis over which two strategies change places.
type Crossover struct {
	Workload string  `json:"workload"`
	Before   string  `json:"before"` // the faster at From
	After    string  `json:"after"`  // the faster at To
	From     float64 `json:"from"`
	To       float64 `json:"to"`
}

// Curve is one strategy's results on one workload, in rising order of the axis.
type Curve []Result

// Curves groups the results of a sweep by workload, and then by strategy.
func (s *Set) Curves() [][]Curve {
	var all [][]Curve
	for _, workload := range groupBy(s.Results, func(r Result) string { return r.Workload }) {
		var curves []Curve
		for _, c := range groupBy(workload, func(r Result) string { return r.Strategy }) {
			curves = append(curves, c)
		}
		all = append(all, curves)
	}
	return all
}

// findCrossovers lists where one strategy beats another at one value and is
// beaten by it at a later one. Curves that merely touch within noise do not cross.
func (s *Set) findCrossovers(axis Axis) []Crossover {
	found := []Crossover{}
	for _, curves := range s.Curves() {
		for i, a := range curves {
			for _, b := range curves[i+1:] {
				found = append(found, crossings(axis, a, b)...)
			}
		}
	}
	return found
}

func crossings(axis Axis, a, b Curve) []Crossover {
	var found []Crossover
	var last Result // the winner at the last value that had one
	for i := range min(len(a), len(b)) {
		winner, loser := a[i], b[i]
		if stats.Beats(loser.Samples, winner.Samples) {
			winner, loser = loser, winner
		} else if !stats.Beats(winner.Samples, loser.Samples) {
			continue
		}
		if last.Strategy == loser.Strategy {
			found = append(found, Crossover{
				Workload: winner.Workload, Before: loser.Strategy, After: winner.Strategy,
				From: axis.Of(last.Case), To: axis.Of(winner.Case),
			})
		}
		last = winner
	}
	return found
}

// CrossoverNotes describes the crossovers of one workload in sentences.
func (s *Sweep) CrossoverNotes(workload string) []string {
	var notes []string
	for _, same := range groupBy(s.Crossovers, func(c Crossover) Crossover { c.Before = ""; return c }) {
		c := same[0]
		if c.Workload != workload {
			continue
		}
		var passed []string
		for _, o := range same {
			passed = append(passed, o.Before)
		}
		notes = append(notes, fmt.Sprintf("%s overtakes %s between %s and %s.",
			c.After, list(passed, "and"), s.Axis.Tick(c.From), s.Axis.Phrase(c.To)))
	}
	if notes == nil {
		return []string{"No two strategies are shown to cross over in this range."}
	}
	return notes
}

// BandwidthNote gives the machine's streaming bandwidth in a sentence.
func (s *Sweep) BandwidthNote() string {
	var parts []string
	var together string
	for _, b := range s.Bandwidth {
		if b.Cores == 1 {
			parts = append(parts, b.Level+" "+count.Figure(b.GBPerS))
		} else {
			together = fmt.Sprintf(" (%s on %d cores)", count.Figure(b.GBPerS), b.Cores)
		}
	}
	return "Streaming bandwidth of a core in GB/s: " + strings.Join(parts, ", ") + together + "."
}

// ShareOfBandwidth returns r's GB/s as a fraction of what its workers could
// stream from the level that its data fits in, or 0 if either is unknown.
func (s *Set) ShareOfBandwidth(r Result) float64 {
	level, cores := s.Machine.Level(r.DataBytes), 1
	if r.Parallel {
		cores = min(r.Workers, s.Machine.GOMAXPROCS)
	}
	ceiling := 0.0
	for _, b := range s.Sweep.Bandwidth {
		switch {
		case b.Level != level:
		case b.Cores == 1:
			ceiling = b.GBPerS * float64(cores)
		case cores > 1:
			ceiling = min(ceiling, b.GBPerS)
		}
	}
	if ceiling == 0 || r.DataBytes == 0 {
		return 0
	}
	return r.GBPerS / ceiling
}

// Outgrows returns the value of the axis at which the data that the curve
// touches reaches size bytes, and false if that is not within the curve.
func (c Curve) Outgrows(axis Axis, size int64) (float64, bool) {
	for i := 1; i < len(c); i++ {
		if lo, hi := c[i-1], c[i]; lo.DataBytes > 0 && lo.DataBytes <= size && size < hi.DataBytes {
			part := math.Log(float64(size)/float64(lo.DataBytes)) / math.Log(float64(hi.DataBytes)/float64(lo.DataBytes))
			return axis.Of(lo.Case) * math.Pow(axis.Of(hi.Case)/axis.Of(lo.Case), part), true
		}
	}
	return 0, false
}
