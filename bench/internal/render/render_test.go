package render

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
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
	const name = "a\x1b[2J\nb\u202e"
	for _, s := range []*results.Set{resultstest.Sweep(name), resultstest.Designs(name)} {
		if got := rendered(t, Table, s); strings.ContainsAny(got, "\x1b\u202e") || strings.Contains(got, "\nb") {
			t.Errorf("control characters got through:\n%q", got)
		}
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

func TestTableShowsPartsAndEndsWithTheComparison(t *testing.T) {
	got := strings.Join(strings.Fields(rendered(t, Table, resultstest.Designs("game"))), " ")
	for _, want := range []string{
		"parts, ns a step game move (lookups) (changes) (sum) (step) bitmask 1000 500 200 400 2100 2000 archetype-columns 4000 ",
		"Where a strategy fuses systems",
		"Comparison of game and lean, 1k entities strategy game lean faster bitmask 2.00 µs 1.00 µs lean, by 2.00×",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
	// A name too long for a line gets a table of its own, and no part is lost.
	if got := rendered(t, Table, resultstest.Designs(strings.Repeat("x", lineWidth))); strings.Count(got, "parts, ns") != 4 || strings.Count(got, "(step)") != 2 {
		t.Errorf("got:\n%s", got)
	}
}

func TestCSVHasThePartsWithNamesAsText(t *testing.T) {
	const name = `=1;=2,"x"`
	rows, err := csv.NewReader(strings.NewReader(rendered(t, CSV, resultstest.Designs(name)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	at := slices.Index(rows[0], "ns_per_op")
	var systems map[string]float64
	if each := rows[1][at+4]; json.Unmarshal([]byte(each), &systems) != nil || systems[name] != 1000 || systems["move"] != 500 || strings.Contains(each, ";") {
		t.Errorf("the systems are %s", each)
	}
	if got := fmt.Sprint(rows[0][at:], rows[1][at:at+4], rows[1][at+5:], rows[2][at+5:]); got !=
		"[ns_per_op systems_ns lookups_ns changes_ns each_system_ns recommended] [2000 1500 200 400] [true] [false]" {
		t.Errorf("got %s", got)
	}
}
