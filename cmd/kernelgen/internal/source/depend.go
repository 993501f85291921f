package source

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A Use is a package that the kernels are in or depend on. If its declarations
// change, the generated code is out of date.
type Use struct {
	Path, Name, Dir string
	// Module is the package's module. Version is set if that is a release, which
	// cannot be edited.
	Module, Version string
	Decls           []Decl
	// Absent are names that would change what a kernel means if the package declared them.
	Absent []string
	Types  *types.Package

	files []string // those that every build includes
}

// A Decl is a top-level declaration, or one entry of a group.
type Decl struct {
	File, Name string
	Offset     int // of its start, in bytes
}

// A search collects the declarations that the kernels mention, those that these
// mention, and so on.
type search struct {
	*Package
	needed   map[ast.Decl]bool
	seen     map[ast.Node]bool // the functions, entries and pointer fields among those
	uses     map[*packages.Package]*Use
	problems []error
	// A call through a type parameter names only an interface's method. So any
	// method of that name, on any type that was met, may be the one called.
	abstract map[string]bool
	named    []*types.Named
}

// dependencies returns the declarations that the kernels need, and sets p.Uses.
// It fails if one of them does not compile.
func (p *Package) dependencies() (map[ast.Decl]bool, error) {
	s := &search{Package: p, needed: map[ast.Decl]bool{}, seen: map[ast.Node]bool{}, uses: map[*packages.Package]*Use{}, abstract: map[string]bool{}}
	p.Own = s.useOf(p.root)
	for _, k := range p.Kernels {
		s.add(k.Func)
	}
	for before := 0; before != len(s.seen); {
		before = len(s.seen)
		for _, named := range s.named {
			for method := range named.Methods() {
				if s.abstract[method.Name()] {
					s.add(method)
				}
			}
		}
	}
	for _, named := range s.named {
		for name := range s.abstract {
			if found, path, _ := types.LookupFieldOrMethod(named, true, named.Obj().Pkg(), name); found != nil {
				s.addPromotion(named, name, len(path)-1)
			}
		}
	}
	p.Uses = slices.SortedFunc(maps.Values(s.uses), func(a, b *Use) int { return cmp.Compare(a.Path, b.Path) })
	s.problems = slices.CompactFunc(s.problems, func(a, b error) bool { return a.Error() == b.Error() })
	return s.needed, errors.Join(s.problems...)
}

func contains(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

// add takes in the declaration of object, if it has one at the top level.
func (s *search) add(object types.Object) {
	pkg := s.loaded[object.Pkg()]
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		if types.IsInterface(f.Signature().Recv().Type()) {
			s.abstract[f.Name()] = true
			return
		}
	} else if pkg == nil || object.Parent() != pkg.Types.Scope() {
		return
	}
	if named, ok := object.Type().(*types.Named); ok && named.Obj() == object && !slices.Contains(s.named, named) {
		s.named = append(s.named, named)
	}
	for _, file := range pkg.Syntax {
		if !contains(file, object.Pos()) {
			continue
		}
		for _, decl := range file.Decls {
			if contains(decl, object.Pos()) {
				s.needed[decl] = true
				s.addEntry(pkg, file, decl, object)
			}
		}
	}
}

// addEntry takes in a function, or of a group the entry that declares object.
func (s *search) addEntry(pkg *packages.Package, file *ast.File, decl ast.Decl, object types.Object) {
	entry, text := ast.Node(decl), ast.Node(decl)
	if group, ok := decl.(*ast.GenDecl); ok {
		for _, spec := range group.Specs {
			// A constant with no value repeats the text of the last that has one.
			if value, ok := spec.(*ast.ValueSpec); !ok || group.Tok != token.CONST || value.Values != nil {
				text = spec
			}
			if entry = spec; contains(spec, object.Pos()) {
				break
			}
		}
	}
	if !s.seen[entry] {
		s.seen[entry] = true
		s.record(pkg, entry, object.Name())
		s.walk(pkg, file, text)
	}
}

// walk takes in what a declaration mentions, and its errors.
func (s *search) walk(pkg *packages.Package, file *ast.File, decl ast.Node) {
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.StructType:
			for _, field := range node.Fields.List {
				// A kernel cannot follow a pointer in a field, so what it points to may change
				// freely. If the kernel names the field, addPointees takes that in.
				if _, pointer := field.Type.(*ast.StarExpr); !pointer {
					ast.Inspect(field.Type, visit)
				}
			}
			return false
		case *ast.SelectorExpr:
			if selection := pkg.TypesInfo.Selections[node]; selection != nil {
				s.addPromotion(selection.Recv(), node.Sel.Name, len(selection.Index())-1)
				s.addPointees(selection)
			}
		case *ast.Ident:
			switch object := pkg.TypesInfo.Uses[node].(type) {
			case nil:
			case *types.PkgName:
				s.addImport(pkg, file, object)
			case *types.Builtin:
				if object.Pkg() == nil {
					s.mustLack(pkg.Types, object.Name())
				}
			default:
				s.add(object)
			}
		}
		return true
	}
	ast.Inspect(decl, visit)
	for _, spec := range file.Imports {
		if spec.Name != nil && spec.Name.Name == "." {
			s.record(pkg, spec, "the import of "+spec.Path.Value)
		}
	}
	s.addErrors(pkg, decl)
}

