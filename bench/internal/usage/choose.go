package usage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Choose returns the index of name among choices, ignoring letter case and
// surrounding space. Its error is one line that suggests the nearest choice and
// lists them all; what says what kind of name it is, such as "workload".
func Choose(what, name string, choices []string) (int, error) {
	i := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, strings.TrimSpace(name)) })
	if i >= 0 {
		return i, nil
	}
	return 0, Errorf("unknown %s %q%s: choose from %s", what, name, Hint(name, choices), strings.Join(choices, ", "))
}

// Hint returns a "did you mean" to put after a name in a message, or "" if no choice is near.
func Hint(name string, choices []string) string {
	if near, ok := Nearest(name, choices); ok {
		return fmt.Sprintf(" (did you mean %q?)", near)
	}
	return ""
}

// Nearest returns the choice that name is most likely a slip for: one a few
// edits away or, failing that, one that contains it.
func Nearest(name string, choices []string) (string, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	best, least := "", min(len(name), 3+len(name)/8)
	for _, c := range choices {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(c)); d < least {
			best, least = c, d
		}
	}
	for _, c := range choices {
		if best == "" && len(name) > 2 && strings.Contains(strings.ToLower(c), name) {
			best = c
		}
	}
	return best, best != ""
}
