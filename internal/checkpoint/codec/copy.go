package codec

import (
	"fmt"
	"reflect"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// Deep reports whether copies of a detached value need detaching in their turn.
func (t *Type) Deep() bool { return t.deep }

// Detach turns n values that were copied by assignment into what saving and
// loading would give: they get slices and maps of their own, and what is not
// saved becomes zero.
func (t *Type) Detach(values Ref, n int) error { return t.detach(values, n, copying{}) }

// copying is the state of one deep copy.
type copying struct {
	depth       int  // the slices and maps around the value
	keepUnsaved bool // what is not saved stays as assignment left it
	checkKeys   bool // a map whose keys a file would not tell apart is an error
}

func (c copying) inside() copying {
	c.depth++
	return c
}

func (t *Type) detach(values Ref, n int, c copying) error {
	for i := 0; t.shares && i < n; i++ {
		if err := t.detachOne(t.Index(values, i), c); err != nil {
			return err
		}
	}
	return nil
}

func (t *Type) detachOne(at Ref, c copying) error {
	switch t.kind {
	case kindArray:
		return t.elem.detach(at, t.len, c)
	case kindStruct:
		for i := 0; i < len(t.unsaved) && !c.keepUnsaved; i++ {
			t.unsaved[i].typ.value(at.plus(t.unsaved[i].offset)).SetZero()
		}
		for _, f := range t.fields {
			if err := f.typ.detach(at.plus(f.offset), 1, c); err != nil {
				return err
			}
		}
		return nil
	case kindSlice:
		_, n, ok := at.slice()
		if err := t.checkDepth(c.depth, n); err != nil || !ok {
			return err
		}
		own := reflect.MakeSlice(t.goType, n, n)
		reflect.Copy(own, t.value(at))
		t.value(at).Set(own)
		return t.elem.detach(At(own.UnsafePointer()), n, c.inside())
	case kindMap:
		return t.detachMap(at, c)
	}
	return t.detachOpaque(at, c)
}

func (t *Type) detachOpaque(at Ref, c copying) error {
	switch {
	case c.keepUnsaved && (t.selfContained || t.goType == timeType):
		return nil
	case t.goType == timeType:
		// A zone never changes, so it may be shared. A file lacks the monotonic reading.
		*at.time() = at.time().Round(0)
		return nil
	}
	data, err := t.marshal(at, true)
	t.value(at).SetZero()
	if data == nil {
		return err
	}
	if err := t.unmarshal(at, data); err != nil {
		return fmt.Errorf("a value %w: %w", wire.ErrUnsavable, err)
	}
	return nil
}

func (t *Type) detachMap(at Ref, c copying) error {
	m := t.value(at)
	if err := t.checkDepth(c.depth, m.Len()); err != nil || m.IsNil() {
		return err
	}
	own := reflect.MakeMapWithSize(t.goType, m.Len())
	key, value := t.key.New(1), t.elem.New(1)
	k, v := t.key.value(key), t.elem.value(value)
	for it := m.MapRange(); it.Next(); {
		k.SetIterKey(it)
		v.SetIterValue(it)
		if err := t.key.detach(key, 1, c.inside()); err != nil {
			return err
		}
		if err := t.elem.detach(value, 1, c.inside()); err != nil {
			return err
		}
		own.SetMapIndex(k, v)
	}
	if own.Len() != m.Len() {
		return t.sameKeys()
	}
	if m.Set(own); c.checkKeys && !t.key.exactKey() {
		return t.checkKeys(at)
	}
	return nil
}

// EachEntity calls visit with every entity in the saved part of the value at src, in
// no fixed order. It cannot see inside a marshaler, and stops at the limit on depth.
func (t *Type) EachEntity(src Ref, visit func(slot, generation uint32)) {
	if t.has(func(t *Type) bool { return t.kind == kindEntity }) {
		t.eachEntity(src, 1, 0, visit)
	}
}

// eachEntity reports false once it has met the limit.
func (t *Type) eachEntity(values Ref, n, depth int, visit func(slot, generation uint32)) bool {
	ok := depth <= MaxDepth || n == 0
	for i := 0; i < n && ok && !t.empty; i++ {
		switch at := t.Index(values, i); t.kind {
		case kindEntity:
			visit(uint32(t.bits(at)), uint32(t.bits(at)>>32))
		case kindArray:
			ok = t.elem.eachEntity(at, t.len, depth, visit)
		case kindSlice:
			first, length, _ := at.slice()
			ok = t.elem.eachEntity(first, length, depth+1, visit)
		case kindMap:
			key, value := t.key.New(1), t.elem.New(1)
			for it := t.value(at).MapRange(); ok && it.Next(); {
				t.key.value(key).SetIterKey(it)
				t.elem.value(value).SetIterValue(it)
				ok = t.key.eachEntity(key, 1, depth+1, visit) && t.elem.eachEntity(value, 1, depth+1, visit)
			}
		default:
			for _, f := range t.fields {
				ok = ok && f.typ.eachEntity(at.plus(f.offset), 1, depth, visit)
			}
		}
	}
	return ok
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
		data, err := t.marshal(src, false)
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
