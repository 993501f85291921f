package source

import (
	"fmt"
	"go/scanner"
	"go/token"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// A Refusal says why a kernel cannot be compiled, and what to do about it.
type Refusal struct {
	Place, Problem, Remedy string
	// Notes name the calls that led from the kernel to Place.
	Notes []string
}

func (r *Refusal) Error() string {
	return strings.Join(append([]string{r.Place + ": " + r.Problem + ": " + r.Remedy}, r.Notes...), "\n\t")
}

// Refuse returns a refusal of the code at pos.
func (p *Package) Refuse(pos token.Pos, problem, remedy string) *Refusal {
	return &Refusal{Place: p.Place(pos), Problem: problem, Remedy: remedy}
}

func (p *Package) refuseSyntax(problem *scanner.Error) *Refusal {
	place := p.place(problem.Pos)
	if strings.HasPrefix(filepath.Base(problem.Pos.Filename), Prefix) {
		return &Refusal{Place: place, Problem: problem.Msg, Remedy: "delete this file if it is what is left of a generated one"}
	}
	return &Refusal{Place: place, Problem: problem.Msg, Remedy: "mend the syntax first"}
}

// Fault turns a panic into an error that blames the compiler, and says what it was
// working on. Defer it.
func Fault(what string, err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("a fault in kernelgen, not in your code, while compiling %s: %v (in %s): please report it, with the kernel", what, problem, panicSite())
	}
}

// panicSite returns the innermost place outside the runtime that a panic came from.
func panicSite() (site string) {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	// A panic that was recovered and raised again is on the stack twice, the first one deeper.
	for inRuntime, more := false, true; more; {
		var frame runtime.Frame
		switch frame, more = frames.Next(); {
		case frame.Function == "runtime.gopanic":
			inRuntime = true
		case inRuntime && !strings.HasPrefix(frame.Function, "runtime."):
			site, inRuntime = fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line), false
		}
	}
	return site
}

// Place returns pos as editors read it. A file in or under the package's folder
// is named from there.
func (p *Package) Place(pos token.Pos) string { return p.place(p.Fset.Position(pos)) }

func (p *Package) place(at token.Position) string {
	if short, err := filepath.Rel(p.Dir, at.Filename); err == nil && filepath.IsLocal(short) {
		at.Filename = short
	}
	return fmt.Sprintf("%s:%d:%d", at.Filename, at.Line, at.Column)
}
