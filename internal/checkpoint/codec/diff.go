package codec

import (
	"bytes"
	"fmt"
	"strconv"
)

// Absent stands in a difference for the side that has no value.
const Absent = "absent"

// Diff calls report with the path and both values of each saved part in which
// the values at a and b differ, until report returns false. Both values must be
// ones that Encode accepts.
func (t *Type) Diff(a, b Ref, report func(path, a, b string) bool) {
	d := differ{report: report}
	d.diff(t, a, b)
}

type differ struct {
	report func(path, a, b string) bool
	path   []byte
	done   bool
}

func (d *differ) differs(a, b string) { d.done = d.done || !d.report(string(d.path), a, b) }

func (d *differ) diff(t *Type, a, b Ref) {
	if d.done || t.empty || t.dense() && bytes.Equal(a.bytes(t.size), b.bytes(t.size)) {
		return
	}
	same, end := true, len(d.path)
	switch t.kind {
	case kindString:
		same = *a.text() == *b.text()
	case kindOpaque:
		x, _ := t.marshal(a, false)
		y, _ := t.marshal(b, false)
		same = bytes.Equal(x, y) && (x == nil) == (y == nil)
	case kindStruct:
		for _, f := range t.fields {
			d.path = append(append(d.path[:end], '.'), f.name...)
			d.diff(f.typ, a.plus(f.offset), b.plus(f.offset))
		}
	case kindArray:
		d.elements(t.elem, a, b, t.len)
	case kindSlice:
		x, m, xOK := a.slice()
		y, n, yOK := b.slice()
		if same = xOK == yOK; same && m != n {
			d.differs(fmt.Sprint("length ", m), fmt.Sprint("length ", n))
		}
		d.elements(t.elem, x, y, min(m, n))
	case kindMap:
		x, _ := t.entries(a, 0)
		y, _ := t.entries(b, 0)
		if same = (x == nil) == (y == nil); same {
			d.entries(t, x, y)
		}
	case kindInterface:
		v, x, _ := t.open(a, 0)
		other, y, _ := t.open(b, 0)
		if same = v == other; same && v != nil {
			d.path = append(d.path, ".("+v.typ.goType.String()+")"...)
			d.diff(v.typ, x, y)
		}
	default:
		same = t.bits(a) == t.bits(b)
	}
	if d.path = d.path[:end]; !same {
		d.differs(t.Brief(a), t.Brief(b))
	}
}

func (d *differ) elements(elem *Type, a, b Ref, n int) {
	end := len(d.path)
	for i := 0; i < n && !d.done; i++ {
		d.path = append(strconv.AppendInt(append(d.path[:end], '['), int64(i), 10), ']')
		d.diff(elem, elem.Index(a, i), elem.Index(b, i))
	}
}

func (d *differ) entries(t *Type, a, b []entry) {
	end := len(d.path)
	enter := func(e entry) { d.path = fmt.Appendf(d.path[:end], "[%s]", t.key.Brief(e.key)) }
	for len(a)+len(b) > 0 && !d.done {
		switch {
		case len(b) == 0 || len(a) > 0 && bytes.Compare(a[0].encoded, b[0].encoded) < 0:
			enter(a[0])
			d.differs(t.elem.Brief(a[0].value), Absent)
			a = a[1:]
		case len(a) == 0 || !bytes.Equal(a[0].encoded, b[0].encoded):
			enter(b[0])
			d.differs(Absent, t.elem.Brief(b[0].value))
			b = b[1:]
		default:
			enter(a[0])
			d.diff(t.elem, a[0].value, b[0].value)
			a, b = a[1:], b[1:]
		}
	}
}

// Brief returns the value at src as JSON, cut short if it is long.
func (t *Type) Brief(src Ref) string {
	const limit = 120
	text, _ := t.AppendJSON(nil, src)
	if len(text) > limit {
		return string(bytes.ToValidUTF8(text[:limit], nil)) + "…"
	}
	return string(text)
}
