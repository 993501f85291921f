package record

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func init() {
	children["run"] = runInChild
	children["fill"] = fillDiskInChild
}

// runInChild runs a herd without end in the folder args[0], and prints a line at the step
// args[1]. It saves with Run, or if args[2] says so, as a program that knows only package ecs.
func runInChild(args []string) error {
	h := newHerd(args[0], 1)
	checkpoint := h.path("run.ckpt")
	announce, _ := strconv.ParseUint(args[1], 10, 64)
	h.scheduler.Add("announce", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { _, err := fmt.Println("running"); return err })
	}, scheduler.When(func() bool { return h.steps() == announce }))
	if args[2] == "Run" {
		return h.RunTo(context.Background(), 1<<30, checkpoint, 2*time.Millisecond)
	}
	if err := h.world.LoadFile(checkpoint); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for {
		// Rollbacks and closing give a kill more to interrupt.
		var snapshot ecs.Snapshot
		now := int(h.steps())
		err := errors.Join(h.stepTo(now+5), h.world.Snapshot(&snapshot), h.stepTo(now+9), h.world.Restore(&snapshot), h.stepTo(now+11))
		if err == nil && now > 0 {
			err = h.Close()
		}
		if err == nil {
			err = h.world.SaveFile(checkpoint)
		}
		if err != nil {
			return err
		}
	}
}

func child(t *testing.T, role string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), "RECORD_TEST_CHILD="+role, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// savedStep returns the step of the checkpoint in dir, or 0.
func savedStep(t *testing.T, dir string) int {
	h := newHerd(dir, 1)
	if err := h.world.LoadFile(h.path("run.ckpt")); !errors.Is(err, os.ErrNotExist) {
		ok(t, err)
	}
	return int(h.steps())
}

// signalChild starts a run, lets it take some steps and then go on for delay, and sends it a
// signal. It returns what the run then printed.
func signalChild(t *testing.T, dir, how string, steps int, delay time.Duration, signal os.Signal) string {
	t.Helper()
	cmd := child(t, "run", dir, strconv.Itoa(savedStep(t, dir)+steps), how)
	pipe, err := cmd.StdoutPipe()
	ok(t, errors.Join(err, cmd.Start()))
	out := bufio.NewReader(pipe)
	if line, err := out.ReadString('\n'); line != "running\n" {
		t.Fatalf("the run printed %q, %v", line, err)
	}
	time.Sleep(delay) // only varies the moment
	ok(t, cmd.Process.Signal(signal))
	rest, err := io.ReadAll(out)
	ok(t, err)
	_ = cmd.Wait() // it was signalled
	return strings.ReplaceAll(string(rest), "running\n", "")
}

func TestKilledAtAnyMomentAndResumedItEndsAsAnUnbrokenRun(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	for series := range *histories {
		dir, how := t.TempDir(), []string{"Run", "SaveFile"}[series%2]
		for range 8 {
			if out := signalChild(t, dir, how, rand.IntN(4), rand.N(6*time.Millisecond), os.Kill); out != "" {
				t.Fatalf("the run printed: %s", out)
			}
		}
		h := newHerd(dir, 1)
		if how == "Run" && bytes.HasSuffix(read(t, h.path("animals.parquet"))[4:], []byte("PAR1")) {
			t.Error("the killed run's Parquet file has a footer, so nothing was tested")
		}
		// A run that has no checkpoint must go at least as far as the killed ones.
		end := max(savedStep(t, dir)+20, len(read(t, h.path("census.csv.steps")))/entrySize+1)
		ok(t, h.RunTo(t.Context(), end, h.path("run.ckpt"), time.Hour))
		wantUnbroken(t, dir, end)
	}
}

func TestCtrlCAndSIGTERMSaveAndFinishTheFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	dir := t.TempDir()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		out := signalChild(t, dir, "Run", 10, 0, signal)
		step := savedStep(t, dir)
		if want := fmt.Sprintf("interrupted at step %d (%v", step, signal); !strings.HasPrefix(out, want) {
			t.Fatalf("the run printed %q, want %q", out, want)
		}
		wantUnbroken(t, dir, step)
	}
}

func setLockPatience(t *testing.T, patience time.Duration) {
	usual := lockPatience
	lockPatience = patience
	t.Cleanup(func() { lockPatience = usual })
}

func TestARunWaitsForOneThatIsStillDying(t *testing.T) {
	setLockPatience(t, time.Minute)
	dying := newHerd(t.TempDir(), 1)
	ok(t, dying.stepTo(5))
	done := make(chan error)
	go func() { done <- newHerd(dying.dir, 1).finishAt(10) }()
	time.Sleep(30 * time.Millisecond) // only makes it likely that the lock is met
	dying.kill()
	ok(t, <-done)
	wantUnbroken(t, dying.dir, 10)
}

func TestAFileThatAnotherRunHasOpenIsRefused(t *testing.T) {
	setLockPatience(t, 0)
	first := newHerd(t.TempDir(), 1)
	ok(t, first.stepTo(5))
	wantError(t, newHerd(first.dir, 2, Overwrite()).finishAt(5), ErrOtherRun, "is writing it")
	ok(t, first.finishAt(10))
	wantUnbroken(t, first.dir, 10)
}

func TestAFullDiskFailsTheStep(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	for _, name := range outputs {
		h := newHerd(t.TempDir(), 1)
		ok(t, os.Symlink("/dev/full", h.path(name)))
		wantError(t, h.scheduler.Step(), syscall.ENOSPC, name)
		h.kill()
	}
}

// fillDiskInChild runs a herd in the folder args[0] under a limit on the size of files. Each
// time that a step or Close meets the limit, it raises that a little and tries again.
func fillDiskInChild(args []string) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		return err
	}
	h, original := newHerd(args[0], 1), limit
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &original) }()
	// The largest file meets the limit first, so each takes its turn alone.
	for _, t := range h.tables {
		if t.path != h.path(args[1]) {
			h.scheduler.Pause("record " + t.path)
		} else {
			h.tables = []*table{t}
		}
	}
	var snapshot ecs.Snapshot
	failures := 0
	for limit.Cur = 1; ; {
		if err := errors.Join(h.world.Snapshot(&snapshot), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)); err != nil {
			return err
		}
		var err error
		if h.steps() < 20 {
			err = h.scheduler.Step()
		} else if err = h.Close(); err == nil {
			fmt.Print(failures)
			return nil
		}
		if errors.Is(err, syscall.EFBIG) {
			failures, limit.Cur, err = failures+1, limit.Cur+37, h.world.Restore(&snapshot)
		}
		if err != nil {
			return err
		}
	}
}

func TestARunGoesOnOnceThereIsRoomAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	dir := t.TempDir()
	for _, name := range outputs {
		out, err := child(t, "fill", dir, name).CombinedOutput()
		if failures, _ := strconv.Atoi(string(out)); err != nil || failures < 10 {
			t.Fatalf("%s: %v: %s", name, err, out)
		}
	}
	wantUnbroken(t, dir, 20)
}
