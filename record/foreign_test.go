package record

import (
	"errors"
	"maps"
	"os"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestLinesAddedToAFileAreKeptAndThoseOfAKillAreDropped(t *testing.T) {
	for tail, isOurs := range map[string]bool{
		"1": true, "12,": true, "12,30,0.0\n": true, "\x00\x00\x00": true, "1\x00\x00": true,
		"0,6,0.0\n": false, "step,Animals,Wind\n": false, "# checked\n": false, ",,\n": false, "\nmean,3\n": false,
	} {
		h := newHerd(t.TempDir(), 1)
		ok(t, h.finishAt(12))
		path := h.path("census.csv")
		ok(t, os.WriteFile(path, append(read(t, path), tail...), 0o666))
		before := string(read(t, path))
		err := newHerd(h.dir, 1).finishAt(14)
		if isOurs {
			ok(t, err)
			wantUnbroken(t, h.dir, 14)
		} else if !errors.Is(err, ErrOtherRun) || string(read(t, path)) != before {
			t.Errorf("after %q the error is %v, and the file is:\n%s", tail, err, read(t, path))
		}
	}
}

func TestRunRefusesACheckpointWithoutItsSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(options ...scheduler.Option) error {
		w := ecs.NewWorld()
		s := scheduler.New(w, options...)
		defer s.Close()
		return New(w, s).RunTo(t.Context(), 3, "run.ckpt", time.Hour)
	}
	ok(t, ecs.NewWorld().SaveFile("run.ckpt")) // a world to start from, which Run must not replace
	before := folder(t, ".")
	wantError(t, run(), ErrOtherRun, "no steps of this scheduler")
	if !maps.Equal(folder(t, "."), before) {
		t.Error("the checkpoint was changed")
	}

	ok(t, os.Remove("run.ckpt"))
	ok(t, run(scheduler.Named("frames"), scheduler.NotSaved()))
	wantError(t, run(scheduler.Named("frames"), scheduler.NotSaved()), ErrOtherRun, "NotSaved")
}
