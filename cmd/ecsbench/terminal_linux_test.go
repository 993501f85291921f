package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// terminal opens a pseudo-terminal: the screen reads what a program writes to the device.
func (d desk) terminal() (screen, device *os.File) {
	d.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		d.Skip("no pseudo-terminals:", err)
	}
	d.Cleanup(func() { screen.Close() })
	n, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		device, err = os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		d.Fatal(err)
	}
	return screen, device
}

func TestColourOnATerminalUnlessNoColor(t *testing.T) {
	d := newDesk(t)
	for noColor, want := range map[string]bool{"": true, "1": false} {
		screen, device := d.terminal()
		cmd := d.command("run --workloads frame --strategies bitmask --entities 100" + brief)
		cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), "TERM=xterm", "NO_COLOR="+noColor), device, device
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		device.Close()
		shown, _ := io.ReadAll(screen) // ends in an error once the program has gone
		if err := cmd.Wait(); err != nil || bytes.Contains(shown, []byte("\x1b[")) != want {
			t.Errorf("with NO_COLOR=%q: %v, %q", noColor, err, shown)
		}
	}
}

func TestCtrlCPrintsWhatIsFinished(t *testing.T) {
	d := newDesk(t)
	d.write("kept.json", "baseline")
	screen, device := d.terminal()
	var out strings.Builder
	cmd := d.command("run --workloads all --strategies bitmask --entities 100 --time 400ms --out kept.json")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), "TERM=xterm"), &out, device
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	device.Close()
	// The progress bar names the case in hand, and ends with the time spent and the time left.
	bar, line := bufio.NewReader(screen), ""
	for !strings.Contains(line, "iterate-sparse") || !strings.HasSuffix(strings.TrimSpace(line), "s]") {
		var err error
		if line, err = bar.ReadString('\r'); err != nil {
			t.Fatalf("no progress bar for the third workload: %v", err)
		}
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(bar)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Fatalf("got %v, want status 130", err)
	}
	d.contains(string(rest), "ecsbench: interrupted", "kept the old kept.json")
	if s := d.parse(out.String()); !s.Interrupted || len(s.Results) < 2 || d.read("kept.json") != "baseline" {
		t.Errorf("got %+v, and the file holds %.20q", s, d.read("kept.json"))
	}
}
