//go:build !purego && !race

package vec

import "golang.org/x/sys/cpu"

const simdName = "avx2"

var simd = cpu.X86.HasAVX2
