package space_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
	"github.com/colonnade-ecs/colonnade/space/internal/laws"
)

type (
	badge struct {
		Name  string
		Photo *[64]byte
	}
	guest struct {
		At    laws.Flat32
		Badge badge
	}
	greeted struct {
		Names []string
		Photo *[64]byte
	}
	host struct {
		At      laws.Flat32
		Badge   badge
		Greeted greeted
	}
)

// party returns a ring of hosts, each of whom greets the two beside it.
func party(t *testing.T, count int) (w *ecs.World, hosts []ecs.Entity, step func()) {
	w = ecs.NewWorld()
	ecs.BundleOf[host](w).SpawnFunc(count, func(i int, e ecs.Entity, h *host) {
		h.At.X, h.Badge, hosts = float32(i), badge{strconv.Itoa(i), new([64]byte)}, append(hosts, e)
	})
	s := scheduler.New(w, scheduler.Workers(2))
	t.Cleanup(func() { s.Close() })
	s.Add("greet", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, space.LawOf(func(sum *greeted, _, other *guest) {
			sum.Names, sum.Photo = append(sum.Names, other.Badge.Name), other.Badge.Photo
		}), space.Periodic(space.Point{X: float64(count)}))
	})
	return w, hosts, func() {
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBundlesAndSumsMayHoldPointers(t *testing.T) {
	const count = 1000
	w, hosts, step := party(t, count)
	for _, title := range []string{"Dr ", "Sir "} {
		name := func(i int) string { return title + strconv.Itoa((i+count)%count) }
		for i, e := range hosts {
			ecs.ComponentOf[badge](w).Get(e).Name = name(i)
		}
		step()
		runtime.GC()
		for i, e := range hosts {
			if got, want := strings.Join(ecs.ComponentOf[greeted](w).Get(e).Names, ", "), name(i-1)+", "+name(i+1); got != want {
				t.Fatalf("host %d greeted %q, want %q", i, got, want)
			}
		}
	}
}

func TestInteractLetsGoOfWhatDespawnedEntitiesHeld(t *testing.T) {
	for _, kept := range []int{0, 3, 2000} {
		w, hosts, step := party(t, 3000)
		step()
		var photos []weak.Pointer[[64]byte]
		for _, e := range hosts[kept:] {
			photos = append(photos, weak.Make(ecs.ComponentOf[badge](w).Get(e).Photo))
			w.Despawn(e)
		}
		step()
		runtime.GC()
		held := 0
		for _, photo := range photos {
			if photo.Value() != nil {
				held++
			}
		}
		if held > 0 {
			t.Errorf("with %d hosts left, %d photos of the others are still held", kept, held)
		}
	}
}

func TestInteractGivesBackTheMemoryOfAWorldThatHasShrunk(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	type (
		load [256]int32
		sum  [64]int32
		seen struct {
			At   laws.Flat32
			Load load
		}
		lorry struct {
			At   laws.Flat32
			Load load
			Sum  sum
		}
	)
	const count = 20_000
	before, w := heap(), ecs.NewWorld()
	var lorries []ecs.Entity
	ecs.BundleOf[lorry](w).SpawnFunc(count, func(i int, e ecs.Entity, l *lorry) { l.At.X, lorries = float32(i), append(lorries, e) })
	s := scheduler.New(w, scheduler.Workers(1))
	defer s.Close()
	s.Add("count", func(sys *scheduler.System) scheduler.Job {
		return space.Interact(sys, 1, space.LawOf(func(s *sum, _, _ *seen) { s[0]++ }))
	})
	step := func() {
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
	}
	step()
	full := heap() - before
	for _, e := range lorries[3:] {
		w.Despawn(e)
	}
	w.Compact()
	step()
	if left := heap() - before; left > full/6 {
		t.Errorf("3 of %d entities keep %d of %d bytes", count, left, full)
	}
}
