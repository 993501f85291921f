package source

import (
	"fmt"
	"go/token"
	"path/filepath"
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

// Place returns pos as editors read it. A file in or under the package's folder
// is named from there.
func (p *Package) Place(pos token.Pos) string {
	at := p.Fset.Position(pos)
	if short, err := filepath.Rel(p.Dir, at.Filename); err == nil && filepath.IsLocal(short) {
		at.Filename = short
	}
	return fmt.Sprintf("%s:%d:%d", at.Filename, at.Line, at.Column)
}
