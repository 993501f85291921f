package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

func startsProcesses(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts other processes")
	}
}

// cannotRun skips a test that lacks something, except in CI, which must have it.
func cannotRun(t *testing.T, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// need returns the path of a program.
func need(t *testing.T, name string) string {
	t.Helper()
	startsProcesses(t)
	for _, path := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(path); err == nil {
			return path
		}
	}
	cannotRun(t, "%s is not installed: .ci/setup installs it", name)
	return ""
}

// A watch is the folder in which the toy's program tells what it does: see watchedFolder.
type watch string

func newWatch(t *testing.T) watch {
	dir := t.TempDir()
	t.Setenv(watchedFolder, dir)
	return watch(dir)
}

// held returns the process and the Slurm task of the run that is held, once there is one.
func (w watch) held() (pid int, task string, ok bool) {
	data, _ := os.ReadFile(filepath.Join(string(w), "held"))
	_, err := fmt.Sscanf(string(data), "%d %s\n", &pid, &task)
	return pid, task, err == nil && strings.HasSuffix(string(data), "\n")
}

func (w watch) runs() int {
	data, _ := os.ReadFile(filepath.Join(string(w), "runs"))
	return strings.Count(string(data), "\n")
}

func (y *toy) program(line string) *exec.Cmd {
	path, err := os.Executable()
	must(y.t, err)
	return exec.CommandContext(y.t.Context(), path, append(strings.Fields(line), "-out", y.dir)...)
}

func TestASignalCostsOnlyTheRunInProgress(t *testing.T) {
	startsProcesses(t)
	for signal, want := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 130, syscall.SIGTERM: 130} {
		y, w := newToy(t), newWatch(t)
		program := y.program(grid + "-workers 1")
		must(t, program.Start())
		if !eventually(func() bool { _, _, ok := w.held(); return ok }) {
			t.Fatal("no run was held")
		}
		must(t, program.Process.Signal(signal))
		if _ = program.Wait(); program.ProcessState.ExitCode() != want {
			t.Errorf("%v: %v, want status %d", signal, program.ProcessState, want)
		}
		y.do(0, 22, grid)
		y.matches(grid)
	}
}

func TestARunThatEndsTheProcessIsNamedAndGoesLast(t *testing.T) {
	startsProcesses(t)
	y, w := newToy(t), newWatch(t)
	var printed []byte
	for range 2 {
		printed, _ = y.program("-label a,exit,b,c -workers 1").CombinedOutput()
	}
	mentions(t, string(printed), `label="exit" (replicate 1`)
	y.do(1, 0, "-gather")
	if rows := len(y.table("partial.csv")); rows != 3 || w.runs() != 5 {
		t.Errorf("%d rows after %d runs", rows, w.runs())
	}
}

// A limit on the size of files fails a write midway, as a full disk does.
func TestAFullDiskStopsTheStudyAndLosesNothing(t *testing.T) {
	startsProcesses(t)
	y := newToy(t)
	newWatch(t)
	const line = "-replicates 400"
	program := y.program(line)
	printed, err := exec.Command("sh", append([]string{"-c", `ulimit -f 32; exec "$@"`, "sh"}, program.Args...)...).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Fatalf("%v: %s", err, printed)
	}
	mentions(t, string(printed), "file too large", "run the command again")
	if y.do(0, -1, line); y.runs.Load() == 400 {
		t.Error("no run was kept")
	}
	y.matches(line)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestATerminalShowsProgressAndTimeLeft(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for the bar to be drawn")
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("no terminals here: ", err)
	}
	defer screen.Close()
	must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer terminal.Close()

	// The last run waits until the bar has counted the others.
	drawn := make(chan struct{})
	go func() {
		buffer := make([]byte, 4096)
		for shown := ""; !strings.Contains(shown, "(2/3) ["); {
			n, err := screen.Read(buffer)
			if shown += string(buffer[:n]); err != nil {
				return
			}
		}
		close(drawn)
	}()
	y := newToy(t)
	y.before = func(p toyParameters, _ uint64) error {
		if p.Agents == 3 && !eventually(func() bool { return isClosed(drawn) }) {
			return errors.New("no bar")
		}
		return nil
	}
	if y.Command(t.Context(), []string{"-agents", "1..3", "-workers", "1", "-out", y.dir}, io.Discard, terminal) != 0 {
		t.Error("no bar was drawn")
	}
}

