package design

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

// A style says how a file marks decimals. Most numbers can be read without it: 0,5 is a
// half and 1,234.5 is over a thousand in any country. Only a number such as 1.234 or
// 1,234 could be either, and then the file's other numbers decide.
type style struct {
	usual        string // the decimal mark that goes with the file's separator
	point, comma bool   // whether some number has shown this to be the decimal mark
}

var (
	plainNumber = regexp.MustCompile(`^[+-]?(?:\d+([.,])?\d*|([.,])\d+)(?:[eE][+-]?\d{1,3})?$`)
	// The marks between thousands are the two decimal marks, apostrophes, underscores and spaces.
	groupedNumber = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(?:([.,'’_\p{Zs}])\d{3})+?(?:([.,])\d*)?$`)
	onlyThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(?:([.,'’_\p{Zs}])\d{3})+$`)
	twoMeanings   = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([.,])\d{3}$`)
)

// readNumber returns text as Go would spell it, and the decimal mark that it shows, if
// any. It does not know the numbers that match twoMeanings.
func readNumber(text string) (number, mark string, ok bool) {
	if m := plainNumber.FindStringSubmatch(text); m != nil {
		return strings.Replace(text, ",", ".", 1), m[1] + m[2], true
	}
	if m := onlyThousands.FindStringSubmatch(text); m != nil {
		if number = strings.ReplaceAll(text, m[1], ""); strings.Trim(number, "+-0123456789") == "" {
			return number, otherMark(m[1]), true
		}
	}
	if m := groupedNumber.FindStringSubmatch(text); m != nil && m[1] != m[2] {
		number = strings.ReplaceAll(text, m[1], "")
		return strings.Replace(number, ",", ".", 1), m[2], plainNumber.MatchString(number) && m[2] != ""
	}
	return "", "", false
}

// otherMark returns the decimal mark that goes with a mark between thousands, if one does.
func otherMark(mark string) string {
	switch mark {
	case ".":
		return ","
	case ",":
		return "."
	}
	return ""
}

func plainMinus(text string) string { return strings.Replace(text, "−", "-", 1) }

// learn takes note of the decimal mark that text shows.
func (s *style) learn(text string) {
	if text = plainMinus(text); !strings.ContainsAny(text, ".,") || twoMeanings.MatchString(text) {
		return
	}
	if _, mark, ok := readNumber(text); ok {
		s.point, s.comma = s.point || mark == ".", s.comma || mark == ","
	}
}

// shown reports whether the file's numbers show mark as their decimal mark, and no other.
func (s style) shown(mark string) bool { return s.point != s.comma && s.point == (mark == ".") }

// number returns text as strconv reads it: as an integer if whole is set.
func (s style) number(text string, whole bool) (string, error) {
	text = plainMinus(text)
	if word := strings.TrimLeft(strings.ToLower(text), "+-"); !whole && (word == "inf" || word == "infinity") {
		return text, nil
	}
	if m := twoMeanings.FindStringSubmatch(text); m != nil {
		mark := m[1]
		large, small := strings.Replace(text, mark, "", 1), strings.Replace(text, mark, ".", 1)
		switch {
		case whole && s.shown(otherMark(mark)):
			return large, nil
		case whole:
			return "", fmt.Errorf("it is ambiguous, since %q may mark thousands or decimals: for thousands write %s", mark, large)
		case s.shown(mark) || !s.point && !s.comma && mark == s.usual:
			return small, nil
		}
		return "", fmt.Errorf("it is ambiguous, since %q may mark thousands or decimals: write %s or %s0", mark, large, text)
	}
	number, _, ok := readNumber(text)
	switch {
	case !ok && strings.HasSuffix(text, "%"):
		return "", errors.New("a percentage is ambiguous: write 50% as 0.5 or as 50, whichever the model takes")
	case !ok:
		return "", errors.New("it is not a number")
	case !whole:
		return number, nil
	}
	exact, ok := new(big.Rat).SetString(number)
	if !ok || !exact.IsInt() {
		return "", errors.New("it is not a whole number")
	}
	return exact.Num().String(), nil
}
