package compare

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/results/resultstest"
)

// goText returns go test's output for n samples of one benchmark, from ns upwards.
func goText(name string, n int, ns float64) string {
	text := "goos: linux\ngoarch: amd64\npkg: example.com/sim\ncpu: Test CPU\n"
	for i := range n {
		text += fmt.Sprintf("Benchmark%s   \t    1000\t     %v ns/op\t       0 B/op\t       0 allocs/op\n", name, ns+float64(i))
	}
	return text + "PASS\nok  \texample.com/sim\t1.2s\n"
}

func ourText(format func(io.Writer, *results.Set) error, ns float64) string {
	var b strings.Builder
	c := results.Case{Workload: "frame", Entities: 1000, Workers: 1}
	_ = format(&b, resultstest.Run([]results.Result{resultstest.Steady(c, "tree", ns)})) // a Builder does not fail
	return b.String()
}

func asJSON(w io.Writer, s *results.Set) error { return s.WriteJSON(w) }

// compareTexts returns the comparison's table and warnings, or its error.
func compareTexts(before, after string) (text string, regressions int) {
	a, err := Read("old", []byte(before))
	if err != nil {
		return err.Error(), -1
	}
	b, err := Read("new", []byte(after))
	if err != nil {
		return err.Error(), -1
	}
	c, err := Files(a, b, 0.05)
	if err != nil {
		return err.Error(), -1
	}
	var out strings.Builder
	_ = c.Write(&out) // a Builder does not fail
	return out.String() + strings.Join(c.Warnings, "\n"), c.Regressions
}

func TestVerdicts(t *testing.T) {
	base, ours := goText("Step-4", 10, 1000), ourText(asJSON, 10)
	replace := strings.ReplaceAll
	other := func(text string) string { return replace(text, "/sim", "/other") }
	for _, c := range []struct {
		before, after, want string
		regressions         int
	}{
		{base, base, "no change shown", 0},
		{base, goText("Step-4", 10, 1200), "+19.9%  0.000    10+10  REGRESSION", 1},
		{base, goText("Step-4", 10, 1030), "10+10  slower", 0},
		{base, goText("Step-4", 10, 500), "faster", 0},
		{goText("Step", 10, 10), goText("Step", 10, 11), "no change shown", 0},
		{goText("Step", 1, 100), goText("Step", 1, 200), "too few samples", 1},
		{goText("Step", 1, 100), goText("Step", 1, 101), "untested", 0},
		{base, goText("Step-8", 10, 1000), "GOMAXPROCS differs", 0},
		{base, replace(base, "Test CPU", "Other"), `different machines: CPU "Test CPU" against "Other"`, 0},
		{base, replace(base, "0 allocs", "3 allocs"), "0 → 3", 0},
		{base + goText("Gone-4", 1, 1), base, "Only in old: Gone-4", 0},
		{base + goText("Gone-4", 1, 1), base, "new lacks 1 of", 0},
		{base, base + "--- FAIL: BenchmarkOther\n", "new records a failure", 0},
		{base, base + "BenchmarkStep-4 1,000 5 ns/op\n", "new:17: left out a line", 0},
		{base, base + base, "10+20", 0},
		{base + other(base), base + other(goText("Step-4", 10, 2000)), "example.com/other: Step-4", 1},
		{ours, ourText(asJSON, 20), "frame/tree/1000-4  10.0 µs", 1},
		{ours, ourText(render.Go, 10), "+0.0%", 0},
		{ours, ours + ours, "10+20", 0},
		{ours, replace(ours, "0ab\"", "0ac\""), "checksum changed", 0},
		{ours, replace(ours, `"cores": 4`, `"cores": 8`), "different machines: cores", 0},
		{base, goText("Else-4", 10, 1000), "no benchmark in common", -1},
		{base, "PASS\n", "new holds no results", -1},
		{base, replace(base, "1003 ns", "NaN ns"), "new:8: NaN ns/op is not a time", -1},
		{base, replace(base, "1003 ns", "1,003 ns"), `new:8: bad result "1000 1,003 ns/op`, -1},
		{ours, ours[:len(ours)/2], "the JSON is cut short", -1},
	} {
		if got, n := compareTexts(c.before, c.after); n != c.regressions || !strings.Contains(got, c.want) {
			t.Errorf("want %q and %d regressions, got %d:\n%s", c.want, c.regressions, n, got)
		}
	}
}

