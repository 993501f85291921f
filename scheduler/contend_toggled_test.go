package scheduler_test

import (
	"maps"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	plainScore   struct{ Sum uint64 }
	toggledScore struct {
		ecs.Toggled
		Sum uint64
	}
)

// auction has the entities with a T contend for each other, pay the winners by scatter, and
// then take turns in random order. It returns their sums, which no order of rows can change.
func auction[T any](t *testing.T, sum func(*T) *uint64, options []scheduler.Option) map[ecs.Entity]uint64 {
	w, s := start(t, 5000, options...)
	all, scores := entitiesOf(w), ecs.ComponentOf[T](w)
	for i, e := range all {
		if i%7 < 3 || i > 4000 {
			scores.Set(e, *new(T))
		}
	}
	s.Add("bid", func(sys *scheduler.System) scheduler.Job {
		pay := scheduler.NewScatter(sys, func(score *T, n uint64) { *sum(score) += n })
		return scheduler.Contend(sys, ecs.NewQuery(sys, ecs.With[T]()), func(c ecs.Chunk, prizes []ecs.Entity) {
			for i, e := range c.Entities() {
				prizes[i] = all[new(sys.Rand(e)).IntN(900)]
			}
		}, func(c ecs.Chunk, prizes []ecs.Entity) {
			for i, e := range c.Entities() {
				pay.Of(c).Send(e, prizes[i].Bits())
				pay.Of(c).Send(prizes[i], e.Bits())
			}
		})
	})
	steps(t, s, 2)
	sums := map[ecs.Entity]uint64{}
	for e, score := range scheduler.Shuffled(ecs.Read[T](ecs.NewQuery(w)), new(scheduler.NewRand(1))) {
		sums[e] = *sum(score) + uint64(len(sums))
	}
	return sums
}

func TestContestsScattersAndShufflesAreTheSameForAToggledComponent(t *testing.T) {
	want := auction(t, func(s *plainScore) *uint64 { return &s.Sum }, nil)
	for name, options := range settings(1) {
		if got := auction(t, func(s *toggledScore) *uint64 { return &s.Sum }, options); len(got) < 2000 || !maps.Equal(got, want) {
			t.Errorf("%s: the sums of %d entities differ from those of an ordinary component", name, len(got))
		}
	}
}
