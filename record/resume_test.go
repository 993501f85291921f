package record

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

var histories = flag.Int("histories", 4, "the number of random histories, and of series of kills")

func TestAnyHistoryEndsWithTheFilesOfAnUnbrokenRun(t *testing.T) {
	for history := range *histories {
		random := rand.New(rand.NewPCG(uint64(history), 0))
		h := newHerd(t.TempDir(), 1)
		checkpoint := h.path("run.ckpt")
		ok(t, h.stepTo(3))
		ok(t, h.world.SaveFile(checkpoint))
		furthest := 0
		for range 25 {
			now := int(h.steps())
			switch action := random.IntN(8); action {
			case 0, 1: // a wrong prediction, or a step that fails after it was recorded
				ok(t, h.stepTo(furthest)) // until then, another course would be refused
				var snapshot ecs.Snapshot
				ok(t, h.world.Snapshot(&snapshot))
				h.wind = 1
				ok(t, h.stepTo(int(h.steps())+random.IntN(9)))
				if action == 1 {
					h.fail = errMood
					wantError(t, h.scheduler.Step(), errMood, "")
				}
				h.wind, h.fail = 0, nil
				ok(t, h.world.Restore(&snapshot))
				ok(t, h.stepTo(int(h.steps())+1))
			case 2:
				ok(t, h.world.SaveFile(checkpoint))
			case 3:
				ok(t, h.SaveFile(checkpoint))
			case 4:
				h.kill()
				h = newHerd(h.dir, 1)
				ok(t, h.LoadFile(checkpoint))
			case 5:
				ok(t, h.finishAt(furthest))
			default:
				ok(t, h.stepTo(now+random.IntN(12)))
			}
			furthest = max(furthest, int(h.steps()))
		}
		ok(t, h.finishAt(furthest))
		wantUnbroken(t, h.dir, furthest)
	}
}

func TestCloseDropsWhatWasRolledBackOrFailed(t *testing.T) {
	h := newHerd(t.TempDir(), 1)
	ok(t, h.stepTo(9))
	var snapshot ecs.Snapshot
	ok(t, h.world.Snapshot(&snapshot))
	ok(t, h.stepTo(30))
	h.fail = errMood
	wantError(t, h.scheduler.Step(), errMood, "")
	ok(t, h.Close())
	wantUnbroken(t, h.dir, 30)

	h.fail = nil
	ok(t, h.world.Restore(&snapshot))
	ok(t, h.stepTo(12))
	ok(t, h.world.Restore(&snapshot))
	ok(t, h.Close())
	ok(t, h.Close())
	wantUnbroken(t, h.dir, 9)
}

func TestARollbackIsSeenInStepsThatAreNotRecorded(t *testing.T) {
	type score int
	r := newRecorder(t)
	Resource[score](r, "a.csv", Every(4))
	var snapshot ecs.Snapshot
	ok(t, r.scheduler.Run(t.Context(), 2))
	ok(t, r.world.Snapshot(&snapshot))
	ok(t, r.scheduler.Run(t.Context(), 3))
	ok(t, r.world.Restore(&snapshot))
	*ecs.WriteResource[score](r.world) = 7
	ok(t, r.scheduler.Run(t.Context(), 7))
	ok(t, r.Close())
	wantFile(t, "a.csv", "step,score", "0,0", "4,7", "8,7")
}

func TestGoingForwardOverDroppedRowsIsRefused(t *testing.T) {
	h := newHerd(t.TempDir(), 1)
	var early, late ecs.Snapshot
	ok(t, errors.Join(h.stepTo(4), h.world.Snapshot(&early), h.stepTo(12), h.world.Snapshot(&late)))
	ok(t, errors.Join(h.world.Restore(&early), h.stepTo(6), h.world.Restore(&late)))
	wantError(t, h.scheduler.Step(), ErrMissing, "from step 6 on")
	wantError(t, h.Close(), ErrMissing, "from step 6 on")
	wantUnbroken(t, h.dir, 6)
}

func TestAPauseLeavesAGapThatAResumeAccepts(t *testing.T) {
	r := newRecorder(t)
	Resource[census](r, "a.csv", Every(3))
	ok(t, r.scheduler.Run(t.Context(), 1))
	r.scheduler.Pause("record a.csv")
	ok(t, r.scheduler.Run(t.Context(), 3))
	r.scheduler.Resume("record a.csv")
	ok(t, r.scheduler.Run(t.Context(), 1))
	ok(t, errors.Join(r.world.SaveFile("run.ckpt"), r.abandon()))

	w := ecs.NewWorld()
	r = New(w, scheduler.New(w))
	defer r.scheduler.Close()
	Resource[census](r, "a.csv", Every(3))
	ok(t, r.RunTo(t.Context(), 7, "run.ckpt", time.Hour))
	wantFile(t, "a.csv", "step,Animals,Wind", "0,0,0.0", "6,0,0.0")
}

