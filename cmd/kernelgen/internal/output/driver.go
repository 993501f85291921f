package output

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/compile"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/portable"
)

const (
	// Assembly is given at least one group, of at most leastRows in any set that may be
	// the only one. The runtime can stop a goroutine only between calls, hence mostRows.
	leastRows = 8
	mostRows  = 4096
	// mostFlags is the size of the buffer in which assembly marks the selected rows.
	mostFlags = 256
)

// A signature is a kernel's parameters, as the generated functions take them.
type signature struct {
	*compile.Kernel
	name  string
	names []string
	// declared has the parameters for a declaration, and passed for a call.
	declared []string
	passed   string
}

func signatureOf(k *compile.Kernel, file *portable.File) signature {
	params := k.Flow.Params
	if k.Selects() {
		params = params[:len(params)-1]
	}
	s := signature{Kernel: k, name: k.Func.Name(), names: file.Names(params, k.Hidden(""))}
	for i, root := range params {
		typ := file.Type(root.Type)
		if root.Space == flow.Row {
			typ = "[]" + typ
		} else if root.Pointer {
			typ = "*" + typ
		}
		s.declared = append(s.declared, s.names[i]+" "+typ)
	}
	s.passed = strings.Join(s.names, ", ")
	if k.Selects() {
		s.declared, s.passed = append(s.declared, "selected func(row int)"), s.passed+", selected"
	}
	return s
}

func (w *writer) main() (string, error) {
	file := portable.NewFile(w.pkg.Types)
	start, err := w.start(file)
	if err != nil {
		return "", err
	}
	var guards, drivers, bodies strings.Builder
	for _, k := range w.kernels {
		s := signatureOf(k, file)
		guards.WriteString(s.guard(file))
		if k.IsLaw() {
			drivers.WriteString(s.lawDriver(file))
		} else {
			drivers.WriteString(s.driver(file))
		}
		fmt.Fprintf(&bodies, "\n// %s runs %s on some of the rows, with every operation rounded on its own.\n", s.Hidden("Portable"), s.name)
		fmt.Fprintf(&bodies, "func %s(from, to int, %s) {\n%s}\n", s.Hidden("Portable"), strings.Join(s.declared, ", "), file.Body(k.Flow, s.names, w.comment))
	}
	guards.WriteString(absenceGuards(w.pkg.Own, slices.Concat(w.pkg.Own.Absent, file.Builtins())))
	text := start + guards.String() + "\n" + ownLine + "\n" + drivers.String() + bodies.String() + file.Helpers()
	return head("", w.pkg.Types.Name(), file) + text, nil
}

// driver returns the function that users call.
func (s signature) driver(file *portable.File) string {
	var out strings.Builder
	printf := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	printf("\n// %sRows runs %[1]s on each row. It panics if the slices of rows differ in length.", s.name)
	if s.Selects() {
		printf("// It calls selected, in order, for each row on which %s returns true. By then later rows\n// may have run too, so selected must leave them alone.", s.name)
	}
	printf("func %sRows(%s) {", s.name, strings.Join(s.declared, ", "))
	first := ""
	var pointers []string
	for i, name := range s.names {
		switch {
		case s.Flow.Params[i].Space != flow.Row:
			pointers = append(pointers, "&"+name)
			continue
		case first == "":
			first = name
			printf("row, rows := 0, len(%s)", name)
		default:
			printf("if len(%s) != rows {\npanic(%s.LengthError(%q, %q, rows, %[1]q, len(%[1]s)))\n}", name, file.Runtime(), s.name+"Rows", first)
		}
		pointers = append(pointers, "&"+name+"[row]")
	}
	if len(s.Code) == 0 {
		printf("_ = kernelsSIMD // so that the source is verified first")
	} else {
		most, report := mostRows, ""
		printf("if %s {", strings.Join(append([]string{fmt.Sprint("kernelsSIMD && rows >= ", leastRows)}, s.apart(file)...), " && "))
		if s.Selects() {
			most, pointers = mostFlags, append(pointers, "&flags[0]")
			report = fmt.Sprintf(" else {\n%s.Report(flags[:], row, did, selected)\n}", file.Runtime())
			printf("var flags [%d]byte", most)
		}
		printf("for rows-row >= %d {\ndid := rows - row\nif did > %d {\ndid = %[2]d\n}", leastRows, most)
		printf("if did = %s(did, %s); did == 0 {", s.Hidden("SIMD"), strings.Join(pointers, ", "))
		printf("did = %d // the assembly has given this group up\n%s(row, row+did, %s)\n}%s\nrow += did\n}\n}", leastRows, s.Hidden("Portable"), s.passed, report)
	}
	printf("if row < rows {\n%s(row, rows, %s)\n}\n}", s.Hidden("Portable"), s.passed)
	return out.String()
}

