package scheduler_test

import (
	"fmt"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// BenchmarkGroups steps ten empty systems, with and without a group around each.
func BenchmarkGroups(b *testing.B) {
	for _, grouped := range []bool{false, true} {
		b.Run(fmt.Sprint("grouped=", grouped), func(b *testing.B) {
			_, s := start(b, 0)
			for i := range 10 {
				var options []scheduler.SystemOption
				if grouped {
					options = append(options, s.Group(fmt.Sprint("group ", i)))
				}
				s.Add(fmt.Sprint(i), serial(func() {}), options...)
			}
			for b.Loop() {
				must(s.Step())
			}
		})
	}
}

// BenchmarkTimedEvents sends 100 events in each step, and so receives as many.
func BenchmarkTimedEvents(b *testing.B) {
	for _, longest := range []int{0, 20, 2000} {
		b.Run(fmt.Sprint("waiting=", 50*longest), func(b *testing.B) {
			w, s := start(b, 0)
			events, inbox := ecs.EventsOf[A](w), ecs.NewInbox[A](w, 1000)
			step := func() {
				for i := range 100 {
					events.After((i*longest + 99) / 100).Send(A{})
				}
				must(s.Step())
				for a := range inbox.Read() {
					_ = a
				}
			}
			for range longest {
				step()
			}
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(100*b.N), "ns/event")
		})
	}
}
