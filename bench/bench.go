// Package bench compares ways of storing entities on the same workloads. It is
// the ecsbench command as functions: [Run], [Sweep], [Profile], [Compare] and
// [List] each do what the command of that name does, and write to an io.Writer
// what it prints. The manual is docs/ecsbench.md.
//
// The zero value of an option is its default, unless its comment says otherwise.
// A measurement uses the whole process: do nothing else while one runs.
package bench

import (
	"errors"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

var (
	// ErrInput matches, through errors.Is, an error that the user can correct: an
	// unknown name, a bad number or file, or a run too large for the machine.
	ErrInput = usage.Err
	// ErrRegression matches the error of a [Compare] that found a slowdown past its threshold.
	ErrRegression = errors.New("regression")
)

// Selection says what to measure. Names are matched in any letter case, and
// "all" stands for every workload or strategy.
type Selection struct {
	// Workloads names built-in workloads. Without them or a scenario, each command has its own default.
	Workloads []string
	// Scenario is the path of a TOML file that describes a simulation.
	Scenario string
	// Scenarios are the paths of more such files. All are timed in the same rounds, and compared.
	Scenarios []string
	// Strategies defaults to all. One named twice competes with itself.
	Strategies []string
	// Entities defaults to what the scenario asks for, or else 16,000.
	Entities []int
	// Workers is how many goroutines a parallel strategy may use. The default is 1.
	Workers []int
	// Seed decides every value and event. Zero is a seed like any other.
	Seed uint64
	// NoFusion makes every strategy finish each system before it starts the next.
	NoFusion bool
}

// ParseCount reads a positive whole number written as 1000, 16k, 1M, 1e6 or 1_000_000.
func ParseCount(text string) (int, error) {
	n, err := count.Parse(text)
	if err != nil {
		return 0, usage.Errorf("%w", err)
	}
	return n, nil
}
