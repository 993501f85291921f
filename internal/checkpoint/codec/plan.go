package codec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// Decoder reads values of a file's schema into a Go type, matching fields by name.
type Decoder struct {
	from      *Type
	to        *Type // nil if the values are dropped
	key, elem *Decoder
	dropped   *Decoder // for the end of an array that has become shorter
	fields    []fieldDecoder
	bulk      bool // from is the schema of to, which has a layout
	lossy     bool
	place     *place
	variants  map[variantKey]variantDecoder // those met so far, by any part of the type
}

type fieldDecoder struct {
	offset int
	*Decoder
}

// place names a part of a type, and is spelled out only for an error.
type place struct {
	outer *place
	step  string
}

func (p *place) String() string {
	var steps []string
	for ; p != nil; p = p.outer {
		steps = append(steps, p.step)
	}
	slices.Reverse(steps)
	return strings.Join(steps, "")
}

// NewDecoder plans how to read from into to; a nil to discards the values. If
// that could lose data and lossy is false, it returns a wire.ErrDataLoss that
// names the field, beginning with name.
func NewDecoder(name string, from, to *Type, lossy bool) (*Decoder, error) {
	p := planner{lossy: lossy, made: map[[2]*Type]*Decoder{}, variants: map[variantKey]variantDecoder{}}
	d := p.plan(from, to, &place{step: name})
	return d, p.err
}

type planner struct {
	lossy    bool
	made     map[[2]*Type]*Decoder // closes the loops of recursive types
	variants map[variantKey]variantDecoder
	err      error
}

// Loss returns the wire.ErrDataLoss for what is described.
func Loss(format string, args ...any) error {
	return fmt.Errorf("%w: %s (AllowDataLoss accepts the loss)", wire.ErrDataLoss, fmt.Sprintf(format, args...))
}

func (p *planner) lose(format string, args ...any) {
	if !p.lossy && p.err == nil {
		p.err = Loss(format, args...)
	}
}

func (p *planner) plan(from, to *Type, at *place) *Decoder {
	if to != nil && from.kind != to.kind {
		numbers := from.kind.number() && to.kind.number()
		if !from.empty && (!numbers || !widens(from.kind, to.kind)) {
			p.lose("%s was saved as %s and is now %s", at, from.kind, to.goType)
		}
		if !numbers {
			to = nil
		}
	}
	if d := p.made[[2]*Type{from, to}]; d != nil {
		return d
	}
	d := &Decoder{from: from, to: to, lossy: p.lossy, place: at, variants: p.variants}
	p.made[[2]*Type{from, to}] = d
	d.bulk = to != nil && to.flat.size > 0 && sameShape(from, to)
	var key, elem *Type
	if to != nil {
		key, elem = to.key, to.elem
	}
	if from.key != nil {
		d.key = p.plan(from.key, key, &place{at, "[key]"})
	}
	if from.elem != nil {
		d.elem = p.plan(from.elem, elem, &place{at, "[]"})
	}
	if to != nil && from.len > to.len {
		p.lose("%s was saved with %d elements and now has %d", at, from.len, to.len)
		d.dropped = p.plan(from.elem, nil, at)
	}
	for _, f := range from.fields {
		if f.typ.empty {
			continue
		}
		target, at := field{}, &place{at, "." + f.name}
		if to != nil {
			if found := to.stored(f.name); found != nil {
				target = *found
			} else {
				p.lose("%s was saved, but %s has no such saved field", at, to.goType)
			}
		}
		d.fields = append(d.fields, fieldDecoder{target.offset, p.plan(f.typ, target.typ, at)})
	}
	return d
}

// sameShape compares a schema with a type that has a layout, and so does not recur.
func sameShape(from, to *Type) bool {
	if from.kind != to.kind || from.len != to.len || len(from.fields) != len(to.fields) {
		return false
	}
	for i, f := range from.fields {
		if f.name != to.fields[i].name || !sameShape(f.typ, to.fields[i].typ) {
			return false
		}
	}
	return from.elem == nil || sameShape(from.elem, to.elem)
}
