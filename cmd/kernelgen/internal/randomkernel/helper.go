package randomkernel

import (
	"fmt"
	"slices"
	"strings"
)

// A helper is a function or method that later ones can call.
type helper struct {
	name     string
	isMethod bool       // whether the first parameter is the receiver
	params   []variable // of a pointer or a slice, writable says whether the helper writes through it
	results  []*typ
	pure     bool // It neither writes through a parameter nor panics, so it may stand in an expression.
	cost     int
	called   bool
}

func (g *generator) addLibraryHelpers() {
	t := g.numbers[0]
	number, vector := variable{typ: t}, variable{typ: vectorOf(t)}
	swapped := variable{typ: t, pointer: true, writable: true}
	if plain := slices.DeleteFunc(slices.Clone(g.composites), func(t *typ) bool { return !isPlain(t) }); len(plain) > 0 && g.chance(50) {
		swapped.typ = pick(g, plain...)
	}
	g.helpers = []*helper{
		{name: "lib.Clamp", params: []variable{number, number, number}, results: []*typ{t}, pure: true, cost: 5},
		{name: "lib.Sum", params: []variable{{typ: sliceOf(t)}}, results: []*typ{t}, pure: true, cost: 30},
		{name: "lib.Swap", params: []variable{swapped, swapped}, cost: 5},
	}
	if slices.ContainsFunc(g.composites, vector.typ.is) {
		turned := variable{typ: vector.typ, pointer: true, writable: true}
		g.helpers = append(g.helpers,
			&helper{name: "Add", isMethod: true, params: []variable{vector, vector}, results: []*typ{vector.typ}, pure: true, cost: 5},
			&helper{name: "Dot", isMethod: true, params: []variable{vector, vector}, results: []*typ{t}, pure: true, cost: 5},
			&helper{name: "Turn", isMethod: true, params: []variable{turned, {typ: vector.typ, pointer: true}}, cost: 10})
	}
}

// addHelper writes a function or method of about size statements.
func (g *generator) addHelper(size int) {
	h := &helper{name: g.newName(g.name + "f"), pure: g.chance(55)}
	for range g.IntN(4) {
		p := variable{name: g.newName("a"), typ: g.valueType(), writable: true}
		if len(g.composites) > 0 && g.chance(40) {
			p.typ = pick(g, g.composites...)
		}
		if p.pointer = g.chance(40); p.pointer || p.typ.kind == array && g.chance(40) {
			p.writable = !h.pure
			p.output = p.writable
			if !p.pointer {
				p.typ = sliceOf(p.typ.elem)
			}
		}
		h.params = append(h.params, p)
	}
	// Expressions need a number to read, and statements one to write.
	last := variable{name: g.newName("a"), typ: g.number(), writable: true}
	if !h.pure && !slices.ContainsFunc(h.params, func(p variable) bool { return p.output && len(p.parts(isNumber, true)) > 0 }) {
		last.pointer, last.output = true, true
	}
	h.params = append(h.params, last)
	h.isMethod = strings.HasPrefix(h.params[0].typ.name, "K") && g.chance(70)

	var results []variable
	for i := range pick(g, 0, 1, 1, 1, 2, 3) {
		results = append(results, variable{name: g.newName("r"), typ: g.valueType(), writable: true, output: true})
		if i == 0 && g.chance(15) {
			results[0].typ = boolType
		}
	}
	if h.pure && len(results) == 0 {
		results = append(results, variable{name: g.newName("r"), typ: g.number(), writable: true, output: true})
	}
	g.writeHelper(h, results, size)
	g.helpers = append(g.helpers, h, h) // More likely than one of the library.
}

