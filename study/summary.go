package study

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/aclements/go-moremath/stats"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

// An estimate is the mean of a result over the replicates of a point.
type estimate struct {
	n      int     // the values that count: those that are not NaN
	mean   float64 // NaN if there are none
	margin float64 // half the width of the 95% interval; NaN if there is none
}

// An estimator remembers Student's t for each number of values, since finding it takes a search.
type estimator map[int]float64

func (e estimator) t(n int) float64 {
	if _, ok := e[n]; !ok {
		// The last bits differ between processors, and the summary should not.
		e[n] = math.Round(stats.InvCDF(stats.TDist{V: float64(n - 1)})(0.975)*1e6) / 1e6
	}
	return e[n]
}

// estimate overwrites values. It scales them by a power of two, which changes no digit, since
// the square of a likelihood such as 1e-200 would be 0.
func (e estimator) estimate(values []float64) estimate {
	var largest float64
	for _, x := range values {
		largest = max(largest, math.Abs(x))
	}
	_, scale := math.Frexp(largest)
	for i, x := range values {
		values[i] = math.Ldexp(x, -scale)
	}
	scaled := e.estimateScaled(values)
	return estimate{scaled.n, math.Ldexp(scaled.mean, scale), math.Ldexp(scaled.margin, scale)}
}

func (e estimator) estimateScaled(values []float64) estimate {
	n := float64(len(values))
	var sum, residue, squares float64
	for _, x := range values {
		sum += x
	}
	mean := sum / n
	if len(values) < 2 || math.IsInf(mean, 0) {
		return estimate{len(values), mean, math.NaN()}
	}
	// A second pass takes out the rounding of the first, so that the mean of equal values is that value.
	for _, x := range values {
		residue += x - mean
	}
	mean += residue / n
	for _, x := range values {
		squares += float64((x - mean) * (x - mean))
	}
	return estimate{len(values), mean, float64(e.t(len(values)) * math.Sqrt(squares/(n-1)/n))}
}

// averaged returns the indexes of the results that have a mean. That of a bool is the share of true.
func (m *model) averaged() (indexes []int) {
	for i, c := range m.results {
		if c.Kind != tabular.String && c.Kind != tabular.Marshaled {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (m *model) summaryHeader() []string {
	names := append(namesOf(m.space.Columns), "finished_runs", "failed_runs")
	for _, i := range m.averaged() {
		name := m.results[i].Name
		names = append(names, name+"_mean", name+"_low", name+"_high", name+"_n")
	}
	return names
}

// summarise returns the number of a point's runs that finished, and an estimate of each averaged result.
func (c *command) summarise(ledger *folder.Ledger, point int, e estimator) (finished int, estimates []estimate) {
	averaged, replicates := c.model.averaged(), c.manifest.Replicates
	samples := make([][]float64, len(averaged))
	for run := point * replicates; run < (point+1)*replicates; run++ {
		if ledger.States[run] != folder.Finished {
			continue
		}
		finished++
		values := folder.Unpack(ledger.Values[run])
		for k, i := range averaged {
			if x := numberOf(&c.model.results[i], values[i]); !math.IsNaN(x) {
				samples[k] = append(samples[k], x)
			}
		}
	}
	for _, sample := range samples {
		estimates = append(estimates, e.estimate(sample))
	}
	return finished, estimates
}

// writeSummary writes summary.csv, and prints its top left corner.
func (c *command) writeSummary(ledger *folder.Ledger) error {
	points, e := c.manifest.Points, estimator{}
	err := c.writeTable(folder.SummaryFile, c.model.summaryHeader(), len(points), func(row []byte, point int) []byte {
		finished, estimates := c.summarise(ledger, point, e)
		row = fmt.Appendf(appendCells(row, c.model.space.Columns, points[point]), "%d,%d,", finished, c.manifest.Replicates-finished)
		for _, est := range estimates {
			for _, x := range []float64{est.mean, est.mean - est.margin, est.mean + est.margin} {
				if !math.IsNaN(x) {
					row = tabular.AppendFloat(row, x, 64)
				}
				row = append(row, ',')
			}
			row = fmt.Appendf(row, "%d,", est.n)
		}
		return row
	})
	if err == nil {
		c.printSummary(ledger, e)
	}
	return err
}

// How much of the summary is printed.
const (
	pointsShown  = 30
	resultsShown = 4
)

// printSummary prints the parameters that vary, and each mean with the margin of its interval.
func (c *command) printSummary(ledger *folder.Ledger, e estimator) {
	points, averaged := c.manifest.Points, c.model.averaged()
	var varied []int
	var header []string
	for i, column := range c.model.space.Columns {
		if slices.ContainsFunc(points, func(p []string) bool { return p[i] != points[0][i] }) {
			varied, header = append(varied, i), append(header, column.Name)
		}
	}
	header = append(header, "runs")
	for _, i := range averaged[:min(len(averaged), resultsShown)] {
		header = append(header, c.model.results[i].Name)
	}
	table := tabwriter.NewWriter(c.stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, strings.Join(header, "\t"))
	for point, values := range points[:min(len(points), pointsShown)] {
		var cells []string
		for _, i := range varied {
			cells = append(cells, printable(values[i]))
		}
		finished, estimates := c.summarise(ledger, point, e)
		cells = append(cells, strconv.Itoa(finished))
		for _, est := range estimates[:min(len(estimates), resultsShown)] {
			cells = append(cells, est.String())
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	table.Flush()
	if len(points) > pointsShown || len(averaged) > resultsShown {
		fmt.Fprintf(c.stdout, "… and more in %s\n", folder.SummaryFile)
	}
}

func (e estimate) String() string {
	switch {
	case e.n == 0:
		return "none"
	case math.IsNaN(e.margin):
		return rounded(e.mean, 5)
	}
	return rounded(e.mean, 5) + " ± " + rounded(e.margin, 2)
}

// rounded returns x to so many digits, as 120 and not 1.2e+02.
func rounded(x float64, digits int) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return strings.TrimSuffix(string(tabular.AppendFloat(nil, x, 64)), ".0")
}