func TestDuckDBReadsTheTablesBackToTheSameValues(t *testing.T) {
	duckdb := need(t, "duckdb")
	y := newToy(t)
	var rows []Row[toyParameters, toyResults]
	y.Report = func(_ string, all []Row[toyParameters, toyResults]) error {
		rows = all
		return nil
	}
	y.do(1, 72, "-beta 1e-300,0.1,3,1e30 -label =A1,nan,fail -replicates 6")
	query := func(sql string, into any) {
		t.Helper()
		cmd := exec.Command(duckdb, "-init", os.DevNull, "-json", "-c", sql)
		cmd.Dir = y.dir
		printed, err := cmd.Output()
		if err != nil || json.Unmarshal(printed, into) != nil {
			t.Fatalf("%s: %v: %.500s", sql, err, printed)
		}
	}
	// The types are DuckDB's own guesses, so text in place of a number fails to decode. JSON has no NaN.
	var got []struct {
		Agents, Replicate, Won int
		Beta, Size, Small      float64
		Seed, Count            uint64
		Label, Note, Error     string
	}
	query("SELECT * REPLACE (if(isnan(size), -1, size) AS size, if(isnan(small), -1, small) AS small, won::INT AS won) FROM 'results.csv'", &got)
	if len(got) != len(rows) {
		t.Fatalf("%d rows, want %d", len(got), len(rows))
	}
	for i, g := range got {
		want, message := rows[i], ""
		if want.Parameters.Label == "nan" {
			want.Results.Size, want.Results.Small = -1, -1
		}
		if want.Err != nil {
			message, want.Err = want.Err.Error(), nil
		}
		row := Row[toyParameters, toyResults]{toyParameters{g.Agents, g.Beta, tabular.PlainText(g.Label)}, g.Replicate, g.Seed,
			toyResults{g.Size, float32(g.Small), g.Count, g.Won == 1, tabular.PlainText(g.Note)}, nil}
		if row != want || tabular.PlainText(g.Error) != message {
			t.Errorf("row %d is %+v, want %+v with the error %q", i, g, want, message)
		}
	}

	var agreed []struct{ Points int }
	query(`SELECT count(*) AS points FROM 'summary.csv' JOIN
		(SELECT beta, label, avg(size) AS mean, stddev_samp(size) / sqrt(6) AS error FROM 'results.csv' WHERE beta > 0.01 AND NOT isnan(size) GROUP BY ALL)
		USING (beta, label) WHERE abs(size_mean / mean - 1) < 1e-12 AND abs((size_high - mean) / error - 2.570582) < 1e-9`, &agreed)
	if !slices.Equal(agreed, []struct{ Points int }{{3}}) {
		t.Errorf("DuckDB agrees with the summary on %v points, want 3", agreed)
	}
}

// DuckDB guesses a file's form from its first 20,480 rows.
func TestDuckDBReadsAFailureThatComesLate(t *testing.T) {
	duckdb := need(t, "duckdb")
	type number struct{ X int }
	_, _, dir := carryOut(t, Study[number, struct{}]{Run: func(p number, _ uint64) (r struct{}, err error) {
		if p.X == 25_000 {
			err = errors.New("late, and last")
		}
		return r, err
	}}, "-x", "1..25000")
	cmd := exec.Command(duckdb, "-init", os.DevNull, "-list", "-c", "SELECT X, error FROM 'results.csv' WHERE error IS NOT NULL")
	cmd.Dir = dir
	if printed, err := cmd.Output(); string(printed) != "X|error\n25000|late, and last\n" {
		t.Errorf("%v: %.500s", err, printed)
	}
}

