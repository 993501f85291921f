package compare

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/internal/textfile"
)

// File is the benchmarks in one results file, whatever its format.
type File struct {
	name     string
	facts    map[string]string // of the machine and the build, by the names in factNames
	series   []*series
	index    map[[2]string]*series
	warnings []string
	warned   map[string]bool
	notes    []string // for below the table
	leftOut  int      // how many things looked like results and were not used
	bare     bool     // some JSON in it does not give GOMAXPROCS
}

var (
	escapes    = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)
	timeStamps = regexp.MustCompile(`(?m)^\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]? `)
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
// Runs appended to one another are pooled. That, and whatever looks like a result
// but is not used, is reported by the comparison.
func Read(name string, data []byte) (*File, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text = timeStamps.ReplaceAll(escapes.ReplaceAll(text, nil), nil)
	f := &File{name: name, facts: map[string]string{}, index: map[[2]string]*series{}, warned: map[string]bool{}}
	lines := splitLines(strings.ReplaceAll(string(text), "\u00a0", " ")) // a log copied from a web page has no-break spaces
	nearMiss, err := f.readSets(lines)
	if err != nil {
		return nil, err
	}
	if err := f.readGo(unwrapEvents(lines)); err != nil {
		return nil, err
	}
	switch {
	case len(f.series) > 0:
	case nearMiss != nil:
		return nil, nearMiss
	case len(f.warnings) > 0:
		return nil, fmt.Errorf("%s holds no results that can be used: %s", name, f.warnings[0])
	default:
		return nil, fmt.Errorf("%s holds no results: give a file from ecsbench run --format json or go, or from go test -bench", name)
	}
	if f.leftOut > 0 {
		f.notes = append(f.notes, fmt.Sprintf("Left out of %s: %d of the lines that look like results", name, f.leftOut))
	}
	f.reportPooling()
	return f, nil
}

func (f *File) warn(format string, args ...any) {
	if w := fmt.Sprintf(format, args...); !f.warned[w] {
		f.warned[w], f.warnings = true, append(f.warnings, w)
	}
}

// leaveOut counts something that looks like a result and is not used, and names the first few.
func (f *File) leaveOut(line int, format string, args ...any) {
	const named = 10
	if f.leftOut++; f.leftOut <= named {
		f.warn("%s:%d: left out %s", f.name, line, fmt.Sprintf(format, args...))
	}
}

// differ reports whether two facts are both known, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }

func (f *File) setFact(name, value string) {
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	if differ(f.facts[name], value) {
		f.warn("%s mixes runs that differ in %s", f.name, name)
	}
	f.facts[name] = value
}

func (f *File) warnInterrupted() { f.warn("%s is from a run that was interrupted", f.name) }
