// Package count reads and writes quantities the way people type them.
package count

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Max is the largest count, so that one fits an int on every architecture.
const Max = math.MaxInt32

var (
	syntax   = regexp.MustCompile(`^\+?(\d+(?:_\d+)*(?:\.\d+)?(?:e\+?\d{1,2})?) ?([kmg]?)$`)
	grouped  = regexp.MustCompile(`^0\d`)
	suffixes = map[string]int64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}
)

// Parse reads a whole number from 1 to Max, written as 1000, 16k, 1.5M, 1e6 or
// 1_000_000. The suffixes are powers of ten, in either letter case.
func Parse(text string) (int, error) {
	m := syntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return 0, notACount(text)
	}
	// "16,000" reaches us as the list "16" and "000", and "1.000" is a thousand in much of the world.
	if grouped.MatchString(m[1]) || strings.HasSuffix(m[0], ".000") {
		return 0, fmt.Errorf("%q looks like digits grouped with a comma or a point: write 16000, 16k or 16_000", text)
	}
	n, ok := new(big.Rat).SetString(strings.ReplaceAll(m[1], "_", ""))
	if !ok || !n.Mul(n, big.NewRat(suffixes[m[2]], 1)).IsInt() || n.Sign() == 0 {
		return 0, notACount(text)
	}
	if n.Cmp(big.NewRat(Max, 1)) > 0 {
		return 0, fmt.Errorf("%q is past the largest count, %d", text, Max)
	}
	return int(n.Num().Int64()), nil
}

func notACount(text string) error {
	return fmt.Errorf("%q is not a positive whole number: write it like 1000, 16k, 1M, 1e6 or 1_000_000", text)
}

// Format writes n briefly and exactly; Parse reads a positive one back.
func Format(n int) string {
	switch {
	case n >= 1e6 && n%1e4 == 0:
		return strconv.FormatFloat(float64(n)/1e6, 'f', -1, 64) + "M"
	case n >= 1e3 && n%1e3 == 0:
		return strconv.Itoa(n/1e3) + "k"
	}
	return strconv.Itoa(n)
}

// Figure writes a measured value to three significant digits, with no exponent.
func Figure(v float64) string {
	if v == 0 {
		return "0"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 2, 64), 64)
	decimals := 2 - int(math.Floor(math.Log10(math.Abs(rounded))+1e-9))
	return strconv.FormatFloat(v, 'f', max(decimals, 0), 64)
}

// Bytes writes a size in binary units, such as "32 KiB" or "1.25 GiB".
func Bytes(n int64) string {
	v, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}
	for math.Abs(v) >= 1024 && len(units) > 1 {
		v, units = v/1024, units[1:]
	}
	if v == math.Trunc(v) {
		return fmt.Sprintf("%.0f %s", v, units[0])
	}
	return Figure(v) + " " + units[0]
}

// Nanoseconds writes a duration in the unit that suits it, such as "1.25 ms".
func Nanoseconds(ns float64) string {
	units := []string{"ns", "µs", "ms", "s"}
	for ns >= 1000 && len(units) > 1 {
		ns, units = ns/1000, units[1:]
	}
	return Figure(ns) + " " + units[0]
}
