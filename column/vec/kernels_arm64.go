//go:build !purego && !race

package vec

// Every arm64 processor that Go runs on has NEON.
const (
	simd     = true
	simdName = "neon"
)
