package randomkernel

import (
	"fmt"
	"math"
	"strings"
)

// expression returns an expression of type t that is no constant and has no side effects. It may stand as an operand.
func (g *generator) expression(t *typ, depth int) string {
	switch {
	case t.kind == boolean:
		return g.condition(depth)
	case isComposite(t):
		return g.composite(t, depth)
	case depth <= 0:
		return g.read(t, 0)
	}
	sub := func() string { return g.expression(t, depth-1) }
	options := []option{
		{"", 18, func() string { return g.read(t, depth) }},
		{"", 30, func() string { return g.binary(t, pick(g, "+", "-", "*"), depth) }},
		{"negation", 3, func() string { return "(-" + sub() + ")" }},
		{"conversion", 7, func() string {
			from := g.number()
			if g.chance(25) {
				from = pick(g, allNumbers...)
			}
			return convert(t, from, g.expression(from, depth-1))
		}},
		{"min", 6, func() string {
			return pick(g, "min(", "max(") + sub() + ", " + g.operand(t, depth-1) + pick(g, "", "", ", "+g.constant(t)) + ")"
		}},
		{"pure call", 8, func() string { return g.pureCall(t, depth) }},
		{"choice", 3, func() string { return g.choice(t, depth) }},
	}
	if t.kind == float {
		return g.choose(append(options, g.floatOptions(t, depth)...)...)
	}
	return g.choose(append(options, g.integerOptions(t, depth)...)...)
}

func convert(to, from *typ, x string) string {
	if to.is(from) {
		return x
	}
	return to.name + "(" + x + ")"
}

// read returns a number from a variable, converted to t if need be.
func (g *generator) read(t *typ, depth int) string {
	if v, ok := g.place(g.scope, t.is, false, depth); ok && g.chance(80) {
		return v.name
	}
	v, _ := g.place(g.scope, isNumber, false, depth) // Every function has a number in scope.
	if v.typ.kind == float && isInteger(t) && g.chance(50) {
		return t.name + "(" + v.name + "*16)" // Else most would be close to zero.
	}
	return convert(t, v.typ, v.name)
}

// operand returns an expression or a constant.
func (g *generator) operand(t *typ, depth int) string {
	if isScalar(t) && g.chance(25) {
		return g.constant(t)
	}
	return g.expression(t, depth)
}

func (g *generator) binary(t *typ, op string, depth int) string {
	x, y := g.expression(t, depth-1), g.operand(t, depth-1)
	for x == y && g.chance(90) {
		y = g.operand(t, depth-1)
	}
	if g.chance(30) {
		x, y = y, x
	}
	return "(" + x + " " + op + " " + y + ")"
}

func (g *generator) choice(t *typ, depth int) string {
	return fmt.Sprintf("lib.Choose[%s](%s, %s, %s)", t.name, g.condition(depth-1), g.operand(t, depth-1), g.operand(t, depth-1))
}

// constant returns a typed constant, often one that invites a simplification.
func (g *generator) constant(t *typ) string {
	switch {
	case t.kind == boolean:
		return pick(g, "true", "false")
	case g.chance(10):
		return t.name + "(0)"
	}
	return g.nonzero(t)
}

func (g *generator) nonzero(t *typ) string {
	if t.kind == float {
		x := pick(g, 1, -1, 2, 0.5, -0.25, 3, 0.1, float64(1+g.IntN(999))/100, -float64(1+g.IntN(99))/10)
		if g.chance(4) {
			x = pick(g, 0x1p-149, 0x1p-127, 0x1p127, 0x1p31, 0x1p63, math.MaxFloat32)
		}
		return fmt.Sprintf("%s(%v)", t.name, x)
	}
	power := uint64(1) << g.IntN(t.bits)
	x := pick(g, 1, 2, 3, 7, 10, 1+g.Uint64N(20), ^g.Uint64N(20), power, power-1, -power, 1<<(t.bits-1), math.MaxUint64, g.Uint64())
	if x <<= 64 - t.bits; x == 0 {
		return t.name + "(1)"
	}
	if t.kind == signed {
		return fmt.Sprintf("%s(%d)", t.name, int64(x)>>(64-t.bits))
	}
	return fmt.Sprintf("%s(%d)", t.name, x>>(64-t.bits))
}

