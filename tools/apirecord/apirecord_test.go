package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"
)

// internalPackages imports any path as a package with three types.
type internalPackages struct{ t *testing.T }

func (in internalPackages) Import(path string) (*types.Package, error) {
	return compile(in.t, path, "type A struct{ X int }; type B struct{ X int }; type C struct{}"), nil
}

func promisesOf(t *testing.T, source string) []string {
	t.Helper()
	return promises(compile(t, "m/p", source), "m")
}

func compile(t *testing.T, path, source string) *types.Package {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", "package p;"+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := (&types.Config{Importer: internalPackages{t}}).Check(path, fset, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func TestChangesAreClassified(t *testing.T) {
	const same, grown, broken = "", "has grown", "incompatible"
	for _, c := range []struct{ before, after, want string }{
		{"func F(a func(b int)) {}", "func F(x func(y int)) {}; func g() {}", same},
		{"type T struct{ a int }", "type T struct{ b string }", same},
		{"type T struct{ A int }", "type T struct{ A, B int }; func F() {}", grown},
		{"type I interface{ m() }", "type I interface{ m(); N() }", grown},
		{`import x "m/internal/a"; type T = x.A`, `import x "m/internal/b"; type T = x.B`, same},
		{`import x "m/internal/a"; type T = x.A`, "type T struct{ X int }", same},
		{`import x "m/internal/a"; type O func(*x.A)`, `import x "m/internal/b"; type O func(*x.A)`, same},
		{`import x "m/internal/a"; type T = x.A`, `import x "m/internal/a"; type T = x.C`, broken},
		{"func F() {}", "", broken},
		{"func F(...int) {}", "func F([]int) {}", broken},
		{"func F() int { return 0 }", "func F() uint { return 0 }", broken},
		{"func F[T any]() {}", "func F[T comparable]() {}", broken},
		{"const C = 1", "const C = 2", broken},
		{"var V map[int][2]*int", "var V map[int][3]*int", broken},
		{"type T int", "type T uint", broken},
		{"type T struct{ a int }", "type T struct{ a []int }", broken},
		{"type T[E any] struct{}; func (T[E]) M(E) {}", "type T[E any] struct{}; func (*T[E]) M(E) {}", broken},
		{"type T struct{ *u }; type u struct{ *T; A int }", "type T struct{ *u }; type u struct{ *T }", broken},
		{"type T struct{ u }; type u int; func (u) M() {}", "type T struct{ u }; type u int", broken},
		{"type T = u; type u int; func (u) M() {}", "type T = u; type u int", broken},
		{"func F() (_ *u) { return }; type u struct{ A int }", "func F() (_ *u) { return }; type u struct{}", broken},
		{"type I interface{ M() }", "type I interface{ M(); N() }", broken},
		{"type I interface{ M() }", "type I interface{ M(); n() }", broken},
		{"type I interface{ ~int | ~uint }", "type I interface{ ~int }", broken},
		{"type I interface{ m() }; type T int; func (*T) m() {}", "type I interface{ m() }; type T int", broken},
	} {
		file := filepath.Join(t.TempDir(), "api.txt")
		if err := compare(file, promisesOf(t, c.before), true, false); err != nil {
			t.Fatal(err)
		}
		after := promisesOf(t, c.after)
		err := compare(file, after, false, false)
		if (err == nil) != (c.want == same) || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s -> %s: got %v, want %q", c.before, c.after, err, c.want)
		}
		if err := compare(file, after, true, false); (err != nil) != (c.want == broken) {
			t.Errorf("%s -> %s: recording gave %v", c.before, c.after, err)
		}
		if err := compare(file, after, true, true); err != nil {
			t.Fatal(err)
		}
		if err := compare(file, after, false, false); err != nil {
			t.Errorf("%s -> %s: after recording the break: %v", c.before, c.after, err)
		}
	}
}

func TestAMissingRecordFails(t *testing.T) {
	if compare(filepath.Join(t.TempDir(), "api.txt"), nil, false, false) == nil {
		t.Error("no error")
	}
}
