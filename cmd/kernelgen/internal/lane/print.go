package lane

import (
	"fmt"
	"strings"
)

// String returns a listing of f, for people who work on the compiler.
func (f *Func) String() string {
	var out strings.Builder
	out.WriteString("setup:\n")
	list(&out, f.Setup, "\t")
	out.WriteString("for each group:\n")
	list(&out, f.Body, "\t")
	return out.String()
}

func list(out *strings.Builder, values []*Value, indent string) {
	for _, v := range values {
		what := [...]string{Compute: v.Op.String(), Load: "load", Store: "store", Trap: "trap", Phi: "phi", If: "if", Loop: "loop"}[v.Kind]
		if v.Type != 0 {
			what = fmt.Sprintf("%v %v = %s", v, v.Type, what)
		}
		if m := v.Mem; m.Root != nil {
			what += fmt.Sprintf(" %v at %s+%d", m.Type, m.Root.Name, m.Offset)
		} else if m.Array != nil {
			what += fmt.Sprintf(" [%d]%v", m.Array.Len, m.Type)
		}
		fmt.Fprintln(out, indent+what, v.Args)
		list(out, v.Body, indent+"\t")
	}
}

// String returns a constant's number, or else a name: u and the ID if v is uniform, and v and the ID if not.
func (v *Value) String() string {
	switch {
	case v.Kind == Const:
		return v.Const().String()
	case v.Uniform:
		return fmt.Sprint("u", v.ID)
	}
	return fmt.Sprint("v", v.ID)
}
