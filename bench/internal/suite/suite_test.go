package suite

import (
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
	"github.com/colonnade-ecs/colonnade/bench/internal/rule"
	"github.com/colonnade-ecs/colonnade/bench/internal/tables"
)

// everything returns the built-in workloads, the shipped scenarios, and two that
// have every shape of system.
func everything(t *testing.T) []Workload {
	t.Helper()
	paths, err := filepath.Glob("../../scenarios/*.toml")
	if err != nil || len(paths) < 3 {
		t.Fatalf("found scenarios %v: %v", paths, err)
	}
	all := Workloads()
	for _, path := range append(paths, "testdata/shapes.toml", "testdata/searches.toml") {
		w, err := LoadScenario(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, w)
	}
	return all
}

func named(t *testing.T, name string) Workload {
	t.Helper()
	all := everything(t)
	return all[slices.IndexFunc(all, func(w Workload) bool { return w.Name == name })]
}

func prepare(t *testing.T, w Workload, s Strategy, p Params) *Trial {
	t.Helper()
	trial, err := w.Prepare(s, p)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trial.Close)
	return trial
}

func play(trial *Trial, rounds int) *Trial {
	trial.Play(rounds)
	return trial
}

func checkAgreement(t *testing.T, w Workload, p Params) {
	t.Helper()
	sums := map[uint64][]string{}
	for i, s := range Strategies() {
		if !w.Supports(s) {
			continue
		}
		trial := play(prepare(t, w, s, p), 2)
		if i%2 == 0 {
			trial.Checksum() // Looking must change nothing.
		}
		if times := make([]time.Duration, len(trial.Parts)); i%3 == 0 && trial.TimedOp != nil {
			timed := *trial // A timed op must do what any other does.
			timed.Op = func() { trial.TimedOp(times) }
			timed.Play(1)
		} else {
			trial.Play(1)
		}
		sum := play(trial, 2).Checksum()
		sums[sum] = append(sums[sum], s.Name)
	}
	if len(sums) != 1 {
		t.Errorf("strategies by checksum: %v", sums)
	}
}

func TestStrategiesAgree(t *testing.T) {
	for _, w := range everything(t) {
		for i, p := range []Params{
			{Entities: 1, Churn: new(1.0)},
			{Entities: 300, Fusion: true, Workers: 3, Seed: 7},
			{Entities: 150, Width: 24, Tables: 4, Churn: new(0.6)},
			{Entities: 150, Width: 16, Tables: 1, Churn: new(0.0), Fusion: true},
		} {
			t.Run(fmt.Sprint(w.Name, "/", i), func(t *testing.T) { checkAgreement(t, w, p) })
		}
	}
}

func TestStrategiesAgreeAcrossBlocksAndWorkers(t *testing.T) {
	names := []string{"frame", "spawn", "add-remove", "shapes", "survivors-dormant", "ballistic", "seek", "neuron", "flock", "liquid"}
	if testing.Short() {
		names = names[:1]
	}
	for _, name := range names {
		checkAgreement(t, named(t, name), Params{Entities: 9000, Workers: 2, Fusion: true})
	}
}

// Go fuses a product with a sum on arm64 and with GOAMD64=v3, and kernels never do.
func TestModelsHaveOneChecksumOnEveryArchitecture(t *testing.T) {
	for name, want := range map[string]uint64{
		"ballistic": 0x286601ccb4a37bd2, "seek": 0x809a96993f0aba38, "neuron": 0x0cd9be27d62b2a89,
		"flock": 0x748073b47895aa54, "liquid": 0x0be53afdbb69ff71,
	} {
		w := named(t, name)
		for _, s := range Strategies() {
			if !w.Supports(s) {
				continue
			}
			if got := play(prepare(t, w, s, Params{Entities: 301, Seed: 1}), 100).Checksum(); got != want {
				t.Errorf("%s on %s: checksum %#x, want %#x", name, s.Name, got, want)
			}
		}
	}
}

// A user's file keeps its meaning. The first four sums are those of the first release.
func TestScenariosHaveOneChecksumInEveryVersion(t *testing.T) {
	for name, want := range map[string]uint64{
		"open-world": 0x9cb630af68f8e5c3, "particles": 0xabccccd63bbf1861, "status-effects": 0xf9bd2ecc462038c9,
		"shapes": 0xbf6ec52010837299, "searches": 0xa43ad4970b5eac93,
	} {
		w := named(t, name)
		for _, s := range []Strategy{tables.Rows, tables.SIMD, rival.Bitmask} {
			if got := play(prepare(t, w, s, Params{Entities: 301, Seed: 1}), 4).Checksum(); got != want {
				t.Errorf("%s on %s: checksum %#x, want %#x", name, s.Name, got, want)
			}
		}
	}
}

