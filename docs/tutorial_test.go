package docs

import (
	"bufio"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// After a change to the tutorial's code, or to what it prints, this rewrites the pages:
//
//	go test ./docs -run Lessons -refresh
var refresh = flag.Bool("refresh", false, "rewrite the files and the output that the README and the tutorial show")

// lessons are the pages that show whole programs, with the folder in which each has its code.
var lessons = map[string]string{"README.md": "examples/hello", "docs/tutorial.md": "examples/tutorial"}

var (
	shownFile = regexp.MustCompile("(?s)ut this in `([^`]+)`[^\n]*\n\n```go\n(.*?)```")
	shownRun  = regexp.MustCompile("(?m)^\\$ (.*go run .*)\n((?:[^$`].*\n)*)")
	varying   = regexp.MustCompile(`(took |127\.0\.0\.1:).*`)
)

// asReader gives code the import paths that it has in the module of the tutorial's reader.
func asReader(code string) string {
	return strings.ReplaceAll(code, "github.com/colonnade-ecs/colonnade/examples/tutorial/", "example.com/sim/")
}

// expect checks the second group of each match in a page against what want makes of the first.
func expect(t *testing.T, page string, pattern *regexp.Regexp, want func(string) string) {
	t.Helper()
	before := files(t, ".md")[page]
	if !pattern.MatchString(before) {
		t.Fatalf("nothing in %s matches %s", page, pattern)
	}
	after := pattern.ReplaceAllStringFunc(before, func(match string) string {
		at := pattern.FindStringSubmatchIndex(match)
		subject, shown := match[at[2]:at[3]], match[at[4]:at[5]]
		text := want(subject)
		if text != shown && !*refresh {
			t.Errorf("%s: for %s it shows\n%s\nand should show\n%s\nrun go test ./docs -run Lessons -refresh", page, subject, shown, text)
		}
		return match[:at[4]] + text + match[at[5]:]
	})
	if *refresh {
		if err := os.WriteFile(filepath.Join("..", page), []byte(after), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLessonsShowEveryFileWhole(t *testing.T) {
	unshown := files(t, ".go")
	for page, folder := range lessons {
		expect(t, page, shownFile, func(name string) string {
			code := unshown[path.Join(folder, name)]
			delete(unshown, path.Join(folder, name))
			if _, rest, ok := strings.Cut(code, "\npackage main\n"); ok {
				code = "package main\n" + rest // the page takes the place of the program's comment
			}
			return asReader(code)
		})
		for name := range unshown {
			if strings.HasPrefix(name, folder+"/") && !strings.HasSuffix(name, "_test.go") && !strings.Contains(name, "kernels_gen") {
				t.Errorf("%s does not show %s", page, name)
			}
		}
	}
}

// onlyDish is an importer that knows the tutorial's package and no other.
type onlyDish struct{ dish *types.Package }

func (i *onlyDish) Import(path string) (*types.Package, error) {
	if path != "example.com/sim/internal/dish" {
		return nil, os.ErrNotExist
	}
	return i.dish, nil
}

// In the repository every stage sees the whole of package dish. The reader has only what has been shown.
func TestTutorialStagesUseNothingFromLaterOnes(t *testing.T) {
	positions, importer := token.NewFileSet(), new(onlyDish)
	parse := func(name, code string) *ast.File {
		file, err := parser.ParseFile(positions, name, code, 0)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	checker := types.Config{Importer: importer, Error: func(err error) {
		if strings.Contains(err.Error(), "undefined: ") { // the other errors come from the missing imports
			t.Error(err)
		}
	}}
	var dish []*ast.File
	for _, shown := range shownFile.FindAllStringSubmatch(files(t, ".md")["docs/tutorial.md"], -1) {
		file := parse(shown[1], shown[2])
		if file.Name.Name == "main" {
			importer.dish, _ = checker.Check("dish", positions, dish, nil)
			_, _ = checker.Check("main", positions, []*ast.File{file}, nil)
			continue
		}
		dish = append(dish, file)
		if strings.Contains(shown[2], "//go:generate") {
			dish = append(dish, parse("generated", "package dish; var swimRows, lookPairs func()"))
		}
	}
	if importer.dish == nil {
		t.Error("the tutorial shows no program")
	}
}

func TestLessonsShowWhatTheirProgramsPrint(t *testing.T) {
	if testing.Short() || testing.CoverMode() != "" || runtime.GOARCH == "wasm" {
		t.Skip("builds and runs programs")
	}
	programs := t.TempDir()
	build := exec.Command("go", "build", "-ldflags=-s", "-buildvcs=false", "-o", programs)
	for folder := range maps.Values(lessons) {
		build.Args = append(build.Args, "../"+folder+"/...")
	}
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for page, folder := range lessons {
		expect(t, page, shownRun, func(line string) string {
			words := strings.Fields(line) // variables, go run, a folder, arguments
			at := slices.Index(words, "go")
			name := path.Base(path.Join(folder, words[at+2]))
			cmd := exec.CommandContext(t.Context(), filepath.Join(programs, name), words[at+3:]...)
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), words[:at]...)
			run := printed
			if strings.HasSuffix(name, "inspector") {
				run = announced
			}
			return varying.ReplaceAllString(filepath.ToSlash(run(t, cmd)), "$1…")
		})
	}
}

// printed runs a program to its end, and returns its output.
func printed(t *testing.T, cmd *exec.Cmd) string {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return string(out)
}

// announced returns the line in which a program names its inspector, which must show a paused dish.
func announced(t *testing.T, cmd *exec.Cmd) string {
	ok := func(err error) {
		if t.Helper(); err != nil {
			t.Fatalf("%s: %v", cmd, err)
		}
	}
	out, err := cmd.StdoutPipe()
	ok(err)
	ok(cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	line, err := bufio.NewReader(out).ReadString('\n')
	ok(err)
	reply, err := http.Get(strings.TrimSpace(strings.TrimPrefix(line, "open ")) + "api/status")
	ok(err)
	defer reply.Body.Close()
	var got struct {
		Status struct {
			Entities int
			Paused   bool
		}
	}
	ok(json.NewDecoder(reply.Body).Decode(&got))
	if !got.Status.Paused || got.Status.Entities != 10*60*60 {
		t.Errorf("the inspector has %+v", got.Status)
	}
	return line
}
