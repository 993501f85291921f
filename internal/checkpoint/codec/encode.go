package codec

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// Encode writes the n values at src. A failure is left in w.
func (t *Type) Encode(w *wire.Writer, src Ref, n int) {
	if w.Purpose != wire.ForProbe || t.has(func(t *Type) bool { return t.goType == timeType }) {
		t.encode(w, src, n, 0)
	}
}

func (t *Type) encode(w *wire.Writer, src Ref, n, depth int) {
	switch {
	case t.empty || n == 0:
	case t.dense():
		w.Bytes(src.bytes(n * t.size))
	case t.flat.size > 0 && t.flat.size <= batchSize:
		for mem := src.bytes(n * t.size); len(mem) > 0 && w.Err() == nil; {
			k := min(len(mem)/t.size, batchSize/t.flat.size)
			file := w.Space(k * t.flat.size)
			for _, r := range t.flat.runs {
				copyStrided(file, t.flat.size, mem[r.offset:], t.size, r.size, k)
				file = file[r.size:]
			}
			mem = mem[k*t.size:]
		}
	default:
		for i := 0; i < n && w.Err() == nil; i++ {
			t.encodeOne(w, t.Index(src, i), depth)
		}
	}
}

func (t *Type) encodeOne(w *wire.Writer, src Ref, depth int) {
	switch t.kind {
	case kindString:
		w.Text(*src.text())
	case kindOpaque:
		data, err := t.marshal(src, w.Purpose != wire.ForHash)
		w.Fail(err)
		if _, zone := splitZone(data); t.goType == timeType && len(zone) > 0 {
			w.Version3 = true
		}
		writeLength(w, len(data), data != nil)
		w.Bytes(data)
	case kindInterface:
		t.encodeVariant(w, src, depth)
	case kindArray:
		t.elem.encode(w, src, t.len, depth)
	case kindStruct:
		for _, f := range t.fields {
			f.typ.encode(w, src.plus(f.offset), 1, depth)
		}
	case kindSlice:
		first, n, ok := src.slice()
		w.Fail(t.checkDepth(depth, n))
		writeLength(w, n, ok)
		t.elem.encode(w, first, n, depth+1)
		// Every element costs a byte, so that a length is backed by the file's size.
		for i := 0; t.elem.empty && i < n; i++ {
			w.Uint(0, 1)
		}
	case kindMap:
		entries, err := t.entries(src, depth)
		w.Fail(err)
		writeLength(w, len(entries), entries != nil)
		for _, e := range entries {
			t.key.encode(w, e.key, 1, depth+1)
			t.elem.encode(w, e.value, 1, depth+1)
		}
	default:
		w.Uint(t.bits(src), t.kind.width())
	}
}

// writeLength keeps nil apart from empty.
func writeLength(w *wire.Writer, n int, present bool) {
	if present {
		n++
	}
	w.Count(n)
}

// checkDepth refuses the n elements of a slice or map that depth others enclose.
func (t *Type) checkDepth(depth, n int) error {
	if depth < MaxDepth || n == 0 {
		return nil
	}
	return fmt.Errorf("a value of %s %w: it contains itself or is nested over %d deep", t.goType, wire.ErrUnsavable, MaxDepth)
}

// entry is a copy of one key and value of a map.
type entry struct {
	key, value Ref
	encoded    []byte // the key, as the hash would have it at the start of a section
}

// entries returns the map at src in the order of its encoded keys, or nil if the map is nil.
func (t *Type) entries(src Ref, depth int) ([]entry, error) {
	m := t.value(src)
	if err := t.checkDepth(depth, m.Len()); err != nil || m.IsNil() {
		return nil, err
	}
	entries := make([]entry, 0, m.Len())
	keys, values := t.key.New(m.Len()), t.elem.New(m.Len())
	var w wire.Writer
	for it := m.MapRange(); it.Next(); {
		e := entry{key: t.key.Index(keys, len(entries)), value: t.elem.Index(values, len(entries))}
		t.key.value(e.key).SetIterKey(it)
		t.elem.value(e.value).SetIterValue(it)
		w.Forget() // or a key that is an interface would depend on those before it
		start := len(w.Collected())
		t.key.encode(&w, e.key, 1, depth+1)
		e.encoded = w.Collected()[start:]
		entries = append(entries, e)
	}
	if w.Err() != nil {
		return nil, w.Err()
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.encoded, b.encoded) })
	for i := 1; i < len(entries); i++ {
		if bytes.Equal(entries[i-1].encoded, entries[i].encoded) {
			return nil, t.sameKeys()
		}
	}
	return entries, nil
}

func (t *Type) sameKeys() error {
	return fmt.Errorf("a value of %s %w: two keys are the same once saved (NaN, or they differ only in what is not saved)",
		t.goType, wire.ErrUnsavable)
}
