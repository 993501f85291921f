package main

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// mustAgree runs the program in small.txtar, and checks that the generated code does what the source says.
func (m *module) mustAgree() {
	m.Helper()
	if results := strings.Fields(m.goCommand("run", ".")); len(results) < 2 || results[len(results)-2] != results[len(results)-1] {
		m.Fatalf("the generated code and the plain function give %v", results)
	}
}

// mustStop checks that a go command fails with the remedy, and with the given cause.
func (m *module) mustStop(cause string, args ...string) {
	m.Helper()
	if output, err := m.tryGo(args...); err == nil || !strings.Contains(output, "run go generate") || !strings.Contains(output, cause) {
		m.Errorf("go %v does not stop for %q, with a remedy: %v\n%s", args, cause, err, output)
	}
}

func TestAnEditStopsTheProgramUntilItIsGeneratedAgain(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	original := newModule(t, "small")
	original.generate("sim")
	replace := func(name, old, edited string) func(*module) {
		return func(m *module) { m.replace(name, old, edited) }
	}
	add := func(folder, text string) func(*module) {
		return func(m *module) { m.write(folder+"/new.go", "package "+folder+"\n"+text) }
	}
	for _, c := range []struct {
		name, cause string
		edit        func(*module)
		regenerate  bool // it takes time, so only where the old files could get in the way
	}{
		{"kernel", "fall in example.com/m/sim has changed", replace("sim/sim.go", "b.Y -=", "b.Y +="), true},
		{"constant", "gravity in", replace("sim/sim.go", "= 2", "= 3"), false},
		{"length behind a pointer", "trailLength in", replace("sim/body.go", "Length = 5", "Length = 6"), false},
		{"kernel in a copy of the package", "fall differs between example.com/m/sim and a copy", func(m *module) {
			m.must(os.CopyFS(m.path("variant"), os.DirFS(m.path("sim"))))
			m.replace("variant/sim.go", "b.Y -=", "b.Y +=")
			m.write("new.go", `package main; import _ "example.com/m/variant"`)
		}, false},
		{"package of which there is a copy", "Push differs between example.com/m/vec and a copy", func(m *module) {
			m.must(os.CopyFS(m.path("old"), os.DirFS(m.path("vec"))))
			m.replace("vec/vec.go", "v.Y+by.Y", "v.Y-by.Y")
			m.write("new.go", `package main; import _ "example.com/m/old"`)
		}, false},
		{"callee in another file", "drag in", replace("sim/body.go", "x / 2", "x / 4"), false},
		{"method in another package", "Push in example.com/m/vec", replace("vec/vec.go", "v.Y+by.Y", "v.Y-by.Y"), false},
		{"method called through a type parameter", "Size in", replace("vec/vec.go", "float32 { return 1 }", "float32 { return 2 }"), false},
		{"layout", "kernels_gen.go is out of date", replace("sim/body.go", "Name string", "Name, Alias string"), false},
		{"names of fields", "kernels_gen.go is out of date", replace("vec/vec.go", "X, Y float32", "Y, X float32"), false},
		{"renamed file", "body.go", func(m *module) { m.must(os.Rename(m.path("sim/body.go"), m.path("sim/types.go"))) }, true},
		{"renamed file in another package", "vec.go", func(m *module) { m.must(os.Rename(m.path("vec/vec.go"), m.path("vec/v.go"))) }, true},
		{"deleted generated file", "in example.com/m/vec", func(m *module) { m.must(os.Remove(m.path("vec/kernels_gen_source.go"))) }, false},
		{"file taken out of the build", "Body in", func(m *module) {
			m.write("sim/new.go", strings.ReplaceAll(m.read("sim/body.go"), "x / 2", "x / 4"))
			m.replace("sim/body.go", "package", "//go:build ignore\n\npackage")
		}, false},
		{"new method", "Push", add("sim", `import "example.com/m/vec"; func (*Body) Push(vec.V) {}`), true},
		{"new method of an embedded type", "Push", add("vec", "func (*Point) Push(V) {}"), true},
		{"new method of a generic neighbour", "Size", add("sim", "func (Tag[T]) Size() float32 { return 5 }"), false},
		{"new min", "min", add("sim", "func min[T any](a, b T) T { return b }"), true},
		{"new max in another package", "max", add("vec", "func max(a, b float32) float32 { return b }"), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := &module{T: t, dir: t.TempDir()}
			m.must(os.CopyFS(m.dir, os.DirFS(original.dir)))
			c.edit(m)
			if m.mustStop(c.cause, "run", "."); c.regenerate {
				m.generate("sim")
				m.mustAgree()
			}
		})
	}
}