func TestAnotherRunsFilesAreRefusedAndLeftAsTheyWere(t *testing.T) {
	other := newHerd(t.TempDir(), 2)
	ok(t, errors.Join(other.stepTo(20), other.SaveFile(other.path("run.ckpt")), other.Close()))

	for name, c := range map[string]struct {
		want string
		run  func(dir string) error
	}{
		"another seed": {"rows for step 0 differ", func(dir string) error { return newHerd(dir, 2).finishAt(30) }},
		"another parameter, felt late": {"rows for step 6 differ", func(dir string) error {
			h := newHerd(dir, 1)
			ok(t, h.stepTo(6))
			h.wind = 1
			defer h.kill()
			return h.stepTo(30)
		}},
		"a shorter run":    {"it goes on to step 18", func(dir string) error { return newHerd(dir, 1).finishAt(5) }},
		"another interval": {"another interval", func(dir string) error { return newHerd(dir, 1, Every(3)).finishAt(30) }},
		"an old checkpoint that is only looked at": {"it goes on to step 18", func(dir string) error {
			h := newHerd(dir, 1)
			ok(t, h.world.LoadFile(h.path("run.ckpt")))
			return h.Close()
		}},
		"another run's checkpoint": {"recorded with the seed 1", func(dir string) error {
			h := newHerd(dir, 2)
			ok(t, h.LoadFile(other.path("run.ckpt")))
			return h.finishAt(30)
		}},
		"Run with another seed": {"it has the seed 1, and this run has 2", func(dir string) error {
			h := newHerd(dir, 2, Overwrite())
			return errors.Join(h.RunTo(t.Context(), 30, h.path("run.ckpt"), 0), h.Close())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHerd(t.TempDir(), 1)
			ok(t, errors.Join(h.stepTo(10), h.world.SaveFile(h.path("run.ckpt")), h.finishAt(20)))
			before := folder(t, h.dir)
			wantError(t, c.run(h.dir), ErrOtherRun, c.want)
			if !maps.Equal(folder(t, h.dir), before) {
				t.Error("the files were changed")
			}
		})
	}
}

func TestFilesThatWereNotRecordedSoAreRefusedUnlessOverwritten(t *testing.T) {
	write := func(path string, data []byte) { ok(t, os.WriteFile(path, data, 0o666)) }
	flip := func(path string, at int) {
		data := read(t, path)
		data[at] ^= 2
		write(path, data)
	}
	for name, c := range map[string]struct {
		want  string
		spoil func(path string)
	}{
		"no journal":      {"has no animals", func(path string) { ok(t, os.Remove(path+journalEnding)) }},
		"replaced":        {"changed or replaced", func(path string) { write(path, []byte("a year of work")) }},
		"edited":          {"changed or replaced", func(path string) { flip(path, 100) }},
		"foreign journal": {"of another program", func(path string) { write(path+journalEnding, []byte("10,000")) }},
		"newer journal":   {"has version 3", func(path string) { flip(path+journalEnding, 8) }},
	} {
		for _, file := range outputs[:2] {
			t.Run(name+" "+file, func(t *testing.T) {
				h := newHerd(t.TempDir(), 1)
				ok(t, h.finishAt(12))
				c.spoil(h.path(file))
				before := folder(t, h.dir)
				wantError(t, newHerd(h.dir, 1).finishAt(14), ErrOtherRun, c.want)
				if !maps.Equal(folder(t, h.dir), before) {
					t.Error("the files were changed")
				}
				ok(t, newHerd(h.dir, 1, Overwrite()).finishAt(5))
				wantUnbroken(t, h.dir, 5)
			})
		}
	}
}

func TestTheSameRunMayBeRepeatedExtendedOrBegunAgain(t *testing.T) {
	dir := t.TempDir()
	for _, steps := range []int{10, 10, 25} {
		ok(t, newHerd(dir, 1).finishAt(steps))
		wantUnbroken(t, dir, steps)
	}
	ok(t, newHerd(dir, 2, Overwrite()).Close()) // took no step
	wantUnbroken(t, dir, 25)

	h := newHerd(dir, 2)
	for _, name := range outputs {
		ok(t, os.Remove(h.path(name)))
	}
	ok(t, h.finishAt(3))
}

