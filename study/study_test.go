package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestResultsHaveARowForEachRunThatReadsBackExactly(t *testing.T) {
	y := newToy(t)
	var reported []Row[toyParameters, toyResults]
	y.Report = func(dir string, rows []Row[toyParameters, toyResults]) error {
		reported = rows
		_, err := os.Stat(filepath.Join(dir, "results.csv"))
		return err
	}
	y.do(0, 24, grid)
	mentions(t, y.file("results.csv"), "agents,beta,label,replicate,seed,size,small,count,won,note,error\n1,0.25,\"plain\",1,", `"'=1+1"`)
	rows, seeds := y.table("results.csv"), map[uint64]bool{}
	for i, row := range rows {
		p := toyParameters{1 + i/8, []float64{0.25, 0.5}[i/4%2], "plain"}
		seed, _ := strconv.ParseUint(row["seed"], 10, 64)
		seeds[seed] = true
		size, _ := strconv.ParseFloat(row["size"], 64)
		small, _ := strconv.ParseFloat(row["small"], 32)
		count, _ := strconv.ParseUint(row["count"], 10, 64)
		got := toyResults{size, float32(small), count, row["won"] == "true", tabular.PlainText(row["note"])}
		want, _ := toyRun(p, seed)
		if got != want || row["agents"]+" "+row["beta"]+" "+row["replicate"] != fmt.Sprint(p.Agents, p.Beta, 1+i%4) {
			t.Errorf("row %d is %v, want %v and %v", i, row, p, want)
		}
		if want := (Row[toyParameters, toyResults]{p, 1 + i%4, seed, want, nil}); reported[i] != want {
			t.Errorf("Report got %v, want %v", reported[i], want)
		}
	}
	if len(rows) != 24 || len(seeds) != 24 {
		t.Errorf("%d rows with %d seeds", len(rows), len(seeds))
	}

	y.Report = func(string, []Row[toyParameters, toyResults]) error { return errors.New("no ink") }
	mentions(t, y.do(1, 0, grid), "the report failed: no ink")
}

func TestRunsOverlapOnSeveralWorkers(t *testing.T) {
	y := newToy(t)
	var all sync.WaitGroup
	all.Add(3)
	y.before = func(toyParameters, uint64) error {
		all.Done()
		all.Wait()
		return nil
	}
	y.do(0, 3, "-replicates 3 -workers 3")
	y.matches("-replicates 3")
}

// The wanted seed is from the manual's recipe:
// printf '7\n2\nagents\t3\nbeta\t0.5\nlabel\tplain\n' | sha256sum | cut -c-12
func TestASeedFollowsFromTheValuesAndNotTheirSpellingOrPlace(t *testing.T) {
	const want = 0x06c8fd6ceb3e
	file := write(t, filepath.Join(t.TempDir(), "d.csv"), "Beta; Agents\n0,25;9\n0,50;3,0\n")
	for _, args := range [][]string{{"-agents", "3"}, {"-beta", "0.1,5e-1", "-agents", "1..3"}, {"-beta", "0.1..0.5:0.1", "-agents", "3"}, {"-design", file}} {
		y := newToy(t)
		y.do(0, -1, "-seed 7 -replicates 2", args...)
		rows := y.table("results.csv")
		if got := rows[len(rows)-1]["seed"]; got != fmt.Sprint(uint64(want)) {
			t.Errorf("%q: the last seed is %s, want %d", args, got, uint64(want))
		}
	}
}

func TestShardsOfAnyCountAddUpToTheSameBytes(t *testing.T) {
	y := newToy(t)
	mentions(t, y.do(0, 8, grid+"-shard 1/3 -workers 3"), "the others have 16 runs left")
	y.lacks("results.csv")
	y.do(0, 0, grid+"-shard 1/3")
	y.do(0, 0, grid+"-shard 30/40")
	y.do(0, 8, grid+"-shard 0/2")

	mentions(t, y.do(1, 0, "-gather"), "lacks 8 of its 24 runs")
	mentions(t, y.do(1, 0, "-gather -finish 7"), "lacks 8")
	y.lacks("results.csv")
	if n := len(y.table("partial.csv")); n != 16 {
		t.Errorf("partial.csv has %d rows", n)
	}

	y.do(0, 8, grid+"-shard 1/2") // the last shard gathers
	y.matches(grid)
	y.lacks("partial.csv")
}

