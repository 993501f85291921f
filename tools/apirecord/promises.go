package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// promises returns, sorted, what a program can rely on in pkg. The lines are cut
// so that growth only adds lines, and whatever can break a caller removes one.
// It errs on the strict side: renaming a type parameter counts as a break.
func promises(pkg *types.Package, module string) []string {
	l := lister{pkg: pkg, module: module, seen: map[*types.TypeName]bool{}, aliases: map[*types.TypeName]string{}}
	for _, name := range pkg.Scope().Names() {
		if target := internalTarget(pkg.Scope().Lookup(name)); target != nil && l.aliases[target] == "" {
			l.aliases[target] = name
		}
	}
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() {
			continue
		}
		switch obj := obj.(type) {
		case *types.Const:
			l.add("const %s %s = %s", name, l.text(obj.Type()), obj.Val().ExactString())
		case *types.Var:
			l.add("var %s %s", name, l.text(obj.Type()))
		case *types.Func:
			l.add("func %s%s", name, l.signature(obj.Signature()))
		case *types.TypeName:
			l.declare(obj)
		}
	}
	slices.Sort(l.lines)
	return slices.Compact(l.lines)
}

type lister struct {
	pkg    *types.Package
	module string
	seen   map[*types.TypeName]bool
	lines  []string
	// aliases gives the exported name of each internal type that has one.
	aliases map[*types.TypeName]string
}

// internalTarget returns the type of an internal package for which obj is an
// exported alias, or nil.
func internalTarget(obj types.Object) *types.TypeName {
	if name, ok := obj.(*types.TypeName); !ok || !name.IsAlias() || !name.Exported() {
		return nil
	}
	named, ok := types.Unalias(obj.Type()).(*types.Named)
	if !ok || named.TypeArgs().Len() > 0 || named.Obj().Pkg() == nil || !isInternal(named.Obj().Pkg().Path()) {
		return nil
	}
	return named.Obj()
}

func (l *lister) add(format string, args ...any) {
	l.lines = append(l.lines, strings.TrimPrefix(l.pkg.Path(), l.module+"/")+": "+fmt.Sprintf(format, args...))
}

// declare lists a type and its members.
func (l *lister) declare(obj *types.TypeName) {
	if l.seen[obj] {
		return
	}
	l.seen[obj] = true
	name := l.name(obj)
	if target := internalTarget(obj); l.aliases[target] == name {
		l.declare(target)
		return
	}
	if alias, ok := obj.Type().(*types.Alias); ok {
		l.add("type %s%s = %s", name, l.typeParams(alias.TypeParams()), l.text(alias.Rhs()))
		return
	}
	t := obj.Type().(*types.Named)
	head := "type " + name + l.typeParams(t.TypeParams())
	switch under := t.Underlying().(type) {
	case *types.Interface:
		l.declareInterface(head, name, under)
		return
	case *types.Struct:
		l.add("%s struct", head)
		l.fields(name, t, under, map[*types.Struct]bool{})
	default:
		l.add("%s %s", head, l.text(under))
	}
	if types.Comparable(t) {
		l.add("type %s is comparable", name)
	}
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := name
			if onValue.Lookup(m.Pkg(), m.Name()) == nil {
				receiver = "*" + name
			}
			l.add("method (%s) %s%s", receiver, m.Name(), l.signature(method.Type().(*types.Signature)))
		}
	}
}

// declareInterface puts every method in the type's own line when other packages
// can implement it, since one more method would break them.
func (l *lister) declareInterface(head, name string, t *types.Interface) {
	if !t.IsMethodSet() {
		l.add("%s %s", head, l.text(t))
		return
	}
	var exported []string
	for m := range t.Methods() {
		if m.Exported() {
			exported = append(exported, m.Name())
			l.add("method (%s) %s%s", name, m.Name(), l.signature(m.Signature()))
		}
	}
	if len(exported) == t.NumMethods() {
		l.add("%s interface{%s}", head, strings.Join(exported, "; "))
		return
	}
	l.add("%s interface, sealed", head)
	// No listed method shows the seal, so name the package's types that carry it.
	for _, candidate := range l.pkg.Scope().Names() {
		obj, ok := l.pkg.Scope().Lookup(candidate).(*types.TypeName)
		if ok && obj.Exported() && types.Implements(types.NewPointer(obj.Type()), t) {
			l.add("type %s is implemented by *%s", name, candidate)
		}
	}
}

// fields lists the exported fields that outer has from s, promoted ones too.
func (l *lister) fields(name string, outer types.Type, s *types.Struct, visited map[*types.Struct]bool) {
	if visited[s] {
		return
	}
	visited[s] = true
	for field := range s.Fields() {
		if found, _, _ := types.LookupFieldOrMethod(outer, true, l.pkg, field.Name()); field.Exported() && found == field {
			l.add("field %s.%s %s", name, field.Name(), l.text(field.Type()))
		}
		inner := field.Type().Underlying()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem().Underlying()
		}
		if embedded, ok := inner.(*types.Struct); ok && field.Embedded() {
			l.fields(name, outer, embedded, visited)
		}
	}
}

// text spells t without parameter names. A type of this module that callers can
// reach but not name has no entry of its own, so text declares it on the way.
func (l *lister) text(t types.Type) string {
	switch t := t.(type) {
	case *types.Pointer:
		return "*" + l.text(t.Elem())
	case *types.Slice:
		return "[]" + l.text(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), l.text(t.Elem()))
	case *types.Map:
		return "map[" + l.text(t.Key()) + "]" + l.text(t.Elem())
	case *types.Signature:
		return "func" + l.signature(t)
	case interface { // a named type or an alias
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		obj := t.Obj()
		if pkg := obj.Pkg(); pkg != nil && strings.HasPrefix(pkg.Path()+"/", l.module+"/") && (!obj.Exported() || isInternal(pkg.Path())) {
			l.declare(obj)
		}
		var args []string
		for arg := range t.TypeArgs().Types() {
			args = append(args, l.text(arg))
		}
		return l.name(obj) + bracket(args)
	}
	return types.TypeString(t, l.qualifier)
}

func (l *lister) signature(s *types.Signature) string {
	params, results := l.tuple(s.Params()), l.tuple(s.Results())
	if s.Variadic() {
		last := &params[len(params)-1]
		*last = "..." + strings.TrimPrefix(*last, "[]")
	}
	text := l.typeParams(s.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func (l *lister) tuple(t *types.Tuple) []string {
	var texts []string
	for v := range t.Variables() {
		texts = append(texts, l.text(v.Type()))
	}
	return texts
}

func (l *lister) typeParams(list *types.TypeParamList) string {
	var texts []string
	for p := range list.TypeParams() {
		texts = append(texts, p.Obj().Name()+" "+l.text(p.Constraint()))
	}
	return bracket(texts)
}

// name spells a type of an internal package by its alias, or else without its
// package: no program can depend on where it is declared.
func (l *lister) name(obj *types.TypeName) string {
	if alias, ok := l.aliases[obj]; ok {
		return alias
	}
	if obj.Pkg() != nil && isInternal(obj.Pkg().Path()) {
		return "internal." + obj.Name()
	}
	if prefix := l.qualifier(obj.Pkg()); prefix != "" {
		return prefix + "." + obj.Name()
	}
	return obj.Name()
}

func (l *lister) qualifier(pkg *types.Package) string {
	if pkg == nil || pkg == l.pkg {
		return ""
	}
	return strings.TrimPrefix(pkg.Path(), l.module+"/")
}

func bracket(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func isInternal(path string) bool {
	return strings.Contains(path+"/", "/internal/")
}
