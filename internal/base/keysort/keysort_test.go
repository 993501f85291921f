package keysort

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// wantStable compares Order with a stable sort by compare, on lists of several lengths
// whose keys are drawn from few values or from many.
func wantStable[K any](t *testing.T, draw func(*rand.Rand) K, compare func(a, b K) int) {
	t.Helper()
	s, err := New[K]()
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 2, 9, fewestForRadix - 1, fewestForRadix, 300, 1100} {
		for _, distinct := range []int{1, 3, n} {
			s.Keys = append(s.Keys[:0], draw(r)) // outside the range that is sorted
			want := make([]int, n)
			for i := range want {
				if want[i] = i; i < distinct {
					s.Keys = append(s.Keys, draw(r))
				} else {
					s.Keys = append(s.Keys, s.Keys[1+r.IntN(distinct)])
				}
			}
			slices.SortStableFunc(want, func(a, b int) int { return compare(s.Keys[1+a], s.Keys[1+b]) })
			if got := s.Order(1, 1+n); !slices.EqualFunc(got, want, func(it Item, i int) bool { return it.Index() == i }) {
				t.Fatalf("%d keys of type %T, at most %d distinct, are out of order", n, s.Keys[0], distinct)
			}
		}
	}
}

// word favours numbers that differ only in their low bits, and the ends of each width.
func word(r *rand.Rand) uint64 {
	return (r.Uint64()>>r.IntN(65) ^ -uint64(r.IntN(2))) ^ uint64(r.IntN(2))<<(8<<r.IntN(4)-1)
}

func integers[K int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr](t *testing.T) {
	wantStable(t, func(r *rand.Rand) K { return K(word(r)) }, cmp.Compare[K])
	wantStable(t, func(r *rand.Rand) K { return K(r.IntN(3000) - 100) }, cmp.Compare[K])
}

func TestIntegersOfEveryWidth(t *testing.T) {
	for _, test := range []func(*testing.T){
		integers[int], integers[int8], integers[int16], integers[int32], integers[int64],
		integers[uint], integers[uint8], integers[uint16], integers[uint32], integers[uint64], integers[uintptr],
	} {
		test(t)
	}
}

func float(r *rand.Rand) float64 {
	special := []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, 5e-324, -5e-324, 1e-45}
	return []float64{special[r.IntN(len(special))], r.NormFloat64(), 1 + r.Float64()*1e-12, math.Float64frombits(word(r))}[r.IntN(4)]
}

func TestNaNsComeFirstAndZerosTie(t *testing.T) {
	wantStable(t, float, cmp.Compare[float64])
	wantStable(t, func(r *rand.Rand) float32 { return float32(float(r)) }, cmp.Compare[float32])
	wantStable(t, func(r *rand.Rand) float32 { return math.Float32frombits(uint32(word(r))) }, cmp.Compare[float32])
}

func TestLaterPartsBreakTies(t *testing.T) {
	type key struct {
		far   bool
		_     *int
		name  string
		cell  [2]int8
		depth float64
		tail  string
	}
	bit := map[bool]int{true: 1}
	wantStable(t, func(r *rand.Rand) key {
		return key{far: r.IntN(2) == 0, name: strings.Repeat("a", r.IntN(3)), cell: [2]int8{int8(r.IntN(2) - 1), int8(r.IntN(2))}, depth: float(r), tail: "abc"[r.IntN(3):]}
	}, func(a, b key) int {
		return cmp.Or(bit[a.far]-bit[b.far], cmp.Compare(a.name, b.name), slices.Compare(a.cell[:], b.cell[:]), cmp.Compare(a.depth, b.depth), cmp.Compare(a.tail, b.tail))
	})
	wantStable(t, func(*rand.Rand) (none struct{}) { return none }, func(_, _ struct{}) int { return 0 })
}

func TestKeyWithoutAnOrderIsRefused(t *testing.T) {
	if _, err := New[[2]struct {
		P *int
		N int
	}](); err == nil || !strings.Contains(err.Error(), "*int") {
		t.Errorf("got %v", err)
	}
}
