package checkpoint_test

import (
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
)

func TestWarmSnapshotAndRestoreDoNotAllocate(t *testing.T) {
	s := newSim(t, 16, true)
	movers, parent := ecs.BundleOf[mover](s.World), ecs.RelationOf[ecs.ChildOf](s.World)
	root := s.Spawn()
	for range 100 {
		e := movers.Spawn(mover{})
		ecs.ComponentOf[Health](s.World).Set(e, Health{})
		must(t, parent.Set(e, root))
	}
	ecs.WriteResource[Position](s.World).X = 1
	var snapshot ecs.Snapshot
	cycle := func() {
		must(t, s.Snapshot(&snapshot))
		s.Despawn(root)
		movers.Spawn(mover{})
		must(t, s.Restore(&snapshot))
	}
	cycle()
	// Counting statements changes what escapes.
	if n := testing.AllocsPerRun(10, cycle); n != 0 && testing.CoverMode() == "" || s.Len() != 101 {
		t.Errorf("%v allocations, %d entities", n, s.Len())
	}
}

func TestSaveStreamsAndLoadCopiesOnce(t *testing.T) {
	const n, perEntity = 200_000, 48 // two components, the handle and the slot
	w := ecs.NewWorld()
	ecs.BundleOf[mover](w).SpawnN(n, mover{})
	if used := allocated(func() { must(t, w.Save(io.Discard)) }); used > 512<<10 {
		t.Errorf("Save allocated %d bytes", used)
	}
	data := saved(t, w)
	if used := allocated(func() { must(t, w.Load(bytes.NewReader(data))) }); used > n*perEntity*11/10 {
		t.Errorf("Load allocated %d bytes for each entity", used/n)
	}
}

// A Label shares its bytes with a snapshot, since strings do not change.
type Label struct{ Text string }

func newLabel() (Label, weak.Pointer[byte]) {
	text := strings.Repeat("x", 1<<12)
	// Safety: the pointer is only watched, never read or written.
	return Label{text}, weak.Make(unsafe.StringData(text))
}

// labelled returns a world with a label as a component, a resource and an event.
func labelled(t *testing.T) (w *ecs.World, drop func(), alive func() int) {
	w, inbox := inboxWorld[Label](t, 1)
	var watched [3]weak.Pointer[byte]
	var labels [3]Label
	for i := range labels {
		labels[i], watched[i] = newLabel()
	}
	ecs.ComponentOf[Label](w).Set(w.Spawn(), labels[0])
	*ecs.WriteResource[Label](w) = labels[1]
	ecs.EventsOf[Label](w).Send(labels[2])
	drop = func() {
		w.Reset()
		*ecs.WriteResource[Label](w) = Label{}
		for range inbox.Read() {
		}
	}
	return w, drop, func() (n int) {
		runtime.GC()
		for _, p := range watched {
			if p.Value() != nil {
				n++
			}
		}
		runtime.KeepAlive(w)
		return n
	}
}

func TestCollectorFreesWhatASnapshotNoLongerHolds(t *testing.T) {
	for _, sameWorld := range []bool{true, false} {
		w, drop, alive := labelled(t)
		var snapshot ecs.Snapshot
		must(t, w.Snapshot(&snapshot))
		if drop(); alive() != 3 {
			t.Fatal("the snapshot lost a value")
		}
		if !sameWorld {
			w = ecs.NewWorld()
		}
		if must(t, w.Snapshot(&snapshot)); alive() != 0 {
			t.Errorf("%d values are still held", alive())
		}
		runtime.KeepAlive(&snapshot)
	}
}

func TestCollectorFreesWhatLoadingReplaces(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		w, _, alive := labelled(t)
		w.Hash()
		if must(t, via(t, ecs.NewWorld())(w)); alive() != 0 {
			t.Errorf("%d values are still held", alive())
		}
	})
}

func TestCollectorFreesAWorldThatOnlyASnapshotOutlives(t *testing.T) {
	w, e := worldWith(Position{})
	world, row := weak.Make(w), weak.Make(ecs.ComponentOf[Bag](w).Set(e, Bag{}))
	must(t, ecs.RelationOf[Likes](w).Set(e, e))
	into := viaSnapshot(t, w)
	if runtime.GC(); world.Value() != nil || row.Value() != nil {
		t.Error("the snapshot keeps its world alive")
	}
	must(t, into(ecs.NewWorld()))
}

func TestCollectorKeepsLoadedValuesIntact(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		from, w := startedSim(t, 3, 12), newSim(t, 5, false)
		into := via(t, from.World)
		for range 3 {
			runtime.GC()
			must(t, into(w.World))
			runtime.GC()
			wantSame(t, from.World, w.World)
			w.run(t, 2)
		}
	})
}
