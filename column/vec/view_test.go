package vec

import (
	"slices"
	"testing"
)

type point struct{ X, Y float64 }

func TestFloatsSharesMemoryInFieldOrder(t *testing.T) {
	type mass float64
	type body struct {
		_ struct{}
		point
		Mass mass
		Arms [2]point
	}
	rows := make([]body, 2, 3)
	floats := ViewOf[body, float64]().Floats(rows)
	if len(floats) != 14 || cap(floats) != 14 {
		t.Fatalf("length %d and capacity %d, want 14", len(floats), cap(floats))
	}
	for i := range floats {
		floats[i] = float64(i)
	}
	if want := (body{point: point{7, 8}, Mass: 9, Arms: [2]point{{10, 11}, {12, 13}}}); rows[1] != want {
		t.Errorf("second row is %v, want %v", rows[1], want)
	}
}

func TestFloatsOfBareFloatsAndOfNothing(t *testing.T) {
	view := ViewOf[float32, float32]()
	if got := view.Floats([]float32{1, 2}); !slices.Equal(got, []float32{1, 2}) {
		t.Errorf("got %v, want [1 2]", got)
	}
	if got := view.Floats(nil); got != nil {
		t.Errorf("got %v, want nil", got)
	}
}

func TestViewOfNamesWhatIsNotAFloat(t *testing.T) {
	type mixed struct {
		X     float64
		Links [2]struct{ Next *point }
	}
	type padded struct {
		X float64
		_ struct{}
	}
	wantPanic(t, "vec.mixed.Links[0].Next has type *vec.point", func() { ViewOf[mixed, float64]() })
	wantPanic(t, "ViewOf[vec.point, float32]: vec.point.X has type float64", func() { ViewOf[point, float32]() })
	wantPanic(t, "vec.padded is padded", func() { ViewOf[padded, float64]() })
	wantPanic(t, "struct {} is empty", func() { ViewOf[struct{}, float64]() })
	wantPanic(t, "has type []float64", func() { ViewOf[[]float64, float64]() })
	wantPanic(t, "has type error", func() { ViewOf[error, float64]() })
}

func TestZeroViewIsRefused(t *testing.T) {
	wantPanic(t, "make one with ViewOf", func() { View[*int, float64]{}.Floats(make([]*int, 1)) })
}
