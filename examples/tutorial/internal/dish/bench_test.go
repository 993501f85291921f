package dish

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/scheduler"
)

func BenchmarkPlain(b *testing.B)    { timeSteps(b, addPlain) }
func BenchmarkCompiled(b *testing.B) { timeSteps(b, AddCompiled) }

func addPlain(s *scheduler.Scheduler) {
	s.Add("swim", Swim)
	s.Add("look", Look)
	s.Add("live", Live)
}

func timeSteps(b *testing.B, addSystems func(*scheduler.Scheduler)) {
	s := scheduler.New(New(100, 0.15, 1))
	defer s.Close()
	addSystems(s)
	for b.Loop() {
		if err := s.Step(); err != nil {
			b.Fatal(err)
		}
	}
}
