package compare

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// twoPackages has a benchmark of one name in each of two packages. The second takes 9 µs.
func twoPackages(ns float64) (first, second string) {
	return goText("Step-4", 6, ns), strings.ReplaceAll(goText("Step-4", 6, 9000), "/sim", "/net")
}

func withPrefix(text string, prefix func(line int) string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, prefix(len(lines))+line)
	}
	return lines
}

func alternate(a, b []string) (text string) {
	for i := range a {
		text += a[i] + b[i]
	}
	return text
}

func wantSame(t *testing.T, what, before, clean, changed string) {
	t.Helper()
	want, regressions := compareTexts(before, clean)
	if got, _ := compareTexts(before, changed); got != want || regressions != 1 {
		t.Errorf("%s: got\n%s\nwant one regression, and\n%s", what, got, want)
	}
}

func TestAPrefixOnEachLineChangesNothing(t *testing.T) {
	oldA, oldB := twoPackages(100)
	newA, newB := twoPackages(300)
	for _, format := range []string{"job-7  | ", "job|", "Benchmark\tBenchmarkAll  \t%d:00:01 ", "[pod/bench-x1/go] ", "bench\tRun tests\t2026-01-02T03:04:05.%dZ ", "#9 1.%d ", "[%4ds] ", "%d: "} {
		prefix := func(line int) string {
			if !strings.Contains(format, "%") {
				return format
			}
			return fmt.Sprintf(format, line)
		}
		for _, form := range []func(string) string{strings.Clone, events, printing("ready")} {
			wantSame(t, format, oldA+oldB, newA+newB, strings.Join(withPrefix(form(newA+newB), prefix), ""))
		}
		if !strings.Contains(format, "Benchmark") && strings.HasSuffix(format, " ") {
			filtered := regexp.MustCompile(`(?m)^(goos|goarch|PASS|ok).*\n`).ReplaceAllString(newA+newB, "")
			wantSame(t, format, oldA+oldB, filtered, strings.Join(withPrefix(filtered, prefix), ""))
		}
		wantSame(t, format, ourText(asJSON, 10), ourText(asJSON, 30), strings.Join(withPrefix(ourText(asJSON, 30), prefix), ""))
	}
}

func TestInterleavedSourcesAreKeptApart(t *testing.T) {
	oldA, oldB := twoPackages(100)
	newA, newB := twoPackages(300)
	job := func(name, text string) []string {
		return withPrefix(printing("ready")(text), func(int) string { return name + " | " })
	}
	wantSame(t, "two jobs", oldA+oldB, newA+newB, alternate(job("job-1", newA), job("job-2", newB)))
	pkg := func(name, text string) []string {
		quoted, _ := json.Marshal(name)
		return strings.SplitAfter(strings.ReplaceAll(events(text), `"Output"`, `"Package":`+string(quoted)+`,"Output"`), "\n")
	}
	wantSame(t, "two packages' events", oldA+oldB, newA+newB, alternate(pkg("sim", newA), pkg("net", newB)))
}

// printing returns what go test prints if each benchmark prints a message twice.
func printing(message string) func(string) string {
	return strings.NewReplacer("   \t    1000", "   \t"+message+"\n"+message+"\n    1000", "cpu: Test CPU\n", "cpu: Test CPU\n"+message+"\n").Replace
}

func TestWhatABenchmarkPrintsChangesNothing(t *testing.T) {
	before, after := goText("Step-4", 6, 100), goText("Step-4", 6, 300)
	for _, message := range []string{
		"", "Benchmarking 64 rows", "Benchmark finished", "BenchmarkSetup took 3 s", "benchmarks are go", "BenchmarkOther",
		"recovered from panic: nil map", "panic: injected", "ok  done", "PASS", "in BenchmarkStep-4 now",
		`{"msg":"done","results":3}`, `{"version":2,"results":[{"id":1}]}`, `{"results":[]}`, `{"msg":"cut sh`,
	} {
		wantSame(t, message, before, after, printing(message)(after))
		wantSame(t, message, before, after, events(printing(message)(after)))
	}
	wantSame(t, "a line like a header", before, after, strings.ReplaceAll(after, "\t    1000", "\t\npkg: loaded\ncpu: 93%\n    1000"))
	sized := strings.NewReplacer("Step-4", "Fill/size-2-4").Replace
	verbose := strings.ReplaceAll(sized(after), "Test CPU\n", "Test CPU\nBenchmarkFill\nBenchmarkFill/size-2\n")
	wantSame(t, "-v", sized(before), sized(after), verbose)
	wantSame(t, "-json", sized(before), sized(after), events(verbose))
	wantSame(t, "its own name", sized(before), sized(after), strings.ReplaceAll(sized(after), "\t    1000", "\t\nBenchmarkFill/size-2 starts\n    1000"))
	wantSame(t, "spaces for tabs", before, after, strings.ReplaceAll(printing("Benchmarking now")(after), "\t", " "))
	wantSame(t, "no line end", before, after, strings.ReplaceAll(after, "\t    1000", "\tloading...20000000"))
	wantSame(t, "b.Log", before, after, strings.ReplaceAll(after, "allocs/op\n", "allocs/op\n--- BENCH: BenchmarkStep-4\n    a_test.go:9: hello\n"))
}

