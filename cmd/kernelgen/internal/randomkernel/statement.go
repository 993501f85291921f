package randomkernel

import (
	"fmt"
	"slices"
	"strings"
)

// A body is the state of the function being written.
type body struct {
	text     string
	scope    []variable
	targets  []*target     // the loops and switches around the statement, outermost first
	leave    func() string // writes a return statement
	fuel     int           // how many more statements to write
	nesting  int
	turns    int // how often the statement may run in one call
	cost     int // a rough count of operations, in one call
	mayPanic bool
	risky    bool // whether the statement may still get an operation that panics
	random   bool // whether it has a stream of random numbers
}

func (g *generator) line(text string) { g.text += text + "\n" }

// spend reports whether there is room for something that costs much, and takes that room.
func (g *generator) spend(cost int) bool {
	const most = 4000
	if g.cost+cost*g.turns > most {
		return false
	}
	g.cost += cost * g.turns
	return true
}

// statements writes up to n statements, and at least one.
func (g *generator) statements(n int) {
	for i := 0; i == 0 || i < n && g.fuel > 0; i++ {
		g.fuel--
		g.cost += 5 * g.turns
		g.line(g.statement())
	}
}

// block returns statements in braces, which see some more variables. The last of them, if any, is written by end.
func (g *generator) block(end func() string, more ...variable) string {
	return "{\n" + g.clause(end, more...) + "}"
}

func (g *generator) clause(end func() string, more ...variable) string {
	text, outer := g.text, len(g.scope)
	g.text, g.scope = "", append(g.scope, more...)
	g.nesting++
	g.statements(pick(g, 1, 1, 2, 3, 4))
	g.accumulate(g.scope[outer:])
	if end != nil {
		g.line(end())
	}
	g.nesting--
	text, g.text, g.scope = g.text, text, g.scope[:outer]
	return text
}

// accumulate adds local variables to the outputs, so that a wrong value in one shows.
func (g *generator) accumulate(locals []variable) {
	for _, v := range locals {
		if from, ok := g.place([]variable{v}, isScalar, false, 1); ok && !v.output && g.chance(85) {
			to := g.output()
			if from.typ.kind == boolean {
				g.line("if " + from.name + " {\n" + to.name + "++\n}")
			} else {
				g.line(to.name + " += " + convert(to.typ, from.typ, from.name))
			}
		}
	}
}

// output returns a number that the caller sees. Every function has one.
func (g *generator) output() variable {
	v, _ := g.place(slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return !v.output }), isNumber, true, 1)
	return v
}

func (g *generator) depth() int { return pick(g, 1, 1, 2, 2, 3, 4) }

// declare brings a variable into scope, and returns the statements that do so.
func (g *generator) declare(v variable, text string) string {
	g.scope = append(g.scope, v)
	return text + "\n_ = " + v.name
}

func (g *generator) statement() string {
	options := []option{
		{"", 30, g.assignment},
		{"", 12, g.declaration},
		{"exchange", 4, g.exchange},
		{"copy", 6, g.copyComposite},
		{"edited copy", 2, g.editCopy},
		{"pointer", 6, g.pointer},
		{"slice", 4, g.slice},
		{"call", 10, g.call},
		{"", 15, g.draw},
	}
	if g.nesting < 4 && g.fuel > 0 {
		options = append(options,
			option{"if", 16, g.ifElse},
			option{"switch", 5, g.switchCases},
			option{"loop", 8, g.countingLoop},
			option{"range", 7, g.rangeLoop},
			option{"guard", 6, g.guarded},
			option{"function literal", 1, g.functionLiteral},
		)
	}
	if len(g.targets) > 0 {
		options = append(options, option{"", 12, func() string { return "if " + g.condition(1) + " {\n" + g.jump() + "\n}" }})
	}
	if g.mayPanic {
		options = append(options, option{"", 30, g.hazard})
	}
	return g.choose(options...)
}

func (g *generator) assignment() string {
	to, _ := g.place(g.scope, isScalar, true, 2)
	if g.chance(30) {
		to = g.output()
	}
	t := to.typ
	switch n := g.IntN(100); {
	case n < 40 || t.kind == boolean:
		if g.chance(10) {
			return to.name + " = " + g.constant(t)
		}
		return to.name + " = " + g.expression(t, g.depth())
	case n < 45:
		return to.name + pick(g, "++", "--")
	case n < 80 || t.kind == float:
		return to.name + pick(g, " += ", " += ", " -= ", " *= ") + g.expression(t, g.depth())
	case n < 90:
		return to.name + pick(g, " ^= ", " |= ", " &^= ") + g.operand(t, g.depth())
	case n < 95:
		return to.name + pick(g, " /= ", " %= ") + g.divisor(t, 1)
	}
	return to.name + pick(g, " <<= ", " >>= ") + g.shiftCount(t, 1)
}

func (g *generator) declaration() string {
	v := variable{name: g.newName("v"), typ: g.valueType(), writable: true}
	if g.chance(15) {
		return g.declare(v, "var "+v.name+" "+v.typ.name)
	}
	return g.declare(v, v.name+" := "+g.operand(v.typ, g.depth()))
}

// exchange assigns to two places at once. Their indexes are constants and counters, which it cannot change.
func (g *generator) exchange() string {
	a, _ := g.place(g.scope, isPlain, true, 0)
	b, _ := g.place(g.scope, a.typ.is, true, 0)
	return a.name + ", " + b.name + " = " + pick(g, b.name, g.expression(a.typ, 1)) + ", " + a.name
}

