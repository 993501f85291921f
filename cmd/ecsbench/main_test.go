package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// scratch holds the built program.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "ecsbench"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "ecsbench.exe")
	if out, err := exec.Command("go", "build", "-o", path, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

// A desk is an empty directory in which to run the built program.
type desk struct {
	*testing.T
	dir, program string
}

func newDesk(t *testing.T) desk {
	t.Helper()
	if testing.Short() {
		t.Skip("builds and runs the program")
	}
	program, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return desk{t, t.TempDir(), program}
}

func (d desk) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), d.program, strings.Fields(line)...)
	cmd.Dir = d.dir
	return cmd
}

// run runs a command line, and fails the test unless it ends with the given status.
func (d desk) run(status int, line string) (stdout, stderr string) {
	d.Helper()
	var out, errs bytes.Buffer
	cmd := d.command(line)
	cmd.Stdout, cmd.Stderr = &out, &errs
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != status {
		d.Fatalf("ecsbench %s: %v, want status %d\n%s%s", line, err, status, &out, &errs)
	}
	return out.String(), errs.String()
}

// ok runs a command line that must succeed with nothing on standard error.
func (d desk) ok(line string) string {
	d.Helper()
	stdout, stderr := d.run(0, line)
	if stderr != "" || strings.Contains(stdout, "\x1b") {
		d.Errorf("ecsbench %s wrote colour or errors to a pipe:\n%s%s", line, stdout, stderr)
	}
	return stdout
}

// goTool runs a tool of the Go distribution or of tools/go.mod.
func (d desk) goTool(args ...string) string {
	d.Helper()
	cmd := exec.CommandContext(d.Context(), "go", append([]string{"tool"}, args...)...)
	cmd.Dir = filepath.Join("..", "..")
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.Fatalf("go tool %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (d desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d desk) write(name, text string) {
	d.Helper()
	if err := os.WriteFile(d.path(name), []byte(text), 0o600); err != nil {
		d.Fatal(err)
	}
}

func (d desk) read(name string) string {
	d.Helper()
	data, err := os.ReadFile(d.path(name))
	if err != nil {
		d.Fatal(err)
	}
	return string(data)
}

func (d desk) contains(text string, wants ...string) {
	d.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			d.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}
