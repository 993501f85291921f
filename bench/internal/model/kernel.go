package model

import (
	"math"

	"github.com/colonnade-ecs/colonnade/bench/internal/synthetic"
)

// A Pair is a component of two lanes.
type Pair struct{ X, Y float64 }

// Plus returns p + k·q, never fused.
func (p Pair) Plus(q Pair, k float64) Pair {
	return Pair{p.X + float64(k*q.X), p.Y + float64(k*q.Y)}
}

// AddPairs is the bare loop dst += src.
//
//go:noinline
func AddPairs(dst, src []Pair) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i].X += src[i].X
		dst[i].Y += src[i].Y
	}
}

// AddScaledPairs is the bare loop dst += k·src.
//
//go:noinline
func AddScaledPairs(dst, src []Pair, k float64) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i] = dst[i].Plus(src[i], k)
	}
}

// Packed runs t over entities whose components lie side by side in dst and src,
// and returns what it adds to the tally.
func (t *Term) Packed(dst, src []float64) uint64 {
	switch k := t.K; {
	case t.Rounds > 0:
		return t.grindPacked(dst, src)
	case t.Dst == None:
		return tally(src)
	case t.Src == None:
		bump(dst, k)
	case t.DstLanes != t.SrcLanes:
		for dn, sn := t.DstLanes, t.SrcLanes; len(dst) > 0; dst, src = dst[dn:], src[sn:] {
			addUneven(dst[:dn], src[:sn], k)
		}
	case t.DstLanes%2 != 0:
		addEven(dst, src, k)
	case k == 1:
		AddPairs(Pairs(dst), Pairs(src))
	default:
		AddScaledPairs(Pairs(dst), Pairs(src), k)
	}
	return 0
}

func (t *Term) grindPacked(dst, src []float64) (sum uint64) {
	k, rounds, dn, sn := t.K, t.Rounds, t.DstLanes, t.SrcLanes
	if t.Dst == None {
		for i := 0; i < len(src); i += sn {
			x := src[i]
			synthetic.Work(&x, k, rounds)
			sum += math.Float64bits(x)
		}
		return sum
	}
	for i := 0; i < len(dst); i += dn {
		synthetic.Work(&dst[i], k, rounds)
	}
	return 0
}

// GrindCompiled is Packed for a term with Rounds, with a compiled kernel.
//
// A kernel for a Go type picks the field out of each row itself. These layouts are known
// only at run time, so the first lanes are copied to a small array and back.
func (t *Term) GrindCompiled(dst, src []float64) (sum uint64) {
	data, stride := dst, t.DstLanes
	if t.Dst == None {
		data, stride = src, t.SrcLanes
	} else if stride == 1 {
		synthetic.WorkRows(dst, t.K, t.Rounds)
		return 0
	}
	var room [128]float64
	for len(data) > 0 {
		firsts := room[:min(len(room), len(data)/stride)]
		for i := range firsts {
			firsts[i] = data[i*stride]
		}
		synthetic.WorkRows(firsts, t.K, t.Rounds)
		if t.Dst == None {
			sum += tally(firsts)
		} else {
			for i, x := range firsts {
				data[i*stride] = x
			}
		}
		data = data[len(firsts)*stride:]
	}
	return sum
}

// Scattered locates one component of some entities: that of the ith starts at
// Data[Rows[i]*Stride].
type Scattered struct {
	Data   []float64
	Stride int
	Rows   []uint32
}

// Gather runs t over entities whose components lie apart, and returns what it
// adds to the tally. The term is interpreted once a call, not once an entity.
func (t *Term) Gather(dst, src *Scattered) (sum uint64) {
	k, dn, sn := t.K, t.DstLanes, t.SrcLanes
	d, dStride, s, sStride := dst.Data, dst.Stride, src.Data, src.Stride
	switch rows := src.Rows; {
	case t.Rounds > 0 && t.Dst == None:
		for _, row := range rows {
			x := s[int(row)*sStride]
			synthetic.Work(&x, k, t.Rounds)
			sum += math.Float64bits(x)
		}
	case t.Rounds > 0:
		for _, row := range dst.Rows {
			synthetic.Work(&d[int(row)*dStride], k, t.Rounds)
		}
	case t.Dst == None:
		for _, row := range rows {
			sum += tally(s[int(row)*sStride:][:sn])
		}
	case t.Src == None:
		for _, row := range dst.Rows {
			bump(d[int(row)*dStride:][:dn], k)
		}
	case dn != sn:
		for i, row := range dst.Rows[:len(rows)] {
			addUneven(d[int(row)*dStride:][:dn], s[int(rows[i])*sStride:][:sn], k)
		}
	case dn == 2:
		for i, row := range dst.Rows[:len(rows)] {
			x, y := int(row)*dStride, int(rows[i])*sStride
			d[x] += float64(k * s[y])
			d[x+1] += float64(k * s[y+1])
		}
	default:
		for i, row := range dst.Rows[:len(rows)] {
			addEven(d[int(row)*dStride:][:dn], s[int(rows[i])*sStride:], k)
		}
	}
	return sum
}

func tally(src []float64) (sum uint64) {
	for _, x := range src {
		sum += math.Float64bits(x)
	}
	return sum
}

func bump(dst []float64, k float64) {
	for i := range dst {
		dst[i] += k
	}
}

func addEven(dst, src []float64, k float64) {
	for i, x := range src[:len(dst)] {
		dst[i] += float64(k * x)
	}
}

func addUneven(dst, src []float64, k float64) {
	d, s := 0, 0
	for range max(len(dst), len(src)) {
		dst[d] += float64(k * src[s])
		if d++; d == len(dst) {
			d = 0
		}
		if s++; s == len(src) {
			s = 0
		}
	}
}
