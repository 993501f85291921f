// Package design reads the points of a study, from a CSV file as people and spreadsheets
// write it and from lists of values in flags. Whatever the spelling of a value, it leaves
// here in the one form that [Spell] gives, so equal points are equal as text.
package design

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

// The limits of a design.
const (
	MaxPoints   = 1_000_000
	MaxValues   = 20_000_000 // points times parameters
	MaxFileSize = 256 << 20
)

// A Space is the parameters of a study. It is for one goroutine.
type Space struct {
	Columns  []tabular.Column
	Defaults []string
	scratch  reflect.Value  // a struct of parameters, for trying values
	byName   map[string]int // by folded name
}

// NewSpace returns the space of columns, whose default values are in the struct that
// defaults points to.
func NewSpace(columns []tabular.Column, defaults reflect.Value) (*Space, error) {
	s := &Space{Columns: columns, scratch: reflect.New(defaults.Type().Elem()), byName: map[string]int{}}
	for i := range columns {
		c := &columns[i]
		if other, taken := s.byName[fold(c.Name)]; taken {
			return nil, fmt.Errorf("a design could not tell the parameters %s and %s apart: rename one", columns[other].Name, c.Name)
		}
		s.byName[fold(c.Name)] = i
		value, err := Spell(c, defaults)
		if err != nil {
			return nil, fmt.Errorf("the default of %s: %w", c.Name, err)
		}
		if c.Kind == tabular.Float && value == "-0" {
			value = "0"
		}
		s.Defaults = append(s.Defaults, value)
	}
	return s, nil
}

// fold drops what people vary in a name: "Recovery rate" and recovery_rate are RecoveryRate.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Describe returns a point for a message, such as `agents=100 mode="fast"`.
func (s *Space) Describe(point []string) string {
	words := make([]string, len(point))
	for i, value := range point {
		if kind := s.Columns[i].Kind; kind == tabular.String || kind == tabular.Marshaled {
			value = strconv.Quote(value)
		}
		words[i] = s.Columns[i].Name + "=" + value
	}
	return strings.Join(words, " ")
}

// A Design is a list of distinct points, each with a value for every parameter.
type Design struct {
	Points [][]string
	Lines  []int // for each point, its line in the file; nil without a file
	space  *Space
	inFile []int // the parameters that the file has
}

// Default returns the design whose only point is the defaults.
func (s *Space) Default() *Design { return &Design{Points: [][]string{s.Defaults}, space: s} }

// checkSize refuses a design of so many points.
func (s *Space) checkSize(points int64) error {
	if points > MaxPoints {
		return fmt.Errorf("the design is past the limit of %d points: divide it into several studies", MaxPoints)
	}
	if points*int64(len(s.Columns)) > MaxValues {
		return fmt.Errorf("the design is past the limit of %d values, counting each parameter of each point: divide it into several studies", MaxValues)
	}
	return nil
}

// Cross replaces each point by one for each of the values of a parameter.
func (d *Design) Cross(parameter int, values []string) error {
	if slices.Contains(d.inFile, parameter) {
		return fmt.Errorf("the design file has a column for %s too: give it in one place", d.space.Columns[parameter].Name)
	}
	if err := d.space.checkSize(int64(len(d.Points)) * int64(len(values))); err != nil {
		return err
	}
	var points [][]string
	var lines []int
	for i, old := range d.Points {
		for _, value := range values {
			point := slices.Clone(old)
			point[parameter] = value
			points = append(points, point)
			if d.Lines != nil {
				lines = append(lines, d.Lines[i])
			}
		}
	}
	d.Points, d.Lines = points, lines
	return nil
}
