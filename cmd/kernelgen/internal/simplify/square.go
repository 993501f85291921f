package simplify

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// shareSquares turns (a-b)² into (b-a)² where that is computed too, which has the same bits.
// A law and the test of distance around it may subtract either way round.
func shareSquares(f *lane.Func) {
	// A difference is plain if it is used for more than its square.
	plain := map[[2]*lane.Value]bool{}
	var squares []*lane.Value
	for v := range lane.All(f.Body) {
		if v.Is(num.Mul) && v.Args[0] == v.Args[1] && v.Args[0].Is(num.Sub) {
			squares = append(squares, v)
			continue
		}
		for _, arg := range v.Args {
			if arg.Is(num.Sub) {
				plain[[2]*lane.Value(arg.Args)] = true
			}
		}
	}
	for _, square := range squares {
		d := square.Args[0]
		if a, b := d.Args[0], d.Args[1]; !plain[[2]*lane.Value{a, b}] && (plain[[2]*lane.Value{b, a}] || a.ID > b.ID) {
			d.Args[0], d.Args[1] = b, a
		}
	}
}
