package codec

import (
	"bytes"
	"reflect"

	"github.com/colonnade-ecs/colonnade/column"
)

// A Watcher copies and compares the values of one type for a tracker, so that what
// the tracker reports does not depend on an address or a capacity: copies are deep,
// and slices, maps, registered interfaces and marshalers are compared by what they hold.
//
// Unlike saving, watching cannot fail. What a checkpoint has no form for, such as a
// pointer or a slice that contains itself, is copied by assignment and compared by identity.
// A Watcher is for one goroutine at a time.
type Watcher struct {
	typ     *Type
	unsaved bool                // fields that are not saved are kept and compared too
	rooms   map[*Type][]mapRoom // spare, by the type of map
}

// Watch returns the Watcher of rt, or nil if assignment and [column.Type.Equal] would
// do the same. If savedOnly is set, and rt can be saved at all, the fields that are
// not saved are zero in a copy and take no part in a comparison.
func (c *Compiler) Watch(rt reflect.Type, savedOnly bool) *Watcher {
	t, err := c.Compile(rt)
	if err != nil {
		c.registering.RLock()
		defer c.registering.RUnlock()
		t, _ = c.compile(rt, "", nil, true)
	}
	if w := (&Watcher{t, !savedOnly || err != nil, map[*Type][]mapRoom{}}); t.deep || t.shares && !w.unsaved {
		return w
	}
	return nil
}

// Detach gives the value at dst, which was copied from src by assignment, memory of its own.
func (w *Watcher) Detach(dst, src Ref) {
	if w.tryDetach(dst) != nil {
		w.typ.value(dst).Set(w.typ.value(src))
	}
}

func (w *Watcher) tryDetach(at Ref) (err error) {
	defer w.typ.refuseOnPanic("MarshalBinary", &err)
	c := copying{keep: keepNone, watching: true}
	if w.unsaved {
		c.keep = keepAll
	}
	return w.typ.detach(at, 1, &c)
}

// Equal reports whether the n values at a are the same as those at b.
func (w *Watcher) Equal(a, b Ref, n int) bool { return w.equal(w.typ, a, b, n, 0) }

func (w *Watcher) equal(t *Type, a, b Ref, n, depth int) bool {
	if a == b || bytes.Equal(a.bytes(n*t.size), b.bytes(n*t.size)) {
		return true
	} else if t.dense() || depth > MaxDepth {
		return false
	}
	for i := range n {
		if !w.equalOne(t, t.Index(a, i), t.Index(b, i), depth) {
			return false
		}
	}
	return true
}

func (w *Watcher) equalOne(t *Type, a, b Ref, depth int) bool {
	switch t.kind {
	case kindString:
		return *a.text() == *b.text()
	case kindOpaque:
		return w.equalOpaque(t, a, b)
	case kindArray:
		return w.equal(t.elem, a, b, t.len, depth)
	case kindSlice:
		x, m, xOK := a.slice()
		y, n, yOK := b.slice()
		return m == n && xOK == yOK && (n == 0 || w.equal(t.elem, x, y, n, depth+1))
	case kindMap:
		return w.equalMaps(t, a, b, depth)
	case kindInterface:
		v, x, xErr := t.open(a, depth)
		other, y, yErr := t.open(b, depth)
		if xErr != nil || yErr != nil {
			return t.identical(a, b)
		}
		return v == other && (v == nil || w.equal(v.typ, x, y, 1, depth+1))
	case kindStruct:
		for _, f := range t.fields {
			if !w.equal(f.typ, a.plus(f.offset), b.plus(f.offset), 1, depth) {
				return false
			}
		}
		for i := 0; w.unsaved && i < len(t.unsaved); i++ {
			if f := t.unsaved[i]; !f.typ.identical(a.plus(f.offset), b.plus(f.offset)) {
				return false
			}
		}
		return true
	}
	return t.bits(a) == t.bits(b)
}

// identical compares two values without following any pointer but a string's.
func (t *Type) identical(a, b Ref) bool {
	if size := int(t.goType.Size()); size > column.MaxSize {
		return bytes.Equal(a.bytes(size), b.bytes(size))
	}
	return column.TypeOf(t.goType).Equal(a.p, b.p, 1)
}

