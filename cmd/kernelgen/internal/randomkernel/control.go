package randomkernel

import (
	"fmt"
	"slices"
)

// A target is a loop or a switch, which a statement in it can leave.
type target struct {
	isLoop bool
	label  string // "" until something names it
}

// jump returns a break, a continue or a return.
func (g *generator) jump() string {
	if len(g.targets) == 0 || g.chance(15) {
		return g.leave()
	}
	to, word := pick(g, g.targets...), "break"
	if to.isLoop && g.chance(50) {
		word = "continue"
	}
	if to == g.targets[len(g.targets)-1] && g.chance(85) {
		return word
	}
	if to.label == "" {
		to.label = g.newName("label")
	}
	return word + " " + to.label
}

// within returns the loop or switch that write makes, with a label if it needs one.
func (g *generator) within(isLoop bool, write func() string) string {
	t := &target{isLoop: isLoop}
	g.targets = append(g.targets, t)
	text := write()
	g.targets = g.targets[:len(g.targets)-1]
	if t.label != "" {
		return t.label + ":\n" + text
	}
	return text
}

// branch returns the block of a branch, which may end in a jump.
func (g *generator) branch(more ...variable) string {
	if g.chance(12 + 15*min(len(g.targets), 1)) {
		return g.block(g.jump, more...)
	}
	return g.block(nil, more...)
}

func (g *generator) ifElse() string {
	text := "if " + g.condition(g.depth()) + " " + g.branch()
	for g.chance(15) {
		text += " else if " + g.condition(2) + " " + g.branch()
	}
	if g.chance(45) {
		text += " else " + g.branch()
	}
	return text
}

func (g *generator) switchCases() string {
	tag := ""
	if g.chance(65) {
		tag = g.expression(g.integer(), 2) + pick(g, " & 7", " & 7", " % 5", "")
	}
	return g.within(false, func() string {
		text, values, n := "switch "+tag+" {\n", g.Perm(8), 1+g.IntN(4)
		otherwise := g.IntN(n + 2)
		for i := range n {
			switch {
			case i == otherwise:
				text += "default:\n"
			case tag == "":
				text += "case " + g.condition(1) + ":\n"
			default:
				text += "case " + pick(g, fmt.Sprint(values[i]), fmt.Sprint(values[i], ", ", values[i+4])) + ":\n"
			}
			switch {
			case i < n-1 && g.chance(25):
				text += g.clause(func() string { return "fallthrough" })
			case g.chance(15):
				text += g.clause(g.jump)
			default:
				text += g.clause(nil)
			}
		}
		return text + "}"
	})
}

// loopBody returns the block of a loop that takes up to some turns.
func (g *generator) loopBody(turns int, end func() string, more ...variable) string {
	g.turns *= turns
	defer func() { g.turns /= turns }()
	return g.block(end, more...)
}

// mostTurns limits the product of the turns of nested loops.
const mostTurns = 150

func (g *generator) countingLoop() string {
	n := pick(g, 2, 3, 4, 4, 7, 8, 17)
	if g.turns*n > mostTurns {
		return ""
	}
	i := variable{name: g.newName("i"), typ: pick(g, intType, g.integer()), below: n}
	// The bound is up to n. It is a constant, or an expression that the body may change.
	bound := fmt.Sprintf("%s(%d)", i.typ.name, n)
	if g.chance(65) {
		x := g.expression(i.typ, 1)
		bound = pick(g, fmt.Sprintf("min(%s, %d)", x, n), fmt.Sprintf("%s %% %d", x, n+1))
	}
	header, first, before := "", "", ""
	switch g.IntN(7) {
	case 0, 1:
		header = fmt.Sprintf("%s := range %s", i.name, bound)
		first = "_ = " + i.name + "\n"
	case 2:
		header = fmt.Sprintf("%s := %s(0); %[1]s < %[3]s; %[1]s++", i.name, i.typ.name, bound)
	case 3:
		header = fmt.Sprintf("%s := %s & 1; %[1]s < %[3]s; %[1]s += %[4]d", i.name, g.read(i.typ, 0), bound, 1+g.IntN(3))
	case 4:
		header, i.below = fmt.Sprintf("%s := %s; %[1]s > 0; %[1]s--", i.name, bound), n+1
	case 5: // The counter outlives this loop and the next.
		before, i.below = fmt.Sprintf("var %s %s\n", i.name, i.typ.name), n+1
		header = fmt.Sprintf("; %s < %d && %s; %[1]s++", i.name, n, g.condition(2))
	case 6:
		before, i.below = fmt.Sprintf("var %s %s\n", i.name, i.typ.name), n+2
		first = fmt.Sprintf("if %s++; %[1]s > %s {\nbreak\n}\n", i.name, bound)
	}
	text := before + g.within(true, func() string { return "for " + header + " {\n" + first + g.loopBody(n, nil, i)[2:] })
	if before != "" {
		return g.declare(i, text)
	}
	return text
}

