package ecs_test

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// underRace reports whether the race detector is on, which makes a sync.Pool lose items.
func underRace() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// underCoverage reports whether statements are being counted. The counters change
// what the compiler inlines, and so what escapes to the heap.
func underCoverage() bool { return testing.CoverMode() != "" }

func TestNothingAllocatesOnceWarm(t *testing.T) {
	eachSize(t, func(r *rig[alpha]) {
		w, es := r.w, numbered(r, 100)
		all, q, tagged := ecs.NewQuery(w), ecs.NewQuery(w), ecs.NewQuery(w, ecs.With[boxed]())
		a, b, optional, defaulted := ecs.Write[alpha](q), ecs.Read[beta](q), ecs.ReadOptional[boxed](q), ecs.ReadOr(q, flagged{})
		raw, dynamic := r.dynamic().Write(q), r.dynamic()
		tag, box, boxes := ecs.ComponentOf[flagged](w), ecs.ComponentOf[boxed](w), ecs.BundleOf[pair[boxed]](w)
		lookup, like := ecs.ReadLookup[alpha](w), ecs.RelationOf[likes](w)
		events, inbox, tracker := ecs.EventsOf[boxed](w), ecs.NewInbox[boxed](w, 50), ecs.NewTracker[alpha](w)
		object, value, sum := boxed{new(cargo)}, reflect.ValueOf(alpha{1}), 0
		apply := func() {
			if err := r.cmds.Apply(); err != nil {
				r.T.Fatal(err)
			}
		}
		link := func(err error) {
			if err != nil {
				r.T.Fatal(err)
			}
		}
		cases := []struct {
			name   string
			pooled bool
			run    func()
		}{
			{name: "loops", run: func() {
				for c := range q.Chunks() {
					sum += len(a.Of(c)) + len(optional.Of(c)) + len(defaulted.Of(c)) + len(raw.Bytes(c)) + len(c.Entities())
				}
				for _, v := range ecs.Each(a) {
					v.N++
				}
				for x, y := range ecs.Zip(a, b) {
					x.N += int64(y.N)
				}
				sum += q.Count()
			}},
			{name: "lookups", run: func() {
				for i := range lookup.GetAll(es) {
					sum += i
				}
				for _, e := range es {
					if w.Alive(e) && q.Matches(e) && !tag.Has(e) && dynamic.Get(e).IsValid() {
						r.value.Get(e).N += lookup.Get(e).N + int64(len(dynamic.Bytes(e)))
					}
				}
			}},
			{name: "moves", run: func() {
				for _, e := range es {
					r.value.Set(e, alpha{2})
					tag.Set(e, flagged{})
					boxes.Set(e, pair[boxed]{object, six})
					box.Remove(e)
					box.Set(e, object)
				}
				for _, e := range es {
					tag.Remove(e)
					boxes.Remove(e)
					r.beta.Set(e, six)
				}
			}},
			{name: "spawning", run: func() {
				w.Despawn(w.Spawn())
				w.Despawn(boxes.Spawn(pair[boxed]{object, six}))
			}},
			{name: "bulk calls", run: func() {
				boxes.SpawnN(50, pair[boxed]{object, six})
				boxes.SpawnFunc(50, func(_ int, _ ecs.Entity, p *pair[boxed]) { p.Value = object })
				w.DespawnAll(tagged)
				box.Set(es[0], object)
				box.SetAll(all, object)
				box.RemoveAll(all)
			}},
			{name: "commands", run: func() {
				for _, e := range es {
					box.SetLater(r.cmds, e, object)
					box.RemoveLater(r.cmds, e)
					fresh := r.cmds.Reserve()
					r.pair.SetLater(r.cmds, fresh, pair[alpha]{})
					r.parent.SetLater(r.cmds, fresh, e)
					r.cmds.Despawn(fresh)
					boxes.SpawnLater(r.cmds, pair[boxed]{object, six})
				}
				r.cmds.Call(func(*ecs.World) error { return nil })
				apply()
				w.DespawnAll(tagged)
			}},
			{name: "relations", run: func() {
				root := w.Spawn()
				for _, e := range es {
					child := w.Spawn()
					link(r.parent.Set(child, root))
					link(like.Set(e, child))
				}
				for child := range r.parent.Sources(root) {
					sum += int(targetOf(r.parent, child).Slot())
				}
				for range r.parent.TopDown() {
					sum++
				}
				w.Despawn(root)
			}},
			{name: "events", run: func() {
				for range es {
					events.Send(object)
					events.SendLater(r.cmds, object)
				}
				apply()
				for range inbox.Read() {
					sum++
				}
			}},
			{name: "trackers", run: func() {
				r.value.Get(es[0]).N++
				w.Despawn(es[1])
				es[1] = r.pair.Spawn(pair[alpha]{})
				for c := range tracker.Changes() {
					sum += int(c.Kind)
				}
			}},
			{name: "Dynamic.Set", pooled: true, run: func() {
				dynamic.Remove(es[0])
				dynamic.Set(es[0], value)
			}},
			{name: "sorting by two types of key", pooled: true, run: func() {
				ecs.Sort(a, func(*alpha) int { sum--; return sum })
				for range ecs.Sorted(a, func(v *alpha) float64 { return float64(v.N) }) {
					sum++
				}
			}},
		}
		for _, observed := range []bool{false, true} {
			if observed {
				ecs.OnAdd(w, func(e ecs.Entity, _ *boxed, c *ecs.Commands) { r.beta.SetLater(c, e, six) })
				ecs.OnRemove(w, func(_ ecs.Entity, v *boxed, c *ecs.Commands) { events.SendLater(c, *v) })
			}
			for _, c := range cases {
				for range 5 {
					c.run()
				}
				if n := testing.AllocsPerRun(10, c.run); n != 0 && !underCoverage() && !(c.pooled && underRace()) {
					r.T.Errorf("%s, with observers %t: %v allocations a run", c.name, observed, n)
				}
			}
		}
		runtime.KeepAlive(sum)
	})
}
