package codec

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
)

// AppendJSON appends the value at src to dst as one line of JSON, from which
// a JSONReader recovers every saved bit.
func (t *Type) AppendJSON(dst []byte, src Ref) ([]byte, error) {
	p := printer{out: dst}
	p.value(t, src, 0)
	return p.out, p.err
}

type printer struct {
	out []byte
	err error
}

func (p *printer) put(s string) { p.out = append(p.out, s...) }

// list prints n items between two brackets.
func (p *printer) list(brackets string, n int, item func(i int)) {
	p.put(brackets[:1])
	for i := 0; i < n && p.err == nil; i++ {
		if i > 0 {
			p.put(", ")
		}
		item(i)
	}
	p.put(brackets[1:])
}

func (p *printer) value(t *Type, src Ref, depth int) {
	if p.err != nil {
		return
	}
	switch t.kind {
	case kindString:
		if s := *src.text(); utf8.ValidString(s) {
			p.out = jsondoc.AppendString(p.out, s)
		} else {
			p.base64([]byte(s))
		}
	case kindOpaque:
		p.opaque(t, src)
	case kindStruct:
		p.list("{}", len(t.fields), func(i int) {
			f := t.fields[i]
			p.out = append(jsondoc.AppendString(p.out, f.name), ": "...)
			p.value(f.typ, src.plus(f.offset), depth)
		})
	case kindArray:
		p.list("[]", t.len, func(i int) { p.value(t.elem, t.elem.Index(src, i), depth) })
	case kindSlice:
		first, n, ok := src.slice()
		if p.err = t.checkDepth(depth, n); !ok {
			p.put("null")
			return
		}
		p.list("[]", n, func(i int) { p.value(t.elem, t.elem.Index(first, i), depth+1) })
	case kindMap:
		p.entries(t, src, depth)
	case kindInterface:
		p.variant(t, src, depth)
	default:
		p.out = appendScalar(p.out, t.kind, t.bits(src))
	}
}

func (p *printer) base64(data []byte) {
	p.put(`{"base64": "`)
	p.out = base64.StdEncoding.AppendEncode(p.out, data)
	p.put(`"}`)
}

// opaque prefers a value's text form, if reading that gives the same bytes.
func (p *printer) opaque(t *Type, src Ref) {
	var data []byte
	if data, p.err = t.marshal(src, true); data == nil {
		p.put("null")
	} else if text, ok := t.marshalText(src, data); ok {
		p.out = jsondoc.AppendString(p.out, string(text))
	} else {
		p.base64(data)
	}
}

// variant prints an interface as an object whose one member has the name of the type.
func (p *printer) variant(t *Type, src Ref, depth int) {
	v, value, err := t.open(src, depth)
	if p.err = err; v == nil {
		p.put("null")
		return
	}
	p.list("{}", 1, func(int) {
		p.out = append(jsondoc.AppendString(p.out, v.name), ": "...)
		p.value(v.typ, value, depth+1)
	})
}

// entries prints a map as an object if its keys can be names, and otherwise as pairs.
func (p *printer) entries(t *Type, src Ref, depth int) {
	var entries []entry
	if entries, p.err = t.entries(src, depth); entries == nil {
		p.put("null")
		return
	}
	if t.key.kind != kindString || slices.ContainsFunc(entries, func(e entry) bool { return !utf8.ValidString(*e.key.text()) }) {
		p.list("[]", len(entries), func(i int) {
			p.put("[")
			p.value(t.key, entries[i].key, depth+1)
			p.put(", ")
			p.value(t.elem, entries[i].value, depth+1)
			p.put("]")
		})
		return
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(*a.key.text(), *b.key.text()) })
	p.list("{}", len(entries), func(i int) {
		p.out = append(jsondoc.AppendString(p.out, *entries[i].key.text()), ": "...)
		p.value(t.elem, entries[i].value, depth+1)
	})
}

// maxExact is the largest integer that a reader with only float64 cannot mistake.
// Larger ones are quoted, so that such a reader passes them on unchanged.
const maxExact = 1<<53 - 1

// AppendUint appends v as JSON.
func AppendUint(dst []byte, v uint64) []byte {
	if v > maxExact {
		return fmt.Appendf(dst, `"%d"`, v)
	}
	return strconv.AppendUint(dst, v, 10)
}

func appendScalar(dst []byte, k kind, bits uint64) []byte {
	switch {
	case k == kindBool:
		return strconv.AppendBool(dst, bits != 0)
	case k == kindEntity && bits == 0:
		return append(dst, "null"...)
	case k == kindEntity:
		return fmt.Appendf(dst, `"%dv%d"`, uint32(bits), bits>>32)
	case k.signed() && int64(bits) < -maxExact:
		return fmt.Appendf(dst, `"%d"`, int64(bits))
	case k.signed() && int64(bits) < 0:
		return strconv.AppendInt(dst, int64(bits), 10)
	case !k.float():
		return AppendUint(dst, bits)
	}
	switch f := toFloat(k, bits); {
	case math.IsNaN(f) && bits != fromFloat(k, f):
		return fmt.Appendf(dst, `"NaN(%#x)"`, bits)
	case math.IsNaN(f) || math.IsInf(f, 0):
		return fmt.Appendf(dst, `"%v"`, f)
	case f == 0 && bits != 0:
		return append(dst, "-0.0"...) // some readers take -0 for the integer 0
	case math.Abs(f) >= 1e-6 && math.Abs(f) < 1e15:
		return strconv.AppendFloat(dst, f, 'f', -1, 8*k.width())
	default:
		return strconv.AppendFloat(dst, f, 'g', -1, 8*k.width())
	}
}