func TestNamesPairAcrossGOMAXPROCS(t *testing.T) {
	file := func(procs string, ns float64, names ...string) (text string) {
		for i, name := range names {
			text += goText(name+procs, 6, ns*float64(1+9*i))
		}
		return text
	}
	for _, names := range [][]string{{"Plain", "Fill/size-10", "Fill/size-1000"}, {"Fill/size-10"}, {"Fill/size-2", "Fill/size"}, {"A-2", "B-2"}} {
		for _, procs := range [][2]string{{"", "-2"}, {"-2", ""}, {"-2", "-8"}} {
			got, regressions := compareTexts(file(procs[0], 100, names...), file(procs[1], 300, names...))
			if regressions != len(names) || !strings.Contains(got, names[0]+" ") || strings.Contains(got, "Only in") || !strings.Contains(got, "GOMAXPROCS") {
				t.Errorf("%q with %q: got\n%s", names, procs, got)
			}
		}
	}
}

func TestWhatIsNotUnderstoodIsSaid(t *testing.T) {
	base, ours := goText("Step-4", 6, 100), ourText(asJSON, 10)
	a, b := twoPackages(100)
	only := func(pattern, text string) string {
		return strings.Join(regexp.MustCompile(`(?m)^(?:`+pattern+`).*\n`).FindAllString(text, -1), "")
	}
	job := func(name string) string { return strings.Join(withPrefix(base, func(int) string { return name }), "") }
	for _, c := range []struct{ before, after, want string }{
		{base, base + "BenchmarkRows-4 \t 100\t 5.0 ns/row\n", "new:13: left out a line that looks like a result"},
		{base, base + "BenchmarkRows 100 5.0 ms/op\n", "new:13: left out a line"},
		{base, base + " 100\t 5.0 ns/op\n", "new:13: left out figures that follow no benchmark's name"},
		{base, base + "BenchmarkCut-4   \t", "new:13: left out BenchmarkCut-4"},
		{base, "BenchmarkLost-4   \tready\n" + only("Benchmark", base), "new:1: left out BenchmarkLost-4"},
		{base, base + strings.Repeat("5 ns/op\n", 50), "Left out of new: 50 of the lines"},
		{base, base + "panic: boom\n", "new records a failure"},
		{base, base + "FAIL\texample.com/net [build failed]\n", "new records a failure"},
		{base, base + ours, "Only in new: frame/tree"},
		{ours, ours + base, "Only in new: Step-4"},
		{ours, ours + ours[:40], "broken or cut short"},
		{ours, ours + `{"data":` + strings.ReplaceAll(ours, "\n", "") + "}", "left out JSON that looks like a result"},
		{base, base + base, "Pooled in new: up to 2 runs"},
		{base, only("Benchmark|PASS", a+b), "several runs, which name no package"},
		{base, only("Benchmark", a+b), "two groups far apart"},
		{base, only("Benchmark", base+goText("Other-4", 1, 5)+base), "twice in one run"},
		{base, job("linux | ") + job("race | "), "different prefixes"},
		{ours, ours + strings.ReplaceAll(ours, `0ab"`, `0ac"`), "their checksums differ"},
		{only("Benchmark", a), a + b, "several benchmarks are named Step-4"},
		{a + b, only("Benchmark", a), "several benchmarks are named Step-4"},
		{a, b, "example.com/sim were paired with those of example.com/net"},
		{goText("Step", 10, 10), goText("Step", 10, 11), "+6.9%, but passes"},
	} {
		if got, regressions := compareTexts(c.before, c.after); regressions < 0 || !strings.Contains(got, c.want) {
			t.Errorf("want %q, got:\n%s", c.want, got)
		}
	}
	if got, _ := compareTexts(base+base, base); strings.Contains(got, "may be of different") {
		t.Errorf("two runs of one package are in doubt:\n%s", got)
	}
	if got, _ := compareTexts(base, `{"results": 3}`); !strings.Contains(got, `new:1: "results" holds a JSON number`) {
		t.Errorf("a file with nothing but a near miss gives:\n%s", got)
	}
}
