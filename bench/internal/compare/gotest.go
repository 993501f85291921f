package compare

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

var (
	// A name may follow a prefix, such as that of a CI job.
	nameLine   = regexp.MustCompile(`(?:^|\s)((?:Benchmark|BENCHMARK|benchmark[^\s:])\S*)(.*)`)
	configLine = regexp.MustCompile(`(?i)^(goos|goarch|pkg|cpu):\s+(.*)`)
	ourComment = regexp.MustCompile(`(?i)^# (cores|caches|simd|go|seed|fusion|interrupted): (.*)`)
	failLine   = regexp.MustCompile(`(?:^|\s)(?:--- FAIL:|FAIL$|panic: )`)
	// figures matches an iteration count and a time, allowing for bad ones so that they get reported.
	figures = regexp.MustCompile(`(?i)(?:^|\s)\d+\s+\S+\s+ns/op(?:\s.*)?$`)
)

// unwrapEvents turns the lines of go test -json back into the text that they carry.
func unwrapEvents(text []byte) string {
	var out strings.Builder
	for line := range bytes.Lines(text) {
		var event struct{ Action, Output string }
		if line[0] == '{' && json.Unmarshal(line, &event) == nil && event.Action != "" {
			line = []byte(event.Output)
		}
		out.Write(line)
	}
	return out.String()
}

func (f *File) readGo(text string) error {
	var pkg, pending string // pending is a name whose figures a log line pushed on to a later line
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if failLine.MatchString(line) {
			f.warn("%s records a failure, so benchmarks may be missing from it", f.name)
			pending = ""
			continue
		}
		if fact := ourComment.FindStringSubmatch(line); fact != nil {
			f.addComment(fact[1], fact[2])
			continue
		}
		if m := configLine.FindStringSubmatch(line); m != nil {
			if key := strings.ToLower(m[1]); key == "pkg" {
				pkg = m[2]
			} else {
				f.setFact(map[string]string{"cpu": "CPU", "goos": "OS", "goarch": "architecture"}[key], m[2])
			}
		}
		if m := nameLine.FindStringSubmatch(line); m != nil && (pending == "" || strings.HasPrefix(line, m[1]) || figures.MatchString(m[2])) {
			pending, line = m[1][len("Benchmark"):], m[2]
		}
		if found := figures.FindString(line); found != "" && pending != "" {
			if err := f.addLine(pkg, pending, found); err != nil {
				return fmt.Errorf("%s:%d: %w", f.name, number, err)
			}
			pending = ""
		} else if strings.Contains(strings.ToLower(line), "ns/op") {
			f.warn("%s:%d: left out a line that gives ns/op but is not a whole result", f.name, number)
		}
	}
	return nil
}

// addComment reads a fact that ecsbench's Go format keeps from benchstat.
func (f *File) addComment(key, value string) {
	switch key = strings.ToLower(key); key {
	case "interrupted":
		f.warnInterrupted()
	case "simd":
		f.setFact("SIMD path", value)
	case "go":
		f.setFact("Go version", value)
	default:
		f.setFact(key, value)
	}
}

func (f *File) addLine(pkg, name, figures string) error {
	r := benchfmt.NewReader(strings.NewReader("BenchmarkX "+strings.ToLower(figures)), "")
	if !r.Scan() {
		return fmt.Errorf("cannot read the result of %q: %w", name, r.Err())
	}
	switch record := r.Result().(type) {
	case *benchfmt.SyntaxError:
		return fmt.Errorf("bad result %q: %s", strings.Join(strings.Fields(figures), " "), record.Msg)
	case *benchfmt.Result:
		ns := record.Values[0].OrigValue // benchfmt has converted Value to seconds
		if !results.IsTime(ns) {
			return fmt.Errorf("%v ns/op is not a time", ns)
		}
		b := f.seriesOf(pkg, name)
		b.ns = append(b.ns, ns)
		if allocs, ok := record.Value("allocs/op"); ok && allocs >= 0 {
			b.allocs = append(b.allocs, allocs)
		}
	}
	return nil
}
