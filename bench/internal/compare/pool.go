package compare

import (
	"fmt"
	"slices"
)

// Samples with one package and name are pooled. That is right for runs that were
// appended to a file, and wrong for two benchmarks that the file does not tell
// apart: the slower would hide a change in the faster. So pooling is always
// reported, and with a warning unless the file shows that it is the former.

// series is the samples of one benchmark.
type series struct {
	pkg, name string
	ns        []float64 // for each op
	allocs    []float64
	checksum  string

	run   *run   // that gave the latest sample
	runs  int    // that gave any
	doubt string // why the samples may not all be of one benchmark
}

// A run is one execution of a test binary, or one set of ecsbench's results.
type run struct {
	source string
	latest *series
}

// seriesOf returns the series that the next samples of a run go to.
func (f *File) seriesOf(from *run, pkg, name string) *series {
	key := [2]string{pkg, name}
	s := f.index[key]
	switch {
	case s == nil:
		s = &series{pkg: pkg, name: name}
		f.index[key], f.series = s, append(f.series, s)
	case s.run == from && from.latest != s:
		s.doubt = "the name comes up twice in one run"
	case s.run.source != from.source:
		s.doubt = "the lines have different prefixes"
	case s.run != from && pkg == "" && !ourName.MatchString(name):
		s.doubt = "it is in several runs, which name no package"
	}
	if s.run != from {
		s.runs++
	}
	s.run, from.latest = from, s
	return s
}

// reportPooling is called once the file has been read.
func (f *File) reportPooling() {
	pooled, most := 0, 0
	for _, s := range f.series {
		if s.doubt == "" && hasTwoGroups(s.ns) {
			s.doubt = "they fall into two groups far apart"
		}
		if s.doubt != "" {
			f.warn("%s: the samples of %s were pooled, but may be of different benchmarks: %s", f.name, label(s.name), s.doubt)
		}
		if s.runs > 1 {
			pooled, most = pooled+1, max(most, s.runs)
		}
	}
	if pooled > 0 {
		f.notes = append(f.notes, fmt.Sprintf("Pooled in %s: up to %d runs, for %d of its %d benchmarks", f.name, most, pooled, len(f.series)))
	}
}

// hasTwoGroups reports whether the samples up to some point, and those after it, are
// at least three each and a factor of two apart. Noise seldom keeps so tidy an order.
func hasTwoGroups(ns []float64) bool {
	const fewest, factor = 3, 2
	// steps reports whether all after some point are that much slower than all before.
	steps := func(ns []float64) bool {
		leastFrom := slices.Clone(ns)
		for i := len(ns) - 2; i >= 0; i-- {
			leastFrom[i] = min(ns[i], leastFrom[i+1])
		}
		most := 0.0
		for i := range len(ns) - fewest {
			if most = max(most, ns[i]); i+1 >= fewest && leastFrom[i+1] >= factor*most {
				return true
			}
		}
		return false
	}
	backward := slices.Clone(ns)
	slices.Reverse(backward)
	return steps(ns) || steps(backward)
}
