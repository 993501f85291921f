package output

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// builtinGuards compile only while the name still stands for what Go predeclares.
var builtinGuards = map[string]string{
	"min": "const _ = min(0, 1)", "max": "const _ = max(0, 1)", "len": `const _ = len("")`, "cap": "const _ = cap([0]int{})",
	"new": "var _ *int = new(int)",
}

const absentNote = "// Declaring one of these would change what a kernel means: "

var absentLine = regexp.MustCompile(`(?m)^` + absentNote + `(.*)`)

// absenceGuards returns declarations that stop compiling when the package declares one
// of the names, which are like those in [source.Use.Absent].
//
// For a method, the guard embeds the type beside a struct with a field of that name.
// The field wins over all that the type only promotes, and clashes with a method of its own.
func absenceGuards(use *source.Use, names []string) string {
	slices.Sort(names)
	var guarded []string
	var guards strings.Builder
	for _, name := range slices.Compact(names) {
		typ, member, isMember := strings.Cut(name, ".")
		switch {
		case !use.Lacks(name) || !isMember && builtinGuards[name] == "":
			continue
		case isMember:
			var params []string
			for i := range use.Types.Scope().Lookup(typ).Type().(*types.Named).TypeParams().Len() {
				params = append(params, fmt.Sprint("kernelsT", i))
			}
			if params != nil {
				typ += "[" + strings.Join(params, ", ") + "]"
			}
			fmt.Fprintf(&guards, "\nfunc (*%s) _() {\ntype kernelsRival struct{ %s int }\n_ = struct {\n*%[1]s\nkernelsRival\n}{}.%[2]s\n}\n", typ, member)
		default:
			guards.WriteString("\n" + builtinGuards[name] + "\n")
		}
		guarded = append(guarded, name)
	}
	if guarded == nil {
		return ""
	}
	return "\n" + absentNote + strings.Join(guarded, " ") + "\n" + guards.String()
}
