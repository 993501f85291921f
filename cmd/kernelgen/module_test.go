package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// A module is a user's module, example.com/m, in a temporary folder. It uses this checkout of the library.
type module struct {
	*testing.T
	dir string
	env []string
}

// newModule makes a module of the files in an archive in testdata.
func newModule(t *testing.T, archive string) *module {
	t.Helper()
	m := &module{T: t, dir: t.TempDir()}
	library, err := filepath.Abs("../..")
	m.must(err)
	checkout := &module{T: t, dir: library}
	_, requirements, _ := strings.Cut(checkout.read("go.mod"), "\n")
	requirements, _, _ = strings.Cut(requirements, "\ntool ")
	m.write("go.mod", "module example.com/m\n"+requirements+"\nrequire "+source.Library+" v0.0.0\nreplace "+source.Library+` => "`+filepath.ToSlash(library)+"\"\n")
	m.write("go.sum", checkout.read("go.sum"))
	text, err := os.ReadFile(filepath.Join("testdata", archive+".txtar"))
	m.must(err)
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(string(text), "\r\n", "\n"))).Files {
		m.write(file.Name, string(file.Data))
	}
	return m
}

func (m *module) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *module) path(name string) string { return filepath.Join(m.dir, name) }

func (m *module) read(name string) string {
	m.Helper()
	text, err := os.ReadFile(m.path(name))
	m.must(err)
	return string(text)
}

func (m *module) write(name, text string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	m.must(os.WriteFile(m.path(name), []byte(text), 0o600))
}

func (m *module) replace(name, old, edited string) {
	m.Helper()
	text := m.read(name)
	if !strings.Contains(text, old) {
		m.Fatalf("%s does not have %q", name, old)
	}
	m.write(name, strings.ReplaceAll(text, old, edited))
}

// files returns the text of each file whose name starts with prefix, by its path in the module.
func (m *module) files(prefix string) map[string]string {
	m.Helper()
	found := map[string]string{}
	m.must(fs.WalkDir(os.DirFS(m.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			found[name] = m.read(name)
		}
		return err
	}))
	return found
}

// kernelgen runs the command on a folder of the module.
func (m *module) kernelgen(folder string, flags ...string) (status int, output string) {
	var out strings.Builder
	status = run(append(flags, m.path(folder)), &out, &out)
	return status, out.String()
}

// generate is kernelgen where it must succeed.
func (m *module) generate(folder string, flags ...string) string {
	m.Helper()
	status, output := m.kernelgen(folder, flags...)
	if status != 0 {
		m.Fatalf("kernelgen %v %s: status %d:\n%s", flags, folder, status, output)
	}
	return output
}

func (m *module) tryGo(args ...string) (string, error) {
	cmd := exec.CommandContext(m.Context(), "go", args...)
	cmd.Dir = m.dir
	cmd.Env = append(cmd.Environ(), m.env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (m *module) goCommand(args ...string) string {
	m.Helper()
	output, err := m.tryGo(args...)
	if err != nil {
		m.Fatalf("%v go %v: %v\n%s", m.env, args, err, output)
	}
	return output
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("builds programs")
	}
}
