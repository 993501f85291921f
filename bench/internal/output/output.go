// Package output sends results where the user asked for them.
package output

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/bench/internal/render"
	"github.com/colonnade-ecs/colonnade/bench/internal/report"
	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
)

type format func(io.Writer, *results.Set) error

// Formats lists the formats of results.
var Formats = []string{"table", "json", "csv", "go"}

var (
	formats = []format{render.Table, func(w io.Writer, s *results.Set) error { return s.WriteJSON(w) }, render.CSV, render.Go}
	implied = map[string]string{".json": "json", ".csv": "csv", ".bench": "go"}
)

// Request names the format and the files. An empty name asks for no file.
type Request struct {
	Format, Out, Report, Plot string
	Inputs                    []string // files that must not be overwritten
}

// Destinations are places that results could be written to when they were checked.
type Destinations struct {
	format format
	out    string
	files  []file
}

type file struct {
	path   string
	format format
}

// Check refuses a request that would lose results. Its errors match usage.Err.
func Check(req Request) (*Destinations, error) {
	i, err := usage.Choose("format", cmp.Or(req.Format, implied[strings.ToLower(filepath.Ext(req.Out))], "table"), Formats)
	if err != nil {
		return nil, err
	}
	if req.Out == "-" || isStdout(req.Out) {
		req.Out = ""
	}
	d := &Destinations{format: formats[i], out: req.Out}
	for _, f := range []file{{req.Out, d.format}, {req.Report, report.HTML}, {req.Plot, report.SVG}} {
		if f.path == "" {
			continue
		}
		if err := atomicfile.Check(f.path); err != nil {
			return nil, usage.Errorf("%w", err)
		}
		if slices.ContainsFunc(req.Inputs, func(input string) bool { return sameFile(f.path, input) }) {
			return nil, usage.Errorf("cannot write %s: it is the scenario being run", f.path)
		}
		for _, other := range d.files {
			if sameFile(f.path, other.path) {
				return nil, usage.Errorf("cannot write two outputs to %s", f.path)
			}
		}
		d.files = append(d.files, f)
	}
	return d, nil
}

func isStdout(path string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stdout.Stat()
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// sameFile also compares files that do not exist yet, by their directories.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return filepath.Base(a) == filepath.Base(b) && (a == b || sameFile(filepath.Dir(a), filepath.Dir(b)))
}

// Write writes the files, and then w: the table if the results went to a file,
// and otherwise the results. Those of an interrupted run replace no file.
func (d *Destinations) Write(w io.Writer, s *results.Set) error {
	var errs []error
	show := d.format
	for _, f := range d.files {
		if info, err := os.Stat(f.path); s.Interrupted && err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			errs = append(errs, fmt.Errorf("kept the old %s, because the run is incomplete", f.path))
		} else if err := atomicfile.Write(f.path, func(w io.Writer) error { return f.format(w, s) }); err != nil {
			errs = append(errs, err)
		} else if f.path == d.out {
			show = render.Table
		}
	}
	return errors.Join(append(errs, show(w, s))...)
}
