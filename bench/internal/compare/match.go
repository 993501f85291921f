package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type pair struct {
	label         string
	before, after *series
}

type matching struct {
	pairs                 []pair
	onlyBefore, onlyAfter []string
	doubts                []string // about pairs that may be wrong
}

var procsSuffix = regexp.MustCompile(`-\d+$`)

// match pairs benchmarks by name, and reports whether GOMAXPROCS was the same.
//
// Go ends each name with "-" and GOMAXPROCS, unless that is 1. So "size-10" may be
// "size" on ten cores, or itself on one. Each file is therefore read both ways, and
// the reading that pairs the most is taken; of equals, the one that cuts the least.
func match(before, after *File) (best matching, sameProcs bool) {
	withPkg := before.packages() > 1 && after.packages() > 0 || after.packages() > 1 && before.packages() > 0
	keyWithout := func(suffix string) func(*series) string {
		return func(s *series) string {
			name := label(strings.TrimSuffix(s.name, suffix))
			if withPkg {
				return s.pkg + ": " + name
			}
			return name
		}
	}
	a, b := before.sharedSuffix(), after.sharedSuffix()
	for i, cut := range [][2]string{{"", ""}, {a, ""}, {"", b}, {a, b}} {
		if m := matchBy(before.series, after.series, keyWithout(cut[0]), keyWithout(cut[1])); len(m.pairs) > len(best.pairs) {
			best, sameProcs = m, i == 0
		}
	}
	return best, sameProcs
}

// sharedSuffix returns what may be GOMAXPROCS at the end of every name, if anything.
func (f *File) sharedSuffix() string {
	suffix := procsSuffix.FindString(f.series[0].name)
	if slices.ContainsFunc(f.series, func(s *series) bool { return !strings.HasSuffix(s.name, suffix) }) {
		return ""
	}
	return suffix
}

func (f *File) packages() int {
	seen := map[string]bool{}
	for _, s := range f.series {
		if s.pkg != "" {
			seen[s.pkg] = true
		}
	}
	return len(seen)
}

// matchBy pairs equal keys, and then keys that differ only in letter case.
func matchBy(before, after []*series, beforeKey, afterKey func(*series) string) matching {
	partner, taken := map[*series]*series{}, map[*series]bool{}
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		free := map[string][]*series{}
		for _, s := range after {
			if key := fold(afterKey(s)); !taken[s] {
				free[key] = append(free[key], s)
			}
		}
		for _, s := range before {
			if key := fold(beforeKey(s)); len(free[key]) > 0 && partner[s] == nil {
				partner[s], taken[free[key][0]] = free[key][0], true
				free[key] = free[key][1:]
			}
		}
	}
	var m matching
	paired := map[string]bool{}
	doubt := func(format string, args ...any) {
		if d := fmt.Sprintf(format, args...); !slices.Contains(m.doubts, d) {
			m.doubts = append(m.doubts, d)
		}
	}
	const namesakes = "several benchmarks are named %s, and were paired in their order: only one file tells them apart"
	for _, s := range before {
		key, other := beforeKey(s), partner[s]
		if paired[key] {
			doubt(namesakes, key)
		}
		if other == nil {
			m.onlyBefore = append(m.onlyBefore, key)
			continue
		}
		if differ(s.pkg, other.pkg) {
			doubt("benchmarks of %s were paired with those of %s", s.pkg, other.pkg)
		}
		paired[key], m.pairs = true, append(m.pairs, pair{key, s, other})
	}
	for _, s := range after {
		if key := afterKey(s); !taken[s] {
			m.onlyAfter = append(m.onlyAfter, key)
			if paired[key] {
				doubt(namesakes, key)
			}
		}
	}
	return m
}

var ourName = regexp.MustCompile(`(?i)^(?:Workloads?|Scenarios?)/workload=([^/]+)/strategy=([^/]+)/entities=`)

// label shortens the names of our own benchmarks to workload/strategy/entities.
func label(name string) string { return ourName.ReplaceAllString(name, "$1/$2/") }
