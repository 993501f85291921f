package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

var (
	jsonStart = regexp.MustCompile(`(?m)^[ \t]*\{`)
	// These are keys of ecsbench's JSON: any at the top level, the one that holds
	// the results, and those in a result that a log line is unlikely to have.
	topKey     = regexp.MustCompile(`(?i)^\{\s*"(version|results|build|date|machine)"\s*:`)
	resultsKey = regexp.MustCompile(`(?i)"results"\s*:`)
	resultKey  = regexp.MustCompile(`(?i)"(ns_per_entity|samples|workload|strategy)"\s*:`)
	timesKey   = regexp.MustCompile(`(?i)"(ns_per_entity|samples)"\s*:`)
)

// readSets reads each JSON value in lines that is ecsbench's, and blanks its lines.
// Any other is a structured log line, even with a key "results". If a value comes
// near to being ecsbench's, nearMiss says why it is not.
func (f *File) readSets(lines []line) (nearMiss, err error) {
	var text []byte
	for _, l := range lines {
		text = append(append(text, l.text...), '\n')
	}
	text = text[:len(text)-1] // the last line had no end
	number, counted := 0, 0   // text[counted] is in lines[number]
	lineAt := func(offset int) int {
		number, counted = number+bytes.Count(text[counted:offset], []byte("\n")), offset
		return number
	}
	for pos := 0; ; {
		loc := jsonStart.FindIndex(text[pos:])
		if loc == nil {
			break
		}
		start := pos + loc[1] - 1
		raw, broken := valueAt(text[start:])
		pos = start + max(1, len(raw))
		if raw == nil {
			continue
		}
		ours := broken && resultKey.Match(raw) || !broken && listsResults(raw)
		if !ours && broken {
			f.leaveOut(1+lineAt(start), "JSON that begins like ecsbench's, but is broken or cut short")
		}
		if !ours && (nearMiss != nil || !broken && !resultsKey.Match(raw)) {
			continue
		}
		set, end, err := results.Parse(f.name, text, start)
		switch {
		case !ours:
			nearMiss = err
		case err != nil:
			return nil, err
		default:
			f.addSet(set)
			for i, last := lineAt(start), lineAt(end); i <= last; i++ {
				lines[i].text = ""
			}
		}
	}
	for _, l := range lines {
		if timesKey.MatchString(l.text) && (resultsKey.MatchString(l.text) || strings.Contains(l.text, "ns_per_entity")) {
			f.leaveOut(l.number, "JSON that looks like a result, but is not in the \"results\" of an object that begins a line")
		}
	}
	return nearMiss, nil
}

// valueAt returns the JSON value that begins text. Of a broken one it returns the
// valid part if that begins like ecsbench's, and otherwise nil.
func valueAt(text []byte) (raw []byte, broken bool) {
	var value json.RawMessage
	if json.NewDecoder(bytes.NewReader(text)).Decode(&value) == nil {
		return value, false
	}
	if !topKey.Match(text) {
		return nil, true
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	for {
		if _, err := tokens.Token(); err != nil {
			return text[:tokens.InputOffset()], true
		}
	}
}

// listsResults reports whether a JSON object has a list "results" with some key of ours in it.
func listsResults(raw []byte) bool {
	var set struct{ Results json.RawMessage }
	return json.Unmarshal(raw, &set) == nil && bytes.HasPrefix(set.Results, []byte("[")) && resultKey.Match(set.Results)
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
	for i, value := range []string{m.CPU, m.OS, m.Arch, cores, m.CacheSizes(), s.Build.SIMD, s.Build.Kernels, s.Build.Go, seed, fusion} {
		f.setFact(factNames[i], value)
	}
	f.bare = f.bare || m.GOMAXPROCS == 0
	if s.Interrupted {
		f.warnInterrupted()
	}
	from := &run{}
	for _, r := range s.Results {
		from.latest = nil // each result has all its samples, so no other continues it
		b := f.seriesOf(from, "", r.BenchmarkName()+s.ProcsSuffix())
		for _, ns := range r.Samples {
			b.ns = append(b.ns, ns*r.EntitiesPerOp())
		}
		if differ(b.checksum, r.Checksum) {
			b.doubt = "their checksums differ"
		}
		b.allocs, b.checksum = append(b.allocs, r.AllocsPerOp), cmp.Or(r.Checksum, b.checksum)
	}
}
