//go:build !purego && !race

package kernel

import "golang.org/x/sys/cpu"

func hasAssembly(path string) bool {
	x := &cpu.X86
	// Kernels do not use VBMI2, but the culling in package space does. The processors that have
	// AVX-512 without it are the early ones, which lower the whole core's clock to run it.
	avx512 := x.HasAVX512F && x.HasAVX512VL && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VBMI2
	return x.HasAVX2 && (path == "avx2" || path == "avx512" && avx512)
}
