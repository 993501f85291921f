package bench

import (
	"fmt"
	"io"
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/compare"
	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

// CompareOptions are the options of [Compare].
type CompareOptions struct {
	// Old and New are the paths of results: JSON from [Run] or [Sweep], or the
	// output of go test -bench. One of them may be "-" for standard input.
	Old, New string
	// Threshold is the slowdown to allow, in percent. Zero allows none.
	Threshold float64
	// Warnings, if not nil, gets a line for each reason to doubt the comparison.
	Warnings io.Writer
}

// Compare writes the change in each benchmark that two files share. It returns
// [ErrRegression] if one is slower by more than the threshold, and the change
// is significant or has too few samples to be tested.
func Compare(w io.Writer, o CompareOptions) error {
	if !(o.Threshold >= 0) || math.IsInf(o.Threshold, 0) {
		return usage.Errorf("the threshold must be a percentage of 0 or more, not %v", o.Threshold)
	}
	c, err := compare.Paths(o.Old, o.New, o.Threshold/100)
	if err != nil {
		return usage.Errorf("%w", err)
	}
	if o.Warnings != nil {
		for _, warning := range c.Warnings {
			fmt.Fprintln(o.Warnings, "warning:", render.Plain(warning))
		}
	}
	if err := c.Write(w); err != nil {
		return err
	}
	if c.Regressions > 0 {
		return fmt.Errorf("%w: %d slower by more than %v%%", ErrRegression, c.Regressions, o.Threshold)
	}
	return nil
}