func (g *generator) copyComposite() string {
	to, ok := g.place(g.scope, func(t *typ) bool { return isComposite(t) && isPlain(t) }, true, 2)
	if !ok {
		return ""
	}
	return to.name + " = " + g.composite(to.typ, 2)
}

// editCopy changes a copy of a struct and stores it back. Strings and pointers in it come back as they were.
func (g *generator) editCopy() string {
	to, ok := g.place(g.scope, func(t *typ) bool {
		return t.kind == structure && !slices.ContainsFunc(t.fields, func(f field) bool {
			return f.typ.name != "string" && f.typ.name != "*int" && (f.use != assigned || !isPlain(f.typ))
		})
	}, true, 0)
	if !ok || strings.Contains(to.name, "[") || !strings.HasPrefix(strings.TrimLeft(to.name, "(*"), "p") {
		return ""
	}
	v := variable{name: g.newName("v"), typ: to.typ, writable: true}
	part, ok := g.place([]variable{v}, isScalar, true, 1)
	if !ok {
		return ""
	}
	return g.declare(v, fmt.Sprintf("%s := %s\n%s = %s\n%[2]s = %[1]s", v.name, to.name, part.name, g.expression(part.typ, 2)))
}

// pointer declares a pointer, whose target may depend on the row or change in a loop.
func (g *generator) pointer() string {
	a, _ := g.place(g.scope, isValue, g.chance(75), 2)
	b := a
	for range 4 {
		if b.name == a.name {
			b, _ = g.place(g.scope, a.typ.is, a.writable, 2)
		}
	}
	v := variable{name: g.newName("q"), typ: a.typ, pointer: true, writable: a.writable}
	text := v.name + " := &" + a.name
	switch g.IntN(6) {
	case 0, 1:
		text += fmt.Sprintf("\nif %s {\n%s = &%s\n}", g.condition(1), v.name, b.name)
	case 2:
		text = fmt.Sprintf("%s := lib.Choose(%s, &%s, &%s)", v.name, g.condition(1), a.name, b.name)
	case 3:
		other := g.newName("q")
		text += fmt.Sprintf("\n%s := &%s\nfor range %s & 3 ", other, b.name, g.expression(g.integer(), 1))
		text += g.loopBody(3, func() string { return fmt.Sprintf("%s, %s = %[2]s, %[1]s", v.name, other) }, v)
	case 4:
		check := v.name + " != nil"
		if g.mayPanic && g.chance(50) {
			check += " || " + g.seldom()
			if part, ok := g.place([]variable{v}, isNumber, false, 0); ok {
				to := g.output()
				return fmt.Sprintf("var %s *%s\nif %s {\n%[1]s = &%[4]s\n}\nif %s {\n%s += %s\n}",
					v.name, a.typ.name, g.condition(1), a.name, check, to.name, convert(to.typ, part.typ, part.name))
			}
		}
		return fmt.Sprintf("var %s *%s\nif %s {\n%[1]s = &%[4]s\n}\nif %[1]s != nil %[5]s", v.name, a.typ.name, g.condition(1), a.name, g.block(nil, v))
	}
	return g.declare(v, text)
}

// slice declares a slice of a table or an array.
func (g *generator) slice() string {
	a, ok := g.place(g.scope, isList, false, 1)
	if !ok {
		return ""
	}
	v := variable{name: g.newName("s"), typ: sliceOf(a.typ.elem), writable: a.writable}
	text, least := g.sliceOfList(a)
	text, v.least = v.name+" := "+text, least
	if g.chance(30) {
		b, _ := g.place(g.scope, func(t *typ) bool { return isList(t) && t.elem.is(a.typ.elem) }, a.writable, 1)
		other, least := g.sliceOfList(b)
		text, v.least = fmt.Sprintf("%s\nif %s {\n%s = %s\n}", text, g.condition(1), v.name, other), min(v.least, least)
	}
	return g.declare(v, text)
}

// draw takes a random number.
func (g *generator) draw() string {
	if !g.random || !g.spend(100) {
		return ""
	}
	v, call := variable{name: g.newName("v"), typ: float64Type, writable: true}, pick(g, "Float64()", "NormFloat64()")
	switch g.IntN(4) {
	case 0:
		v.typ, call = uint64Type, "Uint64()"
	case 1: // A bound just over 2⁶² makes it draw again one time in four.
		v.typ, call = intType, "IntN("+pick(g, "6", "1<<62 + 1", g.expression(intType, 1)+"&63 + 1")+")"
	}
	return g.declare(v, v.name+" := random."+call)
}

// seldom returns a condition that holds for few rows.
func (g *generator) seldom() string {
	return fmt.Sprintf("uint8(%s)%%%d == %d", g.expression(g.integer(), 1), pick(g, 13, 31, 61), 1+g.IntN(12))
}

// hazard writes a statement that may panic, mostly where few rows reach it.
func (g *generator) hazard() string {
	if g.chance(20) {
		return fmt.Sprintf("if %s {\npanic(%q)\n}", g.seldom(), g.newName("100% \"wrong\" "))
	}
	outer := len(g.scope)
	g.risky = true
	text := g.choose(option{"", 3, g.assignment}, option{"", 1, g.declaration}, option{"", 1, g.slice}, option{"", 1, g.copyComposite})
	if g.risky { // Nothing took the risk.
		g.risky, g.scope = false, g.scope[:outer]
		return ""
	}
	if g.chance(12) {
		return text
	}
	g.scope = g.scope[:outer]
	return "if " + g.seldom() + " {\n" + text + "\n}"
}
