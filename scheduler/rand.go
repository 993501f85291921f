package scheduler

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A Rand is a stream of random numbers, with the same bits on every
// architecture. It is not for secrets. A *Rand is a math/rand/v2 Source.
//
// The generator is SplitMix64, whose nth output is a hash of its start plus n
// times a constant. The same hash derives the start.
type Rand struct {
	state uint64 // its name is in stored worlds
}

// NewRand returns the stream for a seed, for use outside a system, as in a world's
// set-up: NewRand(w.Seed()). It is unrelated to the streams of systems, and to those
// of other seeds. A Rand that is kept in a component or a resource is saved with it.
func NewRand(seed uint64) Rand { return Rand{mix(seed ^ 0x6a09e667f3bcc908)} }

// Rand returns the stream of e for this system and step. It depends only on the
// world's seed, [System.Steps], the names of the system and its scheduler, and e,
// so asking twice repeats it. The zero Entity gives a stream that no living entity
// has. Rand may be called from any job, and does not allocate.
func (sys *System) Rand(e ecs.Entity) Rand { return sys.Streams().Of(e) }

// Streams stands for the random streams of all entities, for one system and
// step. It is a plain value, so a kernel can take it as a parameter.
type Streams struct{ key uint64 }

// Streams returns the streams of this system in the current step. Call it in
// the job: the value of an earlier step repeats that step's numbers.
func (sys *System) Streams() Streams {
	// The multipliers are odd and unrelated, so that no two nearby pairs of a seed
	// and a step give the same sum.
	w := sys.scheduler.world
	return Streams{mix(sys.key + w.Seed()*0xd1342543de82ef95 + *sys.steps*0xda942042e4dd58b5)}
}

// Of returns the stream of e, which is the one that [System.Rand] gives.
func (s Streams) Of(e ecs.Entity) Rand { return Rand{mix(s.key ^ e.Bits())} }

// mix is the hash of SplitMix64: a bijection, in which each bit in affects all bits out.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	r.state += 0x9e3779b97f4a7c15
	return mix(r.state)
}

// Float64 returns a multiple of 2⁻⁵³ in [0, 1), each as likely as another.
func (r *Rand) Float64() float64 { return float64(float64(int64(r.Uint64()>>11)) * 0x1p-53) }

// IntN returns an integer in [0, n), each as likely as another. It panics unless
// n is positive.
func (r *Rand) IntN(n int) int {
	if n <= 0 {
		panic(fmt.Errorf("scheduler: Rand.IntN(%d): the bound must be positive", n))
	}
	// The high word of a product is uniform once 2⁶⁴ mod n of the low words are refused.
	for bound := uint64(n); ; {
		if high, low := bits.Mul64(r.Uint64(), bound); low >= bound || low >= -bound%bound {
			return int(high)
		}
	}
}

// NormFloat64 returns a normal deviate with mean 0 and standard deviation 1, by
// the polar method.
func (r *Rand) NormFloat64() float64 {
	for {
		x, y := float64(2*r.Float64())-1, float64(2*r.Float64())-1
		if s := float64(x*x) + float64(y*y); s > 0 && s < 1 {
			return float64(x * math.Sqrt(-2*log(s)/s))
		}
	}
}

// log is the natural logarithm of a positive, finite x. Unlike math.Log it uses
// only operations that every architecture rounds alike. So does kernel.Log, but its
// last bit differs, which would change the normal deviates of existing programs.
func log(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = float64(2*fraction), exponent-1
	}
	// ln f = 2 (z + z³/3 + z⁵/5 + …), and |z| < 0.172 makes eleven terms enough.
	z := (fraction - 1) / (fraction + 1)
	square, sum := float64(z*z), 0.0
	for _, c := range [...]float64{2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2} {
		sum = float64(sum*square) + c
	}
	return float64(z*sum) + float64(float64(exponent)*math.Ln2)
}