func (w *Watcher) equalOpaque(t *Type, a, b Ref) (same bool) {
	if t.goType == timeType && a.time().Location() == b.time().Location() {
		return a.time().Round(0).Equal(b.time().Round(0))
	} else if w.unsaved && t.selfContained {
		return t.identical(a, b)
	}
	defer func() {
		if recover() != nil {
			same = t.identical(a, b)
		}
	}()
	x, xErr := t.marshal(a, true)
	y, yErr := t.marshal(b, true)
	if xErr != nil || yErr != nil {
		return t.identical(a, b)
	}
	return bytes.Equal(x, y) && (x == nil) == (y == nil)
}

func (w *Watcher) equalMaps(t *Type, a, b Ref, depth int) bool {
	x, y := t.value(a), t.value(b)
	if x.Len() != y.Len() || x.IsNil() != y.IsNil() {
		return false
	} else if x.Len() == 0 {
		return true
	} else if !t.key.exactKey() {
		return w.equalEntries(t, a, b, depth)
	}
	room := w.borrow(t)
	defer w.giveBack(t, room)
	key, mine, theirs := t.key.value(room.key), room.mine, room.theirs
	myValue, theirValue := t.elem.value(mine), t.elem.value(theirs)
	for it := x.MapRange(); it.Next(); {
		key.SetIterKey(it)
		found := y.MapIndex(key)
		if !found.IsValid() {
			return false
		}
		myValue.SetIterValue(it)
		if theirValue.Set(found); !w.equal(t.elem, mine, theirs, 1, depth+1) {
			return false
		}
	}
	return true
}

// A mapRoom is memory for one key of a map, and its element on each side.
type mapRoom struct{ key, mine, theirs Ref }

func (w *Watcher) borrow(t *Type) mapRoom {
	spare := w.rooms[t]
	if len(spare) == 0 {
		return mapRoom{t.key.New(1), t.elem.New(1), t.elem.New(1)}
	}
	w.rooms[t] = spare[:len(spare)-1]
	return spare[len(spare)-1]
}

func (w *Watcher) giveBack(t *Type, room mapRoom) {
	t.key.value(room.key).SetZero()
	t.elem.value(room.mine).SetZero()
	t.elem.value(room.theirs).SetZero()
	w.rooms[t] = append(w.rooms[t], room)
}

// exactKey reports whether Go's == on t tells apart just what a Watcher does. It
// does not for floats, marshalers, interfaces and structs with a field that is not saved.
func (t *Type) exactKey() bool {
	for _, f := range t.fields {
		if !f.typ.exactKey() {
			return false
		}
	}
	if t.kind == kindArray {
		return t.elem.exactKey()
	}
	return t.unsavable || !t.kind.float() && t.kind != kindOpaque && t.kind != kindInterface && len(t.unsaved) == 0
}

// equalEntries compares two maps of one length in the order of a file.
func (w *Watcher) equalEntries(t *Type, a, b Ref, depth int) bool {
	x, xErr := t.entries(a, depth)
	y, yErr := t.entries(b, depth)
	if xErr != nil || yErr != nil {
		return t.identical(a, b)
	}
	for i := range x {
		if !w.equal(t.key, x[i].key, y[i].key, 1, depth+1) || !w.equal(t.elem, x[i].value, y[i].value, 1, depth+1) {
			return false
		}
	}
	return true
}

// SameContainers reports whether the slices and maps of the values at a and b hold
// the same, and some of them take memory. Those inside a marshaler or an interface do not count.
func (w *Watcher) SameContainers(a, b Ref) bool {
	same, memory := true, false
	w.typ.containers(a, b, func(t *Type, a, b Ref) {
		same = same && w.equal(t, a, b, 1, 0)
		v := t.value(a)
		memory = memory || !v.IsNil() && (t.kind == kindMap || v.Len() > 0)
	})
	return same && memory
}

// containers visits each outermost slice and map of two values, side by side.
func (t *Type) containers(a, b Ref, visit func(t *Type, a, b Ref)) {
	switch {
	case !t.deep:
	case t.kind == kindSlice || t.kind == kindMap:
		visit(t, a, b)
	case t.kind == kindArray:
		for i := range t.len {
			t.elem.containers(t.elem.Index(a, i), t.elem.Index(b, i), visit)
		}
	default:
		for _, f := range t.fields {
			f.typ.containers(a.plus(f.offset), b.plus(f.offset), visit)
		}
	}
}
