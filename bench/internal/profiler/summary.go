package profiler

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
	"github.com/colonnade-ecs/colonnade/bench/internal/render"
)

const topFunctions = 10

// Write prints the top functions, the time of each system, and the command to go on with.
func (r *Recording) Write(w io.Writer) error {
	p := render.NewPage(w)
	p.Lines(fmt.Sprintf("%s on %s: %d ops, %s ns/entity while recording", r.job.Case, r.job.Contenders[0].Label,
		r.ops, count.Figure(float64(r.elapsed)/float64(r.ops)/float64(r.units))))
	if !r.isTrace() {
		r.writeTop(p)
	}
	r.writeSystems(p)
	p.Heading("Go on with")
	if r.isTrace() {
		p.Lines("  go tool trace " + argument(r.path))
	} else {
		p.Lines("  go tool pprof -http=localhost:0 " + argument(r.path))
	}
	return p.Flush()
}

func (r *Recording) writeTop(p *render.Page) {
	var total int64
	flat, cumulative := map[string]int64{}, map[string]int64{}
	for _, s := range r.profile.Sample {
		value, names := s.Value[len(s.Value)-1], stack(s)
		for i := range names {
			names[i] = shorten(names[i])
		}
		total += value
		if len(names) > 0 {
			flat[r.blame(names)] += value
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			cumulative[name] += value
		}
	}
	p.Heading("Top functions by %s", r.kind.heading)
	if total == 0 {
		p.Lines("  " + r.kind.empty)
		return
	}
	names := slices.SortedFunc(maps.Keys(flat), func(a, b string) int { return cmp.Or(cmp.Compare(flat[b], flat[a]), cmp.Compare(a, b)) })
	var rows []render.Row
	for _, name := range names[:min(len(names), topFunctions)] {
		amount := count.Nanoseconds(float64(flat[name]))
		if strings.HasSuffix(r.kind.value, "_space") {
			amount = count.Bytes(flat[name])
		}
		rows = append(rows, render.Row{Cells: []string{amount, share(flat[name], total), share(cumulative[name], total), name}})
	}
	p.Table([]string{">own", ">share", ">with callees", "function"}, rows)
}

// blame returns the function that a sample counts against: the innermost, but
// for a wait the one that called the runtime, which says more than "chanrecv".
func (r *Recording) blame(names []string) string {
	if r.kind.value != "delay" {
		return names[0]
	}
	return names[max(0, slices.IndexFunc(names, func(n string) bool {
		return !strings.HasPrefix(n, "runtime.") && !strings.HasPrefix(n, "sync.")
	}))]
}

func (r *Recording) writeSystems(p *render.Page) {
	var total time.Duration
	for _, t := range r.times {
		total += t
	}
	if total == 0 {
		return
	}
	var rows []render.Row
	for i, t := range r.times {
		rows = append(rows, render.Row{Cells: []string{
			count.Nanoseconds(float64(t)), share(int64(t), int64(total)), count.Figure(float64(t) / float64(r.units)), r.parts[i].Name,
		}})
	}
	p.Heading("Time for each system, from a separate run with a clock around each and nothing fused")
	p.Table([]string{">a step", ">share", ">ns/entity", "system"}, rows)
}

func share(part, total int64) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(total)) }

var (
	typeArguments = regexp.MustCompile(`\[.*\]`)
	plainArgument = regexp.MustCompile(`^[\w./-]+$`)
)

// shorten drops a function's type arguments and the directories of its package.
func shorten(function string) string {
	function = typeArguments.ReplaceAllString(function, "[...]")
	return function[strings.LastIndexByte(function, '/')+1:]
}

// argument quotes a path so that a shell and the go tool take it as one file name.
func argument(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	switch {
	case plainArgument.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
