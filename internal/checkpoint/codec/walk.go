package codec

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
)

// A walker visits some of the saved parts of values, however deep, the inner before the
// outer. It cannot see inside a marshaler.
type walker struct {
	wants  func(*Type) bool
	visit  func(*Type, Ref) error
	writes bool           // visit may change the part. Maps are then walked in the order of a file
	leads  map[*Type]bool // whether a type may have a wanted part
}

func (w *walker) walk(t *Type, values Ref, n, depth int) (err error) {
	leads, known := w.leads[t]
	if !known {
		if w.leads == nil {
			w.leads = map[*Type]bool{}
		}
		leads = t.has(func(t *Type) bool { return t.kind == kindInterface || w.wants(t) })
		w.leads[t] = leads
	}
	for i := 0; leads && i < n && err == nil; i++ {
		at := t.Index(values, i)
		if err = w.walkParts(t, at, depth); err == nil && w.wants(t) {
			err = w.visit(t, at)
		}
	}
	return err
}

func (w *walker) walkParts(t *Type, at Ref, depth int) error {
	switch t.kind {
	case kindArray:
		return w.walk(t.elem, at, t.len, depth)
	case kindSlice:
		first, n, _ := at.slice()
		if err := t.checkDepth(depth, n); err != nil {
			return err
		}
		return w.walk(t.elem, first, n, depth+1)
	case kindMap:
		return w.walkMap(t, at, depth)
	case kindInterface:
		v, value, err := t.open(at, depth)
		if v == nil {
			return err
		}
		if err = w.walk(v.typ, value, 1, depth+1); w.writes {
			t.enclose(at, v, value)
		}
		return err
	}
	for _, f := range t.fields {
		if err := w.walk(f.typ, at.plus(f.offset), 1, depth); err != nil {
			return err
		}
	}
	return nil
}

// walkMap visits copies of the entries, and if they may have changed puts them back.
func (w *walker) walkMap(t *Type, at Ref, depth int) error {
	entries, err := t.entries(at, depth)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = cmp.Or(w.walk(t.key, entries[i].key, 1, depth+1), w.walk(t.elem, entries[i].value, 1, depth+1))
	}
	if err != nil || !w.writes {
		return err
	}
	m := t.value(at)
	m.Clear()
	for _, e := range entries {
		m.SetMapIndex(t.key.value(e.key), t.elem.value(e.value))
	}
	if m.Len() != len(entries) {
		return t.sameKeys()
	}
	return nil
}

func isEntity(t *Type) bool { return t.kind == kindEntity }

// EachEntity calls visit with every entity in the saved part of the value at src. It
// cannot see inside a marshaler, and stops at a part that cannot be saved.
func (t *Type) EachEntity(src Ref, visit func(slot, generation uint32)) {
	w := walker{wants: isEntity, visit: func(t *Type, at Ref) error {
		visit(uint32(t.bits(at)), uint32(t.bits(at)>>32))
		return nil
	}}
	_ = w.walk(t, src, 1, 0) // such a value is in no checkpoint
}

// Hooks are functions to call with each value of some type that has been read.
type Hooks map[reflect.Type][]func(column.Pointer) error

// Run calls the hooks of the n values, and of their saved parts, until one fails.
func (h Hooks) Run(t *Type, values Ref, n int) error {
	if len(h) == 0 {
		return nil
	}
	w := walker{writes: true, wants: func(t *Type) bool { return h[t.goType] != nil }}
	w.visit = func(t *Type, at Ref) error {
		for _, hook := range h[t.goType] {
			if err := hook(at.p); err != nil {
				return fmt.Errorf("OnLoad[%s]: %w", t.goType, err)
			}
		}
		return nil
	}
	return w.walk(t, values, n, 0)
}