func TestBallsAreThrownAgainBeforeTheySettle(t *testing.T) {
	var store model.Store
	watched := Strategy{New: func(cfg model.Config) model.Store {
		store = rival.Slices.New(cfg)
		return store
	}}
	const balls = 20
	play(prepare(t, named(t, "ballistic"), watched, Params{Entities: balls}), 10*rule.BallisticSteps)
	var highest float32
	for slot := range balls {
		value, _ := store.Get(slot, 0)
		highest = max(highest, model.Values[rule.Position3](value)[0].Y)
	}
	if !(highest > 1) {
		t.Errorf("the highest ball is at %v m", highest)
	}
}

// faulty is a correct store with one fault, chosen by name.
type faulty struct {
	model.Store
	fault string
}

func (f faulty) Step() {
	if f.fault == "no step" {
		return
	}
	f.Store.Step()
	first, _ := f.Get(0, 0)
	second, _ := f.Get(1, 0)
	switch f.fault {
	case "one bit":
		first[len(first)/2] ^= 1
	case "values swapped":
		for i := range first {
			first[i], second[i] = second[i], first[i]
		}
	}
}

func (f faulty) Apply(events []model.Event) {
	for _, e := range events {
		switch {
		case f.fault == "one survives" && e.Op == model.Despawn, f.fault == "one not removed" && e.Op == model.Remove:
			e.N--
		case f.fault == "no moves" && (e.Op == model.Add || e.Op == model.Remove):
			continue
		case f.fault == "component missing" && e.Op == model.Spawn:
			e.Set &^= 2
		}
		f.Store.Apply([]model.Event{e})
	}
}

func (f faulty) Pick(slots []int32) {
	if f.fault == "one not read" {
		slots = slots[1:]
	}
	f.Store.Pick(slots)
}

func (f faulty) Tally() uint64 {
	if f.fault == "nothing read" {
		return 0
	}
	return f.Store.Tally()
}

func TestChecksumNoticesAWrongResult(t *testing.T) {
	for name, faults := range map[string][]string{
		"iterate":       {"no step", "one bit", "values swapped"},
		"ballistic":     {"no step", "one bit", "values swapped"},
		"seek":          {"no step", "one bit", "values swapped"},
		"neuron":        {"no step", "one bit", "values swapped"},
		"random-access": {"one not read"},
		"spawn":         {"component missing", "one survives"},
		"spawn-cold":    {"component missing"},
		"despawn":       {"one survives"},
		"add-remove":    {"no moves", "one not removed"},
		"mixed":         {"no step", "no moves", "one survives"},
		"open-world":    {"nothing read", "one not read"},
	} {
		sum := func(s Strategy) uint64 {
			return play(prepare(t, named(t, name), s, Params{Entities: 100, Churn: new(0.3)}), 1).Checksum()
		}
		right := sum(rival.Bitmask)
		for _, fault := range append(faults, "none") {
			s := Strategy{New: func(cfg model.Config) model.Store { return faulty{rival.Bitmask.New(cfg), fault} }}
			if same := sum(s) == right; same != (fault == "none") {
				t.Errorf("%s with fault %q: same checksum is %v", name, fault, same)
			}
		}
	}
}

func TestStaleHandlesTouchNothing(t *testing.T) {
	m := &model.Model{Typed: true}
	m.Define(model.Position, 2)
	m.Define(model.Velocity, 2)
	for _, s := range Strategies() {
		if s.AppendOnly {
			continue
		}
		store := s.New(model.Config{Model: m, Slots: 2, Workers: 1})
		store.Apply([]model.Event{
			{Op: model.Spawn, Set: m.All(), N: 1},
			{Op: model.Despawn, N: 1},
			{Op: model.Spawn, Set: m.All(), First: 1, N: 1},
			{Op: model.Remove, Component: 1, N: 1},
			{Op: model.Despawn, N: 1},
		})
		store.Pick([]int32{0})
		_, stale := store.Get(0, 0)
		_, fresh := store.Get(1, 1)
		if stale || !fresh || store.Len() != 1 || store.Sum(0) != 0 {
			t.Errorf("%s: a stale handle reached the entity that reused its index", s.Name)
		}
		store.Close()
	}
}

