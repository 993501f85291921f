package portable

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

type printer struct {
	*File
	strings.Builder
	fn     *flow.Func
	names  []string
	line   func(token.Pos) string
	shown  string
	vars   []*flow.Var // numbered by their place here
	number map[*flow.Var]int
	arrays []*flow.Column // likewise
	rows   []*flow.Root   // those that are used
}

// Body returns the statements of a function that runs fn on the rows from "from" up to
// "to". Its parameters have the given names, and selected rows go to "selected". line
// gives the comment for a place in the source.
func (f *File) Body(fn *flow.Func, names []string, line func(token.Pos) string) string {
	p := &printer{File: f, fn: fn, names: names, line: line, number: map[*flow.Var]int{}}
	p.blocks(slices.Collect(flow.Blocks(fn.Body)))

	var out strings.Builder
	for i, array := range p.arrays {
		fmt.Fprintf(&out, "var a%d ", i)
		for _, dim := range array.Dims {
			fmt.Fprintf(&out, "[%d]", dim.Len)
		}
		fmt.Fprintln(&out, array.Type)
	}
	for _, root := range p.rows {
		fmt.Fprintf(&out, "%s = %[1]s[:to]\n", names[root.Param])
	}
	out.WriteString("for row := from; row < to; row++ {\n")
	for _, root := range p.rows {
		fmt.Fprintf(&out, "r%d := &%s[row]\n", root.Param, names[root.Param])
	}
	for t := num.Bool; t <= num.F64; t++ {
		var list []string
		for i, v := range p.vars {
			if v.Type == t {
				list = append(list, fmt.Sprint("v", i))
			}
		}
		for some := range slices.Chunk(list, 20) {
			fmt.Fprintf(&out, "var %s %v\n", strings.Join(some, ", "), t)
		}
	}
	return out.String() + p.String() + "}\n"
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *printer) blocks(blocks []*flow.Block) {
	labels := map[*flow.Block]string{}
	ends := make([]string, len(blocks))
	for i, b := range blocks {
		var next *flow.Block
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		jump := func(to *flow.Block) string {
			if to == nil {
				return "continue"
			}
			labels[to] = fmt.Sprint("b", slices.Index(blocks, to))
			return "goto " + labels[to]
		}
		last := b.Then
		switch {
		case len(b.Stmts) > 0 && b.Stmts[len(b.Stmts)-1].Text != "" && b.Stmts[len(b.Stmts)-1].Kind == flow.Panic:
			last = next
		case b.Cond.Var == nil && b.Cond.Bits == 0:
			last = b.Else
		case b.Cond.Var == nil:
		case b.Then == next:
			ends[i] = "if !%s {\n" + jump(b.Else) + "\n}\n"
		default:
			ends[i], last = "if %s {\n"+jump(b.Then)+"\n}\n", b.Else
		}
		if last != next {
			ends[i] += jump(last) + "\n"
		}
	}
	for i, b := range blocks {
		if labels[b] != "" {
			p.printf("%s:", labels[b])
		}
		for j := range b.Stmts {
			if comment := p.line(b.Stmts[j].Pos); comment != p.shown && comment != "" {
				p.shown = comment
				p.printf("// %s", comment)
			}
			p.statement(&b.Stmts[j])
		}
		if b.Cond.Var != nil {
			ends[i] = fmt.Sprintf(ends[i], p.operand(b.Cond))
		}
		p.WriteString(ends[i])
	}
}

func (p *printer) variable(v *flow.Var) string {
	if _, ok := p.number[v]; !ok {
		p.number[v], p.vars = len(p.vars), append(p.vars, v)
	}
	return fmt.Sprint("v", p.number[v])
}

func (p *printer) operand(x flow.Operand) string {
	switch text := x.Const.String(); {
	case x.Var != nil:
		return p.variable(x.Var)
	case x.Type == num.Bool:
		return text
	case text == "-0" || strings.ContainsAny(text, "IN"): // Go has no such constants
		return p.fromBits(x.Const)
	default:
		return fmt.Sprintf("%v(%s)", x.Type, text)
	}
}

func (p *printer) fromBits(c num.Const) string {
	return fmt.Sprintf("%s.Float%dfrombits(%#x)", p.Import("math", "math"), c.Type.Width(), c.Bits)
}

