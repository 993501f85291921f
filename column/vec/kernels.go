//go:build (amd64 || arm64) && !purego && !race

package vec

import "unsafe"

// The kernels take n in bytes. For sum, dot, min and max it must be a positive
// multiple of groupBytes, and a NaN that they return is not yet canonical.

//go:noescape
func add32(dst, src unsafe.Pointer, n int)

//go:noescape
func add64(dst, src unsafe.Pointer, n int)

//go:noescape
func addScaled32(dst, src unsafe.Pointer, n int, k float32)

//go:noescape
func addScaled64(dst, src unsafe.Pointer, n int, k float64)

//go:noescape
func mul32(dst, src unsafe.Pointer, n int)

//go:noescape
func mul64(dst, src unsafe.Pointer, n int)

//go:noescape
func scale32(dst unsafe.Pointer, n int, k float32)

//go:noescape
func scale64(dst unsafe.Pointer, n int, k float64)

//go:noescape
func clamp32(dst unsafe.Pointer, n int, lo, hi float32)

//go:noescape
func clamp64(dst unsafe.Pointer, n int, lo, hi float64)

//go:noescape
func fill32(dst unsafe.Pointer, n int, k float32)

//go:noescape
func fill64(dst unsafe.Pointer, n int, k float64)

//go:noescape
func sum32(x unsafe.Pointer, n int) float32

//go:noescape
func sum64(x unsafe.Pointer, n int) float64

//go:noescape
func dot32(x, y unsafe.Pointer, n int) float32

//go:noescape
func dot64(x, y unsafe.Pointer, n int) float64

//go:noescape
func min32(x unsafe.Pointer, n int) float32

//go:noescape
func min64(x unsafe.Pointer, n int) float64

//go:noescape
func max32(x unsafe.Pointer, n int) float32

//go:noescape
func max64(x unsafe.Pointer, n int) float64

// These four add to the groupBytes of partial sums at sums, and do not fold them.

//go:noescape
func sumInto32(sums, x unsafe.Pointer, n int)

//go:noescape
func sumInto64(sums, x unsafe.Pointer, n int)

//go:noescape
func dotInto32(sums, x, y unsafe.Pointer, n int)

//go:noescape
func dotInto64(sums, x, y unsafe.Pointer, n int)
