package render

import (
	"encoding/csv"
	"io"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/results/resultstest"
)

func rendered(t *testing.T, format func(io.Writer, *results.Set) error, s *results.Set) string {
	t.Helper()
	var b strings.Builder
	if err := format(&b, s); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestSweepTable(t *testing.T) {
	got := strings.Join(strings.Fields(rendered(t, Table, resultstest.Sweep("game"))), " ")
	for _, want := range []string{
		"Test CPU, 4 cores, L1 32 KiB, L2 1 MiB",
		"L1 96.0, L2 60.0, memory 16.0 (24.0 on 4 cores)",
		"10k 312 KiB L2 1 rising 2.00 ±1% 1.00× 24.0 40% 2 level 4.00 ±1% 2.00× 12.0 20%",
		"level overtakes rising between 10k and 1M entities.",
		"Recommendation for game, 1M entities Use level: 4.00 ms a step, a margin of 2.00× over rising",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestNamesStayTextInCSV(t *testing.T) {
	for name, want := range map[string]string{
		`=HYPERLINK("x")`: `'=HYPERLINK("x")`, "+1": "'+1", "-1": "'-1", "@a": "'@a", "\t=1": "' =1",
		"a;=1": "a;'=1", `a, "b" = c`: `a, "b" = c`,
	} {
		rows, err := csv.NewReader(strings.NewReader(rendered(t, CSV, resultstest.Sweep(name)))).ReadAll()
		if err != nil || len(rows) != 10 || rows[1][0] != want {
			t.Errorf("%q: got %q, %v; want %q", name, rows, err, want)
		}
	}
}

func TestCSVRowsCarryTheirRun(t *testing.T) {
	s := resultstest.Sweep("game")
	s.Fusion, s.Interrupted = false, true
	rows, err := csv.NewReader(strings.NewReader(rendered(t, CSV, s))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for i, name := range rows[0] {
		got[name] = rows[1][i]
	}
	for name, want := range map[string]string{
		"seed": "1", "fusion": "false", "interrupted": "true", "date": s.Date, "cpu": "Test CPU", "cores": "4",
		"os": "linux", "arch": "amd64", "caches": "L1=32768 L2=1048576", "simd": "avx2", "commit": s.Build.Commit, "kernels": "avx512",
	} {
		if got[name] != want {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
}

func TestNamesStayTextOnATerminal(t *testing.T) {
	if got := rendered(t, Table, resultstest.Sweep("a\x1b[2J\nb\u202e")); strings.ContainsAny(got, "\x1b\u202e") || strings.Contains(got, "\nb") {
		t.Errorf("control characters got through:\n%q", got)
	}
}

func TestGoFormatHasALineForEachSample(t *testing.T) {
	c := results.Case{Workload: "my game/2", Entities: 1000, Workers: 2, Churn: 0.5}
	got := rendered(t, Go, resultstest.Run([]results.Result{resultstest.Of(c, "tree", 2, 3)}))
	const name = "BenchmarkWorkload/workload=my_game_2/strategy=tree/entities=1000/churn=0.5/workers=2-4\t100\t"
	want := name + "2000.00 ns/op\t2 ns/entity\t50 B/entity\t0 allocs/op\n" + name + "3000.00 ns/op\t3 ns/entity\t50 B/entity\t0 allocs/op\n"
	if !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s\nwant it to end:\n%s", got, want)
	}
}