func (g *generator) floatOptions(t *typ, depth int) []option {
	sub := func() string { return g.expression(t, depth-1) }
	inMath := func(name string, args ...string) string {
		for i := range args {
			args[i] = convert(float64Type, t, args[i])
		}
		return convert(t, float64Type, "math."+name+"("+strings.Join(args, ", ")+")")
	}
	// Mostly, so that not every result is NaN.
	positive := func() string {
		if g.chance(85) {
			return inMath("Abs", sub())
		}
		return sub()
	}
	return []option{
		{"float division", 6, func() string { return "(" + g.operand(t, depth-1) + " / " + sub() + ")" }},
		{"float division by a constant", 2, func() string { return "(" + sub() + " / " + g.nonzero(t) + ")" }},
		{"root", 4, func() string { return inMath("Sqrt", positive()) }},
		{"rounding", 6, func() string { return inMath(pick(g, "Abs", "Abs", "Floor", "Ceil", "Trunc", "Round"), sub()) }},
		{"sign", 3, func() string { return inMath("Copysign", g.operand(t, depth-1), g.settled(sub())) }},
		{"math.Min", 2, func() string { return inMath(pick(g, "Min", "Max"), sub(), g.operand(t, depth-1)) }},
		{"special constant", 1, func() string {
			return convert(t, float64Type, pick(g, "math.Inf(1)", "math.Inf(-1)", "math.NaN()", "math.Copysign(0, -1)"))
		}},
		{"from bits", 1, func() string {
			if t.bits == 32 {
				return convert(t, float32Type, "math.Float32frombits("+g.expression(uint32Type, depth-1)+")")
			}
			return convert(t, float64Type, "math.Float64frombits("+g.expression(uint64Type, depth-1)+")")
		}},
		{"package kernel", 3, func() string {
			if !g.spend(150) {
				return ""
			}
			switch name := pick(g, "Exp", "Log", "Pow", "Sin", "Cos", "Atan2"); name {
			case "Log":
				return "kernel.Log(" + positive() + ")"
			case "Pow":
				return "kernel.Pow(" + positive() + ", " + g.operand(t, depth-1) + ")"
			case "Atan2":
				return "kernel.Atan2(" + g.operand(t, depth-1) + ", " + sub() + ")"
			default:
				return "kernel." + name + "(" + sub() + ")"
			}
		}},
	}
}

// settled returns a float whose bits may be looked at.
func (g *generator) settled(x string) string {
	if g.showsNaN {
		return x
	}
	return "lib.Settle(" + x + ")"
}

func (g *generator) integerOptions(t *typ, depth int) []option {
	sub := func() string { return g.expression(t, depth-1) }
	return []option{
		{"bit operation", 12, func() string { return g.binary(t, pick(g, "&", "|", "^", "&^"), depth) }},
		{"complement", 2, func() string { return "(^" + sub() + ")" }},
		{"division", 8, func() string { return "(" + sub() + pick(g, " / ", " % ") + g.divisor(t, depth-1) + ")" }},
		{"shift", 9, func() string { return "(" + sub() + pick(g, " << ", " >> ") + g.shiftCount(t, depth-1) + ")" }},
		{"shifted constant", 1, func() string {
			return fmt.Sprintf("(%s %s (uint8(%s) %% %d))", g.nonzero(t), pick(g, "<<", ">>"), sub(), t.bits+3)
		}},
		{"length", 2, func() string {
			if list, ok := g.place(g.scope, func(t *typ) bool { return t.kind == slice }, false, 0); ok {
				return convert(t, intType, pick(g, "len(", "len(", "cap(")+list.name+")")
			}
			return ""
		}},
		{"to bits", 3, func() string {
			if pick(g, t.bits, g.number().bits) == 64 {
				return convert(t, uint64Type, "math.Float64bits("+g.settled(g.expression(float64Type, depth-1))+")")
			}
			return convert(t, uint32Type, "math.Float32bits("+g.settled(g.expression(float32Type, depth-1))+")")
		}},
	}
}