func TestAnEditToCommentsOrUnrelatedCodeStopsNothing(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	m := newModule(t, "small")
	m.generate("sim")
	m.replace("sim/sim.go", "// Down, and", "// Gravity,\n\n// and")
	m.replace("sim/sim.go", "unrelated = 7", "unrelated = 8\nanother = 9")
	m.replace("sim/sim.go", "Body, 40", "Body, 50")
	m.replace("sim/body.go", "{ return x / 2 }", "{\n// Half.\nreturn x/2\n}\n\nfunc (Body) String() string { return `` }")
	m.replace("sim/body.go", "Text string", "Text, Author string")
	m.replace("vec/vec.go", "int { return 1 }", "int { return 2 }")
	m.replace("vec/vec.go", "\n", "\r\n")
	m.mustAgree()
}

// splitOffVec makes the package vec of small.txtar a module, example.com/vec, and returns its go.mod.
func (m *module) splitOffVec() string {
	const text = "module example.com/vec\n\ngo 1.26\n"
	m.write("vec/go.mod", text)
	m.replace("sim/sim.go", "example.com/m/vec", "example.com/vec")
	m.replace("sim/body.go", "example.com/m/vec", "example.com/vec")
	return text
}

func TestAnEditInAReplacedOrWorkspaceModuleStopsTheProgram(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, join := range map[string]func(*module){
		"replaced": func(m *module) {
			m.goCommand("mod", "edit", "-require=example.com/vec@v1.0.0", "-replace=example.com/vec=./vec")
		},
		"workspace": func(m *module) { m.goCommand("work", "init", ".", "./vec") },
	} {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, "small")
			m.splitOffVec()
			join(m)
			m.generate("sim")
			m.mustAgree()
			m.replace("vec/vec.go", "v.Y+by.Y", "v.Y-by.Y")
			m.mustStop("Push in example.com/vec", "run", ".")
		})
	}
}

func TestAnotherReleaseOfAModuleStopsTheProgramAndItsTests(t *testing.T) {
	skipIfShort(t)
	m := newModule(t, "small")
	m.write("sim/sim_test.go", "package sim\n\nimport \"testing\"\n\nfunc TestRun(*testing.T) { Run() }\n")
	goMod := m.splitOffVec()
	for _, version := range []string{"v1.0.0", "v1.1.0"} {
		var archive strings.Builder
		zipped := zip.NewWriter(&archive)
		for _, name := range []string{"go.mod", "vec.go"} {
			w, err := zipped.Create("example.com/vec@" + version + "/" + name)
			m.must(err)
			_, err = w.Write([]byte(m.read("vec/" + name)))
			m.must(err)
		}
		m.must(zipped.Close())
		for ending, text := range map[string]string{".zip": archive.String(), ".mod": goMod, ".info": `{"Version":"` + version + `"}`} {
			m.write("proxy/example.com/vec/@v/"+version+ending, text)
		}
		m.replace("vec/vec.go", "v.Y+by.Y", "v.Y+by.Y+1")
	}
	// The releases go to a module cache of their own, which the usual one serves as a proxy.
	url := func(dir string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") }
	t.Setenv("GOPROXY", url(m.path("proxy"))+","+url(strings.TrimSpace(m.goCommand("env", "GOMODCACHE")))+"/cache/download")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -mod=mod -modcacherw")

	m.goCommand("mod", "edit", "-require=example.com/vec@v1.0.0")
	m.generate("sim")
	m.mustAgree()
	m.goCommand("mod", "edit", "-require=example.com/vec@v1.1.0")
	m.mustStop("example.com/vec is now at v1.1.0, not v1.0.0", "run", ".")
	m.mustStop("v1.0.0", "test", "./sim")
}
