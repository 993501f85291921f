package inspect_test

// The world that most tests look at, and the client with which they do.

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Energy   int32
	Fish     struct{}
	Reed     struct{}
	// A Label has what is hard to bring to a page.
	Label struct {
		Text   string
		Big    int64
		Bigger uint64
		Odd    [3]float64
		Friend ecs.Entity
		Awake  bool
		secret int
	}
	Likes  struct{ Much float64 }
	Water  struct{ Warmth float64 }
	Census struct {
		Births, Changes int
		Sizes           []int
	}

	fish struct {
		Position
		Velocity
		Energy
		Fish
	}
	reed struct {
		Position
		Reed
	}
)

const (
	markup   = `<img src=x onerror="window.broken=1"><script>window.broken=1</script>`
	fishes   = 120
	reeds    = 30
	patience = 2 * time.Minute // of a test, with a slow machine
)

// A pond has fish that swim and tire, and whose young are born and die. The first fish and
// the first reeds last for ever.
type pond struct {
	w           *ecs.World
	s           *scheduler.Scheduler
	fish, reeds []ecs.Entity
}

func newPond(t testing.TB, options ...scheduler.Option) *pond {
	w := ecs.NewWorld(ecs.Seed(7))
	p := &pond{w: w, s: scheduler.New(w, options...)}
	t.Cleanup(p.s.Close)
	ecs.BundleOf[fish](w).SpawnFunc(fishes, func(i int, e ecs.Entity, f *fish) {
		*f = fish{Position: Position{float32(i), float32(i % 10)}, Velocity: Velocity{1, 0.5}, Energy: Energy(1e9 + i)}
		p.fish = append(p.fish, e)
	})
	ecs.BundleOf[reed](w).SpawnFunc(reeds, func(i int, e ecs.Entity, r *reed) {
		r.Position = Position{float32(4 * i), -5}
		p.reeds = append(p.reeds, e)
	})
	ecs.ComponentOf[Label](w).Set(p.fish[0], Label{
		markup, math.MinInt64 + 1, math.MaxUint64, [3]float64{math.Inf(1), math.Inf(-1), 0.1}, p.fish[1], true, 42,
	})
	for _, child := range p.reeds[1:] {
		must(ecs.RelationOf[ecs.ChildOf](w).Set(child, p.reeds[0]))
	}
	for i, other := range p.fish[1:41] {
		must(ecs.EdgesOf[Likes](w).Set(p.fish[0], other, Likes{float64(i)}))
	}
	water := space.NewGrid[Water](w, space.Lattice{X: 6, Y: 4})
	for cell := range water.Cells {
		water.Cells[cell].Warmth = float64(cell)
	}
	p.addSystems()
	return p
}

func (p *pond) addSystems() {
	p.s.Add("swim", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		positions, velocities := ecs.Write[Position](q), ecs.Read[Velocity](q)
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i, v := range velocities.Of(c) {
				at := &positions.Of(c)[i]
				at.X, at.Y = at.X+v.X, at.Y+v.Y
			}
		})
	})
	p.s.Add("tire", func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		ecs.Read[Velocity](q)
		energy, commands := ecs.Write[Energy](q), sys.ChunkCommands()
		return scheduler.PerChunk(q, func(c ecs.Chunk) {
			for i, e := range c.Entities() {
				if energy.Of(c)[i]--; energy.Of(c)[i] == 0 {
					commands.Of(c).Despawn(e)
				}
			}
		})
	})
	life := p.s.Group("life")
	p.s.Add("breed", func(sys *scheduler.System) scheduler.Job {
		young, census := ecs.BundleOf[fish](sys), ecs.WriteResource[Census](sys)
		return scheduler.Serial(func() error {
			r := sys.Rand(ecs.Entity{})
			young.SpawnLater(sys.Commands(), fish{Velocity: Velocity{float32(r.Float64()), 0}, Energy: Energy(2 + r.IntN(5))})
			census.Births++
			return nil
		})
	}, life)
	p.s.Add("count", func(sys *scheduler.System) scheduler.Job {
		energies, census := ecs.NewTracker[Energy](sys), ecs.WriteResource[Census](sys)
		return scheduler.Serial(func() error {
			for range energies.Changes() {
				census.Changes++
			}
			census.Sizes = append(census.Sizes[max(len(census.Sizes)-39, 0):], p.w.Len())
			return nil
		})
	}, life)
}

// spoil adds a system that gives a fish a NaN in the given step.
func (p *pond) spoil(e ecs.Entity, step uint64) {
	p.s.Add("spoil", func(sys *scheduler.System) scheduler.Job {
		velocities := ecs.WriteLookup[Velocity](sys)
		return scheduler.Serial(func() error {
			if p.w.Steps() == step {
				velocities.Get(e).Y = float32(math.NaN())
			}
			return nil
		})
	}, scheduler.Before("tire"))
}

