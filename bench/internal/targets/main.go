// Targets prints each of Colonnade's speed and memory targets beside what this
// machine measures:
//
//	go run ./bench/internal/targets [-run REGEXP] [-time DURATION] [-list]
//
// Every speed target is a ratio to a baseline in this program. The two take turns,
// and the figure is the median of the ratios of the turns. A miss is marked in the
// table; the exit status is 0 unless a row could not be measured (1) or a flag is wrong (2).
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/kernel"
)

// A target is a bound on one measured figure.
type target struct {
	name, what string
	goal       goal
	measure    func(*lab) reading
}

type goal struct {
	bound   float64
	atLeast bool
	unit    string
}

func atMost(bound float64, unit string) goal  { return goal{bound, false, unit} }
func atLeast(bound float64, unit string) goal { return goal{bound, true, unit} }

func (g goal) met(x float64) bool { return g.atLeast && x >= g.bound || !g.atLeast && x <= g.bound }

func (g goal) String() string {
	if g.atLeast {
		return fmt.Sprintf(">= %g%s", g.bound, g.unit)
	}
	return fmt.Sprintf("<= %g%s", g.bound, g.unit)
}

// A reading is a figure, with what lies behind it or, if skipped, why there is none.
type reading struct {
	value   float64
	detail  string
	skipped bool
	err     error
}

func allTargets() []target {
	return slices.Concat(loopTargets(), kernelTargets(), spaceTargets(), stepTargets(), scatterTargets(), edgeTargets(), growthTargets(), routeTargets(), toggledTargets(), featureTargets(), sortingTargets(), checkpointTargets(), assetTargets(), recordTargets(), inspectTargets(), memoryTargets())
}

func main() {
	growIfChild()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr, 1))
}

// run returns the exit status. Tests make every world shrink times smaller.
func run(args []string, stdout, stderr io.Writer, shrink int) (status int) {
	flags := flag.NewFlagSet("targets", flag.ContinueOnError)
	flags.SetOutput(stderr)
	pattern := flags.String("run", "", "measure only the targets whose name matches this `regexp`")
	budget := flags.Duration("time", 300*time.Millisecond, "the time to spend on each ratio, once it has its fewest turns")
	list := flags.Bool("list", false, "list the targets without measuring")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	targets, err := choose(*pattern)
	if flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q: choose targets with -run", flags.Arg(0))
	}
	if err != nil {
		fmt.Fprintln(stderr, "targets:", err)
		return 2
	}
	if *list {
		for _, t := range targets {
			fmt.Fprintf(stdout, "%-22s %-10s %s\n", t.name, t.goal, t.what)
		}
		return 0
	}

	const row = "%-22s %-10s %9s  %-7s %s\n"
	fmt.Fprintf(stdout, "%s %s/%s, %d cores, vec: %s, kernels: %s\n\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), vec.Path(), kernel.Path())
	fmt.Fprintf(stdout, row, "name", "target", "measured", "", "what")
	met := 0
	for _, t := range targets {
		r := t.measure(&lab{budget: *budget, shrink: shrink})
		value, verdict := fmt.Sprintf("%.2f%s", r.value, t.goal.unit), "MISSED"
		switch {
		case r.err != nil:
			value, verdict, r.detail, status = "", "FAILED", r.err.Error(), 1
		case r.skipped:
			value, verdict = "", "skipped"
		case t.goal.met(r.value):
			verdict = "met"
			met++
		}
		if r.detail != "" {
			t.what += " (" + r.detail + ")"
		}
		fmt.Fprintf(stdout, row, t.name, t.goal, value, verdict, t.what)
	}
	fmt.Fprintf(stdout, "\n%d of %d met\n", met, len(targets))
	return status
}

func choose(pattern string) ([]target, error) {
	filter, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	targets := slices.DeleteFunc(allTargets(), func(t target) bool { return !filter.MatchString(t.name) })
	if len(targets) == 0 {
		return nil, fmt.Errorf("no target matches %q: -list shows their names", pattern)
	}
	return targets, nil
}