func TestTwoProcessesOnOneShardSpoilNothing(t *testing.T) {
	for _, steady := range []bool{true, false} {
		first, second := newToy(t), newToy(t)
		second.dir = first.dir
		if !steady {
			second.Run = func(toyParameters, uint64) (toyResults, error) { return toyResults{}, nil }
		}
		var once sync.Once
		first.before = func(toyParameters, uint64) error {
			once.Do(func() { second.do(0, -1, grid) })
			return nil
		}
		printed := first.do(0, 24, grid+"-workers 1")
		if warned := strings.Contains(printed, "done twice, with different results"); warned == steady {
			t.Errorf("steady is %v, and it printed:\n%s", steady, printed)
		}
		if steady {
			first.matches(grid)
		}
	}
}

func TestATaskFindsItsShardInTheEnvironment(t *testing.T) {
	slurm := func(y *toy, status, runs int, more string, id, count, least, greatest, step int) string {
		t.Helper()
		for name, value := range map[string]int{"ID": id, "COUNT": count, "MIN": least, "MAX": greatest, "STEP": step} {
			t.Setenv("SLURM_ARRAY_TASK_"+name, strconv.Itoa(value))
		}
		defer t.Setenv("SLURM_ARRAY_TASK_ID", "")
		return y.do(status, runs, grid+more)
	}
	for _, array := range []struct{ first, step int }{{0, 1}, {1, 1}, {5, 10}} {
		y := newToy(t)
		for i := range 3 {
			slurm(y, 0, 8, "", array.first+i*array.step, 3, array.first, array.first+2*array.step, array.step)
		}
		y.matches(grid)
	}

	// Of --array=1-6, the tasks 2, 3 and 6 are submitted again.
	y := newToy(t)
	mentions(t, slurm(y, 2, 0, "", 2, 3, 2, 6, 1), "add -shards N")
	for _, id := range []int{1, 4, 5} {
		slurm(y, 0, 4, "", id, 6, 1, 6, 1)
	}
	slurm(y, 0, 4, "", 2, 3, 2, 6, 1)
	slurm(y, 0, 4, "-shards 6", 3, 3, 2, 6, 1)
	slurm(y, 0, 4, "", 6, 3, 2, 6, 1)
	y.matches(grid)

	y = newToy(t)
	t.Setenv("JOB_COMPLETION_INDEX", "1")
	mentions(t, y.do(2, 0, grid), "add -shards N")
	mentions(t, y.do(2, 0, grid+"-shards 1"), "there is no shard 1")
	y.do(0, 12, grid+"-shards 2")
	y.do(0, 12, grid+"-shard 0/2") // the flag wins
	y.matches(grid)
	t.Setenv("JOB_COMPLETION_INDEX", "one")
	mentions(t, y.do(2, 0, grid), `JOB_COMPLETION_INDEX is "one"`)
}

func TestAFailedRunIsReportedAndTriedAgain(t *testing.T) {
	y := newToy(t)
	y.before = func(p toyParameters, _ uint64) error {
		switch p.Agents {
		case 1:
			return errors.New("=too few")
		case 2:
			panic("out of luck")
		case 3:
			runtime.Goexit()
		case 4:
			return errors.New("")
		case 5:
			s := scheduler.New(ecs.NewWorld())
			defer s.Close()
			s.Add("fall", func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { panic("down") }) })
			return s.Step()
		}
		return nil
	}
	y.Report = func(_ string, rows []Row[toyParameters, toyResults]) error {
		if y.before != nil && fmt.Sprint(rows[0].Err, rows[5].Err) != "=too few <nil>" {
			t.Errorf("Report got %v", rows)
		}
		return nil
	}
	const line = "-agents 1..7 -workers 1"
	mentions(t, y.do(1, 7, line), `agents=2 beta=0.5 label="plain" (replicate 1, seed `, "failed: panic: out of luck", "study_test.go", "5 of 7 runs failed")
	var got []string
	for _, row := range y.table("results.csv") {
		if got = append(got, row["error"]); (row["error"] == "") == (row["size"] == "") {
			t.Errorf("the row is %v", row)
		}
	}
	want := []string{"'=too few", "panic: out of luck", "it called runtime.Goexit", "an error without a message",
		`scheduler: system "fall" panicked in step 0: down`, "", ""}
	if !slices.Equal(got, want) {
		t.Errorf("the errors are %q, want %q", got, want)
	}
	mentions(t, y.do(1, 0, "-gather -finish 9"), "agents=1 ", "=too few")
	mentions(t, y.do(1, 3, line+" -shard 0/2"), "3 runs of shard 0/2 failed")

	y.before = nil
	y.do(0, 5, line)
	y.matches(line)
}