// fakeSbatch puts an sbatch on PATH that notes its arguments, and then runs body with $n set to the number of
// the call. The function that it returns gives the arguments of a call.
func fakeSbatch(t *testing.T, body string) func(call int) []string {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "sbatch"), "#!/bin/sh\nn=1; [ -e \"$0.1\" ] && n=2\nprintf '%s\\0' \"$@\" >\"$0.$n\"\n"+body)
	t.Setenv("PATH", dir)
	return func(call int) []string {
		data, _ := os.ReadFile(filepath.Join(dir, "sbatch."+strconv.Itoa(call)))
		return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
	}
}

func TestSubmittingPassesOptionsAndPathsAsText(t *testing.T) {
	startsProcesses(t)
	y := newToy(t)
	y.dir += ` it's "$HOME" 5%j`
	y.do(0, 4, grid+"-shard 2/6")
	must(t, os.Mkdir(filepath.Join(y.dir, "slurm"), 0o777))
	write(t, filepath.Join(y.dir, "slurm", "job.sh"), "the user's own")
	call := fakeSbatch(t, `echo "a site's notice"; echo "4$n;cluster"`)
	mentions(t, y.do(0, 0, grid+"-shards 6 -workers 2 -slurm", `-p short --comment="it's $HOME"`), "scancel 42 41", "20 runs in 5 shards")

	mentions(t, y.file("slurm/job.sh"), "the user's own")
	program := y.dir + "/slurm/" + programName() + "-" + folder.ThisBuild().ID
	output := "--output=" + strings.ReplaceAll(y.dir, "%", "%%") + "/slurm/"
	options := []string{"-p", "short", "--comment=it's $HOME", "--parsable"}
	command := []string{program + ".sh", program, "-out", y.dir, "-workers", "2"}
	for i, want := range [][]string{
		slices.Concat([]string{output + "task-%A_%a.out"}, options, []string{"--array=0-1,3-5"}, command, []string{"-resume", "-shards", "6"}),
		slices.Concat([]string{output + "gather-%j.out"}, options, []string{"--dependency=afterany:41"}, command, []string{"-gather", "-finish", "4"}),
	} {
		if got := call(i + 1)[2:]; !slices.Equal(got, want) {
			t.Errorf("call %d got\n%q, want\n%q", i+1, got, want)
		}
	}

	call = fakeSbatch(t, `echo "Submitted batch job 4$n"`)
	mentions(t, y.do(1, 0, "-resume -slurm", "--wait -a 1-8%2"), "lacks 20")
	if array, gather := call(1), call(2); !slices.Contains(array, "--array=1-8%2") || array[len(array)-1] != "8" ||
		slices.Contains(array, "--wait") || !slices.Contains(gather, "--wait") || slices.Contains(gather, "-a") {
		t.Errorf("with --wait and --array:\n%q\n%q", array, gather)
	}

	y.do(0, 20, grid)
	call = fakeSbatch(t, "")
	if y.do(0, 0, grid+"-slurm="); call(1)[0] != "" {
		t.Errorf("a finished study was submitted: %q", call(1))
	}
}

func TestAFailureOfSbatchNamesTheCause(t *testing.T) {
	startsProcesses(t)
	y := newToy(t)
	t.Setenv("PATH", t.TempDir())
	mentions(t, y.do(2, 0, "-slurm="), "needs sbatch")
	y.lacks(".")
	fakeSbatch(t, "echo no such partition >&2; exit 1")
	mentions(t, y.do(2, 0, "-slurm="), "no such partition")
	fakeSbatch(t, "echo hello")
	mentions(t, y.do(2, 0, "-slurm="), "no job id")
	fakeSbatch(t, `[ $n = 1 ] && echo 41`)
	mentions(t, y.do(1, 0, "-slurm="), "submitted job 41", "use -gather")
}
