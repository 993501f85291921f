package study

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

type toyParameters struct {
	Agents int     `column:"agents" help:"size of the population"`
	Beta   float64 `column:"beta"`
	Label  string  `column:"label"`
}

type toyResults struct {
	Size  float64 `column:"size"`
	Small float32 `column:"small"`
	Count uint64  `column:"count"`
	Won   bool    `column:"won"`
	Note  string  `column:"note"`
}

// toyRun has results of every kind, awkward ones among them. The golden folder holds its results.
func toyRun(p toyParameters, seed uint64) (toyResults, error) {
	r := rand.NewPCG(seed, 0)
	size := float64(r.Uint64()>>11) / (1 << 53) * p.Beta
	notes := []string{"=1+1", "a \"quoted\", word", "two\nlines\tand a \\n", "'tis", "naïve", "-"}
	switch p.Label {
	case "fail":
		return toyResults{}, errors.New("=no good,\nat all")
	case "nan":
		size = math.NaN()
	}
	return toyResults{size, float32(size), r.Uint64() >> 1, seed%2 == 0, notes[seed%6]}, nil
}

// A toy is a study that counts its runs, and has a folder.
type toy struct {
	Study[toyParameters, toyResults]
	t    *testing.T
	dir  string
	runs atomic.Int64 // in the last command

	before func(p toyParameters, seed uint64) error // called in each run, if it is set
}

var toyDefaults = toyParameters{Agents: 10, Beta: 0.5, Label: "plain"}

func newToy(t *testing.T) *toy {
	y := &toy{t: t, dir: filepath.Join(t.TempDir(), "out")}
	y.Defaults = toyDefaults
	y.Run = func(p toyParameters, seed uint64) (toyResults, error) {
		y.runs.Add(1)
		if y.before != nil {
			if err := y.before(p, seed); err != nil {
				return toyResults{}, err
			}
		}
		return toyRun(p, seed)
	}
	return y
}

// do carries out a command, whose words are those of line and then more. It must have the given
// status, and do so many runs unless that is -1. do returns all that the command printed.
func (y *toy) do(status, runs int, line string, more ...string) string {
	y.t.Helper()
	return y.doWith(y.t.Context(), status, runs, line, more...)
}

func (y *toy) doWith(ctx context.Context, status, runs int, line string, more ...string) string {
	y.t.Helper()
	var stdout, stderr strings.Builder
	y.runs.Store(0)
	got := y.Command(ctx, append(append([]string{"-out", y.dir}, strings.Fields(line)...), more...), &stdout, &stderr)
	printed := stdout.String() + stderr.String()
	if got != status || runs >= 0 && y.runs.Load() != int64(runs) {
		y.t.Fatalf("%s %q: status %d after %d runs, want %d after %d:\n%s", line, more, got, y.runs.Load(), status, runs, printed)
	}
	return printed
}

func (y *toy) file(name string) string {
	y.t.Helper()
	data, err := os.ReadFile(filepath.Join(y.dir, name))
	must(y.t, err)
	return string(data)
}

func (y *toy) lacks(name string) {
	y.t.Helper()
	if _, err := os.Stat(filepath.Join(y.dir, name)); !errors.Is(err, fs.ErrNotExist) {
		y.t.Errorf("%s is in the folder (%v)", name, err)
	}
}

// table returns the rows of a CSV file below its header, each by the names of its columns.
func (y *toy) table(name string) (rows []map[string]string) {
	y.t.Helper()
	lines, err := csv.NewReader(strings.NewReader(y.file(name))).ReadAll()
	must(y.t, err)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range line {
			row[lines[0][i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

func (y *toy) logs() []string {
	paths, _ := filepath.Glob(filepath.Join(y.dir, "runs", "*.log"))
	return paths
}

// contents returns every file in the folder, by path.
func (y *toy) contents() map[string]string {
	files := map[string]string{}
	must(y.t, fs.WalkDir(os.DirFS(y.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = y.file(name)
		}
		return err
	}))
	return files
}

// refuses fails the test unless a command is refused with a message that has want, and changes no file.
func (y *toy) refuses(want, line string, more ...string) {
	y.t.Helper()
	before := y.contents()
	mentions(y.t, y.do(2, 0, line, more...), want)
	if !maps.Equal(before, y.contents()) {
		y.t.Errorf("%s: the refused command changed the folder", line)
	}
}

// grid is a study of 24 runs.
const grid = "-agents 1,2,3 -beta 0.25,0.5 -replicates 4 -seed 7 "

// matches fails the test unless y's tables are those of line, done in one go on one worker.
func (y *toy) matches(line string) {
	y.t.Helper()
	plain := newToy(y.t)
	plain.do(0, -1, line+" -workers 1 -shard 0/1")
	for _, name := range []string{"results.csv", "summary.csv"} {
		if got, want := y.file(name), plain.file(name); got != want {
			y.t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o777))
	return path
}

// patience is how long a test waits for another process.
const patience = 3 * time.Minute

func eventually(done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// watchedFolder names the variable that turns the test binary into the toy's program. Each run leaves
// a line in the file "runs" of that folder. The first run with 2 agents writes its process id and
// its Slurm task to the file "held", and waits to be killed.
const watchedFolder = "STUDY_TEST_FOLDER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(watchedFolder); dir != "" {
		Study[toyParameters, toyResults]{Defaults: toyDefaults, Run: func(p toyParameters, seed uint64) (toyResults, error) {
			return watchedRun(dir, p, seed)
		}}.Main()
	}
	// The tests themselves may be running on a cluster.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SLURM_") || strings.HasPrefix(name, "SBATCH_") || name == "JOB_COMPLETION_INDEX" {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

func watchedRun(dir string, p toyParameters, seed uint64) (toyResults, error) {
	runs, err := os.OpenFile(filepath.Join(dir, "runs"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return toyResults{}, err
	}
	fmt.Fprintln(runs, seed)
	runs.Close()
	if p.Label == "exit" {
		os.Exit(3)
	}
	if p.Agents == 2 {
		if held, err := os.OpenFile(filepath.Join(dir, "held"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			fmt.Fprintf(held, "%d %s_%s\n", os.Getpid(), os.Getenv("SLURM_ARRAY_JOB_ID"), os.Getenv("SLURM_ARRAY_TASK_ID"))
			time.Sleep(3 * patience)
			os.Exit(4)
		}
	}
	return toyRun(p, seed)
}
