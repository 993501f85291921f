package design

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

// flagStyle is that of numbers in flags, where a comma always separates values.
var flagStyle = style{usual: "."}

var (
	zeroInFront    = regexp.MustCompile(`^0\d`)
	mayBeThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(,\d{3})+$`)
	mayBeDecimal   = regexp.MustCompile(`^[+-]?\d+,\d+$`)
)

// MayBeOneNumber reports whether a list for [Space.List], such as 16,384, is also how
// some people write a single value of the parameter.
func (s *Space) MayBeOneNumber(parameter int, list string) bool {
	c := &s.Columns[parameter]
	return isNumber(c) && mayBeThousands.MatchString(list) || c.Kind == tabular.Float && mayBeDecimal.MatchString(list)
}

// List returns the values that flags give to a parameter. Each list has commas between its
// items, and quotes as in a CSV file. For a number, an item may be a range: 1..10, or 0..1:0.25.
func (s *Space) List(parameter int, lists []string) ([]string, error) {
	var values []string
	seen := map[string]bool{}
	for _, list := range lists {
		items, err := splitList(list)
		if err != nil {
			return nil, err
		}
		for i, item := range items {
			if i > 0 && isNumber(&s.Columns[parameter]) && zeroInFront.MatchString(item) {
				return nil, fmt.Errorf("%q is ambiguous: in a flag a comma separates values, so write a number as 1000 or 0.05", list)
			}
			some, err := s.expand(parameter, strings.TrimSpace(item))
			if err == nil {
				err = s.checkSize(int64(len(values) + len(some)))
			}
			if err != nil {
				return nil, fmt.Errorf("%q: %w", item, err)
			}
			for _, value := range some {
				if seen[value] {
					return nil, fmt.Errorf("the value %q is there twice: to repeat a point, use -replicates", value)
				}
				seen[value] = true
			}
			values = append(values, some...)
		}
	}
	return values, nil
}

func splitList(list string) ([]string, error) {
	if !strings.HasPrefix(list, `"`) && !strings.Contains(list, `,"`) {
		return strings.Split(list, ","), nil
	}
	rows, err := csv.NewReader(strings.NewReader(list)).ReadAll()
	if err != nil || len(rows) != 1 {
		return nil, fmt.Errorf("%s has a misplaced quote: put a whole value in double quotes, and double any within it", list)
	}
	return rows[0], nil
}

// expand returns the values of one item. A range is counted in exact decimals, so that
// 0.1..0.3:0.1 ends on the number that 0.3 is, and gets its seeds.
func (s *Space) expand(parameter int, item string) ([]string, error) {
	c := &s.Columns[parameter]
	first, rest, isRange := strings.Cut(item, "..")
	if !isRange || !isNumber(c) {
		value, err := s.parse(parameter, item, flagStyle)
		return []string{value}, err
	}
	last, step, hasStep := strings.Cut(rest, ":")
	if !hasStep {
		step = "1"
	}
	var from, to, by big.Rat
	for i, exact := range []*big.Rat{&from, &to, &by} {
		text, err := s.parse(parameter, []string{first, last, step}[i], flagStyle)
		if _, ok := exact.SetString(text); err != nil || !ok || strings.Contains(item, "...") {
			return nil, fmt.Errorf("a range is FIRST..LAST or FIRST..LAST:STEP, each a finite %s", c.Type.Kind())
		}
	}
	if by.Sign() <= 0 || from.Cmp(&to) > 0 {
		return nil, errors.New("a range must go upward, by a step above 0")
	}
	steps := new(big.Rat).Sub(&to, &from)
	steps.Quo(steps, &by)
	if !hasStep && !steps.IsInt() {
		return nil, fmt.Errorf("steps of 1 miss its end: give a step, as in %s:0.1", item)
	}
	if steps.Cmp(big.NewRat(MaxPoints, 1)) >= 0 {
		return nil, s.checkSize(MaxPoints + 1)
	}
	var values []string
	for at := &from; at.Cmp(&to) <= 0; at.Add(at, &by) {
		values = append(values, spellExact(c, at))
	}
	return values, nil
}

// spellExact spells the value of the column's type that is nearest to x.
func spellExact(c *tabular.Column, x *big.Rat) string {
	if c.Kind != tabular.Float {
		return x.Num().String()
	}
	if c.Type.Bits() == 32 {
		f, _ := x.Float32()
		return strconv.FormatFloat(float64(f), 'g', -1, 32)
	}
	f, _ := x.Float64()
	return strconv.FormatFloat(f, 'g', -1, 64)
}
