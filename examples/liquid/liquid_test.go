package main

import (
	"math"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/chart"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// readings runs the liquid, and returns its world and the reading of each step that has one.
func readings(t *testing.T, run setup, options ...scheduler.Option) (*ecs.World, map[int]Reading) {
	t.Helper()
	w, s := newLiquid(run, options...)
	defer s.Close()
	all := map[int]Reading{}
	for step := range run.steps + 1 {
		check.OK(t, s.Step())
		if step%run.every == 0 {
			all[step] = *ecs.ReadResource[Reading](w)
		}
	}
	return w, all
}

func (r Reading) total() float64 { return r.Kinetic + r.Potential }

func TestTheCrystalHasItsKnownEnergy(t *testing.T) {
	for _, cells := range []int{5, 9} {
		_, all := readings(t, setup{cells: cells, steps: 1, every: 1}, scheduler.Checked())
		if r := all[0]; math.Abs(r.Potential+6.7733681) > 5e-8 || math.Abs(r.Temperature-1.44) > 1e-12 {
			t.Errorf("%d cells begin at %+v", cells, r)
		}
	}
}

func TestEnergyAndMomentumAreConserved(t *testing.T) {
	w, all := readings(t, setup{cells: 5, steps: 300, every: 10, seed: 3})
	// The energy of a pair jumps at the cut-off, so the total shifts a little as the crystal
	// melts and more pairs come within it. That is about a hundredth of what changes form.
	if exchanged := all[0].Kinetic - all[100].Kinetic; exchanged < 0.9 {
		t.Errorf("only %.3f of kinetic energy went into melting", exchanged)
	}
	for step, r := range all {
		from, allowed := all[0], 0.015
		if step > 100 {
			from, allowed = all[100], 0.005
		}
		if !(math.Abs(r.total()-from.total()) < allowed) {
			t.Errorf("step %d: the energy has gone from %.5f to %.5f", step, from.total(), r.total())
		}
	}
	var sum Velocity
	for _, v := range ecs.Each(ecs.Read[Velocity](ecs.NewQuery(w))) {
		sum = Velocity{sum.X + v.X, sum.Y + v.Y, sum.Z + v.Z}
	}
	if !(sum.energy() < 1e-20) {
		t.Errorf("the momentum is %v", sum)
	}
}

// A spread is the mean and the standard deviation of a figure, over seeds.
type spread struct{ mean, deviation float64 }

// These figures were measured with LAMMPS (29 Sep 2021, update 2) on the same system: an fcc
// lattice of density 0.8442, uniform random velocities scaled to a temperature of 1.44, pair
// style lj/cut at 2.5 with no shift, and constant energy. Its neighbour lists were checked in
// every step, so that they missed no pair. Only the seed of the velocities differed between runs.
var lammps = []struct {
	cells, seeds int
	ourSeeds     uint64
	steps        map[int][3]spread // temperature, pair energy and total energy
}{
	{cells: 10, seeds: 32, ourSeeds: 4, steps: map[int][3]spread{
		10:  {{1.12568, 0.00365}, {-6.30066, 0.00547}, {-4.61256, 0.00022}},
		20:  {{0.62744, 0.00607}, {-5.55939, 0.00908}, {-4.61846, 0.00024}},
		40:  {{0.73175, 0.00538}, {-5.71909, 0.00801}, {-4.62174, 0.00033}},
		60:  {{0.75141, 0.00726}, {-5.74895, 0.01084}, {-4.62212, 0.00036}},
		80:  {{0.75565, 0.00627}, {-5.75567, 0.00941}, {-4.62248, 0.00035}},
		100: {{0.75713, 0.00759}, {-5.75820, 0.01143}, {-4.62278, 0.00032}},
	}},
	{cells: 20, seeds: 16, ourSeeds: 1, steps: map[int][3]spread{
		10:  {{1.12577, 0.00123}, {-6.30067, 0.00182}, {-4.61207, 0.00006}},
		20:  {{0.62733, 0.00235}, {-5.55896, 0.00358}, {-4.61799, 0.00013}},
		40:  {{0.73054, 0.00272}, {-5.71701, 0.00406}, {-4.62123, 0.00013}},
		60:  {{0.75114, 0.00299}, {-5.74830, 0.00445}, {-4.62163, 0.00010}},
		80:  {{0.75622, 0.00339}, {-5.75633, 0.00508}, {-4.62203, 0.00014}},
		100: {{0.76082, 0.00242}, {-5.76352, 0.00365}, {-4.62233, 0.00013}},
	}},
}

func TestItFollowsLAMMPS(t *testing.T) {
	for _, theirs := range lammps {
		if testing.Short() {
			if theirs.ourSeeds = 1; theirs.cells > 10 {
				continue
			}
		}
		var ours []map[int]Reading
		for seed := range theirs.ourSeeds {
			_, all := readings(t, setup{cells: theirs.cells, steps: 100, every: 10, seed: seed})
			ours = append(ours, all)
		}
		for step, figures := range theirs.steps {
			for i, name := range []string{"temperature", "pair energy", "total energy"} {
				mean := 0.0
				for _, all := range ours {
					mean += [3]float64{all[step].Temperature, all[step].Potential, all[step].total()}[i] / float64(len(ours))
				}
				// Two means differ by over four standard errors about once in a thousand times.
				standardError := figures[i].deviation * math.Sqrt(1/float64(len(ours))+1/float64(theirs.seeds))
				if z := (mean - figures[i].mean) / standardError; !(math.Abs(z) < 4) {
					t.Errorf("%d cells, step %d: the %s is %.5f, which is %.1f standard errors from %.5f", theirs.cells, step, name, mean, z, figures[i].mean)
				}
			}
		}
	}
}

func TestDistancesAreThoseOfACrystalAndThenOfALiquid(t *testing.T) {
	run := setup{cells: 5, every: 100}
	w, _ := readings(t, run, scheduler.Checked())
	// The first shells of an fcc lattice lie at the roots of 1/2, 1, 3/2, 2 and 5/2 spacings.
	counts := ecs.ReadResource[Distances](w).Counts
	for shell, atoms := range []int{12, 6, 24, 12, 24} {
		if got := counts[int(spacing*math.Sqrt(float64(shell+1)/2)/binWidth)]; got != int64(atoms*run.atoms()) {
			t.Errorf("shell %d has %d atoms in all, want %d for each of %d", shell+1, got, atoms, run.atoms())
		}
	}

	run.steps = 200
	w, _ = readings(t, run)
	var peakAt, peak, far float64
	for bin := range bins {
		r, g := ecs.ReadResource[Distances](w).radial(bin, run.atoms())
		if r < 0.85 && g > 0 {
			t.Errorf("atoms overlap, at a distance of %.2f", r)
		}
		if g > peak {
			peakAt, peak = r, g
		}
		if r > farthest-1 {
			far += g * binWidth
		}
	}
	if peakAt < 1.03 || peakAt > 1.15 || peak < 2.6 || peak > 3.4 || math.Abs(far-1) > 0.05 {
		t.Errorf("g peaks at %.2f where r is %.2f, and is %.2f far away", peak, peakAt, far)
	}
}

func TestSameBitsHoweverItRuns(t *testing.T) {
	const want = 0x3ec30e53bf1dfbe4
	for _, workers := range []int{1, 3} {
		w, _ := readings(t, setup{cells: 11, steps: 6, every: 3, seed: 1}, scheduler.Workers(workers), scheduler.Fusion(workers > 1))
		if got := w.Hash(); got != want {
			t.Errorf("%d workers: hash %#x, want %#x", workers, got, uint64(want))
		}
	}
}

func TestCommandPrintsReadingsAndDrawsThePlot(t *testing.T) {
	t.Chdir(t.TempDir())
	var out strings.Builder
	check.OK(t, run(strings.Fields("-cells 5 -steps 25 -every 10 -width 640"), &out))
	for _, want := range []string{"  0    1.4400000   -6.7733681", "\n     20 ", "\n     25 ", "500 atoms: 25 steps"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("it did not print %q:\n%s", want, &out)
		}
	}
	if n := check.Near(check.PNG(t, "liquid.png", 640, 320), chart.Blue); n < 300 {
		t.Errorf("the curve has only %d pixels", n)
	}
}

func TestAResumableRunEndsAsAnUnbrokenOne(t *testing.T) {
	t.Chdir(t.TempDir())
	printed := func(flags string) string {
		var out strings.Builder
		check.OK(t, run(strings.Fields("-cells 5 -every 4 -width 320 "+flags), &out))
		return out.String()
	}
	_, want, _ := strings.Cut(printed("-steps 12"), "\n      8 ")
	want, _, _ = strings.Cut(want, "500 atoms")
	printed("-steps 6 -resumable")
	printed("-steps 1 -resumable -seed 2") // has a checkpoint of its own
	if got := printed("-steps 12 -resumable"); !strings.Contains(got, "total energy\n      8 "+want+"500 atoms: 5 steps") {
		t.Errorf("it printed:\n%s\nand an unbroken run ends:\n      8 %s", got, want)
	}
}
