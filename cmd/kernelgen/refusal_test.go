package main

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/compile"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// wanted matches a comment in testdata that says what must be printed about its line, or
// about the next. " … " stands for any text.
var wanted = regexp.MustCompile(`// want( below)?: (.*)`)

func TestARefusalGivesPlaceConstructAndRemedyAndWritesNothing(t *testing.T) {
	t.Parallel()
	m := newModule(t, "refused")
	before := m.files("")
	wants := map[string][]*regexp.Regexp{} // by top folder
	for name, text := range before {
		for i, line := range strings.Split(text, "\n") {
			if match := wanted.FindStringSubmatch(line); match != nil {
				folder, file, _ := strings.Cut(name, "/")
				place := fmt.Sprintf("%s:%d:", filepath.FromSlash(file), i+1+min(1, len(match[1])))
				message := strings.ReplaceAll(regexp.QuoteMeta(match[2]), " … ", ".*")
				wants[folder] = append(wants[folder], regexp.MustCompile(`^\t?`+regexp.QuoteMeta(place)+`\d+: .*`+message))
			}
		}
	}
	if len(wants) == 0 {
		t.Fatal("the archive wants nothing")
	}
	for folder, patterns := range wants {
		if testing.Short() && path.Base(folder) == "library" {
			continue // it loads much of the standard library
		}
		status, output := m.kernelgen(folder)
		if status != 1 {
			t.Errorf("%s: status %d", folder, status)
		}
		lines := slices.Collect(strings.Lines(output))
		for _, pattern := range patterns {
			if !slices.ContainsFunc(lines, pattern.MatchString) {
				t.Errorf("%s: no line matches %s", folder, pattern)
			}
			lines = slices.DeleteFunc(lines, pattern.MatchString)
		}
		for _, line := range lines {
			t.Errorf("%s: not wanted: %s", folder, line)
		}
	}
	if !maps.Equal(m.files(""), before) {
		t.Errorf("files were written: %v", slices.Sorted(maps.Keys(m.files(source.Prefix))))
	}
}

func TestAFolderThatCannotBeCompiledIsExplained(t *testing.T) {
	t.Parallel()
	m := &module{T: t, dir: t.TempDir()}
	m.write("loose/a.go", "package a\n\n//ecs:rows\nfunc f(x *int) { *x++ }\n")
	m.write("plain/a.go", "package a\n")
	m.write("broken/a.go", m.read("loose/a.go"))
	m.write("broken/go.mod", "modul a\n")
	m.write("own/a.go", m.read("loose/a.go"))
	m.write("own/go.mod", "module a\n")
	m.write("own/kernels_gen.go", "package a // written by hand\n")
	for folder, want := range map[string]string{
		"loose": "run go mod init", "plain": "has no kernels: put the line //ecs:rows", ".": "has no Go files",
		"missing": "missing", "broken": "go.mod:1", "own": "kernels_gen.go was not written by kernelgen",
	} {
		if status, output := m.kernelgen(folder); status != 1 || !strings.HasPrefix(output, "kernelgen: ") || !strings.Contains(output, want) {
			t.Errorf("%s: status %d, and %q, want %q", folder, status, output, want)
		}
	}
	if got := m.files(source.Prefix); len(got) != 1 || !strings.Contains(got["own/kernels_gen.go"], "by hand") {
		t.Errorf("files were written: %v", slices.Collect(maps.Keys(got)))
	}
}

func TestWrongArgumentsGiveStatus2(t *testing.T) {
	for args, want := range map[string]int{"-x": 2, "a b": 2, "a -check": 2, "-h": 0} {
		var out strings.Builder
		if status := run(strings.Fields(args), &out, &out); status != want || !strings.Contains(out.String(), "folder") {
			t.Errorf("%s: status %d, want %d:\n%s", args, status, want, &out)
		}
	}
}

func TestAFaultOfTheCompilerNamesTheKernel(t *testing.T) {
	m := newModule(t, "small")
	pkg, err := source.Load(m.path("sim"))
	m.must(err)
	check := func(stage string) {
		_, err := compile.Package(pkg)
		want := regexp.MustCompile(`^a fault in kernelgen, .* fall at sim.go:\d+:\d+: .*nil pointer.*\(in ` + stage + `/\w+.go:\d+\)`)
		if refusal := (*source.Refusal)(nil); err == nil || errors.As(err, &refusal) || !want.MatchString(err.Error()) {
			t.Errorf("in %s: got %v", stage, err)
		}
	}
	defer func(sets []*compile.Set) { compile.Sets = sets }(compile.Sets)
	compile.Sets = []*compile.Set{{Name: "Broken"}}
	check("compile")
	pkg.Kernels[0].SSA = nil
	check("inline")
}
