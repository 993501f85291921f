package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
)

// A metric is what a plot shows upwards.
type metric struct {
	title string
	// of returns a result's value and its interval. A value of 0 is not drawn.
	of func(results.Result) (value, low, high float64)
	// ceilings says that the machine's bandwidth is drawn across.
	ceilings bool
}

var (
	timeMetric = metric{title: "ns per entity, lower is better", of: func(r results.Result) (float64, float64, float64) {
		if r.Interval == nil {
			return r.NsPerEntity, r.NsPerEntity, r.NsPerEntity
		}
		return r.NsPerEntity, r.Interval.Low, r.Interval.High
	}}
	rateMetric = metric{title: "GB/s, higher is better", ceilings: true, of: func(r results.Result) (float64, float64, float64) {
		ns, low, high := timeMetric.of(r)
		return r.GBPerS, r.GBPerS * ns / high, r.GBPerS * ns / low
	}}
	memoryMetric = metric{title: "live bytes per entity", of: func(r results.Result) (float64, float64, float64) {
		return r.BytesPerEntity, r.BytesPerEntity, r.BytesPerEntity
	}}
)

// A plot is a log-log chart, laid out in the units of its view box.
type plot struct {
	Width, Height            float64
	Left, Right, Top, Bottom float64
	Title, XTitle, YTitle    string
	Caption                  string
	XTicks, YTicks           []mark
	Caches, Ceilings         []mark
	Lines                    []line
}

// A mark is a labelled position along one axis.
type mark struct {
	At    float64
	Label string
}

// A line is one strategy's curve. Its marker, its dashes and, on a wide plot,
// the label at its end each tell it from the others without colour.
type line struct {
	Name, Path, Marker, Dash string
	Color                    int
	Points                   []point
	Key                      point // where its legend entry begins
	Leader                   string
}

type point struct {
	X, Y, Low, High float64
	Tip             string
}

var (
	markers = []string{
		"M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "M-3.5-3.5h7v7h-7z", "M0-5l4.5 8h-9z", "M0-5l5 5l-5 5l-5-5z",
		"M0 5l4.5-8h-9z", "M-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
		"M-4-4l8 8v-8l-8 8z", "M5 0l-8 4.5v-9z", "M-5 0l8 4.5v-9z",
	}
	dashes = []string{"none", "7 3", "2 3", "9 3 2 3"}
)

const (
	colors     = 9 // as in plot.css
	wide       = 760
	narrow     = 360
	lineHeight = 17
)

// A scale maps a range of values logarithmically on to a range of positions.
type scale struct{ low, high, from, to float64 }

func (s scale) at(v float64) float64 {
	return math.Round(10*(s.from+(s.to-s.from)*math.Log(v/s.low)/math.Log(s.high/s.low))) / 10
}

// newPlot lays out one workload's curves, or returns nil if the metric has no values.
func newPlot(s *results.Set, curves []results.Curve, m metric, width float64) *plot {
	axis, first := s.Sweep.Axis, curves[0]
	p := &plot{
		Width: width, Left: 46, Right: width - 16, Top: 62, Bottom: 300,
		Title: clip(axis.With(first[0].Case, 0).String(), int(width/11)), YTitle: m.title, XTitle: axisTitle(axis),
	}
	if width == wide {
		longest := slices.MaxFunc(curves, func(a, b results.Curve) int { return len(a[0].Strategy) - len(b[0].Strategy) })
		p.Right, p.Bottom = width-62-float64(8*len(longest[0].Strategy)), 390
	}
	values := valuesOf(s, curves, m)
	if values == nil {
		return nil
	}
	x := scale{axis.Of(first[0].Case) / 1.15, axis.Of(first[len(first)-1].Case) * 1.15, p.Left, p.Right}
	y := scale{slices.Min(values) / 1.25, slices.Max(values) * 1.25, p.Bottom, p.Top}
	p.YTicks = logTicks(y)
	for _, r := range first {
		v := axis.Of(r.Case)
		p.XTicks = spaced(p.XTicks, mark{x.at(v), axis.Tick(v)}, 36)
	}
	for _, c := range s.Machine.Caches {
		if v, ok := first.Outgrows(axis, c.Bytes); ok {
			p.Caches = append(p.Caches, mark{x.at(v), c.Name + " " + count.Bytes(c.Bytes)})
		}
	}
	for i, c := range curves {
		if l := newLine(i, c, axis, m, x, y); l.Points != nil {
			p.Lines = append(p.Lines, l)
		}
	}
	p.placeKeys()
	if m.ceilings {
		p.markCeilings(s.Sweep, y)
	}
	return p
}

