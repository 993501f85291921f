package main

import (
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"runtime"
	"strconv"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/ecs"
)

func memoryTargets() []target {
	perEntity := func(n int, then func(*ecs.World)) func(*lab) reading {
		return func(l *lab) reading {
			n := l.size(n)
			return reading{value: heapOf(func() *ecs.World {
				w := grow(n)
				then(w)
				return w
			}) / float64(n)}
		}
	}
	keep := func(*ecs.World) {}
	return []target{
		{"memory/entity-1M", "live heap for each of 1M entities with 32 bytes of data", atMost(54, " B"), perEntity(million, keep)},
		{"memory/entity-10M", "the same at 10M", atMost(54, " B"), perEntity(10*million, keep)},
		{"memory/peak", "peak resident memory of a process that grows to 10M one by one", atMost(700, " MB"), peak},
		{"memory/world", "an empty world", atMost(4, " KB"), emptyWorld},
		{"memory/table", "a table with one entity and five components", atMost(1.5, " KB"), smallTables},
		{"memory/relations", "100,000 parents with three children each, beyond the same unlinked", atMost(20, " MB"), links},
		{"memory/compacted", "live heap for each of 1M past entities, after Compact", atMost(13, " B"), perEntity(million, func(w *ecs.World) {
			w.DespawnAll(ecs.NewQuery(w))
			w.Compact()
		})},
	}
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // The first only moves what sync.Pools hold to their victim caches.
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// heapOf returns the bytes that the result of build keeps alive.
func heapOf[T any](build func() T) float64 {
	before := liveHeap()
	kept := build()
	defer runtime.KeepAlive(kept)
	return liveHeap() - before
}

func grow(n int) *ecs.World {
	w := ecs.NewWorld()
	bundle := ecs.BundleOf[mover](w)
	for range n {
		bundle.Spawn(aMover)
	}
	return w
}

func emptyWorld(*lab) reading {
	const worlds = 1000
	return reading{value: heapOf(func() *[worlds]*ecs.World {
		var kept [worlds]*ecs.World
		for i := range kept {
			kept[i] = ecs.NewWorld()
		}
		return &kept
	}) / worlds / 1e3}
}

// smallTables gives one entity each set of five of 14 components. The tables that
// they pass through on the way exist before the heap is first measured.
func smallTables(*lab) reading {
	w := ecs.NewWorld()
	components, value := define(w, 14), reflect.ValueOf(model.Pair{})
	fill := func(size int) (entities []ecs.Entity) {
		for set := range model.Set(1) << len(components) {
			if set.Len() == size {
				e := w.Spawn()
				for c := range set.All() {
					components[c].Set(e, value)
				}
				entities = append(entities, e)
			}
		}
		return entities
	}
	fill(4)
	tables := 0
	return reading{value: heapOf(func() *ecs.World {
		tables = len(fill(5))
		return w
	}) / float64(tables) / 1e3}
}

func links(l *lab) reading {
	heap := func(linked bool) float64 {
		return heapOf(func() *forest {
			f := newForest(l.size(100_000) * family)
			f.plant(linked)
			return f
		})
	}
	return reading{value: (heap(true) - heap(false)) / 1e6}
}

// childVariable tells a copy of this program to grow a world of that many entities
// and print its own status. A peak belongs to a process, so it needs a fresh one.
const childVariable = "COLONNADE_TARGETS_GROW"

func growIfChild() {
	n, err := strconv.Atoi(os.Getenv(childVariable))
	if err != nil {
		return
	}
	w := grow(n)
	status, err := os.ReadFile("/proc/self/status")
	must(err)
	runtime.KeepAlive(w)
	fmt.Printf("%s", status)
	os.Exit(0)
}

func peak(l *lab) reading {
	if runtime.GOOS != "linux" {
		return reading{skipped: true, detail: "needs Linux"}
	}
	self, err := os.Executable()
	if err != nil {
		return reading{err: err}
	}
	child := exec.Command(self)
	child.Env = append(os.Environ(), fmt.Sprint(childVariable, "=", l.size(10*million)))
	status, err := child.Output()
	if err != nil {
		return reading{err: err}
	}
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return reading{skipped: true, detail: "the kernel does not report a peak"}
	}
	kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
	return reading{value: kibibytes * 1024 / 1e6, err: err}
}
