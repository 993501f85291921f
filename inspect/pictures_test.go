package inspect_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
)

type pointsView struct {
	Total        int
	X, Y, Colour floats
	Groups       [][]string
	Handles      []byte
}

func (p pointsView) entity(i int) ecs.Entity {
	return archetype.EntityOf(binary.LittleEndian.Uint64(p.Handles[8*i:]))
}

func TestEachPointHasTheValuesOfItsEntity(t *testing.T) {
	p := newPond(t)
	positions := ecs.ComponentOf[Position](p.World)
	*positions.Get(p.Fish[1]) = Position{X: float32(math.NaN()), Y: float32(math.Inf(-1))}
	c := idle(t, p.Scheduler)

	got := view[pointsView](c, "points", "x", "Position.X", "y", "Position.Y", "colour", "Energy")
	if got.Total != fishes || len(got.X) != fishes {
		t.Fatalf("got %d of %d points, want those that have all three fields", len(got.X), got.Total)
	}
	for i := range got.X {
		e := got.entity(i)
		want := fmt.Sprint(float64(positions.Get(e).X), float64(positions.Get(e).Y), float64(*ecs.ComponentOf[Energy](p.World).Get(e)))
		if point := fmt.Sprint(got.X[i], got.Y[i], got.Colour[i]); point != want {
			t.Errorf("%v is drawn as %s, want %s", e, point, want)
		}
	}

	got = view[pointsView](c, "points", "x", "Position.X", "y", "Position.X", "filter", "Position.X < 8")
	for i, group := range got.Colour {
		if isReed := slices.Contains(p.Reeds, got.entity(i)); isReed != slices.Contains(got.Groups[int(group)], "Reed") {
			t.Errorf("%v is coloured as %v", got.entity(i), got.Groups[int(group)])
		}
	}
	if len(got.Colour) != 7+2 {
		t.Errorf("the filter leaves %d points", len(got.Colour))
	}
	c.refused("y: Label.Text is not a number", get, "points", "x", "Energy", "y", "Label.Text")
	c.refused(`x: no component is named ""`, get, "points")
	c.refused("no component", get, "points", "filter", "Whale")
}

func TestManyEntitiesAreSampledEvenlyAndSteadily(t *testing.T) {
	const n = 40_000
	w := ecs.NewWorld()
	var first ecs.Entity
	ecs.BundleOf[reed](w).SpawnFunc(n, func(i int, e ecs.Entity, r *reed) {
		if r.Position = (Position{X: float32(i % 4), Y: float32(i)}); i == 0 {
			first = e
		}
	})
	c := idle(t, scheduler.New(w))
	drawn := func(filter string) pointsView {
		return view[pointsView](c, "points", "x", "Position.X", "y", "Position.Y", "filter", filter)
	}
	before := drawn("")
	var cells [4][4]int
	for i := range before.X {
		cells[int(before.X[i])][int(before.Y[i])*4/n]++
	}
	for _, column := range cells {
		if each := len(before.X) / 16; slices.Min(column[:]) < each*8/10 || slices.Max(column[:]) > each*12/10 {
			t.Errorf("the sample is uneven: %v", cells)
		}
	}
	if before.Total != n || len(before.X) > 12_000 || len(before.X) < 10_000 {
		t.Errorf("got %d points of %d", len(before.X), before.Total)
	}
	ecs.ComponentOf[Reed](w).Remove(first) // moves two rows
	after := drawn("")
	if !slices.Equal(slices.Sorted(slices.Values(before.Y)), slices.Sorted(slices.Values(after.Y))) {
		t.Error("other entities are drawn once rows have moved")
	}
	if few := drawn("Position.Y < 5"); len(few.X) != 5 {
		t.Errorf("of 5 matches among many, %d are drawn", len(few.X))
	}
}

type gridView struct {
	X, Y, Layers, Stride int
	Values               floats
}

