package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

func TestAStudyGrowsWithoutRedoingARun(t *testing.T) {
	y := newToy(t)
	y.do(0, 4, "-agents 1,3 -beta 0.5 -replicates 2 -seed 7")
	old := y.file("results.csv")
	y.do(0, 0, "-agents 1,3 -beta 0.50 -replicates 2 -seed 7")
	y.do(0, 4, "-resume -replicates 4")
	y.do(0, 8, grid+"-shard 0/2")
	y.lacks("results.csv") // that of the smaller design
	y.do(0, 8, "-resume")
	y.matches(grid)
	for line := range strings.Lines(old) {
		mentions(t, y.file("results.csv"), line)
	}

	y.do(0, 0, "-agents 1,3 -beta 0.5 -replicates 2 -seed 7 -shrink")
	if got := y.file("results.csv"); got != old {
		t.Errorf("after -shrink:\n%s\nwant\n%s", got, old)
	}
	y.do(0, 0, grid) // the runs that were left out are still there
	y.matches(grid)
}

func TestTheFolderOfADifferentStudyIsRefused(t *testing.T) {
	y := newToy(t)
	y.do(0, 24, grid)
	y.refuses("different study: its seed is 7, not 8", grid+"-seed 8")
	y.refuses("its seed is 7, not 8", "-resume -seed 8 -shrink")
	y.refuses("it has 4 replicates, not 3", grid+"-replicates 3")
	y.refuses(`it has the point agents=1 beta=0.25 label="plain"`, grid+"-label other")

	type other struct{ Agents int }
	var printed strings.Builder
	args := []string{"-gather", "-out", y.dir}
	status := Study[other, toyResults]{Run: func(other, uint64) (r toyResults, err error) { return }}.Command(t.Context(), args, &printed, &printed)
	status += Study[toyParameters, struct{ X int }]{Run: func(toyParameters, uint64) (r struct{ X int }, err error) { return }}.Command(t.Context(), args, &printed, &printed)
	if mentions(t, printed.String(), "its parameters are", "its results are"); status != 4 {
		t.Errorf("the two statuses add up to %d", status)
	}

	stranger := newToy(t)
	stranger.do(0, 1, "")
	must(t, os.Rename(stranger.logs()[0], filepath.Join(y.dir, "runs", filepath.Base(stranger.logs()[0]))))
	y.refuses("is the log of a different study", grid)

	must(t, os.Remove(filepath.Join(y.dir, "study.json")))
	y.refuses("not the folder of a study", grid)
}

func TestAStudyThatChangesMeanwhileGetsNoStaleTables(t *testing.T) {
	first, second := newToy(t), newToy(t)
	second.dir = first.dir
	first.before = func(toyParameters, uint64) error {
		second.do(0, 2, "-replicates 2")
		return nil
	}
	mentions(t, first.do(1, 1, ""), "has changed the study")
	first.matches("-replicates 2")
}

// asAnotherBuild makes the folder look like the work of another executable.
func (y *toy) asAnotherBuild() {
	const other = "0123456789ab"
	id := folder.ThisBuild().ID
	write(y.t, filepath.Join(y.dir, "study.json"), strings.ReplaceAll(y.file("study.json"), id, other))
	for _, path := range y.logs() {
		must(y.t, os.Rename(path, strings.ReplaceAll(path, id, other)))
	}
}

func TestBuildsAreMixedOnlyOnRequest(t *testing.T) {
	y := newToy(t)
	y.do(0, 12, grid+"-shard 0/2")
	y.asAnotherBuild()
	y.refuses("different build", grid)
	y.refuses("different build", "-gather -finish 12")
	mentions(t, y.do(0, 12, grid+"-mix-builds"), "several builds")
	y.do(0, 0, grid)
	mentions(t, y.file("study.json"), "0123456789ab", folder.ThisBuild().ID)

	// A changed model must not seem to have given the old results.
	y.asAnotherBuild()
	y.refuses("different build", grid)
	y.do(0, 0, "-gather")

	// A build that finished nothing has nothing to mix.
	y = newToy(t)
	y.do(1, 1, "-label fail")
	y.asAnotherBuild()
	y.do(1, 1, "-label fail")
}

