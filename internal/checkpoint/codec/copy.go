package codec

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// Deep reports whether copies of a detached value need detaching in their turn.
func (t *Type) Deep() bool { return t.deep }

// Detach turns n values that were copied by assignment into what saving and
// loading would give, but for their shared fields: they get slices and maps of their
// own, and what is neither saved nor shared becomes zero.
func (t *Type) Detach(values Ref, n int) error {
	return t.detach(values, n, &copying{keep: keepShared})
}

// copying is the state of one deep copy.
type copying struct {
	depth    int // the slices, maps and interfaces around the value
	keep     keeping
	watching bool // it is for a Watcher, which must be able to compare the copy
	members  Members
}

// keeping says which of the fields that are not saved stay as assignment left them.
type keeping uint8

const (
	keepNone keeping = iota
	keepShared
	keepAll
)

// changes reports whether the copy has anything to do to a value of type t.
func (c *copying) changes(t *Type) bool {
	return t.deep || t.refers && c.members.n > 0 || t.zeroes && c.keep == keepShared || t.partial && c.keep == keepNone
}

func (t *Type) detach(values Ref, n int, c *copying) error {
	return t.detachEvery(values, t.size, n, c)
}

// detachEvery detaches n values that lie stride bytes apart. It takes structs a field
// at a time, so that the type is looked at once and the work is done in tight loops.
func (t *Type) detachEvery(first Ref, stride, n int, c *copying) (err error) {
	if n == 0 || !c.changes(t) {
		return nil
	}
	if t.kind != kindStruct {
		for i := 0; i < n && err == nil; i++ {
			err = t.detachOne(first.plus(i*stride), c)
		}
		return err
	}
	for i := range t.unsaved {
		if f := &t.unsaved[i]; c.keep == keepNone || c.keep == keepShared && !f.shared {
			f.zeroEvery(first, stride, n)
		}
	}
	for i := 0; i < len(t.fields) && err == nil; i++ {
		if f := &t.fields[i]; c.changes(f.typ) {
			err = f.typ.detachEvery(first.plus(f.offset), stride, n, c)
		}
	}
	return err
}

// zeroEvery zeroes the field in n structs that lie stride bytes apart.
func (f *unsavedField) zeroEvery(first Ref, stride, n int) {
	if f.layout != nil {
		f.layout.ZeroEvery(first.plus(f.offset).p, stride, n)
		return
	}
	for i := range n {
		f.typ.value(first.plus(i*stride + f.offset)).SetZero()
	}
}

func (t *Type) detachOne(at Ref, c *copying) error {
	switch t.kind {
	case kindEntity:
		c.members.fill(t, at)
		return nil
	case kindArray:
		return t.elem.detach(at, t.len, c)
	case kindSlice:
		_, n, ok := at.slice()
		if err := t.checkDepth(c.depth, n); err != nil || !ok {
			return err
		}
		return t.elem.detachInside(t.cloneSlice(at), n, c)
	case kindMap:
		return t.detachMap(at, c)
	case kindInterface:
		return t.detachVariant(at, c)
	}
	return t.detachOpaque(at, c)
}

// detachInside is detach for the contents of a slice, a map or an interface.
func (t *Type) detachInside(values Ref, n int, c *copying) error {
	c.depth++
	err := t.detach(values, n, c)
	c.depth--
	return err
}

func (t *Type) detachOpaque(at Ref, c *copying) error {
	switch {
	case c.keep == keepAll && (t.selfContained || t.goType == timeType):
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

func (t *Type) detachMap(at Ref, c *copying) error {
	m := t.value(at)
	if err := t.checkDepth(c.depth, m.Len()); err != nil || m.IsNil() {
		return err
	}
	room, ok := t.rooms.Get().(*mapRoom)
	if !ok {
		room = &mapRoom{key: t.key.New(1), mine: t.elem.New(1)}
	}
	own := reflect.MakeMapWithSize(t.goType, m.Len())
	k, v := t.key.value(room.key), t.elem.value(room.mine)
	for it := m.MapRange(); it.Next(); {
		k.SetIterKey(it)
		v.SetIterValue(it)
		if err := t.key.detachInside(room.key, 1, c); err != nil {
			return err
		}
		if err := t.elem.detachInside(room.mine, 1, c); err != nil {
			return err
		}
		own.SetMapIndex(k, v)
	}
	k.SetZero()
	v.SetZero()
	t.rooms.Put(room)
	if own.Len() != m.Len() && c.members.n == 0 {
		return t.sameKeys()
	}
	if m.Set(own); c.watching && !t.key.exactKey() {
		return t.checkKeys(at)
	}
	return nil
}

// Assign copies the saved part of the value at src to dst, as assignment would. From a
// snapshot it also copies the shared fields, and from a file any other field that is not
// zero, since a hook has set it. The rest of dst stays as it is.
func (t *Type) Assign(dst, src Ref, fromSnapshot bool) {
	switch {
	case !t.partial:
		t.value(dst).Set(t.value(src))
	case t.kind == kindArray:
		for i := range t.len {
			t.elem.Assign(t.elem.Index(dst, i), t.elem.Index(src, i), fromSnapshot)
		}
	default:
		for _, f := range t.fields {
			f.typ.Assign(dst.plus(f.offset), src.plus(f.offset), fromSnapshot)
		}
		for _, f := range t.unsaved {
			if v := f.typ.value(src.plus(f.offset)); fromSnapshot && f.shared || !fromSnapshot && !v.IsZero() {
				f.typ.value(dst.plus(f.offset)).Set(v)
			}
		}
	}
}

// Clear makes the saved part of the value at dst zero, and with shared set the
// shared fields too.
func (t *Type) Clear(dst Ref, shared bool) {
	switch {
	case !t.partial:
		t.value(dst).SetZero()
	case t.kind == kindArray:
		for i := range t.len {
			t.elem.Clear(t.elem.Index(dst, i), shared)
		}
	default:
		for _, f := range t.fields {
			f.typ.Clear(dst.plus(f.offset), shared)
		}
		for _, f := range t.unsaved {
			if f.shared && shared {
				f.zeroEvery(dst, 0, 1)
			}
		}
	}
}

// HasShared reports whether the type has a shared field, outside its slices and maps.
func (t *Type) HasShared() bool {
	if t.partial && t.kind == kindArray {
		return t.elem.HasShared()
	}
	return t.partial && (slices.ContainsFunc(t.unsaved, func(f unsavedField) bool { return f.shared }) ||
		slices.ContainsFunc(t.fields, func(f field) bool { return f.typ.HasShared() }))
}

// IsZero reports whether the value at src is saved as the zero value is.
func (t *Type) IsZero(src Ref) bool {
	switch t.kind {
	case kindString:
		return *src.text() == ""
	case kindOpaque:
		data, err := t.marshal(src, false)
		return data == nil && err == nil
	case kindSlice, kindMap, kindInterface:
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
