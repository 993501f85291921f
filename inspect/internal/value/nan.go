package value

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A Hit is where a NaN was found.
type Hit struct {
	Row   int    // of the column
	Path  string // within that, as in ".Route[2].X"
	Field string // the path without indexes, after the name of the whole: "Ship.Route.X"
}

// A NaNFinder searches values of one type for a NaN. The zero NaNFinder finds none.
type NaNFinder struct {
	t      reflect.Type
	search search
}

// A search returns the first hit in a strip, or nil. open lists the slices and maps that
// it is already inside, so that one which contains itself ends the search.
type search func(s strip, open []unsafe.Pointer) *Hit

// NewNaNFinder returns a finder for t, which it calls name. It passes over the parts
// whose Hit.Field is in except.
func NewNaNFinder(t reflect.Type, name string, except []string) NaNFinder {
	return NaNFinder{t, searchFor(t, name, except)}
}

// Idle reports whether the type has no float to look at.
func (f NaNFinder) Idle() bool { return f.search == nil }

// InColumn returns the first hit in c, or nil.
func (f NaNFinder) InColumn(c Column) *Hit {
	if f.Idle() {
		return nil
	}
	if c.t != f.t {
		panic(fmt.Sprintf("inspect: a %v is searched as a %v", c.t, f.t))
	}
	return f.search(c.strip, nil)
}

// In is InColumn for one value.
func (f NaNFinder) In(v reflect.Value) *Hit {
	return f.InColumn(Dense(v.Type(), v.Addr().UnsafePointer(), 1))
}

// searchFor returns nil if there is nothing to search in t.
func searchFor(t reflect.Type, field string, except []string) search {
	if slices.Contains(except, field) || !hasFloats(t, map[reflect.Type]bool{}) {
		return nil
	}
	switch t.Kind() {
	case reflect.Float32:
		return searchNumbers[float32](field)
	case reflect.Float64:
		return searchNumbers[float64](field)
	case reflect.Complex64:
		return searchNumbers[complex64](field)
	case reflect.Complex128:
		return searchNumbers[complex128](field)
	case reflect.Struct:
		return searchFields(t, field, except)
	}
	// The element's search is made when first needed, as a type may contain itself.
	inner := sync.OnceValue(func() search { return searchFor(t.Elem(), field, except) })
	return func(s strip, open []unsafe.Pointer) *Hit {
		for row := 0; row < s.n && inner() != nil; row++ {
			if hit := searchElements(t, s.at(row), inner(), open); hit != nil {
				hit.Row = row
				return hit
			}
		}
		return nil
	}
}

type float interface {
	float32 | float64 | complex64 | complex128
}

func searchNumbers[T float](field string) search {
	return func(s strip, _ []unsafe.Pointer) *Hit {
		if row := firstNaN[T](s); row >= 0 {
			return &Hit{Row: row, Field: field}
		}
		return nil
	}
}

// firstNaN returns a row, or -1. It reads every float of a world after each system, so
// consecutive values have a loop of their own.
func firstNaN[T float](s strip) int {
	if s.first == nil || s.n == 0 {
		for row := range s.n {
			// Safety: searchFor chose T by the kind of the strip's values.
			if x := (*T)(s.at(row)); x != nil && *x != *x {
				return row
			}
		}
		return -1
	}
	first, stride := s.at(0), s.stride
	for row := range s.n {
		// Safety: as above, and the row is one of the strip's.
		if x := *(*T)(unsafe.Add(first, uintptr(row)*stride)); x != x {
			return row
		}
	}
	return -1
}

func searchFields(t reflect.Type, field string, except []string) search {
	type part struct {
		step   string
		offset uintptr
		search search
	}
	var parts []part
	for i := range t.NumField() {
		f, step := t.Field(i), stepTo(t, i)
		if inner := searchFor(f.Type, field+step, except); inner != nil && f.Name != "_" {
			parts = append(parts, part{step, f.Offset, inner})
		}
	}
	return func(s strip, open []unsafe.Pointer) (first *Hit) {
		for _, p := range parts {
			if hit := p.search(s.shifted(p.offset), open); hit != nil {
				hit.Path = p.step + hit.Path
				first, s.n = hit, hit.Row // later fields count only in earlier rows
			}
		}
		return first
	}
}

// searchElements searches the array, slice or map of type t at p.
func searchElements(t reflect.Type, p unsafe.Pointer, inner search, open []unsafe.Pointer) *Hit {
	if p == nil {
		return nil
	}
	elements := strip{first: p, stride: t.Elem().Size()}
	if t.Kind() == reflect.Array {
		elements.n = t.Len()
	} else {
		// Safety: p is a row of a strip of t.
		v := reflect.NewAt(t, p).Elem()
		if v.Len() == 0 || slices.Contains(open, v.UnsafePointer()) {
			return nil
		}
		if open = append(open, v.UnsafePointer()); t.Kind() == reflect.Map {
			return searchEntries(v, inner, open)
		}
		elements = Elements(v).strip
	}
	hit := inner(elements, open)
	if hit != nil {
		hit.Path = index(hit.Row) + hit.Path
	}
	return hit
}

// searchEntries returns, of the hits in a map, the one whose path sorts first.
func searchEntries(m reflect.Value, inner search, open []unsafe.Pointer) (first *Hit) {
	element := reflect.New(m.Type().Elem())
	for entry := m.MapRange(); entry.Next(); {
		element.Elem().SetIterValue(entry)
		if hit := inner(strip{first: element.UnsafePointer(), n: 1}, open); hit != nil {
			hit.Path = "[" + Brief(addressable(entry.Key()), 8, false) + "]" + hit.Path
			if first == nil || hit.Path < first.Path {
				first = hit
			}
		}
	}
	return first
}

func hasFloats(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || t.Size() == 0 {
		return false
	}
	seen[t] = true
	switch k := t.Kind(); {
	case k == reflect.Array || k == reflect.Slice || k == reflect.Map:
		return hasFloats(t.Elem(), seen)
	case hasFields(t):
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return hasFloats(f.Type, seen) })
	default:
		return k >= reflect.Float32 && k <= reflect.Complex128
	}
}
