package paged

import (
	"maps"
	"testing"
)

func TestArrayAllocatesOnlyThePagesWritten(t *testing.T) {
	var a Array[int]
	want := map[uint32]int{0: 1, PageLen - 1: 2, PageLen: 3, 100 * PageLen: 4}
	first := a.At(0)
	for i, v := range want {
		*a.At(i) = v
	}
	if !maps.Equal(maps.Collect(a.All()), want) || a.Get(PageLen) != 3 || a.Get(5*PageLen) != 0 || a.Get(1<<32-1) != 0 || a.Cap() != 3*PageLen || a.At(0) != first {
		t.Fatalf("%v in %d elements", maps.Collect(a.All()), a.Cap())
	}
	for i := range a.All() {
		if i != 0 {
			t.Fatalf("the first index is %d", i)
		}
		break
	}
	*a.At(100 * PageLen), *first = 0, 0
	if a.Compact(); a.Cap() != 2*PageLen || len(a.pages) != 2 || a.Get(PageLen-1) != 2 {
		t.Fatalf("%d elements in %d pages after Compact", a.Cap(), len(a.pages))
	}
}

func TestCopyReplacesEveryElementAndSharesNone(t *testing.T) {
	var a, b Array[int]
	*a.At(1), *a.At(PageLen), *a.At(9 * PageLen) = 1, 2, 3
	*b.At(2), *b.At(3 * PageLen) = 4, 5
	a.CopyFrom(&b)
	*b.At(3 * PageLen) = 6
	if got := maps.Collect(a.All()); !maps.Equal(got, map[uint32]int{2: 4, 3 * PageLen: 5}) {
		t.Fatal(got)
	}
}
