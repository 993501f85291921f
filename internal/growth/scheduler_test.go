package growth_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The trials use one worker, since others would add the work of waiting, which varies.
func schedulerOf(s *sample, options ...scheduler.Option) *scheduler.Scheduler {
	return scheduler.New(s.World, append(options, scheduler.Workers(1), scheduler.Fusion(true), scheduler.Labels(context.Background()))...)
}

func idle() error { return nil }

// moves writes the position of each body, from random numbers.
func moves(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	positions := ecs.Write[position](q)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		for i, e := range c.Entities() {
			r, same := sys.Rand(e), sys.Streams().Of(e)
			positions.Of(c)[i] = position{r.Float64() + r.NormFloat64(), float64(same.IntN(9)) + float64(same.Uint64()%2)}
		}
	})
}

// labels records a command for each body.
func labels(sys *scheduler.System) scheduler.Job {
	q, buffers, component := ecs.NewQuery(sys), sys.ChunkCommands(), ecs.ComponentOf[label](sys)
	return scheduler.PerChunk(q, func(c ecs.Chunk) {
		for _, e := range c.Entities() {
			component.SetLater(buffers.Of(c), e, label{})
		}
	})
}

// counts goes over the bodies in three phases.
func counts(sys *scheduler.System) scheduler.Job {
	q, total := ecs.NewQuery(sys), 0
	ecs.Read[health](q)
	return scheduler.Phases(
		scheduler.Reduce(q, 0, ecs.Chunk.Len, func(a, b int) int { return a + b }, func(n int) { total = n }),
		scheduler.PerRange(func() int { return total }, func(int, int) {}),
		scheduler.Serial(func() error {
			sys.Commands().Call(func(*ecs.World) error { return nil })
			return nil
		}))
}

// watches reads a tracker and an inbox.
func watches(sys *scheduler.System) scheduler.Job {
	tracker, inbox := ecs.NewTracker[position](sys), ecs.NewInbox[alarm](sys, 1)
	return scheduler.Serial(func() error {
		read(tracker, -1)
		expect(inbox.Len(), 0)
		return nil
	})
}

// sends has each body send to itself and to one cell, and ask for a prize.
func sends(sys *scheduler.System) scheduler.Job {
	q := ecs.NewQuery(sys)
	toBodies := scheduler.NewScatter(sys, func(h *health, n int) { h.N += n })
	toCells := scheduler.NewCellScatter(sys, func(r *[8]int) []int { return r[:] }, func(cell *int, n int) { *cell += n })
	return scheduler.Contend(sys, q, func(c ecs.Chunk, prizes []int) {
		for i, e := range c.Entities() {
			toBodies.Of(c).Send(e, 1)
			toCells.Of(c).Send(i%8, 1)
			prizes[i] = int(e.Slot()) % (1 + i)
		}
	}, func(ecs.Chunk, []int) {})
}

func overlaps(*scheduler.System) scheduler.Job { return scheduler.Serial(idle) }

func name(i int) string { return fmt.Sprint("system", i) }

// stepping returns a trial that steps one system of each kind over a world.
func stepping(title string, size int, build func(int) *sample, options ...scheduler.Option) trial {
	return trial{title, linear, size, func(n int) func() {
		s := schedulerOf(build(n), options...)
		for i, setup := range []func(*scheduler.System) scheduler.Job{moves, labels, counts, watches} {
			s.Add(name(i), setup)
		}
		return func() {
			s.Add("sends", sends)
			s.Add("folds", counts, scheduler.FoldRows(16))
			must(s.Run(context.Background(), 2))
			s.Close()
		}
	}}
}

// crowding returns a trial of the whole life of a scheduler with many systems alike.
func crowding(title string, setup func(*scheduler.System) scheduler.Job, optionsOf func(i, n int) []scheduler.SystemOption, options ...scheduler.Option) trial {
	return trial{"many systems " + title, linear, 200, func(n int) func() {
		w := populated(2)
		return func() {
			s := schedulerOf(w, options...)
			for i := range n {
				s.Add(name(i), setup, optionsOf(i, n)...)
			}
			must(s.Step())
			for i := 0; i < n; i += 2 {
				s.Pause(name(i))
			}
			must(s.Step())
			s.Resume(name(0))
			_, err := s.Plan()
			must(err)
			expect(len(s.Stats()), n)
			s.Close()
		}
	}}
}

