package vec

// The runtime cannot interrupt assembly, and while the collector waits for one
// goroutine to stop, all the others stand still. So no kernel is given more than
// one piece of a slice. Between two pieces comes a call of a Go function, where
// the goroutine stops if it has been asked to.
//
// These functions are kept out of line, so that a short slice pays only for isLong.

// pieceBytes is a multiple of groupBytes that takes some tens of microseconds.
const pieceBytes = 256 << 10

func isLong[F Float](x []F) bool { return len(x) > pieceBytes/width[F]() }

// inPieces calls do with the bounds of each piece of x, in order.
//
//go:noinline
func inPieces[F Float](x []F, do func(from, to int)) {
	for from, size := 0, pieceBytes/width[F](); from < len(x); from += size {
		do(from, min(from+size, len(x)))
	}
}

//go:noinline
func addLong[F Float](dst, src []F) {
	inPieces(dst, func(from, to int) { Add(dst[from:to], src[from:to]) })
}

//go:noinline
func addScaledLong[F Float](dst, src []F, k F) {
	inPieces(dst, func(from, to int) { AddScaled(dst[from:to], src[from:to], k) })
}

//go:noinline
func mulLong[F Float](dst, src []F) {
	inPieces(dst, func(from, to int) { Mul(dst[from:to], src[from:to]) })
}

//go:noinline
func scaleLong[F Float](dst []F, k F) {
	inPieces(dst, func(from, to int) { Scale(dst[from:to], k) })
}

//go:noinline
func clampLong[F Float](dst []F, lo, hi F) {
	inPieces(dst, func(from, to int) { Clamp(dst[from:to], lo, hi) })
}

//go:noinline
func fillLong[F Float](dst []F, k F) {
	inPieces(dst, func(from, to int) { Fill(dst[from:to], k) })
}

//go:noinline
func minLong[F Float](x []F) F {
	least := F(infinity)
	inPieces(x, func(from, to int) { least = min(least, Min(x[from:to])) })
	return least
}

//go:noinline
func maxLong[F Float](x []F) F {
	greatest := F(-infinity)
	inPieces(x, func(from, to int) { greatest = max(greatest, Max(x[from:to])) })
	return greatest
}

// sumLong sums whole groups. It carries all the partial sums from one piece to
// the next, because adding up the pieces' totals would change the order.
//
//go:noinline
func sumLong[F Float](x []F) F {
	var room [groupBytes / 4]F
	sums := room[:groupBytes/width[F]()]
	inPieces(x, func(from, to int) {
		if width[F]() == 4 {
			sumInto32(start(sums), start(x[from:to]), (to-from)*4)
		} else {
			sumInto64(start(sums), start(x[from:to]), (to-from)*8)
		}
	})
	return fold(sums)
}

// dotLong is to [Dot] what sumLong is to [Sum].
//
//go:noinline
func dotLong[F Float](x, y []F) F {
	var room [groupBytes / 4]F
	sums := room[:groupBytes/width[F]()]
	inPieces(x, func(from, to int) {
		if width[F]() == 4 {
			dotInto32(start(sums), start(x[from:to]), start(y[from:to]), (to-from)*4)
		} else {
			dotInto64(start(sums), start(x[from:to]), start(y[from:to]), (to-from)*8)
		}
	})
	return fold(sums)
}
