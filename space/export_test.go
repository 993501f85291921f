package space

import "github.com/colonnade-ecs/colonnade/kernel"

// NumbersIn is numbersIn.
var NumbersIn = numbersIn

// Portable returns a compiled law as a build with no assembly has it.
func Portable[B, S any](law Law[B, S]) Law[B, S] { return CompiledLaw(0, nil, law.portable) }

// Counting returns a compiled law that has the most lanes, and counts the candidates of each.
func Counting[B, S any](law Law[B, S], candidates *int) Law[B, S] {
	return CompiledLaw(mostLanes, func(*kernel.Pairs[B, S]) bool { return false }, func(pairs *kernel.Pairs[B, S], lane int) {
		*candidates += len(pairs.Candidates)
		law.portable(pairs, lane)
	})
}

// Builds returns the count of how often an index has been sorted, which those that share it share.
func Builds[B any](index *Index[B]) *int { return &index.copy.builds }

// Group returns the part of a compiled law that calls the assembly, and its number of lanes.
func Group[B, S any](law Law[B, S]) (func(*kernel.Pairs[B, S]) bool, int) {
	return law.group, law.lanes
}
