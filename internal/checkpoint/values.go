package checkpoint

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// Values is a growing array of one type. Its spare room keeps nothing alive.
type Values struct {
	typ      *column.Type
	array    column.Pointer
	len, cap int
}

// Reset empties v for values of type t, with room for n.
func (v *Values) Reset(t *column.Type, n int) {
	if v.len > 0 {
		v.typ.Release(v.array, v.len)
	}
	v.len = 0
	v.refill(t, n)
}

// refill is Reset for a caller that is about to add n values. It does not clear the
// memory that they will overwrite.
func (v *Values) refill(t *column.Type, n int) {
	if v.len > n {
		v.typ.Release(v.At(n), v.len-n)
	}
	if v.len = 0; v.typ != t || n > v.cap {
		*v = Values{typ: t}
		if n > 0 {
			v.reserve(n + n/8)
		}
	}
}

func (v *Values) reserve(capacity int) {
	grown := v.typ.New(capacity, 0)
	if v.len > 0 {
		v.typ.Copy(grown, v.array, v.len)
	}
	v.array, v.cap = grown, capacity
}

// Add copies the n values at src to the end, and returns their new address.
func (v *Values) Add(src column.Pointer, n int) column.Pointer {
	if v.len+n > v.cap {
		v.reserve(2*v.cap + n)
	}
	dst := v.At(v.len)
	v.typ.Copy(dst, src, n)
	v.len += n
	return dst
}

// Len returns the number of values.
func (v *Values) Len() int { return v.len }

// Clear empties v, and keeps its memory.
func (v *Values) Clear() { v.Reset(v.typ, 0) }

// At returns the address of value i.
func (v *Values) At(i int) column.Pointer { return v.typ.At(v.array, i) }

// Detach gives the values slices and maps of their own. t may be nil if there are none.
func (v *Values) Detach(t *codec.Type) error {
	if v.len == 0 {
		return nil
	}
	return t.Detach(codec.At(v.array), v.len)
}

// Lend returns values that a world may copy by assignment and then change as it
// likes: v itself if that shares nothing, and otherwise a deep copy.
func (v *Values) Lend(t *codec.Type) (Values, error) {
	if v.len == 0 || !t.Deep() {
		return *v, nil
	}
	clone := Values{typ: v.typ}
	clone.Add(v.array, v.len)
	return clone, clone.Detach(t)
}

// Write writes the schema of t and then the values, of which there is at least one.
func (v *Values) Write(w *wire.Writer, t *codec.Type) {
	t.WriteSchema(w)
	t.Encode(w, codec.At(v.array), v.len)
}
