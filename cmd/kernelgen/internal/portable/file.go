// Package portable prints a flow.Func as Go that gives the same bits everywhere.
// It serves the machines that have no assembly, and on the others the last few rows,
// slices that overlap, and a group of rows in which one panics.
package portable

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
)

// A File collects what the functions of one generated file need beside them:
// imports, helpers, and stand-ins for the types of other packages.
type File struct {
	pkg      *types.Package
	imports  map[string]string // the name of each path
	helpers  map[string]string // the text of each name
	mirrors  []types.Type
	builtins []string
}

// NewFile starts a file of the package.
func NewFile(pkg *types.Package) *File {
	return &File{pkg: pkg, imports: map[string]string{}, helpers: map[string]string{}}
}

// Import returns the name under which the file knows a package. It is one that no
// parameter is given: see [File.Names].
func (f *File) Import(path, name string) string {
	if f.imports[path] == "" {
		for f.pkg.Scope().Lookup(name) != nil || types.Universe.Lookup(name) != nil || slices.Contains(slices.Collect(maps.Values(f.imports)), name) {
			name += "_"
		}
		f.imports[path] = name
	}
	return f.imports[path]
}

// Type spells a type that the package's own source spells somewhere.
func (f *File) Type(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == f.pkg {
			return ""
		}
		return f.Import(pkg.Path(), pkg.Name())
	})
}

// Imports returns the file's import declaration. Call it last.
func (f *File) Imports() string {
	var groups [2]string // the standard library, and the rest
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		line := strconv.Quote(path) + "\n"
		if name := f.imports[path]; path != name && !strings.HasSuffix(path, "/"+name) {
			line = name + " " + line
		}
		groups[min(1, strings.Count(strings.Split(path, "/")[0], "."))] += line
	}
	return "import (\n" + groups[0] + "\n" + groups[1] + ")\n"
}

// Helpers returns the declarations that the functions printed so far need.
func (f *File) Helpers() string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f.helpers)) {
		out.WriteString("\n" + f.helpers[name] + "\n")
	}
	return out.String()
}

// Builtins returns which of min and max the functions printed so far call.
func (f *File) Builtins() []string { return f.builtins }

// Names returns a name for each parameter: its own, unless generated code needs that.
func (f *File) Names(params []*flow.Root, kernel string) []string {
	reserved := []string{"", "_", "from", "to", "row", "rows", "did", "flags", "selected", "pairs", "lane", "space", "math", "unsafe", kernel + "SIMD", kernel + "Portable"}
	var names []string
	for i, param := range params {
		name := param.Name
		bare := strings.TrimRight(name, "0123456789_")
		if slices.Contains(reserved, name) || slices.Contains(reserved, bare) && strings.HasSuffix(name, "_") || types.Universe.Lookup(name) != nil ||
			strings.HasPrefix(name, "kernel") || bare != name && slices.Contains([]string{"v", "a", "r", "arg"}, bare) {
			name = fmt.Sprint("arg", i)
		}
		if slices.Contains(names, name) {
			name = fmt.Sprint("arg", i)
		}
		names = append(names, name)
	}
	return names
}

// An Access is the Go for one part of a root.
type Access struct {
	Expr string
	Type types.Type
	// Offset is a constant expression for the part's offset, when all indexes are 0.
	Offset string
	// Sizes are pairs of constant expressions that must be equal for Expr to be right.
	Sizes [][2]string
}

// Access follows a column's path from the expression for its root.
func (f *File) Access(root string, column *flow.Column, index []string) Access {
	a, mirrored := Access{Expr: root, Type: column.Root.Type, Offset: "0"}, false
	if column.Root.Space == flow.Table {
		a.Type = types.NewSlice(a.Type)
	}
	for _, step := range column.Path {
		switch under := a.Type.Underlying().(type) {
		case *types.Struct:
			field := under.Field(int(step))
			if !mirrored && !field.Exported() && field.Pkg() != f.pkg {
				mirror, unsafe := f.mirror(a.Type), f.Import("unsafe", "unsafe")
				a.Sizes = append(a.Sizes, [2]string{fmt.Sprintf("%s.Sizeof(%s)", unsafe, a.Expr), fmt.Sprintf("%s.Sizeof(%s{})", unsafe, mirror)})
				a.Expr, mirrored = fmt.Sprintf("(*%s)(%s.Pointer(%s))", mirror, unsafe, addressOf(a.Expr)), true
			}
			name := field.Name()
			if mirrored {
				name = fmt.Sprint("f", step)
			}
			a.Expr, a.Type = withoutStar(a.Expr)+"."+name, field.Type()
			a.Offset += " + " + f.Import("unsafe", "unsafe") + ".Offsetof(" + a.Expr + ")"
		case interface{ Elem() types.Type }:
			if step == flow.Element {
				a.Expr, a.Type, index = withoutStar(a.Expr)+"["+index[0]+"]", under.Elem(), index[1:]
			} else {
				a.Expr, a.Type = map[flow.Step]string{flow.Length: "len", flow.Capacity: "cap"}[step]+"("+a.Expr+")", types.Typ[types.Int]
			}
		}
	}
	a.Offset = strings.TrimPrefix(a.Offset, "0 + ")
	return a
}

// withoutStar turns *p into p, before a selector or an array's index.
func withoutStar(expr string) string { return strings.TrimPrefix(expr, "*") }

func addressOf(expr string) string {
	if pointer, ok := strings.CutPrefix(expr, "*"); ok {
		return pointer
	}
	return "&" + expr
}

// mirror returns the name of a type that is laid out as t is on every architecture,
// and whose fields this package can reach.
func (f *File) mirror(t types.Type) string {
	at := slices.IndexFunc(f.mirrors, func(known types.Type) bool { return types.Identical(known, t) })
	if at < 0 {
		at, f.mirrors = len(f.mirrors), append(f.mirrors, t)
	}
	name := fmt.Sprint("kernelsLayout", at)
	f.helpers[name] = fmt.Sprintf("// %s is laid out as %s is, whose fields are not exported.\n"+
		"// Safety: the compiler checks the size, and package kernel the source.\ntype %[1]s %[3]s",
		name, types.TypeString(t, (*types.Package).Name), f.layout(t))
	return name
}

// layout spells t with no named type. within are the types that t is a part of.
func (f *File) layout(t types.Type, within ...types.Type) string {
	if slices.Contains(within, t) {
		return "struct{}" // the element of a slice that a type has of itself, which no kernel can reach
	}
	within = append(within, t)
	switch t := t.Underlying().(type) {
	case *types.Struct:
		text := "struct {\n"
		for i := range t.NumFields() {
			text += fmt.Sprintf("f%d %s\n", i, f.layout(t.Field(i).Type(), within...))
		}
		return text + "}"
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), f.layout(t.Elem(), within...))
	case *types.Slice:
		return "[]" + f.layout(t.Elem(), within...)
	case *types.Interface:
		return "interface{}"
	case *types.Basic:
		if t.Kind() != types.UnsafePointer {
			return t.Name()
		}
	}
	return "*byte"
}
