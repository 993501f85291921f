package codec

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// Deep reports whether copies of a detached value need detaching in their turn.
func (t *Type) Deep() bool { return t.deep }

// Detach turns n values that were copied by assignment into what saving and
// loading would give: they get slices and maps of their own, and what is not
// saved becomes zero.
func (t *Type) Detach(values Ref, n int) error { return t.detach(values, n, 0) }

func (t *Type) detach(values Ref, n, depth int) error {
	for i := 0; t.shares && i < n; i++ {
		if err := t.detachOne(t.Index(values, i), depth); err != nil {
			return err
		}
	}
	return nil
}

func (t *Type) detachOne(at Ref, depth int) error {
	switch t.kind {
	case kindArray:
		return t.elem.detach(at, t.len, depth)
	case kindStruct:
		for _, f := range t.unsaved {
			f.typ.value(at.plus(f.offset)).SetZero()
		}
		for _, f := range t.fields {
			if err := f.typ.detach(at.plus(f.offset), 1, depth); err != nil {
				return err
			}
		}
		return nil
	case kindSlice:
		_, n, ok := at.slice()
		if err := t.checkDepth(depth, n); err != nil || !ok {
			return err
		}
		own := reflect.MakeSlice(t.goType, n, n)
		reflect.Copy(own, t.value(at))
		t.value(at).Set(own)
		return t.elem.detach(At(own.UnsafePointer()), n, depth+1)
	case kindMap:
		return t.detachMap(at, depth)
	}
	data, err := t.marshal(at)
	t.value(at).SetZero()
	if data == nil {
		return err
	}
	if err := t.unmarshal(at, data); err != nil {
		return fmt.Errorf("a value %w: %w", wire.ErrUnsavable, err)
	}
	return nil
}

func (t *Type) detachMap(at Ref, depth int) error {
	m := t.value(at)
	if err := t.checkDepth(depth, m.Len()); err != nil || m.IsNil() {
		return err
	}
	own := reflect.MakeMapWithSize(t.goType, m.Len())
	key, value := t.key.New(1), t.elem.New(1)
	k, v := t.key.value(key), t.elem.value(value)
	for it := m.MapRange(); it.Next(); {
		k.SetIterKey(it)
		v.SetIterValue(it)
		if err := t.key.detach(key, 1, depth+1); err != nil {
			return err
		}
		if err := t.elem.detach(value, 1, depth+1); err != nil {
			return err
		}
		own.SetMapIndex(k, v)
	}
	if own.Len() != m.Len() {
		return t.sameKeys()
	}
	m.Set(own)
	return nil
}

// Shared reports whether the values at a and b have the very same slices and
// maps, and some memory behind them. Those inside a marshaler do not count.
func (t *Type) Shared(a, b Ref) bool {
	same, memory := true, false
	t.references(a, b, func(t *Type, a, b Ref) {
		same = same && bytes.Equal(a.bytes(t.size), b.bytes(t.size))
		v := t.value(a)
		memory = memory || !v.IsNil() && (t.kind == kindMap || v.Len() > 0)
	})
	return same && memory
}

// Share gives the value at dst the very slices and maps of that at src.
func (t *Type) Share(dst, src Ref) {
	t.references(dst, src, func(t *Type, dst, src Ref) { t.value(dst).Set(t.value(src)) })
}

// references visits each outermost slice and map of two values, side by side.
func (t *Type) references(a, b Ref, visit func(t *Type, a, b Ref)) {
	switch {
	case !t.deep:
	case t.kind == kindSlice || t.kind == kindMap:
		visit(t, a, b)
	case t.kind == kindArray:
		for i := range t.len {
			t.elem.references(t.elem.Index(a, i), t.elem.Index(b, i), visit)
		}
	default:
		for _, f := range t.fields {
			f.typ.references(a.plus(f.offset), b.plus(f.offset), visit)
		}
	}
}

// Assign copies the saved part of the value at src to dst, as assignment would.
// The rest of dst stays as it is.
func (t *Type) Assign(dst, src Ref) {
	switch {
	case !t.partial:
		t.value(dst).Set(t.value(src))
	case t.kind == kindArray:
		for i := range t.len {
			t.elem.Assign(t.elem.Index(dst, i), t.elem.Index(src, i))
		}
	default:
		for _, f := range t.fields {
			f.typ.Assign(dst.plus(f.offset), src.plus(f.offset))
		}
	}
}

// Clear makes the saved part of the value at dst zero.
func (t *Type) Clear(dst Ref) {
	switch {
	case !t.partial:
		t.value(dst).SetZero()
	case t.kind == kindArray:
		for i := range t.len {
			t.elem.Clear(t.elem.Index(dst, i))
		}
	default:
		for _, f := range t.fields {
			f.typ.Clear(dst.plus(f.offset))
		}
	}
}

// IsZero reports whether the value at src is saved as the zero value is.
func (t *Type) IsZero(src Ref) bool {
	switch t.kind {
	case kindString:
		return *src.text() == ""
	case kindOpaque:
		data, err := t.marshal(src)
		return data == nil && err == nil
	case kindSlice, kindMap:
		return t.value(src).IsNil()
	case kindArray:
		for i := 0; i < t.len && !t.empty; i++ {
			if !t.elem.IsZero(t.elem.Index(src, i)) {
				return false
			}
		}
		return true
	case kindStruct:
		for _, f := range t.fields {
			if !f.typ.IsZero(src.plus(f.offset)) {
				return false
			}
		}
		return true
	}
	return t.bits(src) == 0
}
