package column

import "reflect"

// foreignTypes remembers which types can never be in Go's heap.
//
// The compiler keeps a C type that is declared but not defined out of the heap,
// and treats a pointer to it, or a slice of it, as plain numbers. C libraries use
// such pointers as handles, which may hold any bits. A write barrier would show
// those bits to the collector, and it crashes if they resemble a freed object.
type foreignTypes map[reflect.Type]bool

// has follows the compiler's rule, which reflect does not export: a type is kept
// out of the heap if it is the runtime's marker, or holds one in a field or an element.
func (known foreignTypes) has(t reflect.Type) bool {
	for t.Kind() == reflect.Array {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	foreign, seen := known[t]
	if !seen {
		foreign = t.PkgPath() == "internal/runtime/sys" && t.Name() == "nih"
		for field := range t.Fields() {
			foreign = foreign || known.has(field.Type)
		}
		known[t] = foreign
	}
	return foreign
}
