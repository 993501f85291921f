package scheduler_test

import (
	"errors"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type node struct {
	value int
	next  *node
}

// Deep leads to memory by every kind of reference.
type Deep struct {
	Slice    []int
	entities []ecs.Entity
	nested   [2][][]byte
	table    map[string]int
	indirect map[float64]*node
	ring     *node
	boxed    any
	random   *rand.Rand
}

func newDeep() Deep {
	ring := &node{next: &node{}}
	ring.next.next = ring
	return Deep{
		Slice: make([]int, 3), entities: make([]ecs.Entity, 1), nested: [2][][]byte{1: {{1}}}, table: map[string]int{"a": 1, "b": 2},
		indirect: map[float64]*node{math.NaN(): {}, 1: {}}, ring: ring, boxed: struct{ s []int }{[]int{1}}, random: rand.New(rand.NewPCG(1, 2)),
	}
}

var deepWrites = map[string]func(*Deep){
	"slice":        func(d *Deep) { d.Slice[2]++ },
	"entities":     func(d *Deep) { d.entities[0] = ecs.NewWorld().Spawn() },
	"nested":       func(d *Deep) { d.nested[1][0][0]++ },
	"map value":    func(d *Deep) { d.table["a"]++ },
	"map swap":     func(d *Deep) { d.table["a"], d.table["b"] = 2, 1 },
	"map insert":   func(d *Deep) { d.table[""] = 0 },
	"map delete":   func(d *Deep) { delete(d.table, "a") },
	"behind a map": func(d *Deep) { d.indirect[1].value++ },
	"ring":         func(d *Deep) { d.ring.next.value++ },
	"interface":    func(d *Deep) { d.boxed.(struct{ s []int }).s[0]++ },
	"generator":    func(d *Deep) { d.random.Uint64() },
}

// deepRoutes are the read-only ways to a Deep, by the words with which Checked names it.
var deepRoutes = map[string]func(*ecs.World, *scheduler.System, *ecs.Query) func(ecs.Chunk) *Deep{
	"Deep of entity 4v1, which it may only read: declare the column": func(_ *ecs.World, _ *scheduler.System, q *ecs.Query) func(ecs.Chunk) *Deep {
		deep := ecs.Read[Deep](q)
		return func(c ecs.Chunk) *Deep { return &deep.Of(c)[3] }
	},
	"Deep of entity 2v1, which it may only read: declare the lookup": func(_ *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) *Deep {
		deep := ecs.ReadLookup[Deep](sys)
		return func(c ecs.Chunk) *Deep { return deep.Get(c.Entities()[1]) }
	},
	"the default of struct": func(_ *ecs.World, _ *scheduler.System, q *ecs.Query) func(ecs.Chunk) *Deep {
		deep := ecs.ReadOr(q, struct{ Deep }{newDeep()})
		return func(c ecs.Chunk) *Deep { return &deep.Of(c)[0].Deep }
	},
	"a tracker only reads": func(w *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) *Deep {
		ecs.NewTracker[Deep](sys)
		return func(c ecs.Chunk) *Deep { return ecs.ComponentOf[Deep](w).Get(c.Entities()[0]) }
	},
	"Deep, which": func(_ *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) *Deep {
		deep := ecs.ReadResource[Deep](sys)
		return func(ecs.Chunk) *Deep { return deep }
	},
	"WriteResource(sys)": func(w *ecs.World, _ *scheduler.System, _ *ecs.Query) func(ecs.Chunk) *Deep {
		return func(ecs.Chunk) *Deep { return ecs.WriteResource[Deep](w) }
	},
}

func TestCheckedSeesThroughSlicesMapsAndPointers(t *testing.T) {
	for want, route := range deepRoutes {
		for name, write := range deepWrites {
			t.Run(want+"/"+name, func(t *testing.T) {
				w, s := checked(t, "chunk", func(w *ecs.World, sys *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
					find := route(w, sys, q)
					return func(c ecs.Chunk) {
						if deep := find(c); w.Steps() == 1 {
							write(deep)
						}
					}
				})
				*ecs.WriteResource[Deep](w) = newDeep()
				for e := range ecs.Sorted(ecs.Read[A](ecs.NewQuery(w)), func(*A) int { return 0 }) {
					s.Add(e.String(), func(sys *scheduler.System) scheduler.Job {
						return scheduler.Serial(func() error { ecs.ComponentOf[Deep](w).SetLater(sys.Commands(), e, newDeep()); return nil })
					}, scheduler.Startup(), scheduler.Before("innocent"))
				}
				steps(t, s, 1)
				if failure := wantFailure(t, w, s, "suspect", "behind a slice, map or pointer", want); !errors.Is(failure, scheduler.ErrAccess) {
					t.Errorf("%v is not ErrAccess", failure)
				}
			})
		}
	}
}

func TestCheckedTakesATrackerForReadOnly(t *testing.T) {
	write := func(w *ecs.World, sys *scheduler.System, _ *ecs.Query) func(ecs.Chunk) {
		ecs.NewTracker[B](sys)
		return func(c ecs.Chunk) { ecs.ComponentOf[B](w).Set(c.Entities()[1], B{1}) }
	}
	wantCaught(t, map[string]trespass{"changed scheduler_test.B of entity 2v": write}, "chunk", "fold", "overlap", "overlapping done", "serial")
	if w, s := checked(t, "chunk", func(w *ecs.World, sys *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
		ecs.WriteLookup[B](sys)
		return write(w, sys, q)
	}); s.Step() != nil || w.Steps() != 1 {
		t.Error("a declared write was refused")
	}
}

func TestCheckedLetsBeWhatGuardsItself(t *testing.T) {
	type cache struct {
		sync.Mutex
		entries map[int]int
	}
	type services struct {
		world   *ecs.World
		lookup  ecs.Lookup[A]
		log     *slog.Logger
		cache   *cache
		counts  []atomic.Int64
		time    time.Time
		typ     reflect.Type
		channel chan int
		text    io.Reader
	}
	w, s := checked(t, "chunk", func(_ *ecs.World, sys *scheduler.System, q *ecs.Query) func(ecs.Chunk) {
		all, as := ecs.ReadResource[services](sys), ecs.Write[A](q)
		return func(c ecs.Chunk) {
			as.Of(c)[0].X++
			all.log.Info("now", "time", all.time, "type", all.typ)
			all.cache.Lock()
			all.cache.entries[int(all.counts[0].Add(1))] = 1
			all.cache.Unlock()
			all.channel <- 1
		}
	})
	all := ecs.WriteResource[services](w)
	*all = services{
		w, ecs.ReadLookup[A](w), slog.New(slog.NewTextHandler(io.Discard, nil)), &cache{entries: map[int]int{}},
		make([]atomic.Int64, 1), time.Now(), reflect.TypeFor[A](), make(chan int, 2), strings.NewReader("unread"),
	}
	if steps(t, s, 2); len(all.cache.entries) != 2 {
		t.Errorf("the cache has %v", all.cache.entries)
	}
}

func TestCheckedLetsAJobWriteWhatItOwnsUnlessItAlsoDeclaredThatReadOnly(t *testing.T) {
	for _, declared := range []bool{false, true} {
		w, s := start(t, 0, scheduler.Checked())
		pool := ecs.WriteResource[Deep](w)
		*pool = newDeep()
		for i := range pool.Slice {
			ecs.ComponentOf[Deep](w).Set(w.Spawn(), Deep{Slice: pool.Slice[i : i+1], table: choose(i == 0, pool.table, map[string]int{})})
		}
		s.Add("owner", func(sys *scheduler.System) scheduler.Job {
			if ecs.WriteResource[D](sys); declared {
				ecs.ReadResource[Deep](sys)
			}
			return writing(func(_ ecs.Chunk, ds []Deep) {
				for _, d := range ds {
					d.Slice[0]++
					d.table["a"]++
				}
			})(sys)
		})
		if err := s.Step(); errors.Is(err, scheduler.ErrAccess) != declared {
			t.Errorf("declared %t: got %v", declared, err)
		}
	}
}

func TestCheckedFollowsALongChain(t *testing.T) {
	last := &node{}
	w, s := checked(t, "chunk", func(*ecs.World, *scheduler.System, *ecs.Query) func(ecs.Chunk) {
		return func(ecs.Chunk) { last.value++ }
	})
	head := ecs.WriteResource[node](w)
	head.next = last
	for range 50_000 {
		head.next = &node{next: head.next}
	}
	_ = wantFailure(t, w, s, "suspect", "pointer in scheduler_test.node")
}