func TestAResumedRunMayEndEarlierThanTheKilledOne(t *testing.T) {
	h := newHerd(t.TempDir(), 1)
	ok(t, errors.Join(h.stepTo(5), h.world.SaveFile(h.path("run.ckpt")), h.stepTo(40)))
	h.kill()
	h = newHerd(h.dir, 1)
	ok(t, errors.Join(h.world.LoadFile(h.path("run.ckpt")), h.finishAt(10)))
	wantUnbroken(t, h.dir, 10)
}

func TestARunThatDoesNotRepeatItselfResumesFromTheRecordersCheckpoint(t *testing.T) {
	h := newHerd(t.TempDir(), 1)
	checkpoint := h.path("run.ckpt")
	ok(t, errors.Join(h.stepTo(7), h.SaveFile(checkpoint), h.stepTo(9)))
	// This save marks the files, and then fails to replace the checkpoint, as a kill might have it.
	wantError(t, h.SaveFile(h.path("nowhere/run.ckpt")), os.ErrNotExist, "")
	h.wind = 1
	ok(t, h.stepTo(20))
	h.kill()
	ok(t, newHerd(h.dir, 1).RunTo(t.Context(), 15, checkpoint, time.Hour))
	wantUnbroken(t, h.dir, 15)
}

// A power cut may take the end off any file, whatever the order in which they were written.
func TestAFileThatEndsEarlyResumesOrSaysWhatIsMissing(t *testing.T) {
	for _, file := range []string{"animals.csv", "animals.parquet", "animals.csv.steps", "census.csv"} {
		for _, lost := range []bool{false, true} {
			h := newHerd(t.TempDir(), 1)
			ok(t, errors.Join(h.stepTo(11), h.world.SaveFile(h.path("run.ckpt"))))
			size := len(read(t, h.path(file)))
			ok(t, h.stepTo(30))
			h.kill()
			if size += 7; lost {
				size -= 10
			}
			ok(t, os.Truncate(h.path(file), int64(size)))
			h = newHerd(h.dir, 1)
			ok(t, h.world.LoadFile(h.path("run.ckpt")))
			if err := h.finishAt(30); lost {
				wantError(t, err, ErrMissing, "from step 10 on")
			} else {
				ok(t, err)
				wantUnbroken(t, h.dir, 30)
			}
		}
	}
}

func TestAResumeWithoutTheFileIsRefusedUnlessItIsAddedAfterLoading(t *testing.T) {
	r := newRecorder(t)
	ok(t, errors.Join(r.scheduler.Run(t.Context(), 5), r.SaveFile("run.ckpt")))
	w := ecs.NewWorld()
	r = New(w, scheduler.New(w))
	defer r.scheduler.Close()
	ok(t, os.WriteFile("theirs.csv", []byte("1,2\n"), 0o666))
	Resource[mood](r, "early.csv", Overwrite())
	Resource[mood](r, "theirs.csv", Overwrite())
	ok(t, r.LoadFile("run.ckpt"))
	Resource[mood](r, "late.csv")
	wantError(t, r.scheduler.Step(), ErrMissing, "load the checkpoint before adding")
	r.scheduler.Pause("record early.csv")
	wantError(t, r.scheduler.Step(), ErrOtherRun, "cannot resume in it at step 5")
	r.scheduler.Pause("record theirs.csv")
	ok(t, errors.Join(r.scheduler.Step(), r.Close()))
	wantFile(t, "late.csv", "step,mood", `5,"'-"`)
	wantFile(t, "theirs.csv", "1,2")
}

func TestRunSavesWhenCancelledAndResumes(t *testing.T) {
	h := newHerd(t.TempDir(), 1)
	checkpoint := h.path("run.ckpt")
	ctx, cancel := context.WithCancel(t.Context())
	h.scheduler.Add("cancel", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { cancel(); return nil })
	}, scheduler.When(func() bool { return h.steps() == 6 }))
	h.scheduler.Share()
	err := h.RunTo(ctx, 20, checkpoint, time.Hour)
	wantError(t, err, ErrInterrupted, "at step 7")
	wantError(t, err, context.Canceled, checkpoint)
	wantUnbroken(t, h.dir, 7)

	for range 2 { // the second time there is nothing to do
		h = newHerd(h.dir, 1)
		ok(t, h.RunTo(t.Context(), 20, checkpoint, time.Hour))
		wantUnbroken(t, h.dir, 20)
	}
	wantError(t, newHerd(h.dir, 1).RunTo(t.Context(), 19, checkpoint, 0), nil, "already at step 20")

	changed := h.world.Spawn()
	ok(t, h.RunTo(t.Context(), 21, checkpoint, time.Hour))
	if !h.world.Alive(changed) {
		t.Error("a second Run undid a change to the world")
	}
}