// markCeilings draws one core's bandwidth in each level. The lines are named in
// the caption, since the curves run along them.
func (p *plot) markCeilings(s *results.Sweep, y scale) {
	for _, b := range s.Bandwidth {
		if b.Cores == 1 && b.GBPerS > 0 {
			p.Ceilings = append(p.Ceilings, mark{y.at(b.GBPerS), b.Level})
		}
	}
	slices.SortStableFunc(p.Ceilings, func(a, b mark) int { return cmp.Compare(a.At, b.At) })
	var levels []string
	for _, c := range p.Ceilings {
		levels = append(levels, c.Label)
	}
	if levels != nil {
		p.setCaption("Level dashes: bandwidth of " + strings.Join(levels, ", "))
	}
}

func (p *plot) setCaption(text string) {
	p.Caption = clip(text, int(p.Width/6))
	p.Height += lineHeight
}

// valuesOf returns all that the upward axis must span, or nil if no result has a value.
func valuesOf(s *results.Set, curves []results.Curve, m metric) []float64 {
	var values []float64
	for _, r := range slices.Concat(curves...) {
		if v, low, high := m.of(r); v > 0 {
			values = append(values, low, high)
		}
	}
	for _, b := range s.Sweep.Bandwidth {
		if m.ceilings && values != nil && b.GBPerS > 0 {
			values = append(values, b.GBPerS)
		}
	}
	return values
}

func newLine(i int, c results.Curve, axis results.Axis, m metric, x, y scale) line {
	l := line{Name: c[0].Strategy, Color: i % colors, Marker: markers[i%len(markers)], Dash: dashes[i%len(dashes)]}
	var steps []string
	for _, r := range c {
		if v, low, high := m.of(r); v > 0 {
			at := axis.Of(r.Case)
			pt := point{x.at(at), y.at(v), y.at(low), y.at(high), fmt.Sprintf("%s at %s: %s", r.Strategy, axis.Phrase(at), count.Figure(v))}
			l.Points, steps = append(l.Points, pt), append(steps, fmt.Sprint(pt.X, " ", pt.Y))
		}
	}
	l.Path = "M" + strings.Join(steps, "L")
	return l
}

// placeKeys puts each line's name beside its end on a wide plot, and in two
// columns under a narrow one. It sets the plot's height.
func (p *plot) placeKeys() {
	end := func(l line) point { return l.Points[len(l.Points)-1] }
	slices.SortStableFunc(p.Lines, func(a, b line) int { return cmp.Compare(end(a).Y, end(b).Y) })
	p.Height = p.Bottom + 48
	if p.Width != wide {
		rows := (len(p.Lines) + 1) / 2
		for i := range p.Lines {
			p.Lines[i].Key = point{X: 14 + float64(i/rows)*p.Width/2, Y: p.Height + 10 + float64(i%rows*lineHeight)}
		}
		p.Height += float64(rows*lineHeight) + 10
		return
	}
	// Push the labels down until none overlap, then back up from the bottom edge.
	next := p.Top
	for i, l := range p.Lines {
		p.Lines[i].Key = point{X: p.Right + 20, Y: max(end(l).Y, next)}
		next = p.Lines[i].Key.Y + lineHeight
	}
	next = max(p.Bottom, p.Top+float64(len(p.Lines)*lineHeight))
	p.Height = max(p.Height, next+lineHeight)
	for i, l := range slices.Backward(p.Lines) {
		key := &p.Lines[i].Key
		key.Y = min(key.Y, next)
		next = key.Y - lineHeight
		p.Lines[i].Leader = fmt.Sprintf("M%.1f %.1fH%.1fL%.1f %.1f", end(l).X, end(l).Y, p.Right, key.X-3, key.Y)
	}
}

// logTicks marks round numbers, as many to a decade as there is room for.
func logTicks(y scale) []mark {
	steps := []float64{1, 2, 5}
	if decades := math.Log10(y.high / y.low); decades > 3.5 {
		steps = []float64{1}
	} else if decades < 1 {
		steps = []float64{1, 1.5, 2, 3, 4, 5, 7}
	}
	var ticks []mark
	for e := math.Floor(math.Log10(y.low)); e <= math.Log10(y.high); e++ {
		for _, step := range steps {
			v := step * math.Pow(10, e)
			label := fmt.Sprintf("%.3g", v)
			if v >= 1000 {
				label = count.Format(int(min(v, count.Max)))
			}
			if v >= y.low && v <= y.high {
				ticks = append(ticks, mark{y.at(v), label})
			}
		}
	}
	return ticks
}

// spaced appends m unless it lies within gap of the mark before.
func spaced(marks []mark, m mark, gap float64) []mark {
	if len(marks) > 0 && math.Abs(m.At-marks[len(marks)-1].At) < gap {
		return marks
	}
	return append(marks, m)
}

func axisTitle(a results.Axis) string {
	switch a {
	case results.Width:
		return "bytes in a component"
	case results.Churn:
		return "entities changed in a step"
	default:
		return string(a)
	}
}

func clip(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return text
}
