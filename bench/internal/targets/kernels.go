package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/rule"
)

const (
	// fewRows is the size of a small table. Calls on that many walk over nearRows, which the
	// first cache holds, so that no call has to wait for the result of the one before.
	fewRows, nearRows = 16, 1024
	// rowsInTurn makes a turn long enough to time. It ends before a throw of balls does.
	rowsInTurn = 2_000_000
)

// A population is the rows of one model in bare slices.
type population struct {
	// plain and compiled take a step on the rows from lo up to hi.
	plain, compiled func(lo, hi int)
	// state returns the bits of all that a step writes.
	state func() string
	// begin gives every row its first values.
	begin func(*rand.PCG)
}

func kernelTargets() []target {
	var large, small []target
	for _, m := range []struct {
		name    string
		speedUp float64
		make    func(rows int) population
	}{{"ballistic", 3.5, balls}, {"seek", 3.5, fighters}, {"neuron", 2.2, cells}} {
		large = append(large, target{"kernel/" + m.name, "the compiled kernel at 16k, speed against the plain loop", atLeast(m.speedUp, "x"), func(l *lab) reading {
			return l.kernel(m.make, l.size(cached), cached).speedUp()
		}})
		small = append(small, target{"kernel/" + m.name + "-16", "calls on 16 rows, time against the plain loop", atMost(1, "x"), func(l *lab) reading {
			return l.kernel(m.make, nearRows, fewRows)
		}})
	}
	return append(large, small...)
}

// kernel returns the time of a model's compiled form over that of its plain loop. Both run
// on the same memory, from the same values, in calls of at most perCall rows.
func (l *lab) kernel(model func(rows int) population, rows, perCall int) reading {
	p, steps := model(rows), max(1, l.size(rowsInTurn)/rows)
	var sides []side
	var states []string
	for _, step := range []func(lo, hi int){p.compiled, p.plain} {
		s := side{units: steps * rows, reset: func() { p.begin(rand.NewPCG(1, 2)) }, op: func() {
			for range steps {
				for lo := 0; lo < rows; lo += perCall {
					step(lo, min(lo+perCall, rows))
				}
			}
		}}
		s.reset()
		s.op()
		sides, states = append(sides, s), append(states, p.state())
	}
	if len(slices.Compact(states)) != 1 {
		return reading{err: errors.New("the compiled kernel and the plain loop give different results")}
	}
	return l.ratio(sides[0], sides[1])
}

func balls(rows int) population {
	ps, vs := make([]rule.Position3, rows), make([]rule.Velocity3, rows)
	return population{
		plain:    func(lo, hi int) { rule.BallisticLoop(ps[lo:hi], vs[lo:hi], rule.BallisticDT) },
		compiled: func(lo, hi int) { rule.BallisticRows(ps[lo:hi], vs[lo:hi], rule.BallisticDT) },
		state:    func() string { return fmt.Sprintf("%b %b", ps, vs) },
		begin: func(r *rand.PCG) {
			for i := range ps {
				ps[i], vs[i] = rule.NewBall(r)
			}
		},
	}
}

func fighters(rows int) population {
	ps, vs, fs := make([]rule.Position2, rows), make([]rule.Velocity2, rows), make([]rule.Fighter, rows)
	return population{
		plain:    func(lo, hi int) { rule.SeekLoop(ps[lo:hi], vs[lo:hi], fs[lo:hi], rule.Goal, rule.SeekDT) },
		compiled: func(lo, hi int) { rule.SeekRows(ps[lo:hi], vs[lo:hi], fs[lo:hi], rule.Goal, rule.SeekDT) },
		state:    func() string { return fmt.Sprintf("%b %b", vs, fs) },
		begin: func(r *rand.PCG) {
			clear(vs)
			for i := range ps {
				ps[i], fs[i] = rule.NewFighter(r)
			}
		},
	}
}

func cells(rows int) population {
	cs := make([]rule.Cell, rows)
	return population{
		plain:    func(lo, hi int) { rule.NeuronLoop(cs[lo:hi], rule.NeuronDT) },
		compiled: func(lo, hi int) { rule.NeuronRows(cs[lo:hi], rule.NeuronDT) },
		state:    func() string { return fmt.Sprintf("%b", cs) },
		begin: func(r *rand.PCG) {
			for i := range cs {
				cs[i] = rule.NewCell(r)
			}
		},
	}
}
