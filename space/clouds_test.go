package space_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"github.com/colonnade-ecs/colonnade/space"
	"github.com/colonnade-ecs/colonnade/space/internal/laws"
)

// A cloud is some points, with the radius and the box to try them in.
type cloud struct {
	name   string
	radius float64
	period space.Point
	point  func(r *rand.Rand, i int) [3]float64
}

func uniform(low, high float64) func(*rand.Rand, int) [3]float64 {
	return func(r *rand.Rand, _ int) (p [3]float64) {
		for axis := range p {
			p[axis] = low + float64(r.Float64()*(high-low))
		}
		return p
	}
}

// lattice puts points at whole coordinates, so that many pairs are exactly on the radius, or on the box's edge.
func lattice(low, high int, step float64) func(*rand.Rand, int) [3]float64 {
	return func(r *rand.Rand, _ int) (p [3]float64) {
		for axis := range p {
			p[axis] = float64(low+r.IntN(high-low+1)) * step
		}
		return p
	}
}

func withOutliers(far ...float64) func(*rand.Rand, int) [3]float64 {
	return func(r *rand.Rand, i int) [3]float64 {
		p := uniform(0, 9)(r, i)
		if i/2 < len(far) { // in twos, which are each other's neighbours
			p = [3]float64{far[i/2], -far[i/2], far[i/2]}
		}
		return p
	}
}

func clusters(r *rand.Rand, i int) [3]float64 {
	p, centre := uniform(0, 2)(r, i), uniform(-1e5, 1e5)(rand.New(rand.NewPCG(9, uint64(i%23))), 0)
	return [3]float64{p[0] + centre[0], p[1] + centre[1], p[2] + centre[2]}
}

func line(x, y, z float64) func(*rand.Rand, int) [3]float64 {
	return func(r *rand.Rand, _ int) [3]float64 {
		t := r.Float64() * 400
		return [3]float64{t * x, t * y, t * z}
	}
}

var clouds = []cloud{
	{"uniform", 1, space.Point{}, uniform(0, 10)},
	{"negative", 0.7, space.Point{}, uniform(-9, -1)},
	{"sparse", 1, space.Point{}, uniform(-150, 150)},
	{"on the radius", 5, space.Point{}, lattice(-14, 14, 1)},
	{"on a radius that floats round", 0.1, space.Point{}, lattice(-6, 6, 0.1)},
	{"one point", 1, space.Point{}, lattice(3, 3, 1)},
	{"an outlier", 1, space.Point{}, withOutliers(1e9)},
	{"outliers of every size", 1, space.Point{}, withOutliers(3e8, 1e12, 1e17, 1e30, 3e38)},
	{"where floats are a sixteenth apart", 0.75, space.Point{}, uniform(3<<47-3, 3<<47+3)},
	{"clusters", 1, space.Point{}, clusters},
	{"a line along Y", 1, space.Point{}, line(0, 1, 0)},
	{"a diagonal", 1, space.Point{}, line(1, 1, 1)},
	{"periodic", 1, space.Point{X: 9, Y: 7, Z: 8}, uniform(0, 7)},
	{"periodic in Y", 1.5, space.Point{Y: 8}, uniform(0, 8)},
	{"on the box's edge", 3, space.Point{X: 12, Y: 12, Z: 12}, lattice(0, 12, 1)},
	{"outside the box", 2, space.Point{X: 8, Y: 16, Z: 8}, lattice(-160, 160, 0.25)},
	{"outside a box that floats round", 0.1, space.Point{X: 0.7, Y: 0.9, Z: 0.3}, uniform(-40, 40)},
	{"the least radius", 1e-18, space.Point{}, lattice(-5, 5, 0.5e-18)},
	{"a box of three cells", 1, space.Point{X: 3, Y: 3, Z: 3}, uniform(0, 3)},
	{"a box of just over two cells", 1, space.Point{X: 2.01, Y: 2.01, Z: 2.01}, uniform(0, 2)},
	{"half the box", 4, space.Point{X: 8, Y: 8, Z: 16}, lattice(0, 15, 1)},
	{"clusters in a huge box", 1, space.Point{X: 1 << 18, Y: 1 << 18, Z: 1 << 18}, lattice(-4, 4, 0.5)},
}

// A model is the plainest way to find neighbours, written from the package's documentation.
type model struct {
	cloud
	dims   int
	round  func(float64) float64
	points [][3]float64 // in iteration order
}

func (m *model) sizes() [3]float64 { return [3]float64{m.period.X, m.period.Y, m.period.Z} }

func (m *model) inBox(p [3]float64) [3]float64 {
	for axis, size := range m.sizes() {
		if size = m.round(size); size > 0 {
			if p[axis] = math.Mod(p[axis], size); p[axis] < 0 {
				p[axis] = math.Mod(m.round(p[axis]+size), size) // the sum may round up to the size
			}
		}
	}
	return p
}

