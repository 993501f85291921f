// Package value reads and writes the values of a world by reflection: as rows of text,
// by a path such as ".Route[2].X", and a column at a time.
//
// It sees what a value owns: fields, arrays, slices and maps. It never follows a pointer
// or an interface, nor enters a struct that has a mutex, since another goroutine may be
// changing what lies there. Every reflect.Value that it is given must be addressable.
package value

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// A Kind says how a value is shown, compared and edited.
type Kind string

const (
	Number Kind = "number"
	Bool   Kind = "bool"
	String Kind = "string"
	Entity Kind = "entity"
	Other  Kind = "other" // anything else
	More   Kind = "more"  // a row that stands for rows left out
)

var (
	entityType = reflect.TypeFor[ecs.Entity]()
	timeType   = reflect.TypeFor[time.Time]()
)

// KindOf returns the kind of t's values.
func KindOf(t reflect.Type) Kind {
	switch k := t.Kind(); {
	case t == entityType:
		return Entity
	case k == reflect.Bool:
		return Bool
	case k == reflect.String:
		return String
	case k >= reflect.Int && k <= reflect.Float64:
		return Number
	}
	return Other
}

// hasFields reports whether t is a struct whose fields may be read.
func hasFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != entityType && t != timeType && !shared(t)
}

// shared reports whether the struct t is made to be used by several goroutines.
func shared(t reflect.Type) bool {
	if t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" {
		return true
	}
	for i := range t.NumField() {
		if isLock(t.Field(i).Type) {
			return true
		}
	}
	return false
}

// isLock reports whether t is a mutex, a type made from one, or an array of those. An empty
// type with a Lock method only tells go vet that it must not be copied.
func isLock(t reflect.Type) bool {
	switch locker := reflect.TypeFor[sync.Locker](); t.Kind() {
	case reflect.Array:
		return isLock(t.Elem())
	case reflect.Pointer, reflect.Interface:
		return t.Implements(locker)
	case reflect.Struct:
		return t.Size() > 0 && reflect.PointerTo(t).Implements(locker)
	}
	return false
}

// field returns a field of v that can be used like an exported one.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	// Safety: the pointer is the field's own address, with its own type.
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

// addressable returns a copy of a map's key or element.
func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// Text spells a value that is not taken apart. Numbers read back exactly, and strings are quoted.
func Text(v reflect.Value) string {
	switch t := v.Type(); {
	case t == entityType || t == timeType:
		return fmt.Sprint(v.Interface())
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return floatText(v.Float(), t.Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, t.Bits())
	case t.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case t.Kind() == reflect.String:
		return strconv.Quote(v.String())
	case t.Kind() == reflect.Struct && shared(t):
		return t.String() + ", which other goroutines may be using"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Array:
		return "{}"
	case v.IsNil():
		return "nil"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return fmt.Sprintf("length %d", v.Len())
	case t.Kind() == reflect.Interface && KindOf(v.Elem().Type()) != Other:
		return Text(v.Elem()) // an interface holds its own copy, which nobody can change
	case t.Kind() == reflect.Interface:
		return v.Elem().Type().String()
	}
	return fmt.Sprintf("%v at %#x", v.Type(), v.Pointer())
}

// floatText uses an exponent only for what is very large or very small.
func floatText(x float64, bits int) string {
	if size := max(x, -x); size >= 1e-4 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, bits)
	}
	return strconv.FormatFloat(x, 'g', -1, bits)
}

// Float returns a number as a float, or a bool as 0 or 1.
func Float(v reflect.Value) (x float64, ok bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	case v.Kind() == reflect.Bool:
		return float64(bit(v.Bool())), true
	}
	return 0, false
}

// Set gives v the value that text spells. After an error v is as it was. A string may be
// quoted, as in Go.
func Set(v reflect.Value, text string) error {
	t := v.Type()
	if t.Kind() != reflect.String {
		text = strings.TrimSpace(text)
	}
	var err error
	var wanted string
	parsed := reflect.New(t).Elem()
	switch {
	case t == entityType:
		wanted, err = "a handle such as 12v1", parsed.Addr().Interface().(*ecs.Entity).UnmarshalText([]byte(text))
	case v.CanInt():
		var n int64
		n, err = strconv.ParseInt(text, 10, t.Bits())
		wanted = "a whole number"
		parsed.SetInt(n)
	case v.CanUint():
		var n uint64
		n, err = strconv.ParseUint(text, 10, t.Bits())
		wanted = "a whole number, 0 or more"
		parsed.SetUint(n)
	case v.CanFloat():
		var x float64
		x, err = strconv.ParseFloat(text, t.Bits())
		wanted = "a number"
		parsed.SetFloat(x)
	case t.Kind() == reflect.Bool:
		var b bool
		b, err = strconv.ParseBool(text)
		wanted = "true or false"
		parsed.SetBool(b)
	case t.Kind() == reflect.String:
		s := text
		if wanted = "a string with its closing quote"; strings.HasPrefix(text, `"`) {
			s, err = strconv.Unquote(text)
		}
		parsed.SetString(s)
	default:
		return fmt.Errorf("a %v is not a number, a bool, a string or a handle", t)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%s does not fit in %v", text, t.Kind())
	case err != nil:
		return fmt.Errorf("%q is not %s", text, wanted)
	}
	v.Set(parsed)
	return nil
}