func TestBothOfOurFormatsWarnOfWhatDiffers(t *testing.T) {
	for want, change := range map[string]func(*results.Set){
		"":                              func(*results.Set) {},
		`fusion "true" against "false"`: func(s *results.Set) { s.Fusion = false },
		`seed "1" against "0"`:          func(s *results.Set) { s.Seed = 0 },
		"SIMD path":                     func(s *results.Set) { s.Build.SIMD = "go" },
		"kernel path":                   func(s *results.Set) { s.Build.Kernels = "go" },
		"Go version":                    func(s *results.Set) { s.Build.Go = "go1.27.0" },
		"different machines: cores":     func(s *results.Set) { s.Machine.Cores = 8 },
		"different machines: caches":    func(s *results.Set) { s.Machine.Caches[0].Bytes *= 2 },
		"was interrupted":               func(s *results.Set) { s.Interrupted = true },
	} {
		for _, format := range []func(io.Writer, *results.Set) error{asJSON, render.Go} {
			got, _ := compareTexts(ourText(asJSON, 10), ourText(func(w io.Writer, s *results.Set) error {
				change(s)
				return format(w, s)
			}, 10))
			if _, warnings, _ := strings.Cut(got, "0 of 1.\n"); !strings.Contains(warnings, want) || want == "" && warnings != "" {
				t.Errorf("want the warning %q, got:\n%s", want, got)
			}
		}
	}
}

func TestAnotherToolNeedsOnlyNamesAndTimes(t *testing.T) {
	for _, times := range []string{`"ns_per_entity": 20`, `"samples": [19, 20, 20, 20, 20, 21]`} {
		theirs := `{"version": 1, "results": [{"workload": "frame", "strategy": "tree", "entities": 1000, ` + times + "}]}"
		got, regressions := compareTexts(ourText(asJSON, 10), theirs)
		if regressions != 1 || !strings.Contains(got, "+100.0%") || strings.Contains(got, "differ") {
			t.Errorf("%s: got:\n%s", times, got)
		}
	}
}

func powerShell(text string) string {
	var out []byte
	for _, u := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		out = binary.LittleEndian.AppendUint16(out, u)
	}
	return string(out)
}

// events wraps text as go test -json does, which sends a name before its figures.
func events(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		for part := range strings.SplitAfterSeq(line, "   \t") {
			event, _ := json.Marshal(map[string]string{"Action": "output", "Output": part})
			out.WriteString(string(event) + "\n")
		}
	}
	return out.String()
}

func stamped(text string) string {
	return regexp.MustCompile(`(?m)^`).ReplaceAllString(text, "2026-01-02T03:04:05.678Z ")
}

func logged(text string) string {
	return "go: downloading x v1\n{\"level\":\"info\"}\nBenchmarking now\n{ not JSON\n" + text + "\nexit status 0\n"
}

func TestSavedFormsReadAlike(t *testing.T) {
	type change = func(string) string
	replacing := func(pairs ...string) change { return strings.NewReplacer(pairs...).Replace }
	shared := []change{powerShell, logged, stamped, replacing(" ", "\u00a0"), func(s string) string { return "\ufeff" + s }}
	for clean, changes := range map[string][]change{
		ourText(asJSON, 10): {replacing("\n", ""), replacing(`"version": 1,`, `"version": 1.0,`, "1000,", "1000.0,"), func(s string) string {
			return regexp.MustCompile(`"[a-z_]+"`).ReplaceAllStringFunc(s, strings.ToUpper)
		}},
		goText("Step-4", 10, 1000): {
			events, strings.ToUpper, strings.ToLower,
			replacing("   \t    1000", "   \tsim: loaded 3 benchmarks\nready\n    1000"),
			replacing("Benchmark", "\x1b[32mBenchmark", "allocs/op", "allocs/op\x1b[0m"),
			replacing("Benchmark", "BenchmarkStep\n    step_test.go:9: cpu: busy\n  Benchmark"),
		},
	} {
		want, _ := compareTexts(clean, clean)
		for i, change := range append(changes, shared...) {
			if got, _ := compareTexts(clean, change(clean)); got != want {
				t.Errorf("change %d to %.10q: got\n%s\nwant\n%s", i, clean, got, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	text := goText("Step-4", 4, 1000)
	for _, seed := range []string{text, events(text), powerShell(text), logged(ourText(asJSON, 10)), ourText(render.Go, 10), strings.Join(withPrefix(printing("ready")(text), strconv.Itoa), "")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, regressions := compareTexts(text, text); regressions > 0 || strings.Contains(got, "NaN%") && !strings.Contains(text, "NaN") {
			t.Errorf("a file differs from itself:\n%s", got)
		}
	})
}
