package codec

import "math"

// widens reports whether to holds every value of from. Both are numbers.
func widens(from, to kind) bool {
	switch {
	case from.float() == to.float() && from.signed() == to.signed():
		return to.width() >= from.width()
	case from.float() || to.unsigned():
		return false
	default:
		return to.width() > from.width()
	}
}

// limits returns the range of the integer type t on this machine.
func (t *Type) limits() (low int64, high uint64) {
	high = math.MaxUint64 >> (64 - 8*t.size)
	if t.kind.signed() {
		return -int64(high>>1) - 1, high >> 1
	}
	return 0, high
}

func toFloat(k kind, bits uint64) float64 {
	switch {
	case k == kindFloat32:
		return float64(math.Float32frombits(uint32(bits)))
	case k == kindFloat64:
		return math.Float64frombits(bits)
	case k.signed():
		return float64(int64(bits))
	}
	return float64(bits)
}

// The NaNs that a conversion gives and that JSON calls "NaN".
const (
	nan32 = 0x7fc00000
	nan64 = 0x7ff8000000000001 // math.NaN
)

func fromFloat(k kind, f float64) uint64 {
	switch {
	case math.IsNaN(f) && k == kindFloat32:
		return nan32
	case math.IsNaN(f):
		return nan64
	case k == kindFloat32:
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

// convert returns the number of type t for the bits of another, and whether it
// is within t's range. It clamps where Go would leave the result to the processor.
func (t *Type) convert(from kind, bits uint64) (uint64, bool) {
	if t.kind.float() {
		if from == t.kind {
			return bits, true
		}
		return fromFloat(t.kind, toFloat(from, bits)), true
	}
	low, high := t.limits()
	negative := from.signed() && int64(bits) < 0
	if from.float() {
		switch f := toFloat(from, bits); {
		case math.IsNaN(f):
			return 0, false
		case f >= 1<<64:
			return high, false
		case f <= -1:
			bits, negative = uint64(int64(max(f, math.MinInt64))), true
		default:
			bits = uint64(max(f, 0))
		}
	}
	switch {
	case negative && int64(bits) < low:
		return uint64(low), false
	case !negative && bits > high:
		return high, false
	}
	return bits, true
}
