package kernel

// Pairs is the work that package space gives to a compiled law: a group of entities that
// are near each other, and the candidates for their neighbours.
type Pairs[B, S any] struct {
	// Sums, Selves and Places have an element for each lane. A place is where in Others the
	// entity itself is, if it is there.
	Sums   []S
	Selves []B
	Places []int32
	// Candidates are one or more places in Others, in the order of neighbours.
	Others     []B
	Candidates []int32
	// Limit is the square of the radius, as the position's type holds it.
	Limit float64
}

// Lanes returns the one of its arguments that goes with [Path], or 0 if that is "go".
func Lanes(avx512, avx2, neon int) int {
	return map[string]int{"avx512": avx512, "avx2": avx2, "neon": neon}[Path()]
}
