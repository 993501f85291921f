package checkpoint_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	core "github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Health   struct {
		Hurt   bool
		Points int32
		Last   ecs.Entity
	}
	Bag struct {
		Items []string
		Count map[string]int
		note  string
		Cache *int `ecs:"-"`
	}
	Exact struct {
		Big   uint64
		Small int64
		NaN   float64
		Dead  ecs.Entity
	}
	Fleeting struct{}
	Likes    struct{}
	Hit      struct {
		Who ecs.Entity
		Why []byte
	}
	Tally struct {
		Sum   uint64
		Since time.Time
		Log   []uint16
		Hook  func() `ecs:"-"`
	}
	mover struct {
		Position
		Velocity
	}
)

func (Position) StableName() string { return "sim.Position" }

const oddNaN = 0xfff0_0000_dead_beef

func newWorld(blockRows int) *ecs.World {
	return ecs.NewWorld(func(c *core.Config) { c.BlockRows = blockRows })
}

// A sim uses all that a checkpoint holds, in ways that make its future depend on
// the order of tables, rows, sources, free slots, changes and events.
type sim struct {
	*ecs.World
	steps *scheduler.Scheduler
	tally *Tally
}

// newSim returns a world with systems and no entities. If reversed, it meets the
// types in the opposite order, and some that it never uses.
func newSim(t testing.TB, blockRows int, reversed bool) *sim {
	w := ecs.NewWorld(ecs.Seed(7), func(c *core.Config) { c.BlockRows = blockRows })
	if reversed {
		ecs.ComponentOf[struct{ Unused chan int }](w)
		ecs.ReadResource[struct{ Unused func() }](w)
		ecs.ReadResource[Velocity](w)
		ecs.RelationOf[Likes](w)
		for _, value := range []any{Fleeting{}, Exact{}, Bag{}, Health{}, Velocity{}} {
			ecs.DynamicOf(w, reflect.TypeOf(value))
		}
	}
	ecs.BundleOf[mover](w)
	ecs.ComponentOf[Exact](w)
	ecs.ComponentOf[Fleeting](w)
	s := &sim{w, scheduler.New(w, scheduler.Workers(1)), ecs.WriteResource[Tally](w)}
	t.Cleanup(s.steps.Close)
	s.steps.Add("churn", s.churn)
	s.steps.Add("watch", s.watch, scheduler.Every(3))
	return s
}

func (s *sim) mix(n uint64) { s.tally.Sum = s.tally.Sum*1099511628211 + n }

func (s *sim) churn(sys *scheduler.System) scheduler.Job {
	w, cmds := s.World, sys.Commands()
	movers, health, bags := ecs.BundleOf[mover](w), ecs.ComponentOf[Health](w), ecs.ComponentOf[Bag](w)
	likes, parent, hits := ecs.RelationOf[Likes](sys), ecs.RelationOf[ecs.ChildOf](sys), ecs.EventsOf[Hit](w)
	pos := ecs.Write[Position](ecs.NewQuery(sys))
	return scheduler.Serial(func() error {
		var previous ecs.Entity
		for e, p := range ecs.Each(pos) {
			p.X += float64(s.tally.Sum % 8)
			s.mix(e.Bits())
			for fan := range likes.Sources(e) {
				s.mix(fan.Bits())
			}
			switch r := sys.Rand(e); r.IntN(12) {
			case 0:
				cmds.Despawn(e)
			case 1, 2:
				health.SetLater(cmds, e, Health{r.IntN(2) == 0, int32(r.IntN(3)), previous})
			case 3:
				health.RemoveLater(cmds, e)
			case 4:
				bags.SetLater(cmds, e, Bag{Items: []string{e.String()}, Count: map[string]int{"a": r.IntN(9), "b": 1}, note: "n", Cache: new(1)})
			case 5:
				likes.SetLater(cmds, e, previous)
			case 6:
				child := cmds.Reserve()
				movers.SetLater(cmds, child, mover{})
				parent.SetLater(cmds, child, e)
			case 7, 8:
				hits.SendLater(cmds, Hit{e, []byte{1, 2}})
			}
			previous = e
		}
		if w.Len() < 30 {
			movers.SpawnLater(cmds, mover{Velocity: Velocity{1, 0.1}})
			movers.SpawnLater(cmds, mover{})
		}
		return nil
	})
}

