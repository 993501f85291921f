package output

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/bench/internal/results/resultstest"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantPrefix(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); !strings.HasPrefix(string(got), want) {
		t.Errorf("%s holds %.40q, %v; want %q", path, got, err, want)
	}
}

func TestFormatFollowsTheExtensionUnlessGiven(t *testing.T) {
	t.Chdir(t.TempDir())
	for req, want := range map[*Request]string{
		{Out: "a.JSON"}: "{", {Out: "a.csv"}: "workload,", {Out: "a.txt"}: "Test CPU", {Out: "a.json", Format: "go"}: "goos:",
	} {
		d, err := Check(*req)
		must(t, err)
		var shown strings.Builder
		must(t, d.Write(&shown, resultstest.Sweep("game")))
		wantPrefix(t, req.Out, want)
		if !strings.HasPrefix(shown.String(), "Test CPU") {
			t.Errorf("%+v printed %.40q, want the table", req, shown.String())
		}
	}
}

func TestOutputsThatWouldLoseDataAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("game.toml", nil, 0o600))
	for req, want := range map[*Request]string{
		{Out: "a", Report: "./a"}: "two outputs",
		{Report: "./game.toml", Inputs: []string{"other.toml", "game.toml"}}: "it is the scenario",
		{Plot: "absent/a.svg"}: "cannot write absent/a.svg",
	} {
		if _, err := Check(*req); !errors.Is(err, usage.Err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", req, err, want)
		}
	}
}

func TestAnInterruptedRunReplacesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("old.json", []byte("baseline"), 0o600))
	d, err := Check(Request{Out: "old.json", Report: "new.html"})
	must(t, err)
	s := resultstest.Sweep("game")
	s.Interrupted = true
	var shown strings.Builder
	if err := d.Write(&shown, s); err == nil || !strings.Contains(shown.String(), `"interrupted": true`) {
		t.Errorf("got %v and %.40q, want an error and the JSON", err, shown.String())
	}
	wantPrefix(t, "old.json", "baseline")
	wantPrefix(t, "new.html", "<!doctype")
}
