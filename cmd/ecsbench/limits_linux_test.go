package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// limited runs a command line under the shell's ulimit, and returns its status and output.
func (d desk) limited(limit, line string) (int, string) {
	cmd := exec.CommandContext(d.Context(), "sh", append([]string{"-c", "ulimit " + limit + ` && exec "$@"`, "sh", d.program}, strings.Fields(line)...)...)
	cmd.Dir = d.dir
	out, _ := cmd.CombinedOutput() // the status tells
	return cmd.ProcessState.ExitCode(), string(out)
}

// A limit on the size of files fails a write midway, as a full disk does.
func TestAFullDiskKeepsTheOldProfile(t *testing.T) {
	d := newDesk(t)
	for _, c := range []struct{ kind, file, blocks string }{
		{"trace", "trace.out", "1"}, {"trace", "trace.out", "0"}, {"mem", "mem.pprof", "1"}, {"cpu", "cpu.pprof", "0"},
	} {
		d.write(c.file, "the old one")
		status, out := d.limited("-f "+c.blocks, "profile --strategy tree --entities 2k --time 20ms --kind "+c.kind)
		if status != 1 || !strings.Contains(out, "file too large") && !strings.Contains(out, "disk full") || d.read(c.file) != "the old one" {
			t.Errorf("%+v: status %d, and the file holds %.20q:\n%s", c, status, d.read(c.file), out)
		}
	}
	if files, _ := os.ReadDir(d.dir); len(files) != 3 {
		t.Errorf("the failures left %v", files)
	}
}

func TestUnderAMemoryLimitARunIsRefusedOrCompletes(t *testing.T) {
	d := newDesk(t)
	t.Setenv("GOMAXPROCS", "2") // each thread takes address space
	for _, limit := range []string{"-v 2400000", "-d 600000"} {
		// A crash has status 2 as well, so a refusal is told by its words.
		status, out := 2, "is available"
		for n := 8_000_000; strings.Contains(out, "is available") && n > 0; n = n * 3 / 4 {
			status, out = d.limited(limit, fmt.Sprint("run --workloads frame --strategies archetype,bitmask --samples 2 --time 1ms --entities ", n))
		}
		if status != 0 {
			t.Errorf("ulimit %s: status %d at the largest size that was let through:\n%.1000s", limit, status, out)
		}
	}
}
