// Package output makes the text of the generated files.
package output

import (
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/compile"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/portable"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// The generated files.
const (
	mainFile  = source.Prefix + ".go"
	simdFile  = source.Prefix + "_simd.go"
	plainFile = source.Prefix + "_nosimd.go"
)

func assemblyFile(arch string) string { return source.Prefix + "_" + arch + ".s" }

var arches = []string{"amd64", "arm64"}

// Files returns the text that each file should have, by its path. A file that should
// not exist has none.
func Files(pkg *source.Package, kernels []*compile.Kernel) (map[string][]byte, error) {
	w := &writer{pkg: pkg, kernels: kernels, files: map[string][]byte{}}
	if err := w.shareSource(); err != nil {
		return nil, err
	}
	for _, name := range []string{mainFile, simdFile, plainFile, assemblyFile(arches[0]), assemblyFile(arches[1])} {
		w.files[filepath.Join(pkg.Dir, name)] = nil
	}
	if len(kernels) == 0 {
		return w.files, nil
	}
	if err := w.checkNames(); err != nil {
		return nil, err
	}
	for _, arch := range arches {
		w.files[filepath.Join(pkg.Dir, assemblyFile(arch))] = []byte(w.assembly(arch))
	}
	main, err := w.main()
	if err != nil {
		return nil, err
	}
	for name, text := range map[string]string{mainFile: main, simdFile: w.declarations(true), plainFile: w.declarations(false)} {
		if err := w.addGo(filepath.Join(pkg.Dir, name), text); err != nil {
			return nil, err
		}
	}
	return w.files, nil
}

type writer struct {
	pkg     *source.Package
	kernels []*compile.Kernel
	files   map[string][]byte
}

// ownLine is replaced by a directive that gives the file its own line numbers back.
const ownLine = "//line " + mainFile + ":1"

func (w *writer) addGo(path, text string) error {
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return fmt.Errorf("a fault in kernelgen: %s would not be valid Go: %w", filepath.Base(path), err)
	}
	if before, after, found := strings.Cut(string(formatted), ownLine+"\n"); found {
		formatted = fmt.Appendf(nil, "%s//line %s:%d\n%s", before, mainFile, strings.Count(before, "\n")+2, after)
	}
	w.files[path] = formatted
	return nil
}

// head returns the start of a Go file.
func head(constraint, name string, file *portable.File) string {
	if constraint != "" {
		constraint = "//go:build " + constraint + "\n\n"
	}
	imports := file.Imports()
	if !strings.Contains(imports, `"`) {
		imports = ""
	}
	return fmt.Sprintf("%s\n\n%spackage %s\n\n%s\n", source.Banner, constraint, name, imports)
}

// comment returns the line of source at pos, to stand beside the code made from it.
func (w *writer) comment(pos token.Pos) string {
	place, code := w.pkg.Line(pos)
	if place == "" {
		return ""
	}
	return place + ": " + code
}

// ownName matches the names that generated code has for itself.
var ownName = regexp.MustCompile(`^kernels(Source|SharedSource|SIMD|AVX512|Start|Wide|Check\w+|U?[Ii]nt\d+|Layout\d+|_m(in|ax)_\w+)$`)

// checkNames refuses a package that has a name which generated code needs.
func (w *writer) checkNames() error {
	scope := w.pkg.Types.Scope()
	needed := map[string]bool{}
	for _, k := range w.kernels {
		if ownName.MatchString(k.Hidden("SIMD")) {
			return w.pkg.Refuse(k.Func.Pos(), "generated code needs the name "+k.Hidden("SIMD"), "rename this kernel")
		}
		if needed[k.Hidden("SIMD")] {
			return w.pkg.Refuse(k.Func.Pos(), "another kernel's name differs from "+k.Func.Name()+" only in the case of its first letter", "rename one")
		}
		needed[k.Name()], needed[k.Hidden("Portable")], needed[k.Hidden("SIMD")] = true, true, true
		for _, set := range compile.Sets {
			needed[k.Hidden(set.Name)], needed[k.Hidden(set.Name+compile.WovenSuffix)] = true, true
		}
	}
	for _, name := range []string{"len", "cap", "make", "panic", "true", "false", "nil"} {
		needed[name] = true
	}
	for _, name := range scope.Names() {
		builtin := types.Universe.Lookup(name)
		if _, isType := builtin.(*types.TypeName); needed[name] || ownName.MatchString(name) || isType && name != "any" && name != "error" && name != "comparable" {
			return w.pkg.Refuse(scope.Lookup(name).Pos(), "generated code needs the name "+name, "rename this")
		}
	}
	return nil
}
