package compare

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/textfile"
)

// File is the benchmarks in one results file, whatever its format.
type File struct {
	name     string
	facts    map[string]string // of the machine and the build, by the names in factNames
	series   []*series
	index    map[[2]string]*series
	warnings []string
	bare     bool // some JSON in it does not give GOMAXPROCS
}

// series is the samples of one benchmark.
type series struct {
	pkg, name string
	ns        []float64 // for each op
	allocs    []float64
	checksum  string
}

var (
	escapes    = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)
	timeStamps = regexp.MustCompile(`(?m)^\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]? `)
	jsonStart  = regexp.MustCompile(`(?m)^[ \t]*\{`)
	setKey     = regexp.MustCompile(`(?i)"results"\s*:`)
	ourKey     = regexp.MustCompile(`(?i)^\s*\{\s*"(version|results|build|date|machine)"\s*:`)
	// A name may follow a prefix, such as that of a CI job.
	nameLine   = regexp.MustCompile(`(?:^|\s)((?:Benchmark|BENCHMARK|benchmark[^\s:])\S*)(.*)`)
	configLine = regexp.MustCompile(`(?i)^(goos|goarch|pkg|cpu):\s+(.*)`)
	ourComment = regexp.MustCompile(`(?i)^# (cores|caches|simd|go|seed|fusion|interrupted): (.*)`)
	failLine   = regexp.MustCompile(`(?:^|\s)(?:--- FAIL:|FAIL$|panic: )`)
	// figures matches an iteration count and a time, allowing for bad ones so that they get reported.
	figures = regexp.MustCompile(`(?i)(?:^|\s)\d+\s+\S+\s+ns/op(?:\s.*)?$`)
)

// maxFile is the size of the largest file that is read.
const maxFile = 256 << 20

func load(path string) (*File, error) {
	in := os.Stdin
	if path == "-" {
		path = "standard input"
	} else {
		var err error
		if in, err = os.Open(path); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	data, err := io.ReadAll(io.LimitReader(in, maxFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFile {
		return nil, fmt.Errorf("%s is past the limit of %s for a results file", path, count.Bytes(maxFile))
	}
	return Read(path, data)
}

// Read reads ecsbench's JSON or the output of go test -bench, with or without
// -json, in any encoding that textfile knows and with log lines around it.
// Runs appended to one another are pooled.
func Read(name string, data []byte) (*File, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text = timeStamps.ReplaceAll(escapes.ReplaceAll(text, nil), nil)
	f := &File{name: name, facts: map[string]string{}, index: map[[2]string]*series{}}
	if err := f.readSets(text); err != nil {
		return nil, err
	}
	if len(f.series) == 0 {
		if err := f.readGo(unwrapEvents(text)); err != nil {
			return nil, err
		}
	}
	if len(f.series) == 0 {
		return nil, fmt.Errorf("%s holds no results: give a file from ecsbench run --format json or go, or from go test -bench", name)
	}
	return f, nil
}

func (f *File) seriesOf(pkg, name string) *series {
	key := [2]string{pkg, name}
	if f.index[key] == nil {
		f.index[key] = &series{pkg: pkg, name: name}
		f.series = append(f.series, f.index[key])
	}
	return f.index[key]
}

func (f *File) warn(format string, args ...any) {
	if w := fmt.Sprintf(format, args...); !slices.Contains(f.warnings, w) {
		f.warnings = append(f.warnings, w)
	}
}

func (f *File) setFact(name, value string) {
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	if old := f.facts[name]; old != "" && !strings.EqualFold(old, value) {
		f.warn("%s mixes runs that differ in %s", f.name, name)
	}
	f.facts[name] = value
}

// readSets reads each JSON value that is ours. Any other is a structured log line.
func (f *File) readSets(text []byte) error {
	for pos := 0; ; {
		loc := jsonStart.FindIndex(text[pos:])
		if loc == nil {
			return nil
		}
		start := pos + loc[1] - 1
		var raw json.RawMessage
		err := json.NewDecoder(bytes.NewReader(text[start:])).Decode(&raw)
		if err == nil && !setKey.Match(raw) || err != nil && !ourKey.Match(text[start:]) {
			pos = start + max(1, len(raw))
			continue
		}
		set, end, err := results.Parse(f.name, text, start)
		if err != nil {
			return err
		}
		f.addSet(set)
		pos = end
	}
}

func (f *File) addSet(s *results.Set) {
	m := s.Machine
	// A file from another tool may leave these out, and then they are not zero but unknown.
	var cores, seed, fusion string
	if m.Cores > 0 {
		cores = fmt.Sprint(m.Cores)
	}
	if s.Build.Go != "" {
		seed, fusion = fmt.Sprint(s.Seed), fmt.Sprint(s.Fusion)
	}
	for i, value := range []string{m.CPU, m.OS, m.Arch, cores, m.CacheSizes(), s.Build.SIMD, s.Build.Go, seed, fusion} {
		f.setFact(factNames[i], value)
	}
	f.bare = f.bare || m.GOMAXPROCS == 0
	if s.Interrupted {
		f.warnInterrupted()
	}
	for _, r := range s.Results {
		b := f.seriesOf("", r.BenchmarkName()+s.ProcsSuffix())
		for _, ns := range r.Samples {
			b.ns = append(b.ns, ns*r.EntitiesPerOp())
		}
		b.allocs, b.checksum = append(b.allocs, r.AllocsPerOp), r.Checksum
	}
}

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

func (f *File) warnInterrupted() { f.warn("%s is from a run that was interrupted", f.name) }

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
