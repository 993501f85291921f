package record

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/record/internal/parquet"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	position struct{ X, Y float64 }
	tag      struct {
		Name  string
		Awake bool
	}
	animal struct {
		Pos position
		Tag tag
	}
	census struct {
		Animals int
		Wind    float32
	}
)

var outputs = []string{"animals.csv", "animals.parquet", "census.csv", "census.parquet"}

// A herd is a small model whose population grows and collapses, so that a step has
// no rows, less than a Parquet group of them, or several groups.
type herd struct {
	*Recorder
	dir  string
	wind float64 // not saved: a run with another goes another way
	fail error   // of a system after the recorder's
}

func newHerd(dir string, seed uint64, options ...Option) *herd {
	w := ecs.NewWorld(ecs.Seed(seed))
	h := &herd{Recorder: New(w, scheduler.New(w, scheduler.Workers(1))), dir: dir}
	h.scheduler.Add("live", h.live)
	for _, name := range outputs[:2] {
		Entities[animal](h.Recorder, h.path(name), append([]Option{Every(2)}, options...)...)
	}
	for _, name := range outputs[2:] {
		Resource[census](h.Recorder, h.path(name), options...)
	}
	h.scheduler.Add("fail", func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return h.fail }) })
	return h
}

func (h *herd) live(sys *scheduler.System) scheduler.Job {
	q, animals, count := ecs.NewQuery(sys), ecs.BundleOf[animal](sys), ecs.WriteResource[census](sys)
	pos := ecs.Write[position](q)
	return scheduler.Serial(func() error {
		plague := h.steps()%16 >= 13
		for e, p := range ecs.Each(pos) {
			random := sys.Rand(e)
			if p.X += random.NormFloat64() + h.wind; plague {
				sys.Commands().Despawn(e)
			}
		}
		for i := 0; i < 6 && !plague; i++ {
			animals.SpawnLater(sys.Commands(), animal{Tag: tag{strings.Repeat("\n\",", i%3), i%2 == 0}})
		}
		*count = census{q.Count(), float32(h.wind)}
		return nil
	})
}

func (h *herd) path(name string) string { return filepath.Join(h.dir, name) }

// stepTo steps until the count is n.
func (h *herd) stepTo(n int) error {
	for h.steps() < uint64(n) {
		if err := h.scheduler.Step(); err != nil {
			return err
		}
	}
	return nil
}

// finishAt steps to n and closes the files.
func (h *herd) finishAt(n int) error { return errors.Join(h.stepTo(n), h.Close()) }

// kill leaves the files as the end of the process would.
func (h *herd) kill() { _ = h.abandon() }

func TestMain(m *testing.M) {
	usualGroup, parquet.GroupBytes = parquet.GroupBytes, 500
	if role := os.Getenv("RECORD_TEST_CHILD"); role != "" {
		if err := children[role](os.Args[1:]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

var (
	usualGroup int
	children   = map[string]func(args []string) error{}
)

func useUsualGroups(t *testing.T) {
	small := parquet.GroupBytes
	parquet.GroupBytes = usualGroup
	t.Cleanup(func() { parquet.GroupBytes = small })
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want %v with %q", err, kind, text)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	ok(t, err)
	return data
}

// folder returns the contents of every file in dir.
func folder(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	ok(t, err)
	files := map[string]string{}
	for _, e := range entries {
		files[e.Name()] = string(read(t, filepath.Join(dir, e.Name())))
	}
	return files
}

// wantUnbroken checks that dir has, byte for byte, the files of a run of the seed 1 that never stopped.
func wantUnbroken(t *testing.T, dir string, steps int) {
	t.Helper()
	unbroken := newHerd(t.TempDir(), 1)
	ok(t, unbroken.finishAt(steps))
	wantSameOutputs(t, dir, unbroken.dir)
}

func wantSameOutputs(t *testing.T, dir, reference string) {
	t.Helper()
	for _, name := range outputs {
		if got, want := read(t, filepath.Join(dir, name)), read(t, filepath.Join(reference, name)); !bytes.Equal(got, want) {
			t.Fatalf("%s has %d bytes that differ from the unbroken run's %d", name, len(got), len(want))
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*.pending")); len(left) > 0 {
		t.Errorf("a finished run left %v", left)
	}
}
