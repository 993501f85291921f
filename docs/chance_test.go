package docs

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type Wealth int

func Example_chance() {
	w := ecs.NewWorld(ecs.Seed(1))
	r := scheduler.NewRand(w.Seed())
	ecs.ComponentOf[Wealth](w).Bundle().SpawnFunc(100, func(_ int, _ ecs.Entity, wealth *Wealth) {
		*wealth = Wealth(r.Poisson(20))
	})

	s := scheduler.New(w)
	defer s.Close()
	s.Add("share", func(sys *scheduler.System) scheduler.Job {
		people := ecs.Write[Wealth](ecs.NewQuery(sys))
		return scheduler.Serial(func() error {
			r, left := sys.Rand(ecs.Entity{}), 50
			for _, wealth := range scheduler.Shuffled(people, &r) {
				taken := r.Binomial(left, 0.1) // who comes first gets most
				*wealth, left = *wealth+Wealth(taken), left-taken
			}
			return nil
		})
	})

	var burntIn ecs.Snapshot
	if err := w.Snapshot(&burntIn); err != nil {
		panic(err)
	}
	ends := map[uint64]bool{}
	for replicate := range uint64(3) {
		if err := w.Restore(&burntIn); err != nil {
			panic(err)
		}
		w.Reseed(100 + replicate)
		if err := s.Step(); err != nil {
			panic(err)
		}
		w.Reseed(0) // the hash holds the seed, and only the wealth is to be compared
		ends[w.Hash()] = true
	}
	fmt.Println(len(ends), "different ends")
	// Output: 3 different ends
}
