package growth_test

import (
	"context"
	"io"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// alarms returns a world in which n events are on their way, each due in a step of its own.
func alarms(n int) (*sample, *scheduler.Scheduler, ecs.Events[alarm]) {
	w := populated(2)
	s, events := schedulerOf(w), ecs.EventsOf[alarm](w.World)
	for i := range n {
		events.After(100 + i).Send(alarm{})
	}
	return w, s, events
}

var scheduleTrials = []trial{
	{"many groups", linear, 100, func(n int) func() {
		w := populated(2)
		return func() {
			s := schedulerOf(w, scheduler.Named("fixed"))
			all := s.Group("all")
			for i := range n {
				in := s.Group(name(-1-i), all, scheduler.Repeat(2), scheduler.Upon(func() bool { return true }))
				s.Add(name(i), func(sys *scheduler.System) scheduler.Job {
					return scheduler.Serial(func() error {
						expect(int(sys.Steps()/2), 0)
						return nil
					})
				}, in, scheduler.After(name(n-1-i/2*2)+" first"))
				s.Add(name(i)+" first", overlaps, scheduler.Before("all"))
			}
			must(s.Run(context.Background(), 2))
			for i := range n {
				expect(int(s.Status(name(i)).Steps), 2)
				s.Remove(name(i))
			}
			must(s.Step())
			must(w.Save(io.Discard))
			s.Close()
		}
	}},
	{"many groups that are not saved, and a snapshot beside them", linear, 100, func(n int) func() {
		return func() {
			w := populated(2)
			s := schedulerOf(w, scheduler.Named("frame"), scheduler.NotSaved())
			for i := range n {
				s.Add(name(i), overlaps, s.Group(name(-1-i)))
			}
			must(s.Step())
			var snapshot ecs.Snapshot
			must(w.Snapshot(&snapshot))
			must(w.Restore(&snapshot))
		}
	}},
	{"one event among many on their way", constant, 1000, func(n int) func() {
		w, s, events := alarms(n)
		inbox := ecs.NewInbox[alarm](w.World, 1)
		return func() {
			events.After(1).Send(alarm{})
			must(s.Step())
			expect(inbox.Len(), 1)
		}
	}},
	{"saving events on their way", linear, 1000, func(n int) func() {
		w, _, _ := alarms(n)
		return func() {
			var snapshot ecs.Snapshot
			must(w.Snapshot(&snapshot))
			must(w.Restore(&snapshot))
			must(w.ExportJSON(io.Discard))
			w.Compact()
		}
	}},
}
