package checkpoint

import (
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/codec"
)

// values is a growing array of one type. Its spare room keeps nothing alive.
type values struct {
	typ      *column.Type
	array    column.Pointer
	len, cap int
}

// reset empties v for values of type t, with room for n.
func (v *values) reset(t *column.Type, n int) {
	if v.len > 0 {
		v.typ.Release(v.array, v.len)
	}
	if v.len = 0; v.typ != t || n > v.cap {
		*v = values{typ: t}
		if n > 0 {
			v.reserve(n + n/8)
		}
	}
}

func (v *values) reserve(capacity int) {
	grown := v.typ.New(capacity, 0)
	if v.len > 0 {
		v.typ.Copy(grown, v.array, v.len)
	}
	v.array, v.cap = grown, capacity
}

// add copies the n values at src to the end, and returns their new address.
func (v *values) add(src column.Pointer, n int) column.Pointer {
	if v.len+n > v.cap {
		v.reserve(2*v.cap + n)
	}
	dst := v.at(v.len)
	v.typ.Copy(dst, src, n)
	v.len += n
	return dst
}

func (v *values) at(i int) column.Pointer { return v.typ.At(v.array, i) }

// detach gives the values slices and maps of their own. t may be nil if there are none.
func (v *values) detach(t *codec.Type) error {
	if v.len == 0 {
		return nil
	}
	return t.Detach(codec.At(v.array), v.len)
}

// lend returns values that a world may copy by assignment and then change as it
// likes: v itself if that shares nothing, and otherwise a deep copy.
func (v *values) lend(t *codec.Type) (values, error) {
	if v.len == 0 || !t.Deep() {
		return *v, nil
	}
	clone := values{typ: v.typ}
	clone.add(v.array, v.len)
	return clone, clone.detach(t)
}