func (g *generator) writeHelper(h *helper, results []variable, size int) {
	g.body = body{scope: slices.Clone(h.params), fuel: size, turns: 1, mayPanic: g.panics && !h.pure}
	if h.pure && !slices.ContainsFunc(results, func(r variable) bool { return len(r.parts(isNumber, true)) > 0 }) {
		g.scope[len(g.scope)-1].output = true // The results can still depend on it.
	}
	named := g.chance(50)
	var types []string
	for _, r := range results {
		h.results, types = append(h.results, r.typ), append(types, r.typ.name)
		switch {
		case !named:
			g.line(g.declare(r, r.name+" := "+g.expression(r.typ, 1)))
		case g.chance(60):
			g.line(g.declare(r, r.name+" = "+g.expression(r.typ, 1)))
		default:
			g.scope = append(g.scope, r)
		}
	}
	g.leave = func() string {
		var values []string
		for _, r := range results {
			switch {
			case g.chance(50) && r.typ.kind != boolean:
				values = append(values, r.name)
			case isNumber(r.typ) && g.chance(70):
				values = append(values, r.name+" + "+g.expression(r.typ, 2))
			default:
				values = append(values, g.expression(r.typ, 2))
			}
		}
		if named && g.chance(40) {
			return "return"
		}
		return "return " + strings.Join(values, ", ")
	}
	g.statements(size)
	g.accumulate(g.scope)
	g.line(g.leave())
	h.cost = g.cost

	signature := h.name + "(" + declarations(h.params) + ")"
	if h.isMethod {
		signature = "(" + declarations(h.params[:1]) + ") " + h.name + "(" + declarations(h.params[1:]) + ")"
	}
	if named {
		types = []string{declarations(results)}
	}
	fmt.Fprintf(&g.file, "func %s (%s) {\n%s}\n\n", signature, strings.Join(types, ", "), g.text)
}

// callOf returns a call of h, or "" if it costs too much or something that it needs is not in scope.
func (g *generator) callOf(h *helper, depth int) string {
	if !g.spend(h.cost) {
		return ""
	}
	// An operation that panics could be in an argument that is thrown away, or come after h has begun.
	risky := g.risky
	g.risky = false
	defer func() { g.risky = risky }()

	var args []string
	for _, p := range h.params {
		switch {
		case p.typ.kind == slice:
			list, ok := g.place(g.scope, func(t *typ) bool { return isList(t) && t.elem.is(p.typ.elem) }, p.writable, depth)
			if !ok {
				return ""
			}
			text, _ := g.sliceOfList(list)
			args = append(args, text)
		case p.pointer:
			v, ok := g.place(g.scope, p.typ.is, p.writable, depth)
			if !ok {
				return ""
			}
			args = append(args, "(&"+v.name+")")
		default:
			args = append(args, g.operand(p.typ, depth-1))
		}
	}
	h.called = true
	if h.isMethod {
		return args[0] + "." + h.name + "(" + strings.Join(args[1:], ", ") + ")"
	}
	return h.name + "(" + strings.Join(args, ", ") + ")"
}

// pureCall returns a call that gives a t, or a part of its result that is one.
func (g *generator) pureCall(t *typ, depth int) string {
	h := pick(g, g.helpers...)
	if !h.pure || len(h.results) != 1 {
		return ""
	}
	wanted := t.is
	if isNumber(t) {
		wanted = isNumber
	}
	result := variable{typ: h.results[0]}
	if len(result.parts(wanted, false)) == 0 {
		return ""
	}
	if result.name = g.callOf(h, depth); result.name == "" {
		return ""
	}
	part, _ := g.place([]variable{result}, wanted, false, depth)
	return convert(t, part.typ, part.name)
}

// call returns a statement that calls a helper and declares its results.
func (g *generator) call() string { return g.callStatement(pick(g, g.helpers...)) }

// callTheRest calls the helpers that were written for this kernel and that nothing has called yet.
func (g *generator) callTheRest() {
	for _, h := range slices.Backward(g.helpers) {
		if h.called || !strings.HasPrefix(h.name, g.name) {
			continue
		}
		for _, p := range h.params {
			v := variable{name: g.newName("v"), typ: p.typ, writable: true}
			if p.typ.kind == slice {
				v.typ = arrayOf(3, p.typ.elem)
			}
			if _, ok := g.place(g.scope, v.typ.is, true, 0); !ok && (p.pointer || p.typ.kind == slice) {
				g.line(g.declare(v, v.name+" := "+g.expression(v.typ, 1)))
			}
		}
		g.line(g.callStatement(h))
	}
}

func (g *generator) callStatement(h *helper) string {
	text := g.callOf(h, 2)
	if text == "" || len(h.results) == 0 {
		return text
	}
	var names []string
	for _, t := range h.results {
		v := variable{name: g.newName("v"), typ: t, writable: true}
		names, g.scope = append(names, v.name), append(g.scope, v)
	}
	list := strings.Join(names, ", ")
	return list + " := " + text + "\n" + strings.Repeat("_, ", len(names)-1) + "_ = " + list
}