func TestThousandsOfFailuresDoNotFloodTheTerminal(t *testing.T) {
	printed := newToy(t).do(1, 300, "-label fail -replicates 300")
	mentions(t, printed, "further failures", "300 of 300 runs failed")
	if n := strings.Count(printed, "no good"); n != failuresShown {
		t.Errorf("printed %d failures", n)
	}
}

func TestAnInterruptionKeepsFinishedRunsAndWaitsForNoOther(t *testing.T) {
	y := newToy(t)
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	y.before = func(p toyParameters, _ uint64) error {
		if p.Agents == 2 && ctx.Err() == nil {
			cancel()
			<-release
		}
		return nil
	}
	mentions(t, y.doWith(ctx, 130, 3, grid+"-workers 1"), "run the command again")
	y.lacks("results.csv")
	mentions(t, y.do(0, 22, grid), "left 1 run unfinished", "agents=2 beta=0.25")
	y.matches(grid)
}

func TestTheSummaryHasStudentsIntervalAndLeavesOutNaN(t *testing.T) {
	y := newToy(t)
	sizes := map[int][]float64{1: {1, 2, math.NaN(), 3, 4, 5}, 2: {0.1, 0.1, 0.1, 0.1, 0.1, 0.1}, 3: {1, math.Inf(1), 1, 1, 1, 1}}
	y.Run = func(p toyParameters, _ uint64) (r toyResults, err error) {
		if r.Size = math.NaN(); p.Agents == 5 {
			err = errors.New("no")
		} else if left := sizes[p.Agents]; left != nil {
			r.Size, sizes[p.Agents] = left[0], left[1:]
		}
		r.Won = r.Size > 2
		return r, err
	}
	mentions(t, y.do(1, -1, "-agents 1..5 -replicates 6 -workers 1"), "3 ± 2", "none")
	rows := y.table("summary.csv")
	// Tables give t = 2.776445 for 4 degrees of freedom, and the standard error is √(2.5/5).
	high, _ := strconv.ParseFloat(rows[0]["size_high"], 64)
	if want := 3 + 2.776445*math.Sqrt(0.5); math.Abs(high-want) > 1e-9 {
		t.Errorf("the interval ends at %v, want %v", high, want)
	}
	for i, want := range []string{"6 0 5 3.0 1.03 0.5", "6 0 6 0.1 0.1 0.0", "6 0 6 Inf  0.16", "6 0 0   0.0", "0 6 0   "} {
		r := rows[i]
		if got := fmt.Sprintf("%s %s %s %s %.4s %.4s", r["finished_runs"], r["failed_runs"], r["size_n"], r["size_mean"], r["size_low"], r["won_mean"]); got != want {
			t.Errorf("point %d: got %q, want %q", i, got, want)
		}
	}
}

func TestManyRunsMakeFewFiles(t *testing.T) {
	y := newToy(t)
	mentions(t, y.do(0, 4000, "-agents 1..40 -replicates 100"), "and more in summary.csv")
	if files, rows := len(y.contents()), len(y.table("results.csv")); files != 4 || rows != 4000 {
		t.Errorf("%d files and %d rows", files, rows)
	}
}

// BenchmarkEmptyRuns is a whole study of 100,000 runs that do nothing.
func BenchmarkEmptyRuns(b *testing.B) {
	type in struct{ X float64 }
	type out struct{ Y float64 }
	empty := Study[in, out]{Run: func(in, uint64) (out, error) { return out{}, nil }}
	for b.Loop() {
		var printed strings.Builder
		if empty.Command(b.Context(), []string{"-x", "1..1000", "-replicates", "100", "-out", b.TempDir()}, &printed, &printed) != 0 {
			b.Fatal(&printed)
		}
	}
}
