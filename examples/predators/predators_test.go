package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/chart"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// booms returns the steps at which a population, having been under 70% of its
// mean, rises past 130%.
func booms(history []Census, count func(Census) int) (steps []int) {
	total, low := 0, true
	for _, c := range history {
		total += count(c)
	}
	for step, c := range history {
		percent := 100 * count(c) / max(total/len(history), 1)
		if low && percent > 130 {
			steps, low = append(steps, step), false
		}
		low = low || percent < 70
	}
	return steps
}

func TestWolvesAndSheepCycle(t *testing.T) {
	w, s := newSimulation(1)
	defer s.Close()
	populate(w, 60)
	check.OK(t, s.Run(t.Context(), 520))
	check.OK(t, w.Check())

	history := ecs.ReadResource[History](w).Censuses
	sheep := booms(history, func(c Census) int { return c.Sheep })
	wolves := booms(history, func(c Census) int { return c.Wolves })
	if len(wolves) < 4 || len(sheep) < len(wolves) {
		t.Fatalf("sheep boom at %v and wolves at %v, want four times each", sheep, wolves)
	}
	for i, step := range wolves {
		if lag := step - sheep[i]; lag < 10 || lag > 70 {
			t.Errorf("wolves boom at %v, which does not follow the sheep at %v", wolves, sheep)
		}
	}
}

func TestSameBitsHoweverItRuns(t *testing.T) {
	const want = 0x6ec80e4f1ec5628c
	for name, option := range map[string]scheduler.Option{"checked": scheduler.Checked(), "three workers": scheduler.Workers(3)} {
		w, s := newSimulation(1, option)
		populate(w, 150) // enough for the sheep to outgrow one chunk
		check.OK(t, s.Run(t.Context(), 30))
		s.Close()
		if got := w.Hash(); got != want {
			t.Errorf("%s: hash %#x, want %#x", name, got, uint64(want))
		}
	}
}

func TestCommandWritesThePlotAndTheNumbers(t *testing.T) {
	t.Chdir(t.TempDir())
	check.OK(t, run(strings.Fields("-size 30 -steps 150 -width 600"), io.Discard))
	data, err := os.ReadFile("predators.csv")
	check.OK(t, err)
	if rows := strings.Fields(string(data)); len(rows) != 151 || rows[0] != "step,grass,sheep,wolves" || !strings.HasPrefix(rows[150], "150,") {
		t.Errorf("the CSV is:\n%s", data)
	}
	img := check.PNG(t, "predators.png", 600, 300)
	if sheep, wolves := check.Near(img, chart.Blue), check.Near(img, chart.Red); min(sheep, wolves) < 200 {
		t.Errorf("the lines have %d and %d pixels", sheep, wolves)
	}
}

func TestResumeRefusesWhatItCannotContinue(t *testing.T) {
	t.Chdir(t.TempDir())
	w, s := newSimulation(7)
	defer s.Close()
	*ecs.WriteResource[Settings](w) = Settings{Size: 20, Steps: 15}
	populate(w, 20)
	check.OK(t, s.Run(t.Context(), 10))
	check.OK(t, w.SaveFile("good"))
	check.OK(t, ecs.NewWorld().SaveFile("other"))
	data, err := os.ReadFile("good")
	check.OK(t, err)
	check.OK(t, os.WriteFile("short", data[:len(data)/2], 0o666))

	for args, want := range map[string]string{
		"-resume missing":       "missing",
		"-resume short":         ecs.ErrTruncated.Error(),
		"-resume other":         "some other program",
		"-resume good -size 30": "has -size 20 -seed 7",
		"-resume good -seed 1":  "has -size 20 -seed 7",
		"-resume good -steps 9": "already at step 10",
	} {
		if err := run(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", args, err, want)
		}
	}

	var out strings.Builder
	check.OK(t, run(strings.Fields("-resume good -size 20 -width 300"), &out))
	if !strings.Contains(out.String(), "resumed at step 10\nstep 15:") {
		t.Errorf("a resume should end at the saved step, but printed:\n%s", &out)
	}
}

func TestEatingAndTheCensusAreParallel(t *testing.T) {
	_, s := newSimulation(1)
	defer s.Close()
	check.Plan(t, s, `"census": reduced on all workers`)
	check.Plan(t, s, `"sheep graze" (phase 3 of 3): on all workers`)
	check.Plan(t, s, `"wolves hunt" (phase 7 of 7): on all workers`)
}