func TestATornOrDamagedRecordCostsOnlyItsRun(t *testing.T) {
	const line = "-replicates 3 -workers 1"
	y := newToy(t)
	y.do(0, 3, line)
	want, path := y.file("results.csv"), y.logs()[0]
	whole := y.file(filepath.Join("runs", filepath.Base(path)))
	try := func(log string, runs int) string {
		t.Helper()
		must(t, os.RemoveAll(filepath.Dir(path)))
		must(t, os.Mkdir(filepath.Dir(path), 0o777))
		write(t, path, log)
		write(t, filepath.Join(filepath.Dir(path), ".DS_Store"), "no log")
		printed := y.do(0, runs, line)
		if got := y.file("results.csv"); got != want {
			t.Errorf("from the log\n%s\ncame\n%s", log, got)
		}
		return printed
	}
	last := strings.LastIndex(whole[:len(whole)-1], "\n") + 1
	for _, end := range []int{last, last + 3, last + 30, len(whole) - 2, len(whole) - 1} {
		if printed := try(whole[:end], 1); strings.Contains(printed, "damaged") {
			t.Errorf("a torn record is ordinary, but it printed:\n%s", printed)
		}
	}
	try("", 3)
	try(whole+"\x00\x00\x00", 0)
	try(strings.ReplaceAll(whole, "\n", "\r\n"), 0)
	mentions(t, try(strings.Replace(whole, "finished\t2\t10\t0.5\tplain\t0.", "finished\t2\t10\t0.5\tplain\t1.", 1), 1), "damaged records")
	mentions(t, try("\n\x00\x00\nshort\t\n"+whole, 0), "damaged records")
}

func TestABadManifestNamesTheCause(t *testing.T) {
	y := newToy(t)
	y.do(0, 2, "-agents 1,2")
	good := y.file("study.json")
	for _, c := range [][3]string{
		{`"version": 1,` + "\n" + `  "seed": "1"`, `"version": 2, "seed": []`, "format version 2"},
		{`"colonnade study"`, `"something"`, "not the file of a study"},
		{"]\n}", "", "damaged"},
		{`"replicates": 1`, `"replicates": 0`, "damaged"},
		{`"replicates": 1`, `"replicates": 9000000`, "past the limit"},
		{`["2",`, `["1",`, "damaged"},
		{`["2",`, `[`, "damaged"},
		{`["2",`, `["two",`, "agents=two"},
	} {
		write(t, filepath.Join(y.dir, "study.json"), strings.Replace(good, c[0], c[1], 1))
		y.refuses(c[2], "-resume")
	}
}

func TestAnUnwritableFolderNamesTheCauseAndLosesNothing(t *testing.T) {
	y := newToy(t)
	write(t, y.dir, "a file")
	mentions(t, y.do(2, 0, ""), y.dir)

	for _, name := range []string{"results.csv", "summary.csv"} {
		y = newToy(t)
		y.before = func(toyParameters, uint64) error { return os.Mkdir(filepath.Join(y.dir, name), 0o777) }
		mentions(t, y.do(1, 1, ""), name+": it is a directory")
		must(t, os.Remove(filepath.Join(y.dir, name)))
		y.do(0, 0, "")
		y.matches("")
	}
}

// The folder testdata/version1 is as the first release of the format wrote it, and must
// never be edited. It has two shards, a failed run, a NaN, and a torn record.
func TestTheFolderOfFormatVersion1Opens(t *testing.T) {
	y := newToy(t)
	must(t, os.CopyFS(y.dir, os.DirFS("testdata/version1")))
	results, summary := y.file("results.csv"), y.file("summary.csv")
	must(t, os.Remove(filepath.Join(y.dir, "results.csv")))
	must(t, os.Remove(filepath.Join(y.dir, "summary.csv")))
	mentions(t, y.do(1, 0, "-gather"), "6 of 24 runs failed")
	if y.file("results.csv") != results || y.file("summary.csv") != summary {
		t.Errorf("got\n%s\n%s", y.file("results.csv"), y.file("summary.csv"))
	}

	// It can grow, and a new study of the same design has the same seeds.
	y.do(1, 6+8, "-resume -replicates 4 -mix-builds")
	fresh := newToy(t)
	fresh.do(1, 32, "-design testdata/version1.csv -agents 1,20 -replicates 4 -seed 18446744073709551615")
	if y.file("results.csv") != fresh.file("results.csv") {
		t.Errorf("got\n%s\nwant\n%s", y.file("results.csv"), fresh.file("results.csv"))
	}
}
