package growth_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/internal/growth"
)

// A trial is some operations, on an input that has a size.
type trial struct {
	name  string
	bound bound
	size  int
	// prepare builds an input of size n, and returns what is measured.
	prepare func(n int) (run func())
}

// A bound is how many times the work and the allocated bytes may grow with ten
// times the size.
type bound struct {
	name        string
	work, bytes float64
	warm        bool // run is called once before it is measured
}

var (
	constant = bound{"constant", 1.5, 1.5, true}
	// Linear has room for sorting, and for a buffer that has just doubled.
	linear = bound{"linear", 16, 25, false}
	// A trial that is quadratic says why it must be.
	quadratic = bound{"quadratic", 150, 250, false}
)

// These much may come on top of any bound.
const spareWork, spareBytes = 100, 16 << 10

// unmeasured gives the reason for each public operation that no trial calls.
var unmeasured = map[string]string{}

type cost struct{ work, bytes float64 }

// measure returns the cost of the trial at size n, and adds the operations that it called to called.
func (tr trial) measure(n int, called map[string]bool) cost {
	run := tr.prepare(n)
	if tr.bound.warm {
		run()
	}
	var before, after runtime.MemStats
	growth.Take()
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	done, names := growth.Take()
	for _, name := range names {
		called[name] = true
	}
	return cost{float64(done), float64(after.TotalAlloc - before.TotalAlloc)}
}

func TestCostGrowsInProportion(t *testing.T) {
	const variable = "COLONNADE_TEST_COUNTING"
	filter := flag.Lookup("test.run").Value.String()
	if os.Getenv(variable) == "" {
		if testing.Short() {
			t.Skip("builds the library again, with counters")
		}
		child := exec.CommandContext(t.Context(), "go", "test", "-overlay", writeOverlay(t), "-vet=off", "-count=1",
			"-timeout=3m", fmt.Sprint("-v=", testing.Verbose()), "-run", filter, ".")
		child.Env = append(os.Environ(), variable+"=1")
		out, err := child.CombinedOutput()
		if t.Logf("%s", out); err != nil {
			t.Fatal(err)
		}
		return
	}
	called := map[string]bool{}
	for _, tr := range slices.Concat(entityTrials, tableTrials, sideTrials, checkpointTrials, sceneTrials, schedulerTrials, scheduleTrials, gridTrials, edgeTrials, toggledTrials, chanceTrials) {
		t.Run(tr.name, func(t *testing.T) {
			small, large := tr.measure(tr.size, called), tr.measure(10*tr.size, called)
			t.Logf("from size %d: work %.0f × %.1f, bytes %.0f × %.1f", tr.size, small.work, large.work/small.work, small.bytes, large.bytes/max(small.bytes, 1))
			if small.work == 0 {
				t.Error("no work was counted")
			}
			if b := tr.bound; large.work > b.work*small.work+spareWork || large.bytes > b.bytes*small.bytes+spareBytes {
				t.Errorf("the cost is not %s: the work may grow %v times, and the bytes %v", b.name, b.work, b.bytes)
			}
		})
	}
	if !strings.Contains(filter, "/") {
		wantEveryOperation(t, called)
	}
}

// wantEveryOperation fails unless each function and method of the tested packages
// was either called or has its reason, and not both.
func wantEveryOperation(t *testing.T, called map[string]bool) {
	api, err := os.ReadFile("../../.ci/api.txt")
	must(err)
	names := regexp.MustCompile(`(?m)^(`+strings.Join(tested, "|")+`): (func|method \(\*?[A-Z]\w*\)) \w+`).FindAllString(string(api), -1)
	if len(names) == 0 {
		t.Error(".ci/api.txt lists no operation")
	}
	for _, name := range names {
		if !called[name] && unmeasured[name] == "" {
			t.Errorf("no trial measures %q: call it in one, or give the reason in unmeasured", name)
		}
	}
	for name := range unmeasured {
		if called[name] || !slices.Contains(names, name) {
			t.Errorf("%q is measured, or is gone: take it out of unmeasured", name)
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// expect panics if a trial has not done what it is meant to measure.
func expect(got, want int) {
	if got != want {
		panic(fmt.Sprintf("got %d, want %d", got, want))
	}
}
