package vec_test

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/column/vec"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
)

// One step of falling particles. In a system, the slices come from a chunk.
func Example() {
	pos, vel := vec.ViewOf[Position, float64](), vec.ViewOf[Velocity, float64]()
	ps := []Position{{0, 10}, {5, 1}}
	vs := []Velocity{{2, -4}, {0, -8}}

	vec.AddScaled(pos.Floats(ps), vel.Floats(vs), 0.5) // move
	vec.Clamp(pos.Floats(ps), 0, 100)                  // stay in the box
	vec.Scale(vel.Floats(vs), 0.75)                    // drag

	fmt.Println(ps, vs)
	// Output: [{1 8} {5 0}] [{1.5 -3} {0 -6}]
}

func ExampleView_Floats() {
	ps := []Position{{1, 2}, {3, 4}}
	floats := vec.ViewOf[Position, float64]().Floats(ps)
	floats[3] = 9
	fmt.Println(floats, ps)
	// Output: [1 2 3 9] [{1 2} {3 9}]
}

func ExampleAdd() {
	x := []float32{1, 2, 3}
	vec.Add(x, []float32{10, 20, 30})
	fmt.Println(x)
	// Output: [11 22 33]
}

// The kinetic energy of particles of unit mass.
func ExampleDot() {
	v := vec.ViewOf[Velocity, float64]().Floats([]Velocity{{3, 4}, {0, 1}})
	fmt.Println(vec.Dot(v, v) / 2)
	// Output: 13
}

func ExampleMin() {
	fmt.Println(vec.Min([]float64{3, -1, 2}), vec.Min([]float64{}))
	// Output: -1 +Inf
}
