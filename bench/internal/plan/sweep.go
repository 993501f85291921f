package plan

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/suite"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

// Axes lists what a sweep can vary.
var Axes = []string{"entities", "tables", "width", "churn", "workers"}

// sweepDefaults returns the workload that shows an axis best, and the values to try.
func sweepDefaults(axis results.Axis) (string, []float64) {
	switch axis {
	case results.Tables:
		return "iterate-fragmented", []float64{1, 4, 16, 64, 256, 1024}
	case results.Width:
		return "frame", []float64{8, 16, 32, 64, 128, 256, 512}
	case results.Churn:
		return "mixed", []float64{0.1, 0.3, 1, 3, 10, 30, 100}
	case results.Workers:
		most := float64(min(max(2, runtime.GOMAXPROCS(0)), suite.MaxWorkers))
		var values []float64
		for n := 1.0; n < most; n *= 2 {
			values = append(values, n)
		}
		return "frame", append(values, most)
	default:
		return "frame", []float64{250, 1e3, 4e3, 16e3, 64e3, 256e3, 1e6}
	}
}

// Sweep plans each workload at each value of the named axis, in rising order.
// Without values, a sweep over entities or workers takes the request's own list.
func Sweep(req Request, vary string, values []float64) (*Plan, error) {
	i, err := usage.Choose("axis", cmp.Or(vary, Axes[0]), Axes)
	if err != nil {
		return nil, err
	}
	axis := results.Axis(Axes[i])
	if values, err = req.takeValues(axis, values); err != nil {
		return nil, err
	}
	name, _ := sweepDefaults(axis)
	works, err := req.workloads([]string{name})
	if err != nil {
		return nil, err
	}
	for _, w := range works {
		if !w.Honours(suite.Axis(axis)) {
			return nil, usage.Errorf("%s does not vary with %s: choose from %s", w.Name, axis, strings.Join(honouring(axis), ", "))
		}
	}
	p, err := req.expand(works, func(base results.Case) (cases []results.Case) {
		for _, v := range values {
			cases = append(cases, axis.With(base, v))
		}
		return cases
	})
	if err != nil {
		return nil, err
	}
	p.Axis = axis
	return p, nil
}

// takeValues returns the values of the sweep, and leaves the request with one case.
func (req *Request) takeValues(axis results.Axis, values []float64) ([]float64, error) {
	own := map[results.Axis]*[]int{results.Entities: &req.Entities, results.Workers: &req.Workers}[axis]
	if own != nil && len(*own) > 0 {
		if len(values) > 0 {
			return nil, usage.Errorf("a sweep over %s takes its values from --values or from --%[1]s, not both", axis)
		}
		for _, n := range *own {
			values = append(values, float64(n))
		}
		*own = nil
	}
	if len(req.Entities) > 1 || len(req.Workers) > 1 {
		return nil, usage.Errorf("a sweep varies only %s: give --entities and --workers one value each", axis)
	}
	if len(values) == 0 {
		_, values = sweepDefaults(axis)
	}
	for _, v := range values {
		if axis == results.Churn && !(v >= 1e-6 && v <= 100) {
			return nil, usage.Errorf("churn must be a percentage above 0 and up to 100, not %v", v)
		}
		if axis != results.Churn && !(v >= 1 && v <= math.MaxInt32 && v == math.Trunc(v)) {
			return nil, usage.Errorf("%s must be a positive whole number, not %v", axis, v)
		}
	}
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	if len(values) < 2 {
		return nil, usage.Errorf("a sweep needs two or more values of %s, separated by commas", axis)
	}
	return values, nil
}

func honouring(axis results.Axis) []string {
	var names []string
	for _, w := range suite.Workloads() {
		if w.Honours(suite.Axis(axis)) {
			names = append(names, w.Name)
		}
	}
	return names
}