// apart returns the conditions under which no row that is written is also read by another route.
func (s signature) apart(file *portable.File) (conditions []string) {
	written, used := map[*flow.Root]bool{}, map[*flow.Root]bool{}
	for stmt := range flow.Stmts(s.Flow.Body) {
		if column := stmt.To.Column; column != nil {
			written[column.Root], used[column.Root] = true, true
		}
		if column := stmt.From.Column; column != nil {
			used[column.Root] = true
		}
	}
	roots := slices.DeleteFunc(slices.Concat(s.Flow.Params[:len(s.names)], s.Flow.Tables), func(root *flow.Root) bool {
		return !used[root] || root.Space == flow.Shared
	})
	slice := func(root *flow.Root) string {
		expr := s.names[root.Param]
		if root.Space == flow.Table {
			if expr = file.Access(expr, root.Header, nil).Expr; root.Resliced {
				expr += "[:cap(" + expr + ")]"
			}
		}
		return expr
	}
	for i, a := range roots {
		for _, b := range roots[i+1:] {
			if written[a] || written[b] {
				conditions = append(conditions, fmt.Sprintf("!%s.Overlap(%s, %s)", file.Runtime(), slice(a), slice(b)))
			}
		}
	}
	return conditions
}

// guard returns declarations that do not compile if the kernel's signature or the
// layout of what it touches has changed.
func (s signature) guard(file *portable.File) string {
	var lines []string
	equal := func(a, b string) {
		if line := fmt.Sprintf("var _ [%s]struct{} = [%s]struct{}{}", a, b); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	// A parameter may hide the name of a package, so the guard has names of its own.
	var params []string
	for i, root := range s.Flow.Params[:len(s.names)] {
		params = append(params, compile.ArgName(i)+" *"+file.Type(root.Type))
	}
	wide := func(expr string, value int64) { equal("kernelsWide*("+expr+")", fmt.Sprint("kernelsWide*", value)) }
	offset := func(a portable.Access, column *flow.Column) {
		if a.Offset != "0" {
			wide(a.Offset, column.Offset)
		}
		for _, pair := range a.Sizes {
			equal(pair[0], pair[1])
		}
	}
	sizeof := file.Import("unsafe", "unsafe") + ".Sizeof"
	for stmt := range flow.Stmts(s.Flow.Body) {
		for _, column := range []*flow.Column{stmt.To.Column, stmt.From.Column} {
			if column == nil || column.Root.Space == flow.Local || column.Root.Param == len(s.names) {
				continue
			}
			root := column.Root
			if _, basic := root.Type.(*types.Basic); basic && root.Space != flow.Table {
				continue // the signature says it all
			}
			start, whole := "*"+compile.ArgName(root.Param), ""
			if root.Space == flow.Table {
				header := file.Access(start, root.Header, nil)
				offset(header, root.Header)
				start, whole = "("+header.Expr+")", "[0]"
			}
			wide(sizeof+"("+start+whole+")", root.Size)
			if len(column.Path) > 0 && column.Path[len(column.Path)-1] < flow.Element {
				continue // a slice's length
			}
			offset(file.Access(start, column, slices.Repeat([]string{"0"}, len(column.Dims))), column)
		}
	}
	return fmt.Sprintf("\nvar _ %s = %s\n\nfunc _(%s) {\n%s\n}\n", file.Type(s.Func.Signature()), s.name, strings.Join(params, ", "), strings.Join(lines, "\n"))
}
