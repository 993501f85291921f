package vec

// This file is the Go path, and the definition of what the kernels must give.
// A product is converted to F before it is added, which forbids fusing the two.

func addGo[F Float](dst, src []F) {
	for i, v := range src[:len(dst)] {
		dst[i] = canonical(dst[i] + v)
	}
}

func addScaledGo[F Float](dst, src []F, k F) {
	for i, v := range src[:len(dst)] {
		dst[i] = canonical(dst[i] + F(k*v))
	}
}

func mulGo[F Float](dst, src []F) {
	for i, v := range src[:len(dst)] {
		dst[i] = canonical(dst[i] * v)
	}
}

func scaleGo[F Float](dst []F, k F) {
	for i, v := range dst {
		dst[i] = canonical(v * k)
	}
}

func clampGo[F Float](dst []F, lo, hi F) {
	for i, v := range dst {
		if v < lo {
			dst[i] = lo
		} else if v > hi {
			dst[i] = hi
		}
	}
}

func fillGo[F Float](dst []F, k F) {
	for i := range dst {
		dst[i] = k
	}
}

// sumGo sums whole groups.
func sumGo[F Float](x []F) F {
	var room [groupBytes / 4]F
	sums := room[:groupBytes/width[F]()]
	for ; len(x) > 0; x = x[len(sums):] {
		for j, v := range x[:len(sums)] {
			sums[j] += v
		}
	}
	return fold(sums)
}

// dotGo sums the products of whole groups.
func dotGo[F Float](x, y []F) F {
	var room [groupBytes / 4]F
	sums := room[:groupBytes/width[F]()]
	for ; len(x) > 0; x, y = x[len(sums):], y[len(sums):] {
		for j, v := range x[:len(sums)] {
			sums[j] += F(v * y[j])
		}
	}
	return fold(sums)
}

// fold adds the upper half of sums to the lower half until one is left.
func fold[F Float](sums []F) F {
	for half := len(sums) / 2; half > 0; half /= 2 {
		for j := range half {
			sums[j] += sums[j+half]
		}
	}
	return sums[0]
}