type neighbour struct {
	source int
	image  [3]float64
	square float64
}

// near returns the neighbours of at, in the documented order.
func (m *model) near(at [3]float64, radius float64) (found []neighbour) {
	radius = m.round(radius)
	side := m.round(m.radius) * 1025 / 1024
	wide := radius > m.round(m.radius) || m.inBox(at) != at
	for _, size := range m.sizes() {
		wide = wide || size > 0 && size < 2*side
	}
	for source, p := range m.points {
		p = m.inBox(p)
		n := neighbour{source: source}
		for axis, size := range m.sizes() {
			if size = m.round(size); size > 0 && math.Abs(at[axis]-p[axis]) > size/2 {
				p[axis] = m.round(p[axis] + float64(size*math.Round((at[axis]-p[axis])/size)))
			}
			d := m.round(p[axis] - at[axis])
			n.square = m.round(n.square + m.round(float64(d*d)))
		}
		if n.image = p; n.square <= m.round(radius*radius) {
			found = append(found, n)
		}
	}
	if !wide {
		slices.SortStableFunc(found, func(a, b neighbour) int {
			by := func(axis int, scale float64) int {
				return cmp.Compare(cellAt(a.image[axis], scale), cellAt(b.image[axis], scale))
			}
			return cmp.Or(by(2, 1/side), by(1, 1/side), by(0, 4/side))
		})
	}
	return found
}

// cellAt returns the number of a cell. Far from the origin, the product is rounded down.
func cellAt(x, scale float64) float64 {
	t := float64(x * scale)
	if math.Abs(t) >= 1<<28 && math.FMA(x, scale, -t) < 0 {
		t = math.Nextafter(t, math.Inf(-1))
	}
	return math.Floor(t)
}

func (m *model) tally(source int) (sum laws.Tally) {
	at := m.inBox(m.points[source])
	for _, n := range m.near(at, m.radius) {
		if n.source != source {
			sum.Add(laws.Tag(n.source), m.round(n.image[0]-at[0]), m.round(n.image[1]-at[1]), m.round(n.image[2]-at[2]))
		}
	}
	return sum
}

// coordinates returns the floats of a position.
func coordinates[P any](p *P) (list []reflect.Value) {
	v := reflect.ValueOf(p).Elem()
	for axis := range len(space.NumbersIn(v.Type())) {
		if v.Kind() == reflect.Array {
			list = append(list, v.Index(axis))
		} else {
			list = append(list, v.Field(axis))
		}
	}
	return list
}

func arrayOf[P any](p *P) (at [3]float64) {
	for axis, x := range coordinates(p) {
		at[axis] = x.Float()
	}
	return at
}

// populate returns a world of count bodies, each tagged with its place in iteration
// order, and the model of it. The last fifth have no Tally.
func populate[P any](c cloud, count int) (*ecs.World, *model, []ecs.Entity) {
	w, r := ecs.NewWorld(), rand.New(rand.NewPCG(1, uint64(count)))
	floats := coordinates(new(P))
	m := &model{cloud: c, dims: len(floats), round: func(x float64) float64 { return x }}
	if floats[0].Kind() == reflect.Float32 {
		m.round = func(x float64) float64 { return float64(float32(x)) }
	}
	if m.dims == 2 {
		m.period.Z = 0
	}
	type tallied struct {
		At    P
		Tag   laws.Tag
		Tally laws.Tally
	}
	var entities []ecs.Entity
	for i := range count {
		body, p := laws.Body[P]{Tag: laws.Tag(i)}, c.point(r, i)
		for axis, x := range coordinates(&body.At) {
			x.SetFloat(p[axis])
		}
		if m.points = append(m.points, arrayOf(&body.At)); i < count-count/5 {
			entities = append(entities, ecs.BundleOf[tallied](w).Spawn(tallied{body.At, body.Tag, laws.Tally{Count: -1}}))
		} else {
			entities = append(entities, ecs.BundleOf[laws.Body[P]](w).Spawn(body))
		}
	}
	return w, m, entities
}

// stepOnce adds one system to a new scheduler, and runs it.
func stepOnce(t *testing.T, w *ecs.World, setup func(*scheduler.System) scheduler.Job, options ...scheduler.Option) {
	t.Helper()
	s := scheduler.New(w, options...)
	defer s.Close()
	s.Add("tried", setup)
	if err := s.Step(); err != nil {
		t.Fatal(err)
	}
}

func cloudSizes() []int {
	if testing.Short() {
		return []int{1, 150}
	}
	return []int{0, 1, 2, 37, 700}
}
