package ecs

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/resource"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// ReadResource returns the world's one value of type T, which starts as zero, and
// which the caller promises not to write. The address never changes, not even on
// loading. It panics if T is an unnamed pointer type.
func ReadResource[T any](s Scope) *T {
	return column.As[T](resourceOf(s, "ReadResource", reflect.TypeFor[T](), false))
}

// WriteResource is [ReadResource] for a value that the caller may write. A
// per-chunk job that has one runs on one worker.
func WriteResource[T any](s Scope) *T {
	return column.As[T](resourceOf(s, "WriteResource", reflect.TypeFor[T](), true))
}

func resourceOf(s Scope, op string, t reflect.Type, write bool) column.Pointer {
	w, sys := open(s, op, t.String())
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		panic(world.Misuse("%s[%v]: a resource is handed out by pointer already: use %v, or put the pointer in a struct", op, t, t.Elem()))
	}
	r := &resource.Of(w, t).Resource
	sys.Declare(access.Use{Via: access.ViaResource, Write: write, Label: r.Label, Resource: r})
	return r.Value
}
