package inspect

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
)

const (
	maxCurves      = 12
	maxCurvePoints = 2048
)

// A curve is a number in a resource, as each step began since the page asked for it. When
// it is full it drops every other point, and from then on takes half as many.
type curve struct {
	name, path string
	resource   reflect.Value
	every      int
	points     []curvePoint
}

type curvePoint struct {
	tick int
	step uint64
	y    float64
}

// read returns the number, also as the value that it is. It is NaN if a slice has become too short.
func (c *curve) read() (float64, reflect.Value) {
	v, _, err := value.Resolve(c.resource, c.name, c.path)
	if y, ok := value.Float(v); err == nil && ok {
		return y, v
	}
	return math.NaN(), reflect.Value{}
}

// before returns the points that a step back to tick has not undone.
func (c *curve) before(tick int) []curvePoint {
	n, _ := slices.BinarySearchFunc(c.points, tick, func(p curvePoint, tick int) int { return p.tick - tick })
	return c.points[:n]
}

func (c *curve) sample(tick int, step uint64) {
	c.points = c.before(tick)
	if len(c.points) == maxCurvePoints {
		c.every *= 2
		c.points = slices.DeleteFunc(c.points, func(p curvePoint) bool { return p.tick%c.every != 0 })
	}
	if tick%c.every == 0 {
		y, _ := c.read()
		c.points = append(c.points, curvePoint{tick, step, y})
	}
}

// doCurve adds or removes the curve of a field such as "Census.Wolves".
func (s *session) doCurve(p params) error {
	on, err := p.on()
	if err != nil {
		return err
	}
	at := slices.IndexFunc(s.curves, func(c *curve) bool { return c.name+c.path == p["field"] })
	switch {
	case on == (at >= 0):
		return nil
	case !on:
		s.curves = slices.Delete(s.curves, at, at+1)
		return nil
	case len(s.curves) == maxCurves:
		return fmt.Errorf("there are %d curves already: remove one", maxCurves)
	}
	r, path, err := s.resourceIndex().cut(p["field"])
	if err != nil {
		return err
	}
	v, _, err := value.Resolve(r.item, r.name, path)
	if err != nil {
		return err
	}
	if _, ok := value.Float(v); !ok {
		return fmt.Errorf("%s%s is not a number", r.name, path)
	}
	s.curves = append(s.curves, &curve{name: r.name, path: path, resource: r.item, every: 1})
	return nil
}

type curveLine struct {
	Field string `json:"field"`
	Now   string `json:"now"`
	Every int    `json:"every"`
	X     floats `json:"x"`
	Y     floats `json:"y"`
}

func (s *session) viewCurves(params) (any, error) {
	lines := []curveLine{}
	for _, c := range s.curves {
		line := curveLine{Field: c.name + c.path, Now: "absent", Every: c.every}
		y, now := c.read()
		if now.IsValid() {
			line.Now = value.Text(now)
		}
		for _, p := range append(slices.Clip(c.before(s.tick)), curvePoint{step: s.port.Steps(), y: y}) {
			line.X.add(float64(p.step))
			line.Y.add(p.y)
		}
		lines = append(lines, line)
	}
	return lines, nil
}