func (g *generator) rangeLoop() string {
	list, ok := g.place(g.scope, isList, false, 1)
	if !ok {
		return ""
	}
	const usualTable = 12
	i, n := variable{name: g.newName("i"), typ: intType, below: list.typ.len}, list.typ.len
	if list.typ.kind == slice {
		n = usualTable
	}
	if g.turns*n > mostTurns {
		return ""
	}
	element := variable{name: list.name + "[" + i.name + "]", typ: list.typ.elem, writable: list.writable, output: list.output}
	copied := variable{name: g.newName("v"), typ: list.typ.elem, writable: true}
	return g.within(true, func() string {
		switch g.IntN(5) {
		case 0:
			return fmt.Sprintf("for %s := 0; %[1]s < len(%s); %[1]s++ %[3]s", i.name, list.name, g.loopBody(n, nil, i, element))
		case 1:
			element.name = i.name + "[0]"
			return fmt.Sprintf("for %s := %s[:]; len(%[1]s) > 0; %[1]s = %[1]s[1:] %[3]s", i.name, list.name, g.loopBody(n, nil, element))
		case 2:
			return fmt.Sprintf("for %s := range %s {\n_ = %[1]s%[3]s", i.name, list.name, g.loopBody(n, nil, i, element)[1:])
		}
		if list.typ.kind == array && g.chance(40) {
			list.name = "&" + list.name // Then the loop sees its own stores.
		}
		return fmt.Sprintf("for %s, %s := range %s {\n_, _ = %[1]s, %[2]s%[4]s", i.name, copied.name, list.name, g.loopBody(n, nil, i, element, copied)[1:])
	})
}

// guarded writes an operation that would panic for just those rows that a branch keeps from it.
func (g *generator) guarded() string {
	x := variable{name: g.newName("x"), typ: g.integer()}
	start := fmt.Sprintf("if %s := %s; ", x.name, g.expression(x.typ, 2))
	if list, ok := g.place(g.scope, isList, false, 1); ok && g.chance(70) {
		check := fmt.Sprintf("uint(%s) < uint(len(%s)) ", x.name, list.name)
		if x.typ.kind == signed && g.chance(60) {
			check = fmt.Sprintf("%s >= 0 && int(%[1]s) < len(%s) ", x.name, list.name)
		}
		return start + check + g.branch(x, variable{name: list.name + "[" + x.name + "]", typ: list.typ.elem, writable: list.writable})
	}
	to, op := g.output(), pick(g, "/", "%", "<<", ">>")
	check := " != 0"
	if len(op) == 2 {
		check = " >= 0"
	}
	result := convert(to.typ, x.typ, g.expression(x.typ, 1)+op+x.name)
	return fmt.Sprintf("%s%s%s {\n%s += %s\n}", start, x.name, check, to.name, result)
}

// functionLiteral declares a function that uses the variables around it, and calls it twice.
func (g *generator) functionLiteral() string {
	if g.turns > 1 { // The compiler refuses one that uses the counter of a loop with three clauses.
		return ""
	}
	name, param := g.newName("f"), variable{name: g.newName("a"), typ: g.number(), writable: true}
	targets, leave := slices.Clone(g.targets), g.leave
	g.targets, g.leave = nil, func() string { return "return" }
	text := g.loopBody(2, nil, param)
	g.targets, g.leave = targets, leave
	return fmt.Sprintf("%s := func(%s %s) %s\n%[1]s(%[5]s)\nif %s {\n%[1]s(%[7]s)\n}",
		name, param.name, param.typ.name, text, g.operand(param.typ, 1), g.condition(1), g.operand(param.typ, 1))
}
