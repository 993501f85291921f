package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/stats"
)

// WriteJSON writes s in the stored format.
func (s *Set) WriteJSON(w io.Writer) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(s)
}

// Parse reads the set whose JSON begins at text[start], and returns the offset
// of its end. Errors begin with the name and, where it is known, the line.
func Parse(name string, text []byte, start int) (set *Set, end int, err error) {
	at := func(offset int64) string {
		return fmt.Sprintf("%s:%d", name, 1+bytes.Count(text[:min(start+int(offset), len(text))], []byte("\n")))
	}
	var raw json.RawMessage
	if err := json.NewDecoder(bytes.NewReader(text[start:])).Decode(&raw); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, 0, fmt.Errorf("%s: bad JSON: %w", at(syntax.Offset-1), err)
		}
		return nil, 0, fmt.Errorf("%s: the JSON is cut short", at(int64(len(text)-start)))
	}
	set = new(Set)
	err = json.Unmarshal(withoutPointZero(raw), set)
	// The version comes first: another version may give a field another type.
	if set.Version > Version {
		return nil, 0, fmt.Errorf("%s: the results have version %d, and this ecsbench reads up to %d: use a newer one", name, set.Version, Version)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, 0, fmt.Errorf("%s: %q holds a JSON %s, where %s is expected",
			at(wrong.Offset), notAKey.ReplaceAllString(wrong.Field, ""), wrong.Value, inWords(wrong.Type))
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", name, err)
	}
	if set.Version < 1 {
		return nil, 0, fmt.Errorf(`%s: the JSON has no "version": give a file from ecsbench run --format json, or add "version": %d`, at(0), Version)
	}
	for i := range set.Results {
		r := &set.Results[i]
		r.complete()
		if err := r.check(); err != nil {
			return nil, 0, fmt.Errorf("%s: result %d (%q on %q): %w", name, i+1, r.Strategy, r.Workload, err)
		}
	}
	return set, start + len(raw), nil
}

var (
	// notAKey matches the other parts of a field's path: Go 1.26 names an embedded
	// struct there, and Go 1.27 an index in a list.
	notAKey        = regexp.MustCompile(`\.(?:Case|Verdict|\d+)`)
	stringOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\d.]+(?:[eE][+-]?\d+)?`)
)

// withoutPointZero respells 1000.0, as Python writes a whole number that was once
// a float, so that it can be read as an integer. Offsets stay as they were.
func withoutPointZero(raw []byte) []byte {
	return stringOrNumber.ReplaceAllFunc(raw, func(token []byte) []byte {
		if whole, ok := bytes.CutSuffix(token, []byte(".0")); ok {
			return slices.Concat(whole, []byte("  "))
		}
		return token
	})
}

// inWords says what JSON a field of type t takes.
func inWords(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Struct:
		return "an object"
	default:
		return "a whole number"
	}
}

// IsTime reports whether ns can be a measured time. It keeps NaN, infinities
// and values whose ratios overflow away from the statistics.
func IsTime(ns float64) bool { return ns >= 1e-9 && ns <= 1e18 }

// complete derives the times that a file from another tool may leave out.
func (r *Result) complete() {
	if len(r.Samples) == 0 && r.NsPerEntity != 0 {
		r.Samples = []float64{r.NsPerEntity}
	}
	if r.NsPerEntity == 0 && len(r.Samples) > 0 {
		r.NsPerEntity, _ = stats.Summarize(r.Samples)
	}
	if r.NsPerOp == 0 {
		r.NsPerOp = r.NsPerEntity * float64(max(r.Entities, 1))
	}
}

func (r Result) check() error {
	switch {
	case r.Workload == "" || r.Strategy == "":
		return errors.New(`"workload" or "strategy" is missing`)
	case len(r.Samples) == 0:
		return errors.New(`"samples" is missing, and so is "ns_per_entity"`)
	}
	for _, v := range r.Samples {
		if !IsTime(v) {
			return fmt.Errorf("the sample %v is not a time", v)
		}
	}
	if !IsTime(r.NsPerOp) {
		return fmt.Errorf(`"ns_per_op" is %v, which is not a time`, r.NsPerOp)
	}
	for i, p := range r.Parts {
		if err := p.check(); err != nil {
			return fmt.Errorf(`part %d of "parts": %w`, i+1, err)
		}
	}
	// Comparisons use the samples, so an edit to the median alone would go unseen.
	if median, _ := stats.Summarize(r.Samples); math.Abs(r.NsPerEntity/median-1) > 0.01 {
		return fmt.Errorf(`"ns_per_entity" is %v, but the median of its "samples" is %v`, r.NsPerEntity, median)
	}
	return nil
}

// EntitiesPerOp returns the number that an op's time was divided by.
func (r Result) EntitiesPerOp() float64 { return max(1, math.Round(r.NsPerOp/r.NsPerEntity)) }
