package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	growIfChild()
	os.Exit(m.Run())
}

func TestEveryTargetIsMeasured(t *testing.T) {
	if testing.Short() {
		t.Skip("runs every target, and a copy of itself")
	}
	var out strings.Builder
	if status := run([]string{"-time", "0"}, &out, &out, 200); status != 0 {
		t.Fatalf("status %d:\n%s", status, &out)
	}
	for _, target := range allTargets() {
		row := regexp.MustCompile(`(?m)^` + target.name + ` +[<>]= .*(\d\.\d\d[x A-Z]+ (met|MISSED)|skipped) `)
		if !row.MatchString(out.String()) {
			t.Errorf("no figure for %s in:\n%s", target.name, &out)
		}
	}
}

func TestFlags(t *testing.T) {
	for args, want := range map[string]struct {
		status, lines int
		text          string
	}{
		"-list -run ^columns": {0, 4, "columns/8"},
		"-run nothing":        {2, 1, `no target matches "nothing"`},
		"-run (":              {2, 1, "missing closing )"},
		"frame":               {2, 1, "choose targets with -run"},
	} {
		var out strings.Builder
		status := run(strings.Fields(args), &out, &out, 1)
		if status != want.status || strings.Count(out.String(), "\n") != want.lines || !strings.Contains(out.String(), want.text) {
			t.Errorf("%s: status %d:\n%s", args, status, &out)
		}
	}
}

func TestRatioIsTheMedianAgainstTheFastestBaseline(t *testing.T) {
	if r := againstBest([][]float64{{2, 4, 90}, {5, 5, 5}, {1, 2, 3}}); r.value != 2 || r.speedUp().value != 0.5 {
		t.Errorf("got %+v", r)
	}
	if !atMost(2, "x").met(1) || atMost(2, "x").met(3) || !atLeast(2, "x").met(3) || atLeast(2, "x").met(1) {
		t.Error("a goal is judged the wrong way round")
	}
}
