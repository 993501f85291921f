package tabular

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendFloat appends the fewest digits that read back as f, which has 32 or 64 bits, or
// else NaN, Inf or -Inf. A whole number ends in ".0": readers guess a column's type from
// its first rows, and must not take it for integers.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case size >= leastPlain && size < beyondPlain:
		if digits, places, ok := shortest(size, bits); ok {
			// The sign is written and then kept or not, since a branch on it is hard to predict.
			dst = append(dst, '-')[:len(dst)+int(math.Float64bits(f)>>63)]
			return appendDecimal(dst, digits, places)
		}
	case f == 0 && !math.Signbit(f):
		return append(dst, "0.0"...)
	case f > math.MaxFloat64:
		return append(dst, "Inf"...)
	case size > math.MaxFloat64 || f != f:
		return strconv.AppendFloat(dst, f, 'g', -1, bits)
	case bits == 32 && size == float64(float32(7.038531e-26)):
		// A reader that takes these shortest digits as a float64, and then narrows
		// that, rounds twice and ends on the next float32. One more digit prevents it.
		return strconv.AppendFloat(dst, f, 'e', 7, bits)
	case size != 0:
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

// CheckText refuses text that is not UTF-8. One such cell would make readers refuse the whole file.
func CheckText(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("the text is not valid UTF-8: mend it with strings.ToValidUTF8, or leave the field out")
	}
	return nil
}

// AppendText appends text in double quotes. If a spreadsheet might take it for a formula
// it gets an apostrophe in front, and so does text that already begins with one.
// Dropping one leading apostrophe, as [PlainText] does, therefore restores any text.
func AppendText(dst []byte, text string) []byte {
	dst = append(dst, '"')
	if needsApostrophe(text) {
		dst = append(dst, '\'')
	}
	for {
		before, after, found := strings.Cut(text, `"`)
		dst = append(append(dst, before...), '"')
		if !found {
			return dst
		}
		dst, text = append(dst, '"'), after
	}
}

// PlainText returns the text that [AppendText] was given, from the cell as a CSV reader returns it.
func PlainText(cell string) string { return strings.TrimPrefix(cell, "'") }

// AppendName appends a cell of the header: as [AppendText] does, but with no quotes around
// a name that has only letters, digits and underscores.
func AppendName(dst []byte, name string) []byte {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return AppendText(dst, name)
	}
	return append(dst, name...)
}

// needsApostrophe looks past leading spaces and control characters, which some spreadsheets
// drop, and knows the full-width signs, which East Asian ones take for the plain ones.
func needsApostrophe(text string) bool {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	first, _ := utf8.DecodeRuneInString(rest)
	switch first {
	case '=', '+', '-', '@', '＝', '＋', '－', '＠':
		return true
	}
	return text != "" && (text[0] == '\'' || text[0] == '\t' || text[0] == '\r')
}
