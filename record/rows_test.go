package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func newRecorder(t *testing.T, options ...scheduler.Option) *Recorder {
	t.Chdir(t.TempDir())
	w := ecs.NewWorld()
	r := New(w, scheduler.New(w, options...))
	t.Cleanup(func() { _ = r.abandon(); r.scheduler.Close() })
	return r
}

func wantFile(t *testing.T, path string, lines ...string) {
	t.Helper()
	if got, want := string(read(t, path)), strings.Join(lines, "\n")+"\n"; got != want {
		t.Errorf("%s has\n%swant\n%s", path, got, want)
	}
}

func TestColumnsAndRowsFollowTypesAndOptions(t *testing.T) {
	type (
		velocity position
		tame     struct{}
		hidden   struct{}
		route    struct{ Stops []int }
		score    int
		pet      struct {
			position
			velocity `column:"v"`
			Tame     tame
			Route    route `column:"-"`
		}
	)
	r := newRecorder(t, scheduler.Checked())
	pets := ecs.BundleOf[pet](r.world)
	pets.Spawn(pet{position: position{1, 2.5}, velocity: velocity{-3, 1e21}})
	ecs.ComponentOf[hidden](r.world).Set(pets.Spawn(pet{}), hidden{})
	ecs.ComponentOf[position](r.world).Set(r.world.Spawn(), position{})
	*ecs.WriteResource[score](r.world) = -7

	Entities[pet](r, "pets.CSV", Every(2), Where(ecs.Without[hidden]()))
	Resource[score](r, "score.csv", Every(3))
	Entities[struct{ T tag }](r, "none.csv")
	ok(t, r.scheduler.Run(t.Context(), 4))
	ok(t, r.Close())
	wantFile(t, "pets.CSV", "step,entity,position_X,position_Y,v_X,v_Y", "0,1v1,1.0,2.5,-3.0,1e+21", "2,1v1,1.0,2.5,-3.0,1e+21")
	wantFile(t, "score.csv", "step,score", "0,-7", "3,-7")
	wantFile(t, "none.csv", "step,entity,T_Name,T_Awake")
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestWriteCSVHasNoStepAndReportsErrors(t *testing.T) {
	var out strings.Builder
	ok(t, WriteCSV(&out, []tag{{"=1", true}, {`a"`, false}}))
	ok(t, WriteCSV(&out, [][2]int8{{1, -2}}))
	if want := "Name,Awake\n\"'=1\",true\n\"a\"\"\",false\nvalue_0,value_1\n1,-2\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
	wantError(t, WriteCSV(brokenWriter{}, []int{1}), os.ErrClosed, "")
	wantError(t, WriteCSV(&out, []tag{{Name: "\xff"}}), nil, "column Name: the text is not valid UTF-8")
}

func TestMisusePanicsWithTheRemedy(t *testing.T) {
	type path struct{ Stops []int }
	r := newRecorder(t)
	for want, misuse := range map[string]func(){
		"record.path.Stops is a []int": func() { Entities[struct{ P path }](r, "a.csv") },
		"leave it out":                 func() { Resource[path](r, "a.csv") },
		"two columns are named Step":   func() { Resource[struct{ Step int }](r, "a.csv") },
		"has no field to record":       func() { Resource[struct{}](r, "a.csv") },
		"record.position":              func() { Entities[position](r, "a.csv") },
		"selects entities":             func() { Resource[census](r, "a.csv", Where(ecs.With[tag]())) },
		"pass 1 or more":               func() { Every(0) },
		"neither may be negative":      func() { _ = r.RunTo(t.Context(), -1, "a.ckpt", 0) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got the panic %q, want %q", got, want)
				}
			}()
			misuse()
		}()
	}
	if len(r.tables) > 0 {
		t.Error("a refused file was added")
	}
}

func TestABadPathFailsTheFirstStepAndLeavesNothing(t *testing.T) {
	for path, want := range map[string]string{
		"out.txt":                         "must end in .csv or .parquet",
		"folder.csv":                      "it is a directory",
		filepath.Join("nowhere", "a.csv"): "nowhere",
	} {
		r := newRecorder(t)
		ok(t, os.Mkdir("folder.csv", 0o777))
		Resource[census](r, path, Every(100))
		wantError(t, r.scheduler.Step(), nil, want)
		if files, _ := os.ReadDir("."); len(files) != 1 {
			t.Errorf("%s: the folder has %v", path, files)
		}
	}
}

type mood int

var errMood = errors.New("no such mood")

func (m mood) MarshalText() ([]byte, error) {
	if m < 0 {
		return nil, errMood
	}
	return []byte("-" + strings.Repeat("z", int(m))), nil
}

func TestTextThatCannotBeWrittenFailsTheStepAndNamesItsPlace(t *testing.T) {
	type sleeper struct {
		T tag
		M mood
	}
	for _, path := range []string{"a.csv", "a.parquet"} {
		r := newRecorder(t)
		Entities[sleeper](r, path)
		sleepers := ecs.BundleOf[sleeper](r.world)
		sleepers.Spawn(sleeper{})
		e := sleepers.Spawn(sleeper{T: tag{Name: "caf\xe9"}})
		wantError(t, r.scheduler.Step(), nil, "column T_Name of entity 2v1: the text is not valid UTF-8")
		sleepers.Set(e, sleeper{M: -1})
		wantError(t, r.scheduler.Step(), errMood, "column M of entity 2v1")
		sleepers.Set(e, sleeper{})
		ok(t, r.scheduler.Step())
		ok(t, r.Close())
	}
}

func TestRecordingDoesNotChangeTheWorld(t *testing.T) {
	recorded := newHerd(t.TempDir(), 1)
	ok(t, recorded.RunTo(t.Context(), 10, recorded.path("run.ckpt"), 0))

	w := ecs.NewWorld(ecs.Seed(1))
	bare := &herd{Recorder: New(w, scheduler.New(w))}
	defer bare.scheduler.Close()
	bare.scheduler.Add("live", bare.live)
	ok(t, bare.stepTo(10))
	want := w.Hash()
	ok(t, w.LoadFile(recorded.path("run.ckpt")))
	if recorded.world.Hash() != want || w.Hash() != want {
		t.Errorf("the hashes are %x when recorded, %x in its checkpoint, and %x without", recorded.world.Hash(), w.Hash(), want)
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryIsBoundedHoweverLargeAStepIs(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 2 million rows")
	}
	useUsualGroups(t)
	for path, most := range map[string]int64{"a.csv": 1 << 20, "a.parquet": 20 << 20} {
		r := newRecorder(t)
		type point struct{ P position }
		ecs.BundleOf[point](r.world).SpawnN(1_000_000, point{position{1.25, 3.75}})
		before := liveHeap()
		Entities[point](r, path)
		ok(t, r.scheduler.Step())
		if grown := liveHeap() - before; grown > most {
			t.Errorf("%s: the recorder holds %d bytes, want at most %d", path, grown, most)
		}
		ok(t, r.Close())
	}
}

func TestAStepOfAResourceDoesNotAllocate(t *testing.T) {
	useUsualGroups(t)
	r := newRecorder(t)
	Resource[census](r, "a.csv")
	Resource[census](r, "a.parquet")
	if n := testing.AllocsPerRun(200, func() { ok(t, r.scheduler.Step()) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
