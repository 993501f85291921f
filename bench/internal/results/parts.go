package results

import (
	"errors"
	"fmt"
	"slices"
)

// A Part is the time of one piece of a step, from steps of their own in which no systems were fused.
type Part struct {
	Kind    string  `json:"kind"`
	Name    string  `json:"name,omitempty"` // of a system
	NsPerOp float64 `json:"ns_per_op"`
}

// The kinds of part, in the order of a step.
const (
	SystemPart  = "system"
	LookupsPart = "lookups"
	ChangesPart = "changes" // births, deaths, and components gained and lost
)

// Label names the part for a reader.
func (p Part) Label() string {
	if p.Kind == SystemPart {
		return p.Name
	}
	return "(" + p.Kind + ")"
}

// PartsTime returns the sum of the times of r's parts of the given kinds, or of all if none is given.
func (r Result) PartsTime(kinds ...string) (ns float64) {
	for _, p := range r.Parts {
		if len(kinds) == 0 || slices.Contains(kinds, p.Kind) {
			ns += p.NsPerOp
		}
	}
	return ns
}

// PartsUnit returns the unit in which the parts of one case's results are best read, and its nanoseconds.
func PartsUnit(group []Result) (name string, ns float64) {
	switch fastest := slices.MinFunc(group, byOpTime).NsPerOp; {
	case fastest >= 1e7:
		return "ms", 1e6
	case fastest >= 1e4:
		return "µs", 1e3
	}
	return "ns", 1
}

// check lets a kind pass that it does not know, since a later ecsbench may add one within the version.
func (p Part) check() error {
	switch {
	case p.Kind == "":
		return errors.New(`"kind" is missing`)
	case p.Kind == SystemPart && p.Name == "":
		return errors.New(`a system has no "name"`)
	case p.NsPerOp != 0 && !IsTime(p.NsPerOp):
		return fmt.Errorf(`"ns_per_op" is %v, which is not a time`, p.NsPerOp)
	}
	return nil
}