func (s *sim) watch(sys *scheduler.System) scheduler.Job {
	health, bags, inbox := ecs.NewTracker[Health](sys), ecs.NewTracker[Bag](sys), ecs.NewInbox[Hit](sys, 4)
	return scheduler.Serial(func() error {
		for c := range health.Changes() {
			s.mix(c.Entity.Bits() + uint64(c.Kind) + uint64(c.Old.Points))
		}
		for c := range bags.Changes() {
			s.mix(c.Entity.Bits() + uint64(c.Kind) + uint64(c.Old.Count["a"]))
		}
		for hit := range inbox.Read() {
			s.mix(hit.Who.Bits() + inbox.Dropped())
		}
		s.tally.Log = append(s.tally.Log[:min(len(s.tally.Log), 5)], uint16(s.tally.Sum))
		return nil
	})
}

func (s *sim) run(t testing.TB, steps int) {
	t.Helper()
	for range steps {
		must(t, s.steps.Step())
	}
}

// startedSim has run for a while. It has an empty table, a disabled entity, a
// reserved handle, and changes and events that no system has read yet.
func startedSim(t testing.TB, blockRows, steps int) *sim {
	s := newSim(t, blockRows, false)
	first, gone := s.Spawn(), s.Spawn()
	ecs.ComponentOf[Fleeting](s.World).Set(gone, Fleeting{})
	s.Despawn(gone)
	ecs.ComponentOf[Exact](s.World).Set(first, Exact{1<<63 + 1, -(1<<53 + 1), math.Float64frombits(oddNaN), gone})
	ecs.ComponentOf[ecs.Disabled](s.World).Set(first, ecs.Disabled{})
	ecs.NewCommands(s.World).Reserve()
	ecs.BundleOf[mover](s.World).SpawnN(8, mover{})
	s.tally.Since = time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	s.run(t, steps)
	return s
}

// checkExact verifies the values of startedSim's first entity.
func checkExact(t testing.TB, w *ecs.World) {
	t.Helper()
	found := 0
	for _, x := range ecs.Each(ecs.Read[Exact](ecs.NewQuery(w, ecs.With[ecs.Disabled]()))) {
		found++
		if x.Big != 1<<63+1 || x.Small != -(1<<53+1) || math.Float64bits(x.NaN) != oddNaN || x.Dead.String() != "2v1" || w.Alive(x.Dead) {
			t.Errorf("got %+v, with NaN %x", *x, math.Float64bits(x.NaN))
		}
	}
	if found != 1 {
		t.Errorf("%d disabled entities have an Exact", found)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t testing.TB, w *ecs.World) []byte {
	t.Helper()
	var buf bytes.Buffer
	must(t, w.Save(&buf))
	return buf.Bytes()
}

func exported(t testing.TB, w *ecs.World) []byte {
	t.Helper()
	var buf bytes.Buffer
	must(t, w.ExportJSON(&buf))
	return buf.Bytes()
}

// A route carries the state of one world to another, or back to itself later.
type route func(t testing.TB, from *ecs.World) (into func(*ecs.World, ...ecs.LoadOption) error)

func viaBinary(t testing.TB, from *ecs.World) func(*ecs.World, ...ecs.LoadOption) error {
	data := saved(t, from)
	return func(w *ecs.World, options ...ecs.LoadOption) error { return w.Load(bytes.NewReader(data), options...) }
}

func viaJSON(t testing.TB, from *ecs.World) func(*ecs.World, ...ecs.LoadOption) error {
	data := exported(t, from)
	return func(w *ecs.World, options ...ecs.LoadOption) error {
		return w.ImportJSON(bytes.NewReader(data), options...)
	}
}

func viaSnapshot(t testing.TB, from *ecs.World) func(*ecs.World, ...ecs.LoadOption) error {
	var s ecs.Snapshot
	must(t, from.Snapshot(&s))
	return func(w *ecs.World, _ ...ecs.LoadOption) error { return w.Restore(&s) }
}

func eachFormat(t *testing.T, test func(*testing.T, route)) {
	t.Run("binary", func(t *testing.T) { test(t, viaBinary) })
	t.Run("JSON", func(t *testing.T) { test(t, viaJSON) })
}

func eachRoute(t *testing.T, test func(*testing.T, route)) {
	eachFormat(t, test)
	t.Run("snapshot", func(t *testing.T) { test(t, viaSnapshot) })
}

func wantError(t testing.TB, err, want error, text string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
		t.Errorf("want %q with %q, got: %v", want, text, err)
	}
}

func wantPanic(t testing.TB, text string, call func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want a panic with %q, got: %v", text, err)
		}
	}()
	call()
}

func wantSame(t testing.TB, a, b *ecs.World) {
	t.Helper()
	must(t, b.Check())
	if a.Hash() != b.Hash() {
		differences, err := ecs.Diff(a, b, 5)
		t.Fatalf("the worlds differ: %v, %v", differences, err)
	}
}
