// Package vec does SIMD arithmetic on columns of float32 or float64.
//
// A [View] shows a chunk of components as one flat slice of floats. [Add],
// [AddScaled], [Mul], [Scale], [Clamp] and [Fill] update such a slice in place,
// and [Sum], [Dot], [Min] and [Max] reduce it to a number. None of them
// allocates, and none needs any alignment or particular length. However long
// the slice, none keeps the collector waiting for more than 256 KiB of it.
//
// The work is done with AVX2 on amd64 processors that have it, with NEON on
// arm64, and in Go elsewhere. The Go path is also taken under the purego build
// tag, and under the race detector, which cannot see what assembly touches.
// [Path] names the one in use.
//
// # The same bits everywhere
//
// Every path gives the same result, bit for bit:
//
//   - Each product and each sum is rounded on its own. Nothing is fused, and
//     denormals, infinities and signed zeros follow IEEE 754.
//   - Processors disagree on the sign and payload of a NaN result, so every NaN
//     that this package computes has all its bits set. Clamp and Fill compute
//     nothing, and leave a NaN as it is.
//   - Sum and Dot add in one fixed order, given at [Sum].
//   - dst and src may overlap in any way. The result is that of a plain loop
//     from the first element to the last. When dst starts inside src, past its
//     first element, it also runs at that loop's speed.
package vec
