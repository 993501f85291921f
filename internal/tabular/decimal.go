package tabular

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Most of the time that a CSV file takes goes into spelling floats. strconv must serve every
// exponent and layout. This file serves only the sizes that are written without an exponent,
// where plain 128-bit integers are exact, and gives the same digits in about half the time.

// The sizes that are written without an exponent.
const leastPlain, beyondPlain = 1e-5, 1e15

var powersOfFive = func() (powers [22]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// shortest returns size as digits ÷ 10^places, with the fewest significant digits that read
// back as it. size is from leastPlain up to beyondPlain, and a float of the given width.
// It gives up on a float32 too large to have a fraction, and on a power of two, whose
// neighbours are not equally far away, unless that is a small whole number.
//
// size is mantissa × 2^exponent, and any decimal nearer than half of 2^exponent reads back as
// it. Scaled by 10^places, that interval is from 1 to 10 wide. So it holds the nearest whole
// number, and at most one multiple of ten, which if it is there is the shorter to write.
func shortest(size float64, width int) (digits uint64, places int, ok bool) {
	mantissa, exponent := math.Float64bits(size)&(1<<52-1)|1<<52, int(math.Float64bits(size)>>52)-1075
	if mantissa == 1<<52 {
		return 10 * uint64(size), 1, size >= 1 && size < 1<<23
	}
	if width == 32 {
		mantissa, exponent = mantissa>>29, exponent+29
	}
	if exponent >= 0 {
		return 0, 0, false
	}
	places = -exponent*1233>>12 + 1 // 1233/4096 is near enough to log₁₀ 2

	// Count in units of 2^-shift. Then the scaled size is 2 × mantissa × 5^places, and the
	// interval reaches 5^places either way. That is odd, so no candidate lies on its edge.
	shift := uint(1-exponent-places) % 64
	one, reach := uint64(1)<<shift, powersOfFive[places]
	high, low := bits.Mul64(2*mantissa, reach)
	whole, fraction := high<<((64-shift)%64)|low>>shift, low&(one-1)

	digits = whole + (fraction+one/2-1+whole&1)>>shift // the nearest, or in a tie the even one
	tens := whole / 10 * 10
	above := (whole-tens)<<shift + fraction
	if above < reach {
		digits = tens
	}
	if 10*one-above < reach {
		digits = tens + 10
	}
	return digits, places, true
}

// appendDecimal appends digits ÷ 10^places, with at least one digit on each side of the
// point and no needless zero. digits is not zero, and places is from 1 to 23.
func appendDecimal(dst []byte, digits uint64, places int) []byte {
	const width = 24 // of the number with zeros in front
	a, b, c := uint64(0), eightDigits(digits/1e8%1e8), eightDigits(digits%1e8)
	if digits >= 1e16 {
		a = eightDigits(digits / 1e16)
	}
	leading, trailing := bits.TrailingZeros64(a), bits.LeadingZeros64(c)
	if a == 0 {
		if leading += bits.TrailingZeros64(b); b == 0 {
			leading += bits.TrailingZeros64(c)
		}
	}
	if c == 0 {
		if trailing += bits.LeadingZeros64(b); b == 0 {
			trailing += bits.LeadingZeros64(a)
		}
	}
	var text [2 * width]byte
	binary.LittleEndian.PutUint64(text[0:], a|zeros)
	binary.LittleEndian.PutUint64(text[8:], b|zeros)
	binary.LittleEndian.PutUint64(text[16:], c|zeros)

	// Copies of a fixed length need no call. What they carry past the end is cut off.
	point := width - places
	first, end := min(leading/8, point-1), max(width-trailing/8, point+1)
	dst = slices.Grow(dst, 2*width)
	out := dst[len(dst) : len(dst)+2*width]
	*(*[width]byte)(out) = [width]byte(text[first:])
	out[point-first] = '.'
	*(*[width]byte)(out[point-first+1:]) = [width]byte(text[point:])
	return dst[:len(dst)+end-first+1]
}

// AppendUint32 appends n in decimal, faster than strconv does.
func AppendUint32(dst []byte, n uint32) []byte {
	if n < 10 {
		return append(dst, '0'+byte(n))
	}
	digits, skip := eightDigits(uint64(n%1e8)), 0
	if n >= 1e8 {
		dst = AppendUint32(dst, n/1e8)
	} else {
		skip = bits.TrailingZeros64(digits) / 8
	}
	return binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>(8*skip))[:len(dst)+8-skip]
}

const zeros = 0x3030303030303030 // the character 0 in each byte

// eightDigits returns the decimal digits of n, which is below 10⁸, one in each byte and
// the first in the lowest. It splits n into two numbers of four digits, both of those at
// once into two of two, and all four into two of one. Each product and shift is a division.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}
