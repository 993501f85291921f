package source

import (
	"go/types"
	"slices"
	"strings"
)

// A new declaration can change what a kernel means with no edit to anything that it
// uses: a function named min hides the built-in one, and a method hides the field or
// method that an embedded type gave. So each Use lists the names that must stay
// undeclared, as "min" or "Body.Scale".

// mustLack records that pkg must not come to declare name.
func (s *search) mustLack(pkg *types.Package, name string) {
	if pkg == nil || s.IsLibrary(pkg) {
		return
	}
	if use := s.useOf(s.loaded[pkg]); use.Lacks(name) && !slices.Contains(use.Absent, name) {
		use.Absent = append(use.Absent, name)
	}
}

// addPromotion records the methods that would hide a field or method which t gets
// through depth embedded fields.
func (s *search) addPromotion(t types.Type, name string, depth int) {
	if depth == 0 {
		return
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && !types.IsInterface(t) {
		s.mustLack(named.Obj().Pkg(), named.Obj().Name()+"."+name)
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Embedded() {
				s.addPromotion(field.Type(), name, depth-1)
			}
		}
	}
}

// Lacks reports whether a name such as those in Absent is undeclared in the package.
// For "Body.Scale" there must be a type Body, which has no Scale of its own.
func (u *Use) Lacks(name string) bool {
	name, member, isMember := strings.Cut(name, ".")
	object := u.Types.Scope().Lookup(name)
	if !isMember {
		return object == nil
	}
	typ, ok := object.(*types.TypeName)
	if !ok || typ.IsAlias() || types.IsInterface(typ.Type()) {
		return false
	}
	_, path, _ := types.LookupFieldOrMethod(typ.Type(), true, u.Types, member)
	return len(path) != 1
}
