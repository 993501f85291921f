package rule

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// rows is no multiple of a group of lanes, so that both parts of a compiled kernel run.
const rows = 1003

func checkShare(t *testing.T, what string, count, of int, low, high float64) {
	t.Helper()
	if share := float64(count) / float64(of); share < low || share > high {
		t.Errorf("%s: a share of %.4f, want %v to %v", what, share, low, high)
	}
}

func TestBallsFlyAndBounceThroughoutAThrow(t *testing.T) {
	r, ps, vs := rand.NewPCG(1, 2), make([]Position3, rows), make([]Velocity3, rows)
	for i := range ps {
		ps[i], vs[i] = NewBall(r)
	}
	plainPs, plainVs := slices.Clone(ps), slices.Clone(vs)
	const spell = 256
	for range BallisticSteps / spell {
		bounces := 0
		for range spell {
			BallisticRows(ps, vs, BallisticDT)
			for i, v := range vs {
				if plainVs[i].Y < 0 && v.Y > 0 {
					bounces++
				}
			}
			BallisticLoop(plainPs, plainVs, BallisticDT)
		}
		checkShare(t, "bounces", bounces, spell*rows, 0.0003, 0.01)
	}
	if !slices.Equal(ps, plainPs) || !slices.Equal(vs, plainVs) {
		t.Error("the kernel and the plain loop differ")
	}
	for i, p := range ps {
		if v := vs[i]; !(p.Y >= 0 && p.Y < 14) || min(math.Abs(float64(v.X)), math.Abs(float64(v.Z))) < 1e-9 {
			t.Fatalf("a ball ends at %v with velocity %v", p, v)
		}
	}
}

func TestFightersWalkOrFire(t *testing.T) {
	r, ps, vs, fs := rand.NewPCG(1, 2), make([]Position2, rows), make([]Velocity2, rows), make([]Fighter, rows)
	for i := range ps {
		ps[i], fs[i] = NewFighter(r)
	}
	plainVs, plainFs := slices.Clone(vs), slices.Clone(fs)
	for range 630 { // ten reloads
		SeekRows(ps, vs, fs, Goal, SeekDT)
		SeekLoop(ps, plainVs, plainFs, Goal, SeekDT)
	}
	if !slices.Equal(vs, plainVs) || !slices.Equal(fs, plainFs) {
		t.Error("the kernel and the plain loop differ")
	}
	standing := 0
	for i, v := range vs {
		speed, shots := math.Hypot(float64(v.X), float64(v.Y)), 100-fs[i].Ammunition
		towards := v.X*(Goal.X-ps[i].X)+v.Y*(Goal.Y-ps[i].Y) > 0
		if speed == 0 && shots == 10 {
			standing++
		} else if math.Abs(speed-2) > 1e-5 || shots != 0 || !towards {
			t.Fatalf("the fighter at %v has velocity %v after %d shots", ps[i], v, shots)
		}
	}
	checkShare(t, "in range", standing, rows, 0.2, 0.3)
}

func TestCellsKeepSpiking(t *testing.T) {
	r, cs := rand.NewPCG(1, 2), make([]Cell, rows)
	for i := range cs {
		cs[i] = NewCell(r)
	}
	plain := slices.Clone(cs)
	const spell = 100
	for range 40 {
		spikes := 0
		for range spell {
			NeuronRows(cs, NeuronDT)
			NeuronLoop(plain, NeuronDT)
			for _, c := range cs {
				if c.Voltage == rest {
					spikes++
				} else if !(c.Voltage > -90 && c.Voltage < peak) {
					t.Fatalf("a cell is at %+v", c)
				}
			}
		}
		checkShare(t, "spikes", spikes, spell*rows, 0.002, 0.02)
	}
	if !slices.Equal(cs, plain) {
		t.Error("the kernel and the plain loop differ")
	}
}
