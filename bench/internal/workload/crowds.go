package workload

import (
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/bench/internal/crowd"
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
)

// The models of package crowd. Their time goes into pairs, so they give no rate of streaming.
var (
	flock = ruleModel{
		name: "flock", description: "N birds in 2D float32 each steer by 9 neighbours, and fly",
		rule: model.Flock, entities: 100_000, lasts: crowd.FlockSteps,
		define: func(m *model.Model) model.Set {
			m.DefineNarrow(model.Place, 2)
			m.DefineNarrow(model.Heading, 2)
			return 0
		},
		side: func(birds int) float64 { return float64(crowd.SkySide(birds)) },
		fill: func(s model.Store, birds int, r *rand.PCG) {
			side := crowd.SkySide(birds)
			for slot := range birds {
				*get[crowd.Place](s, slot, 0), *get[crowd.Heading](s, slot, 1) = crowd.NewBird(r, side)
			}
		},
	}
	liquid = ruleModel{
		name: "liquid", description: "N Lennard-Jones atoms in 3D float64 each feel 55 neighbours, in a periodic box",
		rule: model.Liquid, entities: 32_000,
		define: func(m *model.Model) model.Set {
			m.Define(model.Site, 3)
			m.Define(model.Momentum, 3)
			m.Define(model.Force, 3)
			return 0
		},
		side: func(atoms int) float64 { return crowd.NewCrystal(atoms).Side() },
		fill: func(s model.Store, atoms int, r *rand.PCG) {
			crystal := crowd.NewCrystal(atoms)
			for slot := range atoms {
				*get[crowd.Site](s, slot, 0), *get[crowd.Momentum](s, slot, 1) = crystal.Atom(slot, r)
				*get[crowd.Force](s, slot, 2) = crowd.Force{} // in a whole crystal they cancel
			}
		},
	}
)