// addPointees takes in the types of the pointer fields that a selection names or passes through.
// Though no pointer is followed, a constant may come from behind one, as in len(row.Trail.Points).
func (s *search) addPointees(selection *types.Selection) {
	t, path := selection.Recv(), selection.Index()
	if selection.Kind() != types.FieldVal {
		path = path[:len(path)-1] // the last is a method's
	}
	for _, index := range path {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		fields, ok := t.Underlying().(*types.Struct)
		if !ok {
			return
		}
		t = fields.Field(index).Type()
		if _, pointer := t.(*types.Pointer); pointer {
			s.addFieldType(fields.Field(index))
		}
	}
}

// addFieldType takes in what the declaration of a field mentions.
func (s *search) addFieldType(field *types.Var) {
	pkg := s.loaded[field.Pkg()]
	if pkg == nil {
		return
	}
	for _, file := range pkg.Syntax {
		if !contains(file, field.Pos()) {
			continue
		}
		for node := range ast.Preorder(file) {
			if declared, ok := node.(*ast.Field); ok && contains(declared, field.Pos()) && !s.seen[declared] {
				s.seen[declared] = true
				s.walk(pkg, file, declared.Type)
			}
		}
	}
}

// addErrors takes in the errors in a declaration, or the first in its file's syntax.
func (s *search) addErrors(pkg *packages.Package, decl ast.Node) {
	name := s.Fset.File(decl.Pos()).Name()
	for _, problem := range pkg.Errors {
		if problem.Kind == packages.ParseError && strings.HasPrefix(problem.Pos, name+":") {
			s.problems = append(s.problems, &Refusal{Place: strings.TrimPrefix(problem.Pos, s.Dir+string(filepath.Separator)), Problem: problem.Msg, Remedy: "mend the syntax first"})
			return
		}
	}
	for _, problem := range pkg.TypeErrors {
		if !contains(decl, problem.Pos) || strings.HasPrefix(problem.Msg, "\t") { // a tab continues the error before
			continue
		}
		remedy := "a kernel depends on this, so mend it first"
		if missing, ok := strings.CutPrefix(problem.Msg, "undefined: "); ok && strings.HasSuffix(missing, "Rows") {
			remedy = "a kernel cannot call generated code, so call the function for one row"
		} else if ok {
			remedy = "a kernel depends on this, so declare it, in a file that has no build constraint and does not use cgo"
		}
		s.problems = append(s.problems, s.Refuse(problem.Pos, problem.Msg, remedy))
	}
}

// addImport records which package a name stands for, and fails if that is missing.
func (s *search) addImport(pkg *packages.Package, file *ast.File, name *types.PkgName) {
	for _, spec := range file.Imports {
		if !contains(spec, name.Pos()) || !s.record(pkg, spec, "the import of "+name.Name()) {
			continue
		}
		if imported := s.loaded[name.Imported()]; imported == nil || len(imported.GoFiles) == 0 {
			s.problems = append(s.problems, s.Refuse(spec.Pos(), "package "+spec.Path.Value+" cannot be found", "check its path, and run go mod tidy; files that use cgo do not count"))
		}
	}
}

// record adds a declaration or an import to its package's Use, and reports whether it is new there.
func (s *search) record(pkg *packages.Package, node ast.Node, name string) bool {
	if s.IsLibrary(pkg.Types) {
		return false
	}
	use := s.useOf(pkg)
	text := s.Fset.File(node.Pos())
	if use.Version == "" && !slices.Contains(use.files, text.Name()) {
		// The check at start-up could not vouch for such a file.
		if _, isImport := node.(*ast.ImportSpec); !isImport {
			s.problems = append(s.problems, s.Refuse(node.Pos(), "a kernel depends on "+name+", in a file that only some builds include",
				"move it to a file with no build constraint, since one generated kernel serves every build"))
		}
		return false
	}
	decl := Decl{text.Name(), name, text.Offset(node.Pos())}
	if slices.Contains(use.Decls, decl) {
		return false
	}
	use.Decls = append(use.Decls, decl)
	return true
}

// versionOf returns the release of a module that is in use, or "" if its files can be edited.
func versionOf(module *packages.Module) string {
	if module.Replace != nil {
		return module.Replace.Version
	}
	return module.Version
}

func (s *search) useOf(pkg *packages.Package) *Use {
	if use := s.uses[pkg]; use != nil {
		return use
	}
	use := &Use{Path: pkg.PkgPath, Name: pkg.Name, Dir: pkg.Dir, Module: pkg.Module.Path, Version: versionOf(pkg.Module), Types: pkg.Types}
	for _, file := range pkg.Syntax {
		name := s.Fset.File(file.FileStart).Name()
		if len(file.Decls) > 0 && slices.Contains(pkg.GoFiles, name) && !isConditional(name, file) {
			use.files = append(use.files, name)
		}
	}
	s.uses[pkg] = use
	return use
}
