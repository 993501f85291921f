package model

import (
	"math"
	"slices"
	"testing"
)

// Every store shares these kernels, so agreement between stores cannot vouch for them.
func TestTermsComputeWhatTheyState(t *testing.T) {
	for _, c := range []struct {
		name             string
		dstLanes         int
		srcLanes         int
		k                float64
		dst, src, result []float64
		tally            uint64
	}{
		{"pairs", 2, 2, 1, []float64{1, 2, 3, 4}, []float64{10, 20, 30, 40}, []float64{11, 22, 33, 44}, 0},
		{"scaled pairs", 2, 2, 2, []float64{1, 2, 3, 4}, []float64{10, 20, 30, 40}, []float64{21, 42, 63, 84}, 0},
		{"single lanes", 1, 1, 2, []float64{1, 2}, []float64{10, 20}, []float64{21, 42}, 0},
		{"narrow source", 3, 2, 1, make([]float64, 6), []float64{1, 2, 3, 4}, []float64{1, 2, 1, 3, 4, 3}, 0},
		{"wide source", 1, 2, 2, []float64{1, 2}, []float64{1, 2, 3, 4}, []float64{7, 16}, 0},
		{"write only", 1, 0, 2, []float64{1, 2}, nil, []float64{3, 4}, 0},
		{"read only", 0, 1, 2, nil, []float64{1, 2}, nil, math.Float64bits(1) + math.Float64bits(2)},
	} {
		var m Model
		m.AddSystem("s", SetOf(m.Define("src", c.srcLanes)), SetOf(m.Define("dst", c.dstLanes)), 0, c.k)
		term := m.Systems[0].Terms[0]

		dst := slices.Clone(c.dst)
		if tally := term.Packed(dst, c.src); tally != c.tally || !slices.Equal(dst, c.result) {
			t.Errorf("%s, packed: got %v and tally %d", c.name, dst, tally)
		}
		dst, rows := slices.Clone(c.dst), []uint32{1, 0}
		tally := term.Gather(&Scattered{dst, c.dstLanes, rows}, &Scattered{c.src, c.srcLanes, rows})
		if tally != c.tally || !slices.Equal(dst, c.result) {
			t.Errorf("%s, scattered: got %v and tally %d", c.name, dst, tally)
		}
	}
}
