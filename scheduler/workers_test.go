package scheduler_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// workers returns the states of the pools' goroutines.
func workers() (states []string) {
	stacks := make([]byte, 1<<22)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "internal/base/pool.(*crew)") {
			header, _, _ := strings.Cut(stack, "\n")
			states = append(states, header)
		}
	}
	return states
}

func noWorkers(t *testing.T) {
	t.Helper()
	eventually(t, "the workers end", func() bool { runtime.GC(); return len(workers()) == 0 })
}

func TestSystemsThatDoNotConflictOverlap(t *testing.T) {
	_, s := start(t, 1, scheduler.Workers(2), scheduler.Eager())
	meet := meeting()
	s.Add("a", writing(func(ecs.Chunk, []A) { meet() }))
	s.Add("b", writing(func(ecs.Chunk, []B) { meet() }))
	s.Add("between", serial(func() {}))
	s.Add("c", serial(meet), scheduler.Overlap())
	s.Add("d", serial(meet), scheduler.Overlap())
	steps(t, s, 10)
}

func TestASlowSystemOverFewEntitiesGoesParallel(t *testing.T) {
	_, s := start(t, 2, scheduler.Workers(2))
	meet := meeting()
	s.Add("slow", writing(func(ecs.Chunk, []A) { meet(); time.Sleep(time.Millisecond) }))
	steps(t, s, 10)
}

func TestAShortStageStaysOnTheCaller(t *testing.T) {
	noWorkers(t)
	_, s := start(t, 10_000, scheduler.Workers(8), scheduler.Threshold(math.Inf(1)))
	calls := 0
	s.Add("short", writing(func(ecs.Chunk, []A) { calls++ }))
	steps(t, s, 10)
	if started := workers(); calls != 30 || len(started) > 0 {
		t.Errorf("%d calls for 30 blocks, with workers %v", calls, started)
	}
}

func TestFusedSystemsTakeTurnsOnEachTile(t *testing.T) {
	for fusion, want := range map[bool]string{true: "a4 b4 a4 b4 a2 b2 ", false: "a10 b10 "} {
		_, s := start(t, 10, scheduler.Workers(1), scheduler.Tiles(4), scheduler.Fusion(fusion))
		got := ""
		for _, name := range []string{"a", "b"} {
			s.Add(name, writing(func(c ecs.Chunk, _ []A) { got += fmt.Sprint(name, c.Len(), " ") }))
		}
		if steps(t, s, 1); got != want {
			t.Errorf("fusion %t: got %q, want %q", fusion, got, want)
		}
	}
}

func TestIdleWorkersSleepAndCloseEndsThem(t *testing.T) {
	noWorkers(t)
	_, s := start(t, 100, scheduler.Workers(4), scheduler.Eager())
	s.Add("a", writing(func(ecs.Chunk, []A) {}))
	steps(t, s, 3)
	eventually(t, "three workers sleep", func() bool { return strings.Count(fmt.Sprint(workers()), "chan receive") == 3 })
	s.Close()
	noWorkers(t)
	runtime.KeepAlive(s)
}

func TestDroppedSchedulersLeakNothingEvenWithoutClose(t *testing.T) {
	w, _ := start(t, 2)
	var last weak.Pointer[scheduler.Scheduler]
	churn := func(n int) int64 {
		for i := range n {
			s := scheduler.New(w, scheduler.Workers(2))
			s.Add("a", func(sys *scheduler.System) scheduler.Job {
				if i%10 == 0 || i < 10 { // a few stay in the world, and must not keep workers alive
					ecs.NewTracker[B](sys)
					ecs.NewInbox[B](sys, 1)
				}
				return scheduler.PerChunk(ecs.NewQuery(sys), func(ecs.Chunk) { runtime.KeepAlive(s) })
			})
			s.Add("b", writing(func(ecs.Chunk, []A) {}))
			if must(s.Step()); i%10 == 0 {
				s.Close()
			}
			if last = weak.Make(s); i%1000 == 999 {
				// The runtime never frees a goroutine's record, so bound their number.
				eventually(t, "the workers end", func() bool { runtime.GC(); return runtime.NumGoroutine() < 100 })
			}
		}
		noWorkers(t)
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := churn(1000)
	if grown := churn(choose(testing.Short(), 1000, 100_000)) - before; grown > 1<<20 || last.Value() != nil {
		t.Errorf("the heap grew by %d bytes; the last scheduler is %p", grown, last.Value())
	}
	runtime.KeepAlive(w)
}

func TestAWarmStepDoesNotAllocate(t *testing.T) {
	for name, options := range map[string][]scheduler.Option{
		"short":  {scheduler.Threshold(math.Inf(1))},
		"alone":  {scheduler.Workers(1), scheduler.Eager()},
		"spread": {scheduler.Workers(3), scheduler.Eager()},
	} {
		w, s := start(t, 300, options...)
		s.Add("draw", func(sys *scheduler.System) scheduler.Job {
			return writing(func(c ecs.Chunk, as []A) { r := sys.Rand(c.Entities()[0]); as[0].X = r.NormFloat64() })(sys)
		})
		declare(s, "fused", "write:A every")
		declare(s, "sum", "reduce read:A when")
		s.Add("toggle", func(sys *scheduler.System) scheduler.Job {
			q, cmds, ds := ecs.NewQuery(sys), sys.ChunkCommands(), ecs.ComponentOf[D](w)
			return scheduler.PerChunk(q, func(c ecs.Chunk) {
				for _, e := range c.Entities() {
					ds.SetLater(cmds.Of(c), e, D{})
					ds.RemoveLater(cmds.Of(c), e)
				}
			})
		})
		declare(s, "serial", "serial commands defer")
		// Forty steps to a run, so that timed steps and trials count too.
		if allocs := testing.AllocsPerRun(3, func() {
			for range 40 {
				must(s.Step())
			}
		}); allocs != 0 {
			t.Errorf("%s: %v allocations in 40 steps", name, allocs)
		}
	}
}

func TestWorkIsCutByCostNotByTable(t *testing.T) {
	w, s := start(t, 4000, scheduler.Workers(2), scheduler.Eager())
	for range 96 {
		kinds[0].set(w, w.Spawn(), 0)
	}
	var chunks, uneven atomic.Int32
	s.Add("a", writing(func(c ecs.Chunk, _ []A) {
		if chunks.Add(1); c.Len() > 65 {
			uneven.Add(1)
		}
	}))
	if steps(t, s, 1); chunks.Load() < 64 || chunks.Load() > 65 || uneven.Load() > 0 {
		t.Errorf("4,096 rows came in %d chunks, %d of them too long", chunks.Load(), uneven.Load())
	}
}

func TestLargeTasksBeginOnWholeCacheLines(t *testing.T) {
	_, s := start(t, 30_000, scheduler.Workers(3), scheduler.Eager())
	var ragged atomic.Int32
	s.Add("a", writing(func(c ecs.Chunk, _ []A) { ragged.Add(int32(c.Len() % 16)) }))
	if steps(t, s, 1); ragged.Load() != 0 {
		t.Errorf("%d rows are past a multiple of 16", ragged.Load())
	}
}

func TestASerialJobStaysOnTheCallerWhileWorkersAreAwake(t *testing.T) {
	_, s := start(t, 100, scheduler.Workers(4), scheduler.Eager())
	s.Add("wake", writing(func(ecs.Chunk, []A) {}))
	for i := range 20 {
		s.Add(fmt.Sprint(i), serial(func() {
			if !onCaller() {
				explode()
			}
		}))
	}
	steps(t, s, choose(testing.Short(), 10, 100))
}
