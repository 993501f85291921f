package compare

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A line is one line of a results file, as the benchmark printed it.
type line struct {
	number int    // in the file
	source string // tells apart the programs that share a log; empty if there is one
	text   string
}

// maxPrefixes bounds the sorts of prefix that are taken from one file.
const maxPrefixes = 16

var (
	// prefixed finds a prefix before a line whose true beginning is known.
	prefixed = regexp.MustCompile(`^([^{"]{0,200}?[^\s{"])[ \t]*(?:go(?:os|arch): \w+|\{"(?:Time|Action)":".*\}|"version": \d+,)\s*$`)
	// prefixedResult finds one in a log that was filtered down to its results.
	prefixedResult = regexp.MustCompile(`^([^{"]{0,200}?[^\s{"])[ \t]+Benchmark\S*\s+\d+\s+\S+ ns/op`)
	// variable matches the parts of a prefix that may differ from line to line.
	variable = regexp.MustCompile(`\s*\d+|\s+`)
	// moment matches a time of day or an age in seconds, which says nothing of the source.
	moment = regexp.MustCompile(`\d+(?:[.:]\d+)+`)
)

// splitLines takes off each line what a CI runner or a container put before it,
// such as "runner-1  | " or "#12 3.41 ".
//
// No list of prefixes would be complete, so they are learnt from the file: whatever
// stands before "goarch: amd64" is one, and so is the same with other numbers.
func splitLines(text string) []line {
	var lines []line
	shapes := map[string]bool{}
	for text := range strings.SplitSeq(text, "\n") {
		lines = append(lines, line{number: len(lines) + 1, text: text})
		m := prefixed.FindStringSubmatch(text)
		if m == nil && len(shapes) == 0 {
			// With "Benchmark" in it, this may be a name and what that benchmark printed.
			if m = prefixedResult.FindStringSubmatch(text); m != nil && strings.Contains(m[1], "Benchmark") {
				continue
			}
		}
		if m != nil && len(shapes) < maxPrefixes {
			shapes[shapeOf(m[1])] = true
		}
	}
	if len(shapes) == 0 {
		return lines
	}
	prefix, err := regexp.Compile("^(?:" + strings.Join(slices.Sorted(maps.Keys(shapes)), "|") + ")")
	if err != nil {
		return lines // it was not text; the results behind it are still found
	}
	prefix.Longest()
	for i, l := range lines {
		found := prefix.FindString(l.text)
		lines[i].source, lines[i].text = moment.ReplaceAllString(found, ""), l.text[len(found):]
	}
	return lines
}

// shapeOf returns a pattern that matches prefix, whatever its numbers and padding.
func shapeOf(prefix string) string {
	return variable.ReplaceAllStringFunc(regexp.QuoteMeta(prefix), func(part string) string {
		if strings.TrimSpace(part) == "" {
			return `\s+`
		}
		return `\s*\d+`
	})
}

// unwrapEvents turns the lines of go test -json back into the text that they carry.
// One line of text may come in several events, with those of other packages between.
func unwrapEvents(lines []line) []line {
	var out []line
	unfinished := map[string]int{} // by source, an index of out
	for _, l := range lines {
		var event struct{ Action, Package, Output string }
		if text := strings.TrimSpace(l.text); !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &event) != nil || event.Action == "" {
			out = append(out, l)
			continue
		}
		l.source += event.Package
		for part := range strings.Lines(event.Output) {
			i, ok := unfinished[l.source]
			if !ok || len(out[i].text) > maxJoined {
				i, out = len(out), append(out, line{number: l.number, source: l.source})
			}
			out[i].text += strings.TrimRight(part, "\r\n")
			if unfinished[l.source] = i; strings.HasSuffix(part, "\n") {
				delete(unfinished, l.source)
			}
		}
	}
	return out
}

// maxJoined keeps the joining of a line that never ends from taking quadratic time.
const maxJoined = 16 << 10
