package space

import (
	"errors"

	"github.com/colonnade-ecs/colonnade/kernel"
)

// A Law says what one entity adds to the sum of another. Write it as a function, mark that
// //ecs:pairs, and kernelgen makes a function that returns its Law. Or pass it to [LawOf].
type Law[B, S any] struct {
	pair func(sum *S, self, other *B)

	lanes    int
	group    func(*kernel.Pairs[B, S]) bool
	portable func(*kernel.Pairs[B, S], int)
}

// LawOf returns a law that calls pair, and so needs no generated code. It is several times
// slower than a compiled one. It gives the same bits on amd64, and elsewhere if pair takes
// the care over fused products that the manual describes.
//
// pair is called from several goroutines at once. It must write only to sum, and keep none
// of the pointers.
func LawOf[B, S any](pair func(sum *S, self, other *B)) Law[B, S] {
	if pair == nil {
		panic(errors.New("space: LawOf needs a function, and got nil"))
	}
	return Law[B, S]{pair: pair}
}

// CompiledLaw is for the code that kernelgen writes. group sets the sums of so many lanes at
// once, or else reports false. portable adds to the sum of one lane.
func CompiledLaw[B, S any](lanes int, group func(*kernel.Pairs[B, S]) bool, portable func(pairs *kernel.Pairs[B, S], lane int)) Law[B, S] {
	if lanes < 0 || lanes > mostLanes || portable == nil || lanes > 0 && group == nil {
		panic(errors.New("space: CompiledLaw is for generated code: use LawOf, or run go generate"))
	}
	return Law[B, S]{lanes: lanes, group: group, portable: portable}
}