func (g *generator) divisor(t *typ, depth int) string {
	switch {
	case g.takeRisk(70):
		return g.expression(t, depth)
	case g.chance(55):
		return g.nonzero(t)
	}
	return "(" + g.expression(t, depth) + " | 1)"
}

func (g *generator) shiftCount(t *typ, depth int) string {
	switch {
	case g.takeRisk(50):
		return g.expression(g.integer(), depth)
	case g.chance(50):
		return fmt.Sprint(pick(g, 1, g.IntN(8), g.IntN(t.bits), t.bits-1, g.IntN(t.bits+9)))
	}
	x := g.expression(g.integer(), depth)
	return pick(g, "("+x+" & 7)", fmt.Sprintf("(%s & %d)", x, t.bits-1), "("+x+" & 127)", pick(g, "uint8(", "uint32(", "uint(")+x+")")
}

func (g *generator) condition(depth int) string {
	compare := func() string {
		t := g.number()
		if g.chance(10) {
			t = g.integer()
		}
		return g.binary(t, pick(g, "<", "<", "<=", ">", ">", ">=", "==", "!="), depth)
	}
	flag := option{"", 10, func() string {
		v, _ := g.place(g.scope, boolType.is, false, depth)
		return v.name
	}}
	if depth <= 0 {
		return g.choose(flag, option{"", 20, compare})
	}
	sub := func() string { return g.condition(depth - 1) }
	return g.choose(flag, option{"", 40, compare},
		option{"logic", 16, func() string {
			return "(" + sub() + pick(g, " && ", " || ", " && ", " || ", " == ", " != ") + sub() + ")"
		}},
		option{"not", 5, func() string { return "(!" + sub() + ")" }},
		option{"bit test", 6, func() string {
			return fmt.Sprintf("(%s&%d %s 0)", g.expression(g.integer(), depth-1), pick(g, 1, 2, 3, 4), pick(g, "==", "!="))
		}},
		option{"class", 2, func() string {
			t := g.number()
			x := convert(float64Type, t, g.expression(t, depth-1))
			return pick(g, "math.IsNaN("+x+")", "math.IsInf("+x+", 0)", "math.Signbit("+g.settled(x)+")")
		}},
		option{"equal composites", 4, func() string {
			v, ok := g.place(g.scope, func(t *typ) bool { return isComposite(t) && isPlain(t) }, false, depth)
			if !ok {
				return ""
			}
			return "(" + v.name + pick(g, " == ", " != ") + g.composite(v.typ, depth-1) + ")"
		}},
		option{"pure call", 4, func() string { return g.pureCall(boolType, depth) }},
		option{"guarded read", 3, func() string {
			list, ok := g.place(g.scope, func(t *typ) bool { return isList(t) && isNumber(t.elem) }, false, 0)
			if !ok {
				return ""
			}
			i := g.read(g.integer(), 0)
			return fmt.Sprintf("(uint(%s) < uint(len(%s)) && %[2]s[%[1]s] > %[3]s)", i, list.name, g.operand(list.typ.elem, 0))
		}},
	)
}

// composite returns a struct or an array.
func (g *generator) composite(t *typ, depth int) string {
	options := []option{
		{"", 60, func() string {
			v, _ := g.place(g.scope, t.is, false, depth)
			return v.name
		}},
		{"", 25, func() string { return g.literal(t, depth) }},
	}
	if depth > 0 {
		options = append(options,
			option{"pure call", 25, func() string { return g.pureCall(t, depth) }},
			option{"choice", 8, func() string { return g.choice(t, depth) }})
	}
	return g.choose(options...)
}

// literal returns a struct or an array, of which a few parts are not zero.
func (g *generator) literal(t *typ, depth int) string {
	var parts []string
	for i := range t.len {
		if g.IntN(t.len) < 4 && g.spend(5) {
			parts = append(parts, fmt.Sprint(i, ": ", g.operand(t.elem, depth-1)))
		}
	}
	for _, f := range t.fields {
		if f.use != ignored && g.IntN(len(t.fields)) < 4 && g.spend(5) {
			parts = append(parts, f.selector()+": "+g.operand(f.typ, depth-1))
		}
	}
	return "(" + t.name + "{" + strings.Join(parts, ", ") + "})"
}
