package source

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/types"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

const rowsDirective, pairsDirective = "//ecs:rows", "//ecs:pairs"

// A Kernel is a function with a directive above it.
type Kernel struct {
	Func *types.Func
	SSA  *ssa.Function
	// Position is set for a law, which is marked //ecs:pairs. It has the path to each
	// coordinate in the bundle, with an index for each array.
	Position [][]flow.Step
	Float    num.Type // of a coordinate
	decl     *ast.FuncDecl
}

// IsLaw reports whether the kernel is marked //ecs:pairs.
func (k *Kernel) IsLaw() bool { return k.isMarked(pairsDirective) }

func (k *Kernel) isMarked(directive string) bool {
	return slices.ContainsFunc(k.decl.Doc.List, func(c *ast.Comment) bool { return strings.TrimSpace(c.Text) == directive })
}

// Name returns the name of the generated function that users call.
func (k *Kernel) Name() string {
	if k.IsLaw() {
		return k.Func.Name() + "Pairs"
	}
	return k.Func.Name() + "Rows"
}

// Selects reports whether the kernel returns a bool for each row.
func (k *Kernel) Selects() bool { return k.Func.Signature().Results().Len() > 0 }

// nearDirective matches a directive, and a comment that was meant as one.
var nearDirective = regexp.MustCompile(`^//ecs:|(?i)^/[/*]\s*ecs\s*:\s*(rows?|pairs?)\s*(\*/)?$`)

func isDirective(c *ast.Comment) bool {
	text := strings.TrimSpace(c.Text)
	return text == rowsDirective || text == pairsDirective
}

func isKernel(decl ast.Decl) bool {
	f, ok := decl.(*ast.FuncDecl)
	return ok && f.Doc != nil && slices.ContainsFunc(f.Doc.List, isDirective)
}

// checkDirectives reports whether file has a directive. It refuses one that would
// otherwise do nothing, in silence.
func (p *Package) checkDirectives(name string, file *ast.File) (found bool, err error) {
	attached := map[*ast.CommentGroup]bool{}
	for _, decl := range file.Decls {
		if isKernel(decl) {
			attached[decl.(*ast.FuncDecl).Doc] = true
		}
	}
	var problems []error
	for _, group := range file.Comments {
		for _, c := range group.List {
			if !nearDirective.MatchString(c.Text) {
				continue
			}
			found = true
			refuse := func(problem, remedy string) { problems = append(problems, p.Refuse(c.Pos(), problem, remedy)) }
			switch {
			case !isDirective(c):
				refuse(fmt.Sprintf("%q is not a directive", c.Text), "write "+rowsDirective+" or "+pairsDirective+", with no spaces, alone on its line")
			case !attached[group]:
				refuse(strings.TrimSpace(c.Text)+" marks no function", "put it right above a function declared at the top level, with no blank line between")
			case strings.HasSuffix(name, "_test.go"):
				refuse("a kernel cannot be in a test file", "move it to a file whose name does not end in _test.go")
			case isConditional(name, file):
				refuse("a kernel cannot be in a file that only some builds include", "move it to a file with no build constraint")
			}
		}
	}
	return found, errors.Join(problems...)
}

// isConditional reports whether a file's name or a go:build line keeps it out of some builds.
func isConditional(name string, file *ast.File) bool {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if c.Pos() < file.Package && constraint.IsGoBuild(c.Text) && !onlyNeedsGoVersion.MatchString(c.Text) {
				return true
			}
		}
	}
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	matches, _ := nowhere.MatchFile(filepath.Split(name)) // the stand-in text cannot fail to parse
	return !matches
}

var onlyNeedsGoVersion = regexp.MustCompile(`^//go:build go1\.\d+\s*$`)

func (p *Package) findKernels() error {
	var problems []error
	for _, file := range p.root.Syntax {
		for _, decl := range file.Decls {
			if !isKernel(decl) {
				continue
			}
			f := decl.(*ast.FuncDecl)
			object, _ := p.root.TypesInfo.Defs[f.Name].(*types.Func)
			switch {
			case f.Recv != nil:
				problems = append(problems, p.Refuse(f.Name.Pos(), "a method cannot be a kernel", "mark a function that calls it"))
			case f.Type.TypeParams != nil:
				problems = append(problems, p.Refuse(f.Name.Pos(), "a generic function cannot be a kernel", "mark a function that calls it with the types that you need"))
			case f.Body == nil || object == nil || p.Types.Scope().Lookup(f.Name.Name) != object:
				problems = append(problems, p.Refuse(f.Name.Pos(), f.Name.Name+" cannot be a kernel", "give it a body, and a name of its own"))
			default:
				p.Kernels = append(p.Kernels, &Kernel{Func: object, decl: f})
			}
		}
	}
	return errors.Join(problems...)
}

func (p *Package) checkSignatures() error {
	var problems []error
	for _, k := range p.Kernels {
		problems = append(problems, p.checkSignature(k))
	}
	return errors.Join(problems...)
}

func (p *Package) checkSignature(k *Kernel) error {
	signature, name := k.Func.Signature(), k.Func.Name()
	if k.IsLaw() {
		if k.isMarked(rowsDirective) {
			return p.Refuse(k.Func.Pos(), name+" has both "+rowsDirective+" and "+pairsDirective, "keep one")
		}
		if err := p.checkLaw(k); err != nil {
			return err
		}
	}
	if results := signature.Results(); results.Len() > 1 || results.Len() == 1 && num.Of(results.At(0).Type()) != num.Bool {
		return p.Refuse(k.decl.Type.Results.Pos(), name+" returns something other than one bool",
			"store the result through a pointer parameter, or return a bool to select rows")
	}
	if signature.Variadic() {
		return p.Refuse(k.Func.Pos(), name+" is variadic", "take a slice instead")
	}
	hasRows := false
	for param := range signature.Params().Variables() {
		switch typ := param.Type().Underlying().(type) {
		case *types.Pointer:
			hasRows = true
			if row, ok := typ.Elem().(*types.Named); ok && !row.Obj().Exported() && row.Obj().Pkg() != nil && row.Obj().Pkg() != p.Types {
				return p.Refuse(param.Pos(), fmt.Sprintf("parameter %s points to %s, which this package cannot name", param.Name(), p.TypeName(row)),
					"export that type, or put the kernel in its package")
			}
		case *types.Slice, *types.Struct, *types.Array:
		default:
			if num.Of(param.Type()) == num.None {
				return p.Refuse(param.Pos(), fmt.Sprintf("parameter %s has type %s, which a kernel cannot take", param.Name(), p.TypeName(param.Type())),
					"pass a pointer for each row, numbers or structs for all rows, and slices as tables")
			}
		}
	}
	if !hasRows {
		return p.Refuse(k.Func.Pos(), name+" has no pointer parameter, so it has no rows", "take each component as a pointer, as in p *Position")
	}
	return nil
}

// TypeName returns t as a message should show it.
func (p *Package) TypeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == p.Types {
			return ""
		}
		return pkg.Name()
	})
}
