package value

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/space"
)

// A Field is a number, a bool, a string or a handle at a fixed place within a type.
type Field struct {
	Path   string // as in ".Pos[1]"; empty if it is the whole value
	Type   reflect.Type
	within reflect.Type
	offset uintptr
}

// Plottable reports whether the field is a number or a bool.
func (f Field) Plottable() bool { return KindOf(f.Type) == Number || KindOf(f.Type) == Bool }

// Fields lists at most limit fields of t, with only the first 16 elements of an array.
func Fields(t reflect.Type, limit int) (list []Field) {
	var add func(f Field)
	add = func(f Field) {
		switch part := f.Type; {
		case len(list) >= limit || part.Size() == 0:
		case KindOf(part) != Other:
			list = append(list, f)
		case hasFields(part):
			for i := range part.NumField() {
				if sub := part.Field(i); sub.Name != "_" {
					add(Field{f.Path + stepTo(part, i), sub.Type, t, f.offset + sub.Offset})
				}
			}
		case part.Kind() == reflect.Array:
			for i := range min(part.Len(), 16) {
				add(Field{f.Path + index(i), part.Elem(), t, f.offset + uintptr(i)*part.Elem().Size()})
			}
		}
	}
	add(Field{Type: t, within: t})
	return list
}

// stepTo returns what field i of t adds to a path. As in Go, an embedded struct adds
// nothing, unless another field hides one of its own.
func stepTo(t reflect.Type, i int) string {
	f := t.Field(i)
	hidden := func(inner reflect.StructField) bool {
		found, ok := t.FieldByName(inner.Name)
		return inner.Name != "_" && (!ok || found.Index[0] != i || len(found.Index) == 1)
	}
	if f.Anonymous && hasFields(f.Type) && !slices.ContainsFunc(reflect.VisibleFields(f.Type), hidden) {
		return ""
	}
	return "." + f.Name
}

func index(i int) string { return "[" + strconv.Itoa(i) + "]" }

// Locate finds the field of t at path. Errors call the whole value name.
func Locate(t reflect.Type, name, path string) (Field, error) {
	// A zero value has every part that lies at a fixed place, and no other.
	whole := reflect.New(t).Elem()
	v, _, err := resolve(whole, name, path, true)
	if err != nil {
		return Field{}, err
	}
	if KindOf(v.Type()) == Other {
		if inner := Fields(v.Type(), 1); inner != nil {
			return Field{}, fmt.Errorf("%s%s is not a single value: name a field, such as %[1]s%[2]s%s", name, path, inner[0].Path)
		}
		return Field{}, fmt.Errorf("%s%s is not a number, a bool, a string or a handle, and has none as a field", name, path)
	}
	return Field{path, v.Type(), t, v.Addr().Pointer() - whole.Addr().Pointer()}, nil
}

// Resolve returns the part of v at path, and whether it may be edited. Errors call the
// whole value name. A path cannot lead into a map.
func Resolve(v reflect.Value, name, path string) (part reflect.Value, editable bool, err error) {
	return resolve(v, name, path, false)
}

func resolve(v reflect.Value, name, path string, fixed bool) (_ reflect.Value, editable bool, err error) {
	editable = true
	for rest := path; rest != ""; {
		sofar := name + path[:len(path)-len(rest)]
		end := 1 + strings.IndexAny(rest[1:]+".", ".[")
		step := rest[:end]
		rest = rest[end:]
		switch {
		case step[0] == '.':
			route, err := fieldNamed(v.Type(), sofar, step[1:])
			if err != nil {
				return v, false, err
			}
			for _, i := range route {
				if !hasFields(v.Type()) {
					return v, false, fmt.Errorf("%s%s lies behind a pointer or a lock", sofar, step)
				}
				editable = editable && mayEdit(v.Type(), i)
				v = field(v, i)
			}
		case step[0] != '[' || step[len(step)-1] != ']':
			return v, false, fmt.Errorf("%s is followed by %q: expected .Field or [index]", sofar, step)
		case v.Kind() == reflect.Slice && fixed:
			return v, false, fmt.Errorf("%s is a slice, which lies outside the table: only fields and arrays can be used here", sofar)
		case v.Kind() != reflect.Slice && v.Kind() != reflect.Array:
			return v, false, fmt.Errorf("%s is not an array or a slice", sofar)
		default:
			i, err := strconv.Atoi(step[1 : len(step)-1])
			if err != nil || i < 0 || i >= v.Len() {
				return v, false, fmt.Errorf("%s has length %d, and no element %s", sofar, v.Len(), step)
			}
			v = v.Index(i)
		}
	}
	return v, editable, nil
}

// fieldNamed returns the route to a field of t, which may be that of an embedded struct.
func fieldNamed(t reflect.Type, sofar, name string) ([]int, error) {
	if !hasFields(t) || t.NumField() == 0 {
		return nil, fmt.Errorf("%s has no fields, so no %q", sofar, name)
	}
	if f, found := t.FieldByName(name); found && name != "_" {
		return f.Index, nil
	}
	var names []string
	for i := range min(t.NumField(), 20) {
		names = append(names, t.Field(i).Name)
	}
	return nil, fmt.Errorf("%s has no field %q: it has %s", sofar, name, strings.Join(names, ", "))
}

// mayEdit reports whether field i of t is one that any code may set. The size of a lattice
// is not, as the cells would no longer fit it.
func mayEdit(t reflect.Type, i int) bool {
	f := t.Field(i)
	return (f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct) && t != reflect.TypeFor[space.Lattice]()
}