// hashAfter returns the hash of a pond that nobody has looked at.
func hashAfter(t testing.TB, steps int) uint64 {
	p := newPond(t)
	must(p.s.Run(context.Background(), steps))
	return p.w.Hash()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// background runs a program beside the test. The function returned waits for its end. When
// the test ends, ctx is done.
func background(t testing.TB, program func(ctx context.Context) error) (wait func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	var err error
	go func() {
		defer close(done)
		err = program(ctx)
	}()
	wait = func() error { <-done; return err }
	t.Cleanup(func() { cancel(); <-done })
	return wait
}

// A client calls a handler directly, as the page would from this machine.
type client struct {
	t testing.TB
	http.Handler
}

// idle returns a client of a scheduler that takes only the steps that the test does.
func idle(t testing.TB, s *scheduler.Scheduler, options ...inspect.Option) client {
	c := client{t, inspect.Handler(s, options...)}
	s.Share()
	return c
}

type status struct {
	Step, Watched         string
	Paused, Idle, Timing  bool
	Pending, Back, Behind int
	History               struct {
		On      bool
		Bytes   int64
		Problem string
	}
	NaN struct {
		On    bool
		Found *struct {
			Step, System, Entity, Resource, Field string
			Since                                 int
		}
	}
}

type reply struct {
	Code   int
	Error  string
	Status status
	Data   json.RawMessage
}

// request makes a GET or a POST for the API, from keys and values in turn.
func request(method, name string, pairs ...string) *http.Request {
	query, fields := url.Values{}, map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
		fields[pairs[i]] = pairs[i+1]
	}
	r := httptest.NewRequest(method, "/api/"+name+"?"+query.Encode(), nil)
	if method == http.MethodPost {
		body, _ := json.Marshal(fields)
		r = httptest.NewRequest(method, "/api/"+name, strings.NewReader(string(body)))
		r.Header.Set("Content-Type", "application/json")
	}
	r.Host, r.RemoteAddr = "localhost:8080", "127.0.0.1:50000"
	return r
}

func (c client) send(r *http.Request) (got reply) {
	recorder := httptest.NewRecorder()
	c.ServeHTTP(recorder, r)
	if got.Code = recorder.Code; recorder.Header().Get("Content-Type") == "application/json" {
		must(json.Unmarshal(recorder.Body.Bytes(), &got))
	}
	return got
}

func (c client) try(method, name string, pairs ...string) reply {
	return c.send(request(method, name, pairs...))
}

func (c client) expect(method, name string, pairs ...string) reply {
	c.t.Helper()
	got := c.try(method, name, pairs...)
	if got.Code != http.StatusOK {
		c.t.Fatalf("%s %s %q: %d %s", method, name, pairs, got.Code, got.Error)
	}
	return got
}

func (c client) do(action string, pairs ...string) status {
	c.t.Helper()
	return c.expect(http.MethodPost, action, pairs...).Status
}

// refused checks that a request is a mistake of the client's, with cause in its message.
func (c client) refused(cause, method, name string, pairs ...string) {
	c.t.Helper()
	if got := c.try(method, name, pairs...); got.Code != http.StatusBadRequest || !strings.Contains(got.Error, cause) {
		c.t.Errorf("%s %q: got %d %q, want %q in it", name, pairs, got.Code, got.Error, cause)
	}
}

func view[T any](c client, name string, pairs ...string) (data T) {
	c.t.Helper()
	must(json.Unmarshal(c.expect(http.MethodGet, name, pairs...).Data, &data))
	return data
}

func (c client) status() status {
	c.t.Helper()
	return c.expect(http.MethodGet, "status").Status
}

// until returns the first status of which holds is true.
func (c client) until(holds func(status) bool) status {
	c.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		if st := c.status(); holds(st) {
			return st
		} else if time.Now().After(deadline) {
			c.t.Fatalf("the status stays at %+v", st)
		}
	}
}

// step takes single steps, and waits for them.
func (c client) step(n string) status {
	c.t.Helper()
	c.do("step", "steps", n)
	return c.until(func(st status) bool { return st.Pending == 0 })
}

type list[T any] struct {
	Items []T
	Total int
}

type row struct {
	Path, Text, Kind, Note string
	Editable               bool
	From                   int
}

type section struct {
	Name, Kind string
	Rows       []row
}

type entityView struct {
	Alive    bool
	Sections list[section]
	Changes  []struct{ Step, System, Field, Old, New string }
}

// rows returns an entity's rows by their full paths. A tag has an empty one under its name.
func (c client) rows(e ecs.Entity) map[string]row {
	c.t.Helper()
	rows := map[string]row{}
	for _, s := range view[entityView](c, "entity", "entity", e.String()).Sections.Items {
		if len(s.Rows) == 0 {
			rows[s.Name] = row{}
		}
		for _, r := range s.Rows {
			rows[s.Name+r.Path] = r
		}
	}
	return rows
}

type floats []float64

func (f *floats) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.DecodeString(string(text))
	for ; len(raw) >= 8; raw = raw[8:] {
		*f = append(*f, math.Float64frombits(binary.LittleEndian.Uint64(raw)))
	}
	return err
}