// widening returns a trial of two systems that each have many columns.
func widening(title string, options ...scheduler.Option) trial {
	return trial{title, linear, 200, func(n int) func() {
		w, kinds := laden(n)
		return func() {
			s := schedulerOf(w, options...)
			for i := range 2 {
				s.Add(name(i), func(sys *scheduler.System) scheduler.Job {
					q, other := ecs.NewQuery(sys), ecs.NewQuery(sys)
					for _, kind := range kinds[i*n/4:][:n/4] {
						kind.Write(q)
					}
					for _, kind := range kinds[n/2:] {
						kind.Read(other)
					}
					return scheduler.PerChunk(q, func(ecs.Chunk) {})
				})
			}
			must(s.Step())
			_, err := s.Plan()
			must(err)
			s.Close()
		}
	}}
}

func plainly(int, int) []scheduler.SystemOption { return nil }

var schedulerTrials = []trial{
	stepping("steps over many entities", 2000, populated),
	stepping("steps over many tables", 100, scattered),
	stepping("checked steps over many entities", 2000, populated, scheduler.Checked()),

	crowding("that fuse", moves, plainly),
	crowding("that record", labels, plainly),
	crowding("that defer commands", labels, func(int, int) []scheduler.SystemOption {
		return []scheduler.SystemOption{scheduler.DeferCommands()}
	}),
	crowding("with phases", counts, plainly),
	crowding("that scatter", sends, plainly),
	crowding("with trackers", watches, plainly),
	crowding("that overlap", overlaps, func(int, int) []scheduler.SystemOption { return []scheduler.SystemOption{scheduler.Overlap()} }),
	crowding("with conditions", moves, func(i, _ int) []scheduler.SystemOption {
		return [][]scheduler.SystemOption{{scheduler.Every(2)}, {scheduler.Startup()}, {scheduler.When(func() bool { return true })}}[i%3]
	}),
	crowding("each before the last", moves, func(i, _ int) []scheduler.SystemOption {
		if i == 0 {
			return nil
		}
		return []scheduler.SystemOption{scheduler.Before(name(i - 1))}
	}),
	crowding("each after the next", moves, func(i, n int) []scheduler.SystemOption {
		if i == n-1 {
			return nil
		}
		return []scheduler.SystemOption{scheduler.After(name(i + 1))}
	}),
	{"many checked systems", linear, 100, func(n int) func() {
		w := populated(2)
		return func() {
			s := schedulerOf(w, scheduler.Checked())
			for i := range n {
				s.Add(name(i), watches, scheduler.Overlap())
			}
			must(s.Step())
			s.Close()
		}
	}},
	widening("systems of many handles"),
	widening("checked systems of many handles", scheduler.Checked()),
	{"many steps", linear, 300, func(n int) func() {
		w := populated(2)
		s := schedulerOf(w)
		s.Add("moves", moves)
		return func() {
			s.Share()
			must(s.RunUntil(context.Background(), func() bool { return w.Steps() == uint64(n) }))
			clock := scheduler.NewClock(s, time.Second, 1)
			for range n {
				_, err := clock.Advance(time.Second)
				must(errors.Join(err, s.Between(context.Background(), func() { _ = clock.Fraction() })))
			}
			s.Close()
		}
	}},
	{"a step that fails among many systems", linear, 200, func(n int) func() {
		s, cause := schedulerOf(populated(2)), errors.New("it fails")
		for i := range n {
			s.Add(name(i), labels, scheduler.DeferCommands())
		}
		s.Add("fails", func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return cause }) })
		return func() {
			if err := s.Step(); !errors.Is(err, cause) || err.Error() == "" {
				panic(err)
			}
			s.Close()
		}
	}},
}
