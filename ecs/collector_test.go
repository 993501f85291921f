package ecs_test

import (
	"bytes"
	"errors"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A cargo is an object that only a component keeps alive. A weak pointer to it
// tells for certain whether the collector has freed it.
type cargo [64]byte

// A hold remembers the cargoes that it has made.
type hold []weak.Pointer[cargo]

//go:noinline
func (h *hold) load() *cargo {
	c := new(cargo)
	*h = append(*h, weak.Make(c))
	return c
}

func (h hold) wantKept(t testing.TB, want int) {
	t.Helper()
	runtime.GC()
	kept := 0
	for _, c := range h {
		if c.Value() != nil {
			kept++
		}
	}
	wantEqual(t, "objects that the collector kept", kept, want)
}

// collecting runs f beside one collection after another.
func collecting(f func()) {
	var stop atomic.Bool
	var collector sync.WaitGroup
	defer collector.Wait()
	defer stop.Store(true)
	collector.Go(func() {
		for runtime.GC(); !stop.Load(); {
			runtime.GC()
		}
	})
	runtime.Gosched()
	f()
}

type boxed struct{ P *cargo }

func TestCollectorKeepsEveryKindOfPointerUntilItIsRemoved(t *testing.T) {
	type (
		slice   []byte
		text    string
		table   map[int]*cargo
		channel chan *cargo
		iface   struct{ V any }
		closure func() *cargo
		raw     struct{ P unsafe.Pointer }
		array   [3]closure
		nested  struct {
			A     uint8
			Inner [2]struct {
				N uint32
				P [1]unsafe.Pointer
			}
			Z uint16
		}
	)
	// Safety: each conversion below returns to the type that the object was made with.
	keeps(t, func(c *cargo) boxed { return boxed{c} }, func(v boxed) *cargo { return v.P })
	keeps(t, func(c *cargo) slice { return c[:] }, func(v slice) *cargo { return (*cargo)(v) })
	keeps(t, func(c *cargo) text { return text(unsafe.String(&c[0], len(c))) },
		func(v text) *cargo { return (*cargo)(unsafe.Slice(unsafe.StringData(string(v)), len(v))) })
	keeps(t, func(c *cargo) table { return table{1: c} }, func(v table) *cargo { return v[1] })
	keeps(t, func(c *cargo) channel { v := make(channel, 1); v <- c; return v }, func(v channel) *cargo { c := <-v; v <- c; return c })
	keeps(t, func(c *cargo) iface { return iface{c} }, func(v iface) *cargo { return v.V.(*cargo) })
	keeps(t, func(c *cargo) closure { return func() *cargo { return c } }, func(v closure) *cargo { return v() })
	keeps(t, func(c *cargo) raw { return raw{unsafe.Pointer(c)} }, func(v raw) *cargo { return (*cargo)(v.P) })
	keeps(t, func(c *cargo) array { return array{2: func() *cargo { return c }} }, func(v array) *cargo { return v[2]() })
	keeps(t, func(c *cargo) (v nested) { v.Inner[1].P[0] = unsafe.Pointer(c); return v },
		func(v nested) *cargo { return (*cargo)(v.Inner[1].P[0]) })
}

func keeps[T any](t *testing.T, wrap func(*cargo) T, unwrap func(T) *cargo) {
	t.Run(reflect.TypeFor[T]().Name(), func(t *testing.T) {
		eachRoute(t, spawns|sets|despawns, func(r *rig[T]) {
			var h hold
			es, tag, all := make([]ecs.Entity, 8), ecs.ComponentOf[flagged](r.w), ecs.NewQuery(r.w)
			collecting(func() {
				for i := range es {
					if i%2 == 0 {
						es[i] = r.spawn(wrap(h.load()))
					} else {
						es[i] = r.w.Spawn()
						r.set(es[i], wrap(h.load()))
					}
				}
				for _, e := range es[2:6] {
					tag.Set(e, flagged{})
				}
				r.beta.SetAll(all, six)
				tag.RemoveAll(all)
				r.w.Compact()
				r.remove(es[0])
				r.despawn(es[1])
			})
			h.wantKept(r.T, len(es)-2)
			for i := 2; i < len(es); i++ {
				if got := unwrap(*r.value.Get(es[i])); got == nil || got != h[i].Value() {
					r.T.Fatalf("entity %d has lost its object", i)
				}
			}
		})
	})
}

func TestCollectorFreesWhatLeavesTheWorld(t *testing.T) {
	eachRoute(t, spawns|sets|despawns, func(r *rig[boxed]) {
		var h hold
		es := make([]ecs.Entity, 10)
		for i := range es {
			es[i] = r.spawn(boxed{h.load()})
		}
		r.remove(es[9]) // the last row, which nothing overwrites
		r.remove(es[0])
		r.set(es[1], boxed{})
		r.despawn(es[2], es[8])
		h.wantKept(r.T, 5)
		r.w.Reset()
		h.wantKept(r.T, 0)
	})
}

// Each case passes ten objects through some store of the library's own, and ends
// with none in the world. What it returns stays reachable meanwhile.
func TestCollectorFindsNothingLeftInBuffersOrSpareMemory(t *testing.T) {
	fill := func(r *rig[boxed], h *hold) (es []ecs.Entity) {
		r.pair.SpawnFunc(10, func(_ int, e ecs.Entity, p *pair[boxed]) { p.Value.P, es = h.load(), append(es, e) })
		return es
	}
	record := func(r *rig[boxed], h *hold, c *ecs.Commands, e ecs.Entity) {
		for range 2 {
			r.value.SetLater(c, e, boxed{h.load()})
			r.pair.SetLater(c, e, pair[boxed]{Value: boxed{h.load()}})
			r.dynamic().SetLater(c, e, reflect.ValueOf(boxed{h.load()}))
			ecs.EventsOf[boxed](r.w).SendLater(c, boxed{h.load()})
			held := h.load()
			c.Call(func(*ecs.World) error { runtime.KeepAlive(held); return nil })
		}
	}
	failure := errors.New("failure")
	for name, run := range map[string]func(r *rig[boxed], h *hold) any{
		"commands for a dead entity": func(r *rig[boxed], h *hold) any {
			e := r.w.Spawn()
			record(r, h, r.cmds, e)
			r.w.Despawn(e)
			h.wantKept(r.T, 10)
			must(r.T, r.cmds.Apply())
			return nil
		},
		"discarded commands": func(r *rig[boxed], h *hold) any {
			record(r, h, r.cmds, r.w.Spawn())
			r.cmds.Discard()
			return nil
		},
		"commands of an observer that panics": func(r *rig[boxed], h *hold) any {
			ecs.OnAdd(r.w, func(e ecs.Entity, _ *beta, c *ecs.Commands) { record(r, h, c, e); panic(failure) })
			return wantPanic(r.T, func() { r.spawn(boxed{}) }, "failure")
		},
		"cancelled observers": func(r *rig[boxed], h *hold) any {
			var cancels []func()
			for range 10 {
				held := h.load()
				cancels = append(cancels, ecs.OnAdd(r.w, func(_ ecs.Entity, b *boxed, _ *ecs.Commands) { b.P = held }))
				cancels[len(cancels)-1]()
			}
			return cancels
		},
		"SpawnFunc that panics": func(r *rig[boxed], h *hold) any {
			for range 10 {
				_ = wantPanic(r.T, func() {
					r.pair.SpawnFunc(1, func(_ int, _ ecs.Entity, p *pair[boxed]) { p.Value.P = h.load(); panic(failure) })
				}, "failure")
			}
			return nil
		},
		"bulk removal": func(r *rig[boxed], h *hold) any {
			fill(r, h)
			return r.value.RemoveAll(ecs.NewQuery(r.w))
		},
		"bulk removal into a table with rows": func(r *rig[boxed], h *hold) any {
			r.value.Remove(fill(r, h)[0])
			return r.value.RemoveAll(ecs.NewQuery(r.w))
		},
		"sorting": func(r *rig[boxed], h *hold) any {
			fill(r, h)
			col, n := ecs.Read[boxed](ecs.NewQuery(r.w)), 0
			ecs.Sort(col, func(*boxed) int { n--; return n })
			// Safety: nothing writes to a cargo.
			for range ecs.Sorted(col, func(b *boxed) string { return unsafe.String(&b.P[0], 1) }) {
			}
			r.w.Reset()
			return nil
		},
		"tracker": func(r *rig[boxed], h *hold) any {
			es, tracker := fill(r, h), ecs.NewTracker[boxed](r.w)
			drained(tracker)
			r.value.Set(es[0], boxed{})
			r.beta.Remove(es[1])
			drained(tracker)
			r.w.Reset()
			h.wantKept(r.T, 9) // they are still to be reported
			drained(tracker)
			return tracker
		},
		"tracker whose loop panics": func(r *rig[boxed], h *hold) any {
			fill(r, h)
			tracker := ecs.NewTracker[boxed](r.w)
			drained(tracker)
			r.w.Reset()
			for range 10 {
				_ = wantPanic(r.T, func() { tracker.Changes()(func(ecs.Change[boxed]) bool { panic(failure) }) }, "failure")
			}
			return tracker
		},
		"restoring": func(r *rig[boxed], h *hold) any {
			var empty ecs.Snapshot
			must(r.T, r.w.Snapshot(&empty))
			fill(r, h)
			return r.w.Restore(&empty)
		},
		"loading": func(r *rig[boxed], h *hold) any {
			var empty bytes.Buffer
			must(r.T, r.w.Save(&empty))
			fill(r, h)
			return r.w.Load(&empty)
		},
		"snapshot that is taken again": func(r *rig[boxed], h *hold) any {
			type label string
			var snapshot ecs.Snapshot
			for range 10 {
				// Safety: nothing writes to a cargo.
				ecs.ComponentOf[label](r.w).Set(r.w.Spawn(), label(unsafe.String(&h.load()[0], 1)))
			}
			must(r.T, r.w.Snapshot(&snapshot))
			r.w.Reset()
			must(r.T, r.w.Snapshot(&snapshot))
			return &snapshot
		},
		"inbox": func(r *rig[boxed], h *hold) any {
			in := ecs.NewInbox[boxed](r.w, 3)
			for range 10 {
				ecs.EventsOf[boxed](r.w).Send(boxed{h.load()})
			}
			h.wantKept(r.T, 3)
			for range in.Read() {
			}
			return in
		},
		"dropped inbox": func(r *rig[boxed], h *hold) any {
			in := ecs.NewInbox[boxed](r.w, 10)
			for range 10 {
				ecs.EventsOf[boxed](r.w).Send(boxed{h.load()})
			}
			return in.Len()
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachSize(t, func(r *rig[boxed]) {
				var h hold
				alive := run(r, &h)
				wantEqual(r.T, "objects made", len(h), 10)
				h.wantKept(r.T, 0)
				runtime.KeepAlive(alive)
				runtime.KeepAlive(r)
			})
		})
	}
}