func TestGridsAndOccupanciesAreHeatMaps(t *testing.T) {
	p := newPond(t)
	deep := space.NewGrid[uint8](p.World, space.Lattice{X: 2, Y: 1, Z: 3})
	copy(deep.Cells, []uint8{1, 2, 3, 4, 5, 6})
	wide := space.NewGrid[float32](p.World, space.Lattice{X: 1025, Y: 4})
	for cell := range wide.Cells {
		wide.Cells[cell] = float32(cell)
	}
	crowd := space.NewOccupancy[Fish](p.World, space.Lattice{X: 2, Y: 2}, space.AnyNumber)
	crowd.Set(p.Fish[0], 3)
	crowd.Set(p.Fish[1], 3)
	ecs.ReadResource[space.Grid[int]](p.World) // it has no lattice yet
	c := idle(t, p.Scheduler)

	fields := view[map[string][]struct {
		Name  string
		Paths []string
	}](c, "fields")
	if got := fmt.Sprint(fields["grids"]); got != "[{Grid[Water] [.Warmth]} {Grid[uint8] []} {Grid[float32] []} {Occupancy[Fish] []}]" {
		t.Errorf("the grids are %s", got)
	}
	if got := view[gridView](c, "grid", "field", "Grid[Water].Warmth"); got.X != 6 || got.Y != 4 || len(got.Values) != 24 || got.Values[23] != 23 {
		t.Errorf("the water is %+v", got)
	}
	if got := fmt.Sprint(view[gridView](c, "grid", "field", "Grid[uint8]", "layer", "2")); got != "{2 1 3 1 [5 6]}" {
		t.Errorf("the last layer is %s", got)
	}
	if got := fmt.Sprint(view[gridView](c, "grid", "field", "Occupancy[Fish]").Values); got != "[0 0 0 2]" {
		t.Errorf("the occupancy is %s", got)
	}
	if got := view[gridView](c, "grid", "field", "Grid[float32]"); got.Stride != 3 || len(got.Values) != 2*342 || got.Values[343] != 3*1025+3 {
		t.Errorf("the wide grid has a stride of %d, and %d values", got.Stride, len(got.Values))
	}
	c.refused("from 0 to 2", get, "grid", "field", "Grid[uint8]", "layer", "3")
	c.refused("Census is not a grid", get, "grid", "field", "Census")
	c.refused("no cells yet", get, "grid", "field", "Grid[int]")
	c.refused(`no field "Depth"`, get, "grid", "field", "Grid[Water].Depth")
}

type curveView struct {
	Field, Now string
	X, Y       floats
}

func TestACurveHasEachStepUntilItMustThinOut(t *testing.T) {
	w := ecs.NewWorld()
	s, census := scheduler.New(w), ecs.WriteResource[Census](w)
	census.Sizes = []int{7}
	s.Add("count", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			census.Births, census.Sizes = census.Births+2, nil
			return nil
		})
	})
	c := idle(t, s)
	for _, field := range []string{"Census.Births", "Census.Sizes[0]", "Census.Births"} {
		c.do("curve", "field", field, "on", "true")
	}
	must(s.Run(t.Context(), 2))
	if got := fmt.Sprint(view[[]curveView](c, "curves")); got != "[{Census.Births 4 [0 1 2] [0 2 4]} {Census.Sizes[0] absent [0 1 2] [7 NaN NaN]}]" {
		t.Errorf("got %s", got)
	}

	c.do("curve", "field", "Census.Sizes[0]", "on", "false")
	must(s.Run(t.Context(), 4998))
	curves := view[[]curveView](c, "curves")
	if births := curves[0]; len(curves) != 1 || len(births.X) != 1251 || births.X[1] != 4 || births.Y[1] != 8 || births.Y[1250] != 10_000 {
		t.Errorf("after 5,000 steps there are %d curves, the first with %d points from %v", len(curves), len(births.X), births.X[:3])
	}
	c.refused("Census.Sizes is not a number", post, "curve", "field", "Census.Sizes", "on", "true")
	c.refused("no element [0]", post, "curve", "field", "Census.Sizes[0]", "on", "true")
	c.refused("no resource", post, "curve", "field", "Weather.Rain", "on", "true")

	census.Sizes = make([]int, 12)
	for i := range 11 {
		c.do("curve", "field", fmt.Sprintf("Census.Sizes[%d]", i), "on", "true")
	}
	c.refused("12 curves already", post, "curve", "field", "Census.Changes", "on", "true")
}
