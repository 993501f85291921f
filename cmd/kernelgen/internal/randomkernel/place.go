package randomkernel

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// A variable is something in scope. Its name may be any addressable expression, such as t[i] where i is in range.
type variable struct {
	name     string
	typ      *typ
	pointer  bool // whether name is a pointer to a typ
	writable bool // for a slice, its elements
	output   bool // whether the function's caller sees it
	least    int  // a slice has at least this length
	below    int  // if not 0, this is a counter from 0 up to below
}

// text returns the variable's value.
func (v variable) text() string {
	if v.pointer {
		return "(*" + v.name + ")"
	}
	return v.name
}

func declarations(list []variable) string {
	var all []string
	for _, v := range list {
		if v.pointer {
			all = append(all, v.name+" *"+v.typ.name)
		} else {
			all = append(all, v.name+" "+v.typ.name)
		}
	}
	return strings.Join(all, ", ")
}

// A part is a variable, or something in it, with its indexes yet to be chosen.
type part struct {
	path     []step
	typ      *typ
	writable bool
}

// A step selects a field, or else an element of a list.
type step struct {
	field string
	list  *typ
}

// parts returns the parts of v that have a wanted type.
func (v variable) parts(wanted func(*typ) bool, writable bool) (found []part) {
	var visit func(p part)
	visit = func(p part) {
		if writable && !p.writable {
			return
		}
		if wanted(p.typ) {
			found = append(found, p)
		}
		if p.typ.kind == array || p.typ.kind == slice && v.least > 0 {
			visit(part{append(slices.Clip(p.path), step{list: p.typ}), p.typ.elem, p.writable})
		}
		for _, f := range p.typ.fields {
			if f.use != ignored {
				visit(part{append(slices.Clip(p.path), step{field: f.selector()}), f.typ, p.writable && f.use == assigned})
			}
		}
	}
	visit(part{typ: v.typ, writable: v.writable})
	return found
}

// place picks a part of a variable in from, more often a late one. Its indexes are expressions of less than depth.
func (g *generator) place(from []variable, wanted func(*typ) bool, writable bool, depth int) (variable, bool) {
	from = slices.DeleteFunc(slices.Clone(from), func(v variable) bool { return len(v.parts(wanted, writable)) == 0 })
	if len(from) == 0 {
		return variable{}, false
	}
	v := pick(g, from...)
	if g.chance(30) {
		v = from[len(from)-1]
	}
	p := pick(g, v.parts(wanted, writable)...)
	text := v.text()
	if len(p.path) > 0 && g.chance(90) {
		text = v.name
	}
	for _, s := range p.path {
		if s.list == nil {
			text += "." + s.field
		} else {
			text += "[" + g.index(text, s.list, v.least, depth-1) + "]"
		}
	}
	return variable{name: text, typ: p.typ, writable: p.writable, output: v.output && p.writable, least: v.least}, true
}

// index returns an index into an array, or into a slice that has at least some elements.
func (g *generator) index(list string, t *typ, least, depth int) string {
	if t.kind == array {
		least = t.len
	}
	counters := slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return v.below == 0 || v.below > least })
	switch {
	case depth >= 0 && g.takeRisk(50):
		return g.expression(g.integer(), depth)
	case len(counters) > 0 && g.chance(60):
		counter := pick(g, counters...)
		if g.chance(25) {
			return fmt.Sprint(least-1, "-", counter.name)
		}
		return counter.name
	case depth < 0 || g.chance(40):
		return fmt.Sprint(g.IntN(least))
	}
	x := g.expression(g.integer(), depth)
	if t.kind == slice {
		return pick(g, fmt.Sprintf("uint(%s)%%uint(len(%s))", x, list), fmt.Sprintf("min(max(int(%s), 0), len(%s)-1)", x, list), "len("+list+")-1")
	}
	return pick(g, fmt.Sprintf("%s(%s)%%%d", pick(g, "uint8", "uint32", "uint"), x, least),
		fmt.Sprintf("%s&%d", x, 1<<(bits.Len(uint(least))-1)-1), fmt.Sprintf("min(max(%s, 0), %d)", x, least-1))
}

// takeRisk reports whether to write the one operation of this statement that may panic.
func (g *generator) takeRisk(percent int) bool {
	if g.risky && g.chance(percent) {
		g.risky = false
		return true
	}
	return false
}

// sliceOfList returns a slice expression on a list, and a length that the result has at least.
func (g *generator) sliceOfList(list variable) (text string, least int) {
	n := list.least
	if list.typ.kind == array {
		n = list.typ.len
	}
	low := g.IntN(n/2 + 1)
	high := low + g.IntN(n-low+1)
	upTo := func(limit int) string {
		return fmt.Sprintf("min(uint8(%s)&7, %d)", g.expression(g.integer(), 1), limit)
	}
	if g.takeRisk(100) {
		x, y := g.expression(g.integer(), 0), g.expression(g.integer(), 0)
		return list.name + "[" + pick(g, x+":", ":"+x, x+":"+y, "0:"+x+":"+y) + "]", 0
	}
	switch g.IntN(7) {
	case 0:
		return fmt.Sprintf("%s[%d:%d]", list.name, low, high), high - low
	case 1:
		return fmt.Sprintf("%s[%d:]", list.name, low), n - low
	case 2:
		return fmt.Sprintf("%s[%s:]", list.name, upTo(low)), n - low
	case 3:
		return fmt.Sprintf("%s[:%d+%s]", list.name, high, upTo(n-high)), high
	case 4:
		return fmt.Sprintf("%s[%s:%d:%d]", list.name, upTo(low), high, n), high - low
	case 5:
		return fmt.Sprintf("%s[:min(uint(%s)&15, uint(cap(%[1]s)))]", list.name, g.expression(g.integer(), 1)), 0
	}
	return list.name + "[:]", n
}
