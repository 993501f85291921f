package portable

import (
	"fmt"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// Runtime returns the name under which the file knows package kernel.
func (f *File) Runtime() string { return f.Import(source.Runtime, "kernel") }

// helperTexts are the functions that portable code may need. Each check does what the
// source did, so that it panics with Go's own error.
var helperTexts = map[string]string{
	"kernelsCheckDivisor": "func kernelsCheckDivisor(n int) { _ = 1 / n }",
	"kernelsCheckShift":   "func kernelsCheckShift(n int64) { _ = 1 << n }",
	"kernelsInt32":        truncation("Int32", "int32", "-0x1p31", "0x1p31", "-1 << 31"),
	"kernelsInt64":        truncation("Int64", "int64", "-0x1p63", "0x1p63", "-1 << 63"),
	"kernelsUint64": "// kernelsUint64 gives the same for a number out of range on every architecture.\n" +
		"func kernelsUint64(x float64) uint64 {\nif x >= 0x1p63 && x < 0x1p64 {\nreturn uint64(x)\n}\nreturn uint64(kernelsInt64(x))\n}",
}

func truncation(name, typ, low, high, otherwise string) string {
	return fmt.Sprintf("// kernels%s gives the same for a number out of range on every architecture.\n"+
		"func kernels%[1]s(x float64) %s {\nif x >= %s && x < %s {\nreturn %[2]s(x)\n}\nreturn %[5]s\n}", name, typ, low, high, otherwise)
}

func (p *printer) helper(name string, args ...string) string {
	p.helpers[name] = helperTexts[name]
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (p *printer) check(s *flow.Stmt, args []string) {
	var fails, call string
	unsigned := func(i int) string { return p.unsigned(s.Args[i]) }
	switch s.Kind {
	case flow.CheckIndex:
		fails, call = unsigned(0)+" >= "+unsigned(1), p.outOfRange(s, "Index", "i")
	case flow.CheckSlice:
		if s.Text == "" {
			fails, call = fmt.Sprintf("%s > %s || %[2]s > %s", unsigned(0), unsigned(1), unsigned(3)), p.outOfRange(s, "Slice", "low", "high")
		} else {
			p.printf("%s", p.outOfRange(s, "FullSlice", "low", "high", "limit"))
			return
		}
	case flow.CheckDivisor:
		fails, call = args[0]+" == 0", p.helper("kernelsCheckDivisor", "0")
	case flow.CheckShift:
		fails, call = args[0]+" < 0", p.helper("kernelsCheckShift", args...)
	}
	p.printf("if %s {\n%s\n}", fails, call)
}

func (p *printer) unsigned(x flow.Operand) string {
	if x.Var == nil {
		return fmt.Sprintf("uint64(%d)", x.Bits)
	}
	return "uint64(" + p.operand(x) + ")"
}

// outOfRange returns a call of a helper that indexes or slices with the first arguments of
// a check, which it names bounds. There is one helper for each wording of Go's error.
func (p *printer) outOfRange(s *flow.Stmt, name string, bounds ...string) string {
	name = "kernelsCheck" + name
	var params, args []string
	for i, bound := range bounds {
		typ, arg := "int64", p.operand(s.Args[i])
		if s.Unsigned[i] {
			name, typ, arg = fmt.Sprint(name, "U", i), "uint64", p.unsigned(s.Args[i])
		}
		params, args = append(params, bound+" "+typ), append(args, arg)
	}
	list, length := "make([]struct{}, n)", s.Args[len(s.Args)-1]
	if s.OfArray {
		name, list = fmt.Sprint(name, "Of", length.Bits), fmt.Sprintf("(&[%d]struct{}{})", length.Bits)
	} else {
		params, args = append(params, "n int64"), append(args, p.operand(length))
	}
	p.helpers[name] = fmt.Sprintf("func %s(%s) { _ = %s[%s] }", name, strings.Join(params, ", "), list, strings.Join(bounds, ":"))
	return name + "(" + strings.Join(args, ", ") + ")"
}

var (
	operators = map[num.Op]string{
		num.Add: "+", num.Sub: "-", num.Mul: "*", num.Div: "/", num.Rem: "%", num.And: "&", num.Or: "|", num.Xor: "^", num.AndNot: "&^",
		num.Shl: "<<", num.Shr: ">>", num.Eq: "==", num.Ne: "!=", num.Lt: "<", num.Le: "<=",
	}
	mathNames = map[num.Op]string{num.Abs: "Abs", num.Sqrt: "Sqrt", num.Floor: "Floor", num.Ceil: "Ceil", num.Trunc: "Trunc", num.Copysign: "Copysign"}
)

func (p *printer) compute(s *flow.Stmt, args []string) {
	dst, t := p.variable(s.Dst), s.Dst.Type
	switch s.Op {
	case num.Select:
		p.printf("if %s {\n%s = %s\n} else {\n%[2]s = %[4]s\n}", args[0], dst, args[1], args[2])
	case num.Canon:
		p.printf("if %s = %s; %[1]s != %[1]s {\n%[1]s = %[3]s\n}", dst, args[0], p.fromBits(num.Ones(t)))
	default:
		p.printf("%s = %s", dst, p.expression(s, args))
	}
}

func (p *printer) expression(s *flow.Stmt, args []string) string {
	t, x, y := s.Dst.Type, args[0], args[len(args)-1]
	switch op, last := s.Op, s.Args[len(args)-1]; {
	case op == num.Move:
		return x
	case op == num.Convert && last.Type.IsFloat() && t == num.U64:
		p.helper("kernelsInt64")
		return p.helper("kernelsUint64", "float64("+x+")")
	case op == num.Convert && last.Type.IsFloat() && t.IsInt():
		return fmt.Sprintf("%v(%s)", t, p.helper(fmt.Sprint("kernelsInt", num.Via(t).Width()), "float64("+x+")"))
	case op == num.Convert:
		return fmt.Sprintf("%v(%s)", t, x)
	case op == num.Bits && t.IsFloat():
		return fmt.Sprintf("%s.Float%dfrombits(%s)", p.Import("math", "math"), t.Width(), x)
	case op == num.Bits:
		return fmt.Sprintf("%s.Float%dbits(%s)", p.Import("math", "math"), t.Width(), x)
	case mathNames[op] != "":
		return fmt.Sprintf("%s.%s(%s)", p.Import("math", "math"), mathNames[op], strings.Join(args, ", "))
	case op == num.Min || op == num.Max:
		return p.minMax(op, t, x, y)
	case op == num.Neg:
		return "-" + x
	case op == num.Not && t == num.Bool:
		return "!" + x
	case op == num.Not:
		return "^" + x
	case t == num.Bool && (op == num.And || op == num.Or):
		return x + strings.Repeat(operators[op], 2) + y
	case (op == num.Shl || op == num.Shr) && last.Var != nil:
		return x + operators[op] + "uint64(" + y + ")"
	case (op == num.Shl || op == num.Shr) && last.Bits == t.Width():
		return fmt.Sprintf("%s %s %d %[2]s 1", x, operators[op], last.Bits-1) // go vet objects to one shift by the whole width
	case t.IsFloat():
		// The conversion forbids fusing this operation with the next.
		return fmt.Sprintf("%v(%s %s %s)", t, x, operators[op], y)
	default:
		return x + " " + operators[op] + " " + y
	}
}

// minMax uses the built-in function, unless the package has its own of that name.
func (p *printer) minMax(op num.Op, t num.Type, x, y string) string {
	name := op.String()
	if p.pkg.Scope().Lookup(name) != nil {
		name = fmt.Sprint("kernels_", op, "_", t)
		first, unordered := map[num.Op]string{num.Min: "x < y", num.Max: "x > y"}[op], ""
		if t.IsFloat() {
			// Of two zeros, the inverse tells which is less.
			first += " || x == y && " + strings.NewReplacer("x", "1/x", "y", "1/y").Replace(first)
			unordered = " || x != x"
		}
		p.helpers[name] = fmt.Sprintf("func %s(x, y %v) %[2]v {\nif %s%s {\nreturn x\n}\nreturn y\n}", name, t, first, unordered)
	} else {
		p.builtins = append(p.builtins, name)
	}
	return fmt.Sprintf("%s(%s, %s)", name, x, y)
}
