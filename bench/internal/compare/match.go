package compare

import (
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
}

var procsSuffix = regexp.MustCompile(`-\d+$`)

// match pairs benchmarks by name. Where that finds none, it tries again without
// the GOMAXPROCS that ends each name, and reports false.
func match(before, after *File) (matching, bool) {
	withPkg := before.packages() > 1 && after.packages() > 0 || after.packages() > 1 && before.packages() > 0
	by := func(name func(string) string) matching {
		key := func(s *series) string {
			if withPkg {
				return s.pkg + ": " + label(name(s.name))
			}
			return label(name(s.name))
		}
		return matchBy(before.series, after.series, key)
	}
	if m := by(func(name string) string { return name }); len(m.pairs) > 0 {
		return m, true
	}
	return by(func(name string) string { return procsSuffix.ReplaceAllString(name, "") }), false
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
func matchBy(before, after []*series, key func(*series) string) matching {
	partner, taken := map[*series]*series{}, map[*series]bool{}
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		free := map[string]*series{}
		for _, s := range slices.Backward(after) {
			if !taken[s] {
				free[fold(key(s))] = s
			}
		}
		for _, s := range before {
			if other := free[fold(key(s))]; other != nil && !taken[other] && partner[s] == nil {
				partner[s], taken[other] = other, true
			}
		}
	}
	var m matching
	for _, s := range before {
		if partner[s] == nil {
			m.onlyBefore = append(m.onlyBefore, key(s))
		} else {
			m.pairs = append(m.pairs, pair{key(s), s, partner[s]})
		}
	}
	for _, s := range after {
		if !taken[s] {
			m.onlyAfter = append(m.onlyAfter, key(s))
		}
	}
	return m
}

var ourName = regexp.MustCompile(`(?i)^(?:Workloads?|Scenarios?)/workload=([^/]+)/strategy=([^/]+)/entities=`)

// label shortens the names of our own benchmarks to workload/strategy/entities.
func label(name string) string { return ourName.ReplaceAllString(name, "$1/$2/") }
