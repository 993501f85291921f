package main

import (
	"encoding/csv"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/examples/internal/chart"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// If an agent recovers in a day, having infected half of its 4 contacts, the equation is the
// classical z = 1 − exp(−2z), whose root is 0.796812.
func TestTheoryHasTheClassicalRoot(t *testing.T) {
	got := expectedSize(Parameters{Beta: math.Ln2, Recovery: 1, Contacts: 4, Initial: 1e-12})
	if math.Abs(got-0.796812) > 1e-6 {
		t.Errorf("got %v", got)
	}
}

func TestFinalSizeAgreesWithTheory(t *testing.T) {
	dir := t.TempDir()
	agents, tolerance := "8000", 0.015
	if testing.Short() {
		agents, tolerance = "1500", 0.04
	}
	var errors strings.Builder
	args := []string{"-agents", agents, "-beta", "0.02,0.1,0.2", "-replicates", "4", "-out", dir}
	if status := epidemic.Command(t.Context(), args, io.Discard, &errors); status != 0 {
		t.Fatalf("status %d: %s", status, &errors)
	}
	file, err := os.Open(filepath.Join(dir, "summary.csv"))
	check.OK(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	check.OK(t, err)
	if len(rows) != 4 || rows[0][1] != "beta" || rows[0][7] != "final_size_mean" {
		t.Fatalf("the summary is %q", rows)
	}
	for _, row := range rows[1:] {
		p := epidemic.Defaults
		p.Beta, _ = strconv.ParseFloat(row[1], 64)
		got, _ := strconv.ParseFloat(row[7], 64)
		if want := expectedSize(p); !(math.Abs(got-want) < min(tolerance, want/2)) {
			t.Errorf("beta %v: the final size is %.4f, and theory says %.4f", p.Beta, got, want)
		}
	}
	img := check.PNG(t, filepath.Join(dir, "epidemic.png"), 1200, 700)
	if dots, line := check.Near(img, chart.Green), check.Near(img, chart.Grey); dots < 60 || line < 2000 {
		t.Errorf("the plot has %d pixels of dots and %d of theory", dots, line)
	}
}

func TestARunIsTheSameOnAnyWorkersAndDeclaresItsAccess(t *testing.T) {
	p := epidemic.Defaults
	p.Agents = 1000
	for _, option := range []scheduler.Option{scheduler.Workers(1), scheduler.Workers(4), scheduler.Checked()} {
		got, err := simulateWith(p, 7, option)
		check.OK(t, err)
		if want := (Results{FinalSize: 0.644, Peak: 0.106, Days: 38}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestImpossibleParametersAreRefused(t *testing.T) {
	for _, flag := range []string{"-agents=0", "-beta=-0.1", "-recovery=0", "-contacts=1e9", "-initial=2"} {
		var errors strings.Builder
		status := epidemic.Command(t.Context(), []string{flag, "-out", t.TempDir()}, io.Discard, &errors)
		if status != 2 || !strings.Contains(errors.String(), "must be") {
			t.Errorf("%s: status %d: %s", flag, status, &errors)
		}
	}
}