func TestHonouredAxesAndNoOthersChangeTheResult(t *testing.T) {
	for _, w := range everything(t) {
		s := rival.Bitmask
		if !w.Supports(s) {
			s = rival.Slices
		}
		sum := func(p Params) uint64 { return play(prepare(t, w, s, p), 1).Checksum() }
		plain := sum(Params{Entities: 60})
		for axis, p := range map[Axis]Params{
			AxisEntities: {Entities: 61},
			AxisTables:   {Entities: 60, Tables: 2},
			AxisWidth:    {Entities: 60, Width: 32},
			AxisChurn:    {Entities: 60, Churn: new(0.9)},
		} {
			if changed := sum(p) != plain; changed != w.Honours(axis) {
				t.Errorf("%s: %s changes the result: %v", w.Name, axis, changed)
			}
		}
	}
}

func TestBadParamsAreRefused(t *testing.T) {
	w := named(t, "mixed")
	for _, p := range []Params{
		{}, {Entities: MaxEntities + 1}, {Entities: 1, Workers: -1}, {Entities: 1, Tables: 3},
		{Entities: 1, Tables: 2 * MaxTables}, {Entities: 1, Width: 12}, {Entities: 1, Churn: new(math.NaN())},
	} {
		_, estimateErr := w.Estimate(rival.Map, p)
		if _, err := w.Prepare(rival.Map, p); err == nil || estimateErr == nil {
			t.Errorf("%+v is accepted", p)
		}
	}
	if _, err := w.Prepare(rival.Slices, Params{Entities: 1}); err == nil {
		t.Error("bare slices accept a workload that despawns")
	}
	if _, err := named(t, "flock").Prepare(rival.Map, Params{Entities: 1}); err == nil {
		t.Error("a strategy with no grid accepts a workload with neighbours")
	}
}

func TestTrialCountsItsWork(t *testing.T) {
	trial := prepare(t, named(t, "iterate"), rival.Slices, Params{Entities: 10})
	if trial.Units != 10 || trial.Population != 110 || trial.Bytes != 10*48 || trial.Touched != 10*32 || trial.Reset != nil {
		t.Errorf("got %+v", trial)
	}
}

func TestEverySystemIsTimed(t *testing.T) {
	w := named(t, "mixed")
	for _, s := range Strategies() {
		if !w.Supports(s) {
			continue
		}
		trial := prepare(t, w, s, Params{Entities: 50, Fusion: true, Churn: new(0.5)})
		times := make([]time.Duration, len(trial.Parts))
		trial.Op = func() { trial.TimedOp(times) }
		for deadline := time.Now().Add(time.Minute); slices.Contains(times, 0); trial.Play(1) {
			if time.Now().After(deadline) {
				t.Fatalf("%s has the times %v", s.Name, times)
			}
		}
		var names []string
		for _, part := range trial.Parts {
			names = append(names, part.Name)
		}
		if want := []string{"resist", "accelerate", "slow", "move", "rub", "warm", "(births, deaths, changes)"}; !slices.Equal(names, want) {
			t.Errorf("%s times %q", s.Name, names)
		}
	}
}

func TestLoopsDoNotAllocate(t *testing.T) {
	for _, w := range everything(t) {
		for _, s := range Strategies() {
			if !w.Supports(s) || w.Name == "new-world" {
				continue
			}
			trial := prepare(t, w, s, Params{Entities: 150, Fusion: true, Churn: new(0.0)})
			if trial.Reset != nil && w.Name != "ballistic" && w.Name != "flock" || w.Name == "add-remove" || w.Name == "add-remove-large" {
				continue
			}
			// The scheduler's lists grow in the first steps, as it learns what each system costs.
			if allocs := testing.AllocsPerRun(20, play(trial, 5).Op); allocs != 0 {
				t.Errorf("%s on %s: %v allocations", w.Name, s.Name, allocs)
			}
		}
	}
}

func liveHeap() int64 {
	for range 3 { // Pools and clean-ups keep earlier worlds for a cycle or two.
		runtime.GC()
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestEstimateBoundsTheHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("builds many large worlds")
	}
	p := Params{Entities: 12_000}
	for _, name := range []string{"add-remove", "mixed", "status-effects", "survivors", "ballistic", "flock", "liquid"} {
		for _, s := range Strategies() {
			w := named(t, name)
			if !w.Supports(s) {
				continue
			}
			estimate, err := w.Estimate(s, p)
			if err != nil {
				t.Fatal(err)
			}
			before := liveHeap()
			trial := play(prepare(t, w, s, p), 2)
			used := liveHeap() - before
			runtime.KeepAlive(trial)
			if used > estimate || used < estimate/4 {
				t.Errorf("%s on %s: estimated %d bytes, used %d", name, s.Name, estimate, used)
			}
		}
	}
}
