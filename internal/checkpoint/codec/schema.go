package codec

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// WriteSchema writes the description that lets another program read t's values.
func (t *Type) WriteSchema(w *wire.Writer) { t.writeSchema(w, nil) }

func (t *Type) writeSchema(w *wire.Writer, outer []*Type) {
	if i := slices.Index(outer, t); i >= 0 {
		w.Uint(uint64(kindOuter), 1)
		w.Count(i)
		return
	}
	outer = append(outer, t)
	w.Uint(uint64(t.kind), 1)
	switch t.kind {
	case kindInterface:
		w.Version3 = true
	case kindArray:
		w.Count(t.len)
	case kindMap:
		t.key.writeSchema(w, outer)
	case kindStruct:
		w.Count(len(t.fields))
		for _, f := range t.fields {
			w.Text(f.name)
			f.typ.writeSchema(w, outer)
		}
	}
	if t.elem != nil {
		t.elem.writeSchema(w, outer)
	}
}

// ReadSchema reads what WriteSchema wrote. The result is of use only if r has no error.
func ReadSchema(r *wire.Reader) *Type { return readSchema(r, nil, 0) }

// The first indirect types of outer are at or above a slice or a map. Only they
// may recur: any other would contain itself.
func readSchema(r *wire.Reader, outer []*Type, indirect int) *Type {
	t := &Type{kind: kind(r.Uint(1))}
	if t.kind == kindOuter {
		if i, ok := r.Index(indirect, "enclosing type"); ok {
			return outer[i]
		}
	}
	if len(outer) >= maxTypeDepth {
		r.Corrupt("a type is nested over %d deep", maxTypeDepth)
	}
	if t.kind == 0 || t.kind == kindOuter || t.kind > kindInterface || t.kind == kindInterface && r.Version < 3 {
		r.Corrupt("unknown kind of type %d", uint8(t.kind))
	}
	if r.Err() != nil {
		return t
	}
	outer = append(outer, t)
	switch t.kind {
	case kindArray:
		if t.len = r.Count(); t.len == 0 {
			r.Corrupt("an array type has no elements")
		}
		t.elem = readSchema(r, outer, indirect)
	case kindMap:
		t.key = readSchema(r, outer, len(outer))
		fallthrough
	case kindSlice:
		t.elem = readSchema(r, outer, len(outer))
	case kindStruct:
		seen := map[string]bool{}
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			name := r.Text()
			if seen[name] {
				r.Corrupt("two fields are named %q", name)
			}
			seen[name] = true
			t.fields = append(t.fields, field{name: name, typ: readSchema(r, outer, indirect)})
		}
	}
	t.summarize()
	return t
}
