package kernel

import (
	"slices"
	"strings"
	"testing"
)

func TestOverlapFindsSharedMemoryAndNothingElse(t *testing.T) {
	var pairs [4][2]float32
	for from := range len(pairs) + 1 {
		for to := from; to <= len(pairs); to++ {
			for i := range pairs {
				want, rows, last := from <= i && i < to, pairs[from:to], pairs[i][1:]
				if Overlap(rows, last) != want || Overlap(last, rows) != want {
					t.Errorf("rows %d to %d and the end of row %d: want %v", from, to, i, want)
				}
				if Overlap(rows, last[:0]) || Overlap([]byte(nil), rows) {
					t.Errorf("rows %d to %d overlap an empty slice", from, to)
				}
			}
		}
	}
}

func TestReportGivesFlaggedRowsInOrder(t *testing.T) {
	flags := make([]byte, 24)
	for _, i := range []int{0, 3, 7, 8, 18, 19, 23} {
		flags[i] = 1
	}
	var got []int
	Report(flags, 100, 19, func(row int) { got = append(got, row) })
	if want := []int{100, 103, 107, 108, 118}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLengthErrorNamesBothSlices(t *testing.T) {
	if got := LengthError("fallRows", "p", 3, "v", 4).Error(); !strings.Contains(got, "fallRows was given 3 rows in p and 4 in v") {
		t.Error(got)
	}
}
