package compare

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

// go test prints a benchmark's name, runs it, and then prints its figures.
// Whatever the benchmark itself prints comes between the two, and may be anything.

var (
	// announcement matches a name as go test prints it, and not as a log line would:
	// Go's rule for the first letter holds, and padding or GOMAXPROCS follows. The
	// bare names that -v adds do not match.
	announcement = regexp.MustCompile(`Benchmark((?:[^\s\p{Ll}]\S*?)?)(?:(-\d+)\s| *\t|  )`)
	// looseName matches a name that another tool or an editor may have respelt.
	looseName = regexp.MustCompile(`(?i)^benchmark(\S*)$`)
	// figures matches an iteration count and a time, allowing for bad ones so that they
	// get reported. A count of eight digits has no padding to part it from a log line.
	figures = regexp.MustCompile(`(?i)(?:(?:^|\s)\d+\s+|\d{8}\t\s*)\S+\s+ns/op(?:\s.*)?$`)
	// resultLike matches what a reader would take for a result, in any unit.
	resultLike = regexp.MustCompile(`(?i)ns/op|\d\s*\pL+/op\b|benchmark\S*\s+\d+\s+\d\S*\s+\S+/\S|^\d+\t\s*\d\S* \S`)

	configLine = regexp.MustCompile(`(?i)^(goos|goarch|pkg|cpu):\s+(.*)`)
	ourComment = regexp.MustCompile(`(?i)^# (cores|caches|simd|kernels|go|seed|fusion|interrupted): (.*)`)
	endLine    = regexp.MustCompile(`^(?:PASS$|ok\s)`)
	failLine   = regexp.MustCompile(`--- FAIL:|^FAIL\s|(?:^|\s)FAIL$|^exit status [1-9]`)
	crashLine  = regexp.MustCompile(`^(?:panic|fatal error): `)
)

// A stream is the output of one source, as far as it has been read.
type stream struct {
	run     *run
	pkg     string
	name    string // of the benchmark whose figures are awaited
	awaited int    // the line that announced it, or 0
	tabbed  bool   // a tab followed the name there, so this log has kept its tabs
	crashed bool   // a crash was printed, and no result since
}

// goReader reads the output of go test -bench into a File.
type goReader struct {
	*File
	streams []*stream
	sources map[string]*stream
}

func (f *File) readGo(lines []line) error {
	r := goReader{File: f, streams: []*stream{{run: &run{}}}, sources: map[string]*stream{}}
	for _, l := range lines {
		if err := r.read(l); err != nil {
			return fmt.Errorf("%s:%d: %w", f.name, l.number, err)
		}
	}
	for _, s := range r.streams {
		r.endRun(s)
	}
	return nil
}

// streamOf returns the stream of a line. A source gets its own with its first
// header. Until then it continues the latest, as its prefix may only count lines.
func (r *goReader) streamOf(source string, isHeader bool) *stream {
	if r.sources[source] == nil && isHeader {
		r.sources[source] = &stream{run: &run{source: source}}
		r.streams = append(r.streams, r.sources[source])
	}
	if s := r.sources[source]; s != nil {
		return s
	}
	return r.streams[len(r.streams)-1]
}

func (r *goReader) read(l line) error {
	text := strings.TrimSpace(l.text)
	config := configLine.FindStringSubmatch(text)
	s := r.streamOf(l.source, config != nil && !strings.EqualFold(config[1], "cpu"))
	if config != nil && (s.awaited == 0 || strings.EqualFold(config[1], "goos")) && !resultLike.MatchString(text) {
		r.configure(s, strings.ToLower(config[1]), config[2])
		return nil
	}
	if fact := ourComment.FindStringSubmatch(text); fact != nil {
		r.addComment(fact[1], fact[2])
		return nil
	}
	if failLine.MatchString(text) {
		r.warnFailed()
	} else if m := announcement.FindStringSubmatchIndex(l.text); m != nil && (s.awaited == 0 || strings.TrimSpace(l.text[:m[0]]) == "") {
		r.announce(s, l, m)
	}
	if at := figures.FindStringIndex(text); at != nil {
		return r.addResult(s, l, text[:at[0]], text[at[0]:])
	}
	switch {
	case resultLike.MatchString(text):
		r.leaveOut(l.number, "a line that looks like a result, but is not a name, a count and a time in ns/op: %.80q", text)
		if s.awaited == l.number {
			s.awaited = 0 // one warning is enough
		}
	case crashLine.MatchString(text):
		s.crashed = true
	case endLine.MatchString(text) && s.awaited == 0:
		r.endRun(s)
	}
	return nil
}

// announce notes the name that the announcement pattern found at m.
func (r *goReader) announce(s *stream, l line, m []int) {
	tabbed := strings.Contains(l.text[m[0]:], "\t")
	midLine, midBenchmark := strings.TrimSpace(l.text[:m[0]]) != "", s.awaited != 0 && s.tabbed
	if !tabbed && (midLine || midBenchmark) && !figures.MatchString(l.text) {
		return // a log line that mentions a benchmark
	}
	r.abandon(s)
	s.name, s.awaited, s.tabbed = l.text[m[2]:max(m[3], m[5])], l.number, tabbed
}

func (r *goReader) addResult(s *stream, l line, before, figures string) error {
	name, named := s.name, s.awaited != 0
	if words := strings.Fields(before); !named && len(words) > 0 {
		last := words[len(words)-1]
		if m := looseName.FindStringSubmatch(last[max(0, strings.Index(last, "Benchmark")):]); m != nil {
			name, named = m[1], true
		}
	}
	s.awaited, s.crashed = 0, false
	if !named {
		r.leaveOut(l.number, "figures that follow no benchmark's name: %.80q", strings.TrimSpace(l.text))
		return nil
	}
	return r.addFigures(s, name, figures)
}

// abandon gives up waiting for the figures of the stream's benchmark.
func (r *goReader) abandon(s *stream) {
	if s.awaited != 0 {
		r.leaveOut(s.awaited, "Benchmark%.80s, whose name is not followed by a time in ns/op", s.name)
		s.awaited = 0
	}
}

func (r *goReader) endRun(s *stream) {
	r.abandon(s)
	if s.crashed {
		r.warnFailed()
	}
	*s = stream{run: &run{source: s.run.source}, pkg: s.pkg}
}

func (r *goReader) configure(s *stream, key, value string) {
	switch key {
	case "goos":
		r.endRun(s)
		s.pkg = ""
		r.setFact("OS", value)
	case "goarch":
		r.setFact("architecture", value)
	case "pkg":
		r.endRun(s)
		s.pkg = value
	default:
		r.setFact("CPU", value)
	}
}

func (f *File) warnFailed() {
	f.warn("%s records a failure, so benchmarks may be missing from it", f.name)
}

// addComment reads a fact that ecsbench's Go format keeps from benchstat.
func (f *File) addComment(key, value string) {
	switch key = strings.ToLower(key); key {
	case "interrupted":
		f.warnInterrupted()
	case "simd":
		f.setFact("SIMD path", value)
	case "kernels":
		f.setFact("kernel path", value)
	case "go":
		f.setFact("Go version", value)
	default:
		f.setFact(key, value)
	}
}

func (f *File) addFigures(s *stream, name, figures string) error {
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
		b := f.seriesOf(s.run, s.pkg, name)
		b.ns = append(b.ns, ns)
		if allocs, ok := record.Value("allocs/op"); ok && allocs >= 0 {
			b.allocs = append(b.allocs, allocs)
		}
	}
	return nil
}
