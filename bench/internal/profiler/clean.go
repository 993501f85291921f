package profiler

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	pprofile "github.com/google/pprof/profile"
)

// ownPrefix begins the name of every function of this package.
var ownPrefix = reflect.TypeFor[Recording]().PkgPath() + "."

// bystanders begin the names of functions that are never the workload's. The rest
// of runtime/pprof may be: the scheduler labels each system through it, and the
// calling program may run all of this under pprof.Do.
var bystanders = []string{
	"runtime/pprof.profileWriter", "runtime/pprof.StartCPUProfile", "runtime/pprof.StopCPUProfile", "runtime/pprof.(*Profile).WriteTo",
	"runtime/pprof.write", "runtime/pprof.(*profileBuilder)", "os/signal.", "github.com/schollz/",
}

// clean returns the recorded profile less base and less the samples that are not the workload's.
func (r *Recording) clean(data, base []byte) (*pprofile.Profile, error) {
	p, err := pprofile.ParseData(data)
	if err != nil {
		return nil, err
	}
	if base != nil {
		before, err := pprofile.ParseData(base)
		if err != nil {
			return nil, err
		}
		before.Scale(-1)
		if p, err = pprofile.Merge([]*pprofile.Profile{p, before}); err != nil {
			return nil, err
		}
	}
	p.DefaultSampleType = r.kind.value
	shown, err := p.SampleIndexByName(r.kind.value)
	if err != nil {
		return nil, err
	}
	p.Sample = slices.DeleteFunc(p.Sample, func(s *pprofile.Sample) bool { return s.Value[shown] <= 0 || r.isForeign(s) })
	if len(p.SampleType) > 2 {
		// A memory profile has a count and a size for what was allocated, and for
		// what is live. The pair not asked for is incomplete by now.
		p.SampleType = p.SampleType[shown-1 : shown+1]
		for _, s := range p.Sample {
			s.Value = s.Value[shown-1 : shown+1]
		}
	}
	for _, m := range p.Mapping {
		m.File = filepath.Base(m.File) // the profile carries its own symbols
	}
	p.Comments = []string{fmt.Sprintf("%s on %s, %d ops", r.job.Case, r.job.Contenders[0].Label, r.ops)}
	return p.Compact(), nil
}

// isForeign reports whether a sample belongs to a reset, to profiling itself or
// to the rest of the program. Workers and the collector are kept.
func (r *Recording) isForeign(s *pprofile.Sample) bool {
	names := stack(s)
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
		})
	}
	if under(bystanders...) {
		return true
	}
	if r.isHeap() {
		return under(ownPrefix) && !under(ownPrefix+"play", ownPrefix+"(*Recording).warmed")
	}
	// The runtime allocates for its own ends, such as a thread for the collector.
	if r.kind.running == "allocs" && !slices.ContainsFunc(names, func(name string) bool { return !isRuntime(name) }) {
		return true
	}
	return under(ownPrefix+"aside") || under(ownPrefix) && !under(ownPrefix+"play")
}

func isRuntime(function string) bool {
	return strings.HasPrefix(function, "runtime.") || strings.HasPrefix(function, "internal/")
}

// stack returns the functions of a sample, innermost first, inlined ones too.
func stack(s *pprofile.Sample) []string {
	var names []string
	for _, loc := range s.Location {
		for _, line := range loc.Line {
			names = append(names, line.Function.Name)
		}
	}
	return names
}
