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

func (f *File) warnInterrupted() { f.warn("%s is from a run that was interrupted", f.name) }
