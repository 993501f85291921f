//go:build !(amd64 || arm64) || purego || race

package vec

import "unsafe"

const (
	simd     = false
	simdName = ""
	noKernel = "vec: no assembly in this build"
)

// With simd false these are never called. They let the callers compile.

func add32(dst, src unsafe.Pointer, n int)                  { panic(noKernel) }
func add64(dst, src unsafe.Pointer, n int)                  { panic(noKernel) }
func addScaled32(dst, src unsafe.Pointer, n int, k float32) { panic(noKernel) }
func addScaled64(dst, src unsafe.Pointer, n int, k float64) { panic(noKernel) }
func mul32(dst, src unsafe.Pointer, n int)                  { panic(noKernel) }
func mul64(dst, src unsafe.Pointer, n int)                  { panic(noKernel) }
func scale32(dst unsafe.Pointer, n int, k float32)          { panic(noKernel) }
func scale64(dst unsafe.Pointer, n int, k float64)          { panic(noKernel) }
func clamp32(dst unsafe.Pointer, n int, lo, hi float32)     { panic(noKernel) }
func clamp64(dst unsafe.Pointer, n int, lo, hi float64)     { panic(noKernel) }
func fill32(dst unsafe.Pointer, n int, k float32)           { panic(noKernel) }
func fill64(dst unsafe.Pointer, n int, k float64)           { panic(noKernel) }
func sum32(x unsafe.Pointer, n int) float32                 { panic(noKernel) }
func sum64(x unsafe.Pointer, n int) float64                 { panic(noKernel) }
func dot32(x, y unsafe.Pointer, n int) float32              { panic(noKernel) }
func dot64(x, y unsafe.Pointer, n int) float64              { panic(noKernel) }
func min32(x unsafe.Pointer, n int) float32                 { panic(noKernel) }
func min64(x unsafe.Pointer, n int) float64                 { panic(noKernel) }
func max32(x unsafe.Pointer, n int) float32                 { panic(noKernel) }
func max64(x unsafe.Pointer, n int) float64                 { panic(noKernel) }
func sumInto32(sums, x unsafe.Pointer, n int)               { panic(noKernel) }
func sumInto64(sums, x unsafe.Pointer, n int)               { panic(noKernel) }
func dotInto32(sums, x, y unsafe.Pointer, n int)            { panic(noKernel) }
func dotInto64(sums, x, y unsafe.Pointer, n int)            { panic(noKernel) }