func TestRunSavesAtTheIntervalAndNeverAFailedStep(t *testing.T) {
	for interval, want := range map[time.Duration]uint64{0: 4, time.Hour: 1} {
		h := newHerd(t.TempDir(), 1)
		h.scheduler.Add("break", func(*scheduler.System) scheduler.Job {
			return scheduler.Serial(func() error { return errMood })
		}, scheduler.When(func() bool { return h.steps() == 4 }))
		wantError(t, h.RunTo(t.Context(), 20, h.path("run.ckpt"), interval), errMood, "")
		saved := newHerd(h.dir, 1)
		ok(t, saved.world.LoadFile(h.path("run.ckpt")))
		if saved.steps() != want {
			t.Errorf("with an interval of %v the checkpoint is of step %d, want %d", interval, saved.steps(), want)
		}
		h.scheduler.Pause("break")
		ok(t, h.RunTo(t.Context(), 8, h.path("run.ckpt"), interval))
		wantUnbroken(t, h.dir, 8)
	}
}

func TestRunFindsABadCheckpointAtOnce(t *testing.T) {
	h := newHerd(t.TempDir(), 1)
	ok(t, os.WriteFile(h.path("notes"), []byte("these are somebody's notes, and no checkpoint"), 0o666))
	wantError(t, h.RunTo(t.Context(), 1000, h.path("notes"), time.Hour), ecs.ErrNotCheckpoint, "")
	wantError(t, h.RunTo(t.Context(), 1000, h.path("nowhere/run.ckpt"), time.Hour), os.ErrNotExist, "nowhere")
	ecs.ComponentOf[struct{ P *int }](h.world).Set(h.world.Spawn(), struct{ P *int }{})
	wantError(t, h.RunTo(t.Context(), 1000, h.path("run.ckpt"), time.Hour), ecs.ErrUnsavable, "")
	if h.steps() != 2 {
		t.Errorf("%d steps were taken", h.steps())
	}
}

// testdata/killed is a herd that was saved at step 5 and killed at step 9, with journals of version 1.
func TestAStoredRecordingResumes(t *testing.T) {
	h, unbroken := newHerd(t.TempDir(), 1), newHerd(t.TempDir(), 1)
	ok(t, os.CopyFS(h.dir, os.DirFS("testdata/killed")))
	h.wind = 1 // only its marks let it drop the later rows
	ok(t, errors.Join(h.RunTo(t.Context(), 12, h.path("run.ckpt"), time.Hour), unbroken.stepTo(5)))
	unbroken.wind = 1
	ok(t, unbroken.finishAt(12))
	// Compressed bytes may change with the compressor, but the sums of the rows may not.
	for _, name := range outputs {
		if !bytes.Equal(read(t, h.path(name+journalEnding))[headerSize:], read(t, unbroken.path(name+journalEnding))[headerSize:]) {
			t.Errorf("%s has other rows than the unbroken run's", name)
		}
	}
}

func TestAKilledRunsFilesAreMadeReadableByLoadingAndClosing(t *testing.T) {
	for steps, save := range map[int]func(h *herd) error{
		5: func(h *herd) error { return h.SaveFile(h.path("run.ckpt")) },
		9: func(h *herd) error { return h.world.SaveFile(h.path("run.ckpt")) }, // later rows may be another run's, and stay
	} {
		h := newHerd(t.TempDir(), 1)
		ok(t, errors.Join(h.stepTo(5), save(h), h.stepTo(9)))
		h.kill()
		h = newHerd(h.dir, 1)
		if err := errors.Join(h.LoadFile(h.path("run.ckpt")), h.Close()); steps == 9 {
			wantError(t, err, ErrOtherRun, "it goes on to step 8")
		} else {
			ok(t, err)
		}
		wantUnbroken(t, h.dir, steps)
	}
}

func TestAWorldMayBeLoadedWhileOldRowsAreBeingCompared(t *testing.T) {
	first := newHerd(t.TempDir(), 1)
	var middle, end ecs.Snapshot
	ok(t, errors.Join(first.stepTo(6), first.world.Snapshot(&middle), first.finishAt(12), first.world.Snapshot(&end)))
	h := newHerd(first.dir, 1)
	ok(t, errors.Join(h.stepTo(2), h.world.Restore(&middle), h.stepTo(9), h.world.Restore(&middle), h.stepTo(7), h.world.Restore(&end)))
	ok(t, h.finishAt(15))
	wantUnbroken(t, h.dir, 15)
}
