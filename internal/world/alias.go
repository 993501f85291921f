package world

import (
	"reflect"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/base/fieldtag"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
)

// Respeller returns a function that puts the stable names of a type's arguments in place
// of their Go names: Previous[example.com/ships.Hull] becomes Previous[fleet.Hull].
//
// Package reflect gives a generic type's arguments only as text. So the types behind that
// text are sought among the type's own parts and the components that the world has met.
func (w *World) Respeller() checkpoint.Respeller {
	var met spellings
	return func(t checkpoint.Type) string {
		if !strings.Contains(t.Name, "[") || declaredName(t.Column.Reflect()) != "" {
			return t.Name
		}
		if met == nil {
			met = spellings{}
			for _, c := range w.Components() {
				met.add(c.Type.Reflect())
			}
		}
		parts := spellings{}
		parts.addParts(t.Column.Reflect(), map[reflect.Type]bool{})
		return respell(t.Name, parts, met)
	}
}

// spellings maps the ways in which Go spells a type to the name that it declares.
type spellings map[string]string

func (s spellings) add(t reflect.Type) {
	if name := declaredName(t); name != "" && t.PkgPath() != "" {
		s[t.PkgPath()+"."+t.Name()], s[t.String()] = name, name
	}
}

func (s spellings) addParts(t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch s.add(t); t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if _, saved := fieldtag.Name(f); saved {
				s.addParts(f.Type, seen)
			}
		}
	case reflect.Map:
		s.addParts(t.Key(), seen)
		s.addParts(t.Elem(), seen)
	case reflect.Array, reflect.Slice:
		s.addParts(t.Elem(), seen)
	}
}

// respell replaces each type in name that one of known has, with its own arguments if any.
func respell(name string, known ...spellings) string {
	var out strings.Builder
	for name != "" {
		word := max(strings.IndexAny(name+" ", "[],*(){}; "), 1)
		whole := word
		for depth := 0; whole < len(name) && (depth > 0 || whole == word && name[whole] == '['); whole++ {
			depth += strings.Count(name[whole:whole+1], "[") - strings.Count(name[whole:whole+1], "]")
		}
		text, rest := name[:word], name[word:]
		for _, s := range known {
			if stable, ok := s[name[:whole]]; ok {
				text, rest = stable, name[whole:]
				break
			}
		}
		out.WriteString(text)
		name = rest
	}
	return out.String()
}
