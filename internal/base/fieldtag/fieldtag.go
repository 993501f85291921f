// Package fieldtag says what the tag `ecs:"…"` on a struct's field means, and finds the
// fields that mark a struct.
package fieldtag

import "reflect"

// SharedName is the tag of a field that copies in memory keep and files leave out.
const SharedName = "shared"

// Name returns the name that files know f by, and false if they leave it out.
func Name(f reflect.StructField) (name string, saved bool) {
	switch tag := f.Tag.Get("ecs"); {
	case tag == "-" || Shared(f):
		return "", false
	case tag != "":
		return tag, true
	}
	return f.Name, true
}

// Shared reports whether f is a shared field. On a field with nothing to share the tag is
// a name like any other, as stored files and their hashes have it.
func Shared(f reflect.StructField) bool { return f.Tag.Get("ecs") == SharedName && canShare(f.Type) }

// canShare reports whether t holds a pointer, a slice, a map, a function, a channel or an interface.
func canShare(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice, reflect.Map, reflect.Func, reflect.Chan, reflect.Interface:
		return true
	case reflect.Array:
		return t.Len() > 0 && canShare(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if canShare(f.Type) {
				return true
			}
		}
	}
	return false
}

// Marked reports whether t is a struct with a field of type M, or one that embeds such a struct.
func Marked[M any](t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		if f.Type == reflect.TypeFor[M]() || f.Anonymous && Marked[M](f.Type) {
			return true
		}
	}
	return false
}