func (p *printer) operands(list []flow.Operand) []string {
	texts := make([]string, len(list))
	for i, x := range list {
		texts[i] = p.operand(x)
	}
	return texts
}

// cell returns the Go for a number in memory, and its type there. more are the indexes that c lacks.
func (p *printer) cell(c flow.Cell, more []string) (string, types.Type) {
	root, index := c.Column.Root, append(p.operands(c.Index), more...)
	var start string
	switch root.Space {
	case flow.Local:
		if !slices.Contains(p.arrays, c.Column) {
			p.arrays = append(p.arrays, c.Column)
		}
		return fmt.Sprintf("a%d[%s]", slices.Index(p.arrays, c.Column), strings.Join(index, "][")), types.Universe.Lookup(c.Column.Type.String()).Type()
	case flow.Row:
		if start = fmt.Sprint("*r", root.Param); !slices.Contains(p.rows, root) {
			p.rows = append(p.rows, root)
		}
	case flow.Shared:
		start = p.shared(root.Param)
	case flow.Table:
		if start = p.Access(p.shared(root.Param), root.Header, nil).Expr; root.Resliced {
			start += "[:cap(" + start + ")]"
		}
	}
	// A constant index must fit an int on every architecture.
	for i, x := range c.Index {
		if x.Var == nil && x.Bits >= 1<<31 {
			index[i] = fmt.Sprintf("func() int64 { return %v }()", x.Const)
		}
	}
	a := p.Access(start, c.Column, index)
	return a.Expr, a.Type
}

// shared returns the Go for the value of the nth parameter, which all rows share.
func (p *printer) shared(n int) string {
	if p.fn.Params[n].Pointer {
		return "(*" + p.names[n] + ")"
	}
	return p.names[n]
}

func (p *printer) load(c flow.Cell, more []string) string {
	expr, typ := p.cell(c, more)
	if typ.String() == c.Column.Type.String() {
		return expr
	}
	return fmt.Sprintf("%v(%s)", c.Column.Type, expr)
}

func (p *printer) store(c flow.Cell, more []string, value string) {
	if root := c.Column.Root; root.Space == flow.Row && root.Param == len(p.names) {
		p.printf("if %s {\nselected(row)\n}", value)
		return
	}
	expr, typ := p.cell(c, more)
	basic := typ.Underlying().String()
	if basic != c.Column.Type.String() {
		if !strings.HasPrefix(value, "v") { // a constant may not fit an int of 32 bits
			value = fmt.Sprintf("[...]%v{%s}[0]", c.Column.Type, value)
		}
		value = basic + "(" + value + ")"
	}
	if typ.String() != basic {
		// The type's name may not be ours to use. Safety: its underlying type is basic.
		expr = fmt.Sprintf("*(*%s)(%s.Pointer(%s))", basic, p.Import("unsafe", "unsafe"), addressOf(expr))
	}
	p.printf("%s = %s", expr, value)
}

func (p *printer) statement(s *flow.Stmt) {
	args := p.operands(s.Args)
	switch s.Kind {
	case flow.Compute:
		p.compute(s, args)
	case flow.Call:
		p.printf("%s = %s.%s(%s)", p.variable(s.Dst), p.Runtime(), s.Text, strings.Join(args, ", "))
	case flow.Load:
		p.printf("%s = %s", p.variable(s.Dst), p.load(s.From, nil))
	case flow.Store:
		p.store(s.To, nil, args[0])
	case flow.Copy:
		var index []string
		for i, dim := range s.To.Column.Dims[len(s.To.Index):] {
			index = append(index, fmt.Sprint("r", i, "_"))
			p.printf("for %s := range %d {", index[i], dim.Len)
		}
		value := p.operand(flow.Const(num.Const{Type: s.To.Column.Type}))
		if s.From.Column != nil {
			value = p.load(s.From, index)
		}
		p.store(s.To, index, value)
		p.printf("%s", strings.Repeat("}", len(index)))
	case flow.Panic:
		if s.Text == "" {
			p.printf("_ = *(*byte)(nil)")
		} else {
			p.printf("panic(%s)", strconv.Quote(s.Text))
		}
	default:
		p.check(s, args)
	}
}
