//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
)

func TestCtrlCAndResumeEndLikeAnUnbrokenRun(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the program")
	}
	dir := t.TempDir()
	binary := filepath.Join(dir, "predators")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Chdir(dir)
	command := func(args string) *exec.Cmd {
		return exec.CommandContext(t.Context(), binary, strings.Fields("-width 400 "+args)...)
	}
	find := func(pattern, text string) string {
		t.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("no %q in:\n%s", pattern, text)
		}
		return match[1]
	}
	read := func(path string) []byte {
		t.Helper()
		data, err := os.ReadFile(path)
		check.OK(t, err)
		return data
	}

	// This run cannot end by itself before the signal, however slow the test is.
	broken := command("-size 130 -seed 5 -steps 1000000 -workers 1 -tracks predators.parquet")
	var stderr strings.Builder
	broken.Stderr = &stderr
	stdout, err := broken.StdoutPipe()
	check.OK(t, err)
	check.OK(t, broken.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	check.OK(t, err)
	check.OK(t, broken.Process.Signal(os.Interrupt))
	_, err = io.Copy(io.Discard, stdout)
	check.OK(t, err)
	if err := broken.Wait(); broken.ProcessState.ExitCode() != 130 {
		t.Fatalf("got %v, want exit status 130:\n%s", err, &stderr)
	}
	step, err := strconv.Atoi(find(`interrupted at step (\d+) and saved to predators.ckpt`, stderr.String()))
	check.OK(t, err)
	if rows := bytes.Count(read("predators.csv"), []byte("\n")); rows != 1+step {
		t.Errorf("the CSV has %d lines after %d steps", rows, step)
	}

	w, s := newSimulation(0)
	defer s.Close()
	ecs.ReadResource[Settings](w)
	check.OK(t, w.LoadFile("predators.ckpt"))
	if w.Steps() != uint64(step) || w.Seed() != 5 {
		t.Errorf("the checkpoint is of step %d and seed %d, want %d and 5", w.Steps(), w.Seed(), step)
	}

	finish := func(args string) (hash string) {
		t.Helper()
		out, err := command(args + " -steps " + strconv.Itoa(step+60)).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return find(`hash (\w{16})`, string(out))
	}
	resumed := finish("-resume predators.ckpt -workers 4 -tracks predators.parquet")
	unbroken := finish("-size 130 -seed 5 -workers 2 -o unbroken.png -csv unbroken.csv -tracks unbroken.parquet")
	if resumed != unbroken {
		t.Errorf("resumed at step %d it ends on %s, and unbroken on %s", step, resumed, unbroken)
	}
	for _, ext := range []string{".csv", ".png", ".parquet"} {
		if !bytes.Equal(read("predators"+ext), read("unbroken"+ext)) {
			t.Errorf("the %s file differs from that of the unbroken run", ext)
		}
	}
}
