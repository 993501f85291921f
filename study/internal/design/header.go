package design

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxTitleLines is how far down the header is looked for.
const maxTitleLines = 100

// noSeparator stands for the separator of a file with one column, in which 0,5 is one cell.
// Decoded text has no zero byte, but encoding/csv refuses that, so this is the "unit separator".
const noSeparator = '\x1f'

// A header is a line of a file, read with one separator.
type header struct {
	line           int // from 1
	separator      rune
	names          []string
	parameters     []int // for each name; -1 if it is empty or unknown
	known, unknown int
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord = separator, -1
	r.TrimLeadingSpace = separator != '\t' // it would take tabs for space too
	return r
}

// cellsOf splits a single line, and forgives the stray quotes of a title.
func cellsOf(line string, separator rune) []string {
	r := newReader(tightenQuotes(line, separator), separator)
	r.LazyQuotes = true
	cells, _ := r.Read()
	return trimmed(cells)
}

func trimmed(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func (s *Space) readHeader(line string, number int, separator rune) header {
	h := header{line: number, separator: separator, names: cellsOf(line, separator)}
	for _, name := range h.names {
		parameter, ok := s.byName[fold(name)]
		if ok {
			h.known++
		} else if parameter = -1; name != "" {
			h.unknown++
		}
		h.parameters = append(h.parameters, parameter)
	}
	return h
}

// beats reports whether h is more likely than other to be the real header: it names more
// parameters, or as many and less else.
func (h header) beats(other header) bool {
	return h.known > other.known || h.known == other.known && h.known > 0 && h.unknown < other.unknown
}

// findHeader returns the first of the top lines that names most parameters, and with it
// the separator. What stands above it is a title, unless it looks like a point.
func (s *Space) findHeader(top []string) (header, error) {
	var best header
	for i, line := range top {
		for _, separator := range []rune{noSeparator, ',', ';', '\t', '|'} {
			if h := s.readHeader(line, i+1, separator); h.beats(best) {
				best = h
			}
		}
	}
	if best.known == 0 {
		i := slices.IndexFunc(top, func(line string) bool { return strings.Trim(line, " \t,;\n") != "" })
		if i < 0 {
			return best, errors.New("the file is empty: it needs a header, and a row for each point")
		}
		return best, fmt.Errorf("line %d: neither %.80q nor a line below it names a parameter: the header needs some of %s",
			i+1, strings.TrimSpace(top[i]), s.names())
	}
	for i, name := range best.names {
		switch parameter := best.parameters[i]; {
		case parameter < 0 && name != "":
			return best, fmt.Errorf("line %d: unknown column %q: the parameters are %s", best.line, name, s.names())
		case parameter >= 0 && slices.Contains(best.parameters[:i], parameter):
			return best, fmt.Errorf("line %d: two columns are named %s", best.line, s.Columns[parameter].Name)
		}
	}
	for i, line := range top[:best.line-1] {
		if s.isPoint(best, line) {
			return best, fmt.Errorf("line %d: a point stands above the header, which is on line %d: move the header to the top", i+1, best.line)
		}
		if h := s.readHeader(line, i+1, best.separator); h.unknown == 0 && s.isPoint(h, top[i+1]) {
			return best, fmt.Errorf("line %d: a table begins here, and another on line %d: give all points one header", h.line, best.line)
		}
	}
	return best, nil
}

// isPoint reports whether line could be a row under h. Without a number among the columns, any title could.
func (s *Space) isPoint(h header, line string) bool {
	_, err := s.readPoint(h, cellsOf(line, h.separator), flagStyle)
	return err == nil && slices.ContainsFunc(h.parameters, func(p int) bool { return p >= 0 && isNumber(&s.Columns[p]) })
}

func (s *Space) names() string {
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}
