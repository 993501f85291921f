//go:build !purego && !race

package vec

import (
	"testing"

	"golang.org/x/sys/cpu"
)

// forEachPath runs test as on this processor, and as on one without AVX2.
func forEachPath(t *testing.T, test func(*testing.T)) {
	defer func(was bool) { simd = was }(simd)
	if simd {
		t.Run(Path(), test)
	}
	simd = false
	t.Run(Path(), test)
}

func TestPathFollowsTheProcessor(t *testing.T) {
	if got := Path(); (got == "avx2") != cpu.X86.HasAVX2 {
		t.Errorf("Path() = %q with HasAVX2 = %v", got, cpu.X86.HasAVX2)
	}
}
