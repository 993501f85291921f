package bench

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/measure"
	"github.com/colonnade-ecs/colonnade/bench/internal/output"
	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/profiler"
)

// Info is what this build of the package offers.
type Info struct {
	// Version is one line: the module's version, the commit, Go's version and the SIMD path.
	Version string
	// The names that the options of the same name accept.
	Workloads, Strategies, Format, Vary, Kind []string
}

// About returns the version, and the names that the options accept.
func About() Info {
	b := measure.Build()
	return Info{
		Version:   b.Version + ", commit " + b.Commit + ", " + b.Go + ", SIMD " + b.Instructions(),
		Workloads: plan.WorkloadNames(), Strategies: plan.StrategyNames(),
		Format: slices.Clone(output.Formats), Vary: slices.Clone(plan.Axes), Kind: slices.Clone(profiler.Kinds),
	}
}
