package world

import (
	"reflect"
	"slices"
	"strings"
)

type stablyNamed interface{ StableName() string }

// StableName returns the name by which checkpoints know t: what its StableName
// method returns, or else its package path and name.
func (w *World) StableName(t reflect.Type) string {
	if t == w.builtins.Disabled || t == w.builtins.ChildOf {
		return t.String()
	}
	return OwnStableName(t)
}

// OwnStableName is [World.StableName] without the short names of the built-in types.
func OwnStableName(t reflect.Type) string {
	if t.PkgPath() == "" {
		return t.String()
	}
	if name := declaredName(t); name != "" {
		return name
	}
	name := t.PkgPath() + "." + t.Name()
	if strings.HasPrefix(t.String(), "main.") {
		// The path of package main is "main" in a program, but its import path under
		// go test. A test must be able to load what the program saved.
		return strings.ReplaceAll(name, t.PkgPath()+".", "main.")
	}
	return name
}

// declaredName calls t's StableName, unless t merely inherits it from a field.
func declaredName(t reflect.Type) string {
	named, ok := reflect.New(t).Interface().(stablyNamed)
	if !ok {
		return ""
	}
	var inherited []string
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		f := t.Field(i)
		if kind := f.Type.Kind(); f.Anonymous && (kind == reflect.Pointer || kind == reflect.Interface) && f.Type.Implements(reflect.TypeFor[stablyNamed]()) {
			return "" // the method could only be tried on a nil field
		}
		if inner, ok := reflect.New(f.Type).Interface().(stablyNamed); ok && f.Anonymous {
			inherited = append(inherited, inner.StableName())
		}
	}
	if name := named.StableName(); !slices.Contains(inherited, name) {
		return name
	}
	return ""
}
