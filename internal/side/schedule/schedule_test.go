package schedule_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	wave struct{ Kinds []string }
	bell struct{}
)

func (wave) StableName() string { return "game.Wave" }
func (bell) StableName() string { return "game.Bell" }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func idle(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return nil }) }

// A stage has some of each kind of state that the package keeps.
type stage struct {
	*ecs.World
	plain, fixed *scheduler.Scheduler
	waves        ecs.Events[wave] // go by the group "play" of fixed
}

func newStage(t *testing.T) *stage {
	w := ecs.NewWorld()
	s := &stage{World: w, plain: scheduler.New(w), fixed: scheduler.New(w, scheduler.Named("fixed"))}
	t.Cleanup(s.plain.Close)
	t.Cleanup(s.fixed.Close)
	s.plain.Add("greet", idle, s.plain.Group("menu"), scheduler.Upon(func() bool { return true }))
	s.fixed.Add("tutorial", idle)
	s.fixed.Add("spawn", func(sys *scheduler.System) scheduler.Job {
		s.waves = ecs.EventsOf[wave](sys)
		return idle(sys)
	}, s.fixed.Group("play", scheduler.Repeat(2)))
	ecs.EventsOf[bell](w)
	return s
}

func (s *stage) play() *stage {
	s.waves.After(9).Send(wave{[]string{"bat"}})
	s.waves.After(1).After(4).Send(wave{[]string{"rat", "rat"}})
	ecs.EventsOf[bell](s.World).After(3).Send(bell{})
	must(s.plain.Step())
	must(s.fixed.Step())
	s.waves.After(3).Send(wave{})
	s.fixed.Pause("play")
	s.fixed.Remove("tutorial")
	return s
}

func saved(w *ecs.World) []byte {
	var file bytes.Buffer
	must(w.Save(&file))
	return file.Bytes()
}

func golden(name string) []byte {
	file, err := os.ReadFile("testdata/" + name)
	must(err)
	return file
}

func TestGoldenFilesAreWrittenAndReadAsEver(t *testing.T) {
	const hash uint64 = 0xa8bb81c7394035fe
	s := newStage(t).play()
	var text bytes.Buffer
	must(s.ExportJSON(&text))
	if s.Hash() != hash || !bytes.Equal(saved(s.World), golden("stage.checkpoint")) || !bytes.Equal(text.Bytes(), golden("stage.json")) {
		t.Errorf("the hash is %#x, of\n%s", s.Hash(), &text)
	}
	loaded, imported := newStage(t), newStage(t)
	must(loaded.Load(bytes.NewReader(golden("stage.checkpoint"))))
	must(imported.ImportJSON(bytes.NewReader(golden("stage.json"))))
	for _, s := range []*stage{s, loaded, imported} {
		if !bytes.Equal(saved(s.World), golden("stage.checkpoint")) {
			t.Error("a loaded world saves other bytes")
		}
		inbox := ecs.NewInbox[wave](s.World, 8)
		s.fixed.Resume("play")
		for _, want := range []string{"[]", "[{[rat rat]} {[]}]", "[]", "[{[bat]}]"} {
			must(s.fixed.Step())
			if got := fmt.Sprint(slices.Collect(inbox.Read())); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestHashAndDiffSeeAllButRemovalsAndWhatAPauseChanges(t *testing.T) {
	const extra = "game.Wave on the way: absent != 1 after 50 steps of \"play\" of scheduler \"fixed\""
	for _, c := range []struct {
		change func(*stage)
		want   string // empty if the hash stays
	}{
		{func(s *stage) { must(s.fixed.Step()) }, ""},
		{func(s *stage) { s.fixed.Resume("play") }, ""},
		{func(s *stage) { s.fixed.Remove("spawn") }, ""},
		{func(s *stage) { s.plain.Pause("menu") }, `schedule of "menu".paused: false != true`},
		{func(s *stage) { s.plain.Remove("greet") }, `schedule of "greet".held: true != false`},
		{func(s *stage) { s.waves.After(50).Send(wave{}) }, extra},
		{func(s *stage) { s.fixed.Resume("play"); must(s.fixed.Step()) }, `schedule of "play" of scheduler "fixed".steps: 2 != 4`},
		{func(s *stage) { // the count alone differs
			must(s.ImportJSON(bytes.NewReader(bytes.Replace(golden("stage.json"), []byte(`"steps": 2`), []byte(`"steps": 3`), 1))))
		}, `[schedule of "play" of scheduler "fixed".steps: 2 != 3]`},
		{func(s *stage) {
			must(s.ImportJSON(bytes.NewReader(bytes.Replace(golden("stage.json"), []byte("bat"), []byte("cat"), 1))))
		}, `game.Wave on the way[2].Kinds[0]: "bat" != "cat"`},
	} {
		a, b := newStage(t).play(), newStage(t).play()
		c.change(b)
		differences, err := ecs.Diff(a.World, b.World, 5)
		if err != nil || (a.Hash() == b.Hash()) != (c.want == "") || !strings.Contains(fmt.Sprint(differences), c.want) || bytes.Equal(saved(a.World), saved(b.World)) {
			t.Errorf("got %v and %v, want %q", differences, err, c.want)
		}
	}
}

func TestASceneReadsPastCountsAndRefusesEventsOnTheirWay(t *testing.T) {
	editor := newStage(t)
	must(editor.fixed.Step())
	editor.fixed.Pause("play")
	editor.Spawn()
	var text bytes.Buffer
	must(editor.ExportJSON(&text))
	s := newStage(t)
	scene, err := ecs.ReadScene(s.World, &text)
	must(err)
	if scene.Spawn(); s.Len() != 1 || s.fixed.Status("play") != (scheduler.Status{}) {
		t.Errorf("the world has %d entities, and its group is at %+v", s.Len(), s.fixed.Status("play"))
	}
	if _, err := ecs.ReadScene(s.World, bytes.NewReader(golden("stage.json"))); !errors.Is(err, ecs.ErrDataLoss) || !strings.Contains(err.Error(), "timers") {
		t.Errorf("got %v for a text with events", err)
	}
}

func TestUnusedSchedulesAddNoByte(t *testing.T) {
	if !bytes.Equal(saved(newStage(t).World), saved(ecs.NewWorld())) {
		t.Error("groups that have not run are saved")
	}
}

func TestImpossibleJSONIsRefusedWithItsCause(t *testing.T) {
	for extras, want := range map[string]string{
		`"schedules": [{"steps": 1}]`:                                      `neither a "scheduler" nor a "name"`,
		`"schedules": [{"scheduler": "fixed", "paused": true}]`:            "pause or remove a group",
		`"schedules": [{"name": "a", "removed": true, "steps": 1}]`:        "no other state",
		`"schedules": [{"name": "a"}, {"name": "a"}]`:                      `"a" appears twice`,
		`"schedules": [{"name": "a", "step": 1}]`:                          `"step"`,
		`"schedules": [{"name": "a", "steps": -1}]`:                        "steps",
		`"timers": {"Bell": [{"events": [{}]}]}`:                           `"after" of 1 or more`,
		`"timers": {"Gong": [{"after": 1, "events": [{}]}]}`:               "use EventsOf or NewInbox first",
		`"timers": {"Bell": [], "game.Bell": []}`:                          "appears twice",
		`"timers": {"Wave": [{"after": 1, "events": [{"Kinds": "bat"}]}]}`: "expected an array",
	} {
		s := newStage(t).play()
		err := s.ImportJSON(strings.NewReader(`{"entities": [], "extras": {` + extras + `}}`))
		if !strings.Contains(fmt.Sprint(err), want) || !bytes.Equal(saved(s.World), golden("stage.checkpoint")) {
			t.Errorf("%s: got %v, want %q and the world unchanged", extras, err, want)
		}
	}
}

// withExtra returns the checkpoint of an empty world with one extra.
func withExtra(name string, payload func(*wire.Writer)) *bytes.Buffer {
	var file bytes.Buffer
	w := wire.NewWriter(&file, 2)
	for i, tag := range strings.Fields("WRLD TYPE TABL SLOT VALS LINK RSRC CARY") {
		w.Section(tag, func() { w.Bytes(make([]byte, []int{16, 1, 1, 3, 0, 0, 1, 1}[i])) })
	}
	w.Section("XTRA", func() { w.Count(1); w.Text(name) })
	w.Section("PART", func() { payload(w) })
	return &file
}

func TestImpossibleFilesAreRefused(t *testing.T) {
	schedules := func(names ...string) *bytes.Buffer {
		return withExtra("schedules", func(w *wire.Writer) {
			w.Count(len(names))
			for _, name := range names {
				w.Text("")
				w.Text(name)
				w.Uint(1, 8)
				w.Bytes(make([]byte, 3))
			}
		})
	}
	bells := func(after ...uint64) *bytes.Buffer {
		return withExtra("timers", func(w *wire.Writer) {
			w.Count(1)
			w.Text("game.Bell")
			w.Count(len(after))
			for _, steps := range after {
				w.Bytes(make([]byte, 2))
				w.Uint(steps, 8)
				w.Flag(false)
			}
			w.Bytes([]byte{18, 0}) // a struct with no fields
		})
	}
	s := newStage(t)
	must(s.Load(bells(1, 1<<64-1)))
	must(s.Load(schedules("a", "b")))
	for i, file := range []*bytes.Buffer{schedules("b", "a"), schedules("a", "a"), schedules(""), bells(), bells(0), bells(2, 1), bells(1, 1)} {
		if err := s.Load(file); !errors.Is(err, ecs.ErrCorrupt) {
			t.Errorf("file %d: got %v, want ErrCorrupt", i, err)
		}
	}
}

func TestWorldWithoutTheSchedulersKeepsTheirState(t *testing.T) {
	for name, load := range map[string]func(*ecs.World, []byte, ...ecs.LoadOption) error{
		"stage.checkpoint": func(w *ecs.World, file []byte, o ...ecs.LoadOption) error { return w.Load(bytes.NewReader(file), o...) },
		"stage.json": func(w *ecs.World, file []byte, o ...ecs.LoadOption) error {
			return w.ImportJSON(bytes.NewReader(file), o...)
		},
	} {
		w := ecs.NewWorld()
		ecs.NewInbox[bell](w, 1)
		if err := load(w, golden(name)); !errors.Is(err, ecs.ErrDataLoss) {
			t.Errorf("%s: got %v for an unknown event, want ErrDataLoss", name, err)
		}
		must(load(w, golden(name), ecs.AllowDataLoss()))
		if file := saved(w); bytes.Contains(file, []byte("game.Wave")) || !bytes.Contains(file, []byte("game.Bell")) {
			t.Errorf("%s: the wrong events were dropped", name)
		}
		ecs.EventsOf[wave](w)
		must(load(w, golden(name)))
		if w.Compact(); !bytes.Equal(saved(w), golden("stage.checkpoint")) {
			t.Errorf("%s: some state was lost", name)
		}
	}
}

func TestPlanWarnsOfLoadedStateUnderAnUnknownName(t *testing.T) {
	for _, name := range []string{"menu", "fixed"} {
		s := newStage(t)
		must(s.ImportJSON(bytes.NewReader(bytes.ReplaceAll(golden("stage.json"), []byte(name), []byte("renamed")))))
		if plan, err := s.plain.Plan(); err != nil || strings.Count(plan, "warning") != 1 || !strings.Contains(plan, `"renamed", and nothing in this program has that name`) {
			t.Errorf("got %v and\n%s", err, plan)
		}
	}
}

func TestNameThatIsNotUTF8SurvivesJSON(t *testing.T) {
	a, b := ecs.NewWorld(), ecs.NewWorld()
	s := scheduler.New(a, scheduler.Named("\xff\"\n"))
	defer s.Close()
	must(s.Step())
	var text bytes.Buffer
	must(a.ExportJSON(&text))
	if must(b.ImportJSON(&text)); !bytes.Equal(saved(a), saved(b)) {
		t.Error("the name has changed")
	}
}

func TestSnapshotSharesNoEventWithAWorld(t *testing.T) {
	s := newStage(t)
	inbox, kinds := ecs.NewInbox[wave](s.World, 1), []string{"bat"}
	s.waves.After(1).Send(wave{kinds})
	var snapshot ecs.Snapshot
	must(s.Snapshot(&snapshot))
	for range 2 {
		kinds[0] = "spoiled"
		must(s.Restore(&snapshot))
		must(s.fixed.Step())
		if kinds = slices.Collect(inbox.Read())[0].Kinds; kinds[0] != "bat" {
			t.Errorf("got %q", kinds)
		}
	}
}

func TestCollectorKeepsAnEventUntilItHasArrived(t *testing.T) {
	s := newStage(t)
	object := new([64]byte)
	ref := weak.Make(object)
	ecs.EventsOf[*[64]byte](s.World).After(1).Send(object)
	if runtime.GC(); ref.Value() == nil {
		t.Fatal("freed on its way")
	}
	if err := s.Save(new(bytes.Buffer)); !errors.Is(err, ecs.ErrUnsavable) {
		t.Errorf("saving a pointer: got %v, want ErrUnsavable", err)
	}
	must(s.plain.Step())
	if runtime.GC(); ref.Value() != nil {
		t.Error("kept after it has arrived")
	}
	must(s.Save(new(bytes.Buffer)))
}

func TestEventThatNoSchedulerWouldDeliverIsReported(t *testing.T) {
	w := ecs.NewWorld()
	bells := ecs.EventsOf[bell](w).After(1)
	bells.Send(bell{})
	s := scheduler.New(w, scheduler.Named("fixed"), scheduler.Checked())
	defer s.Close()
	plan, _ := s.Plan()
	cmds := ecs.NewCommands(w)
	bells.SendLater(cmds, bell{})
	panicked := func() (value any) {
		defer func() { value = recover() }()
		bells.Send(bell{})
		return nil
	}()
	for i, report := range []any{plan, s.Step(), cmds.Apply(), panicked} {
		if !strings.Contains(fmt.Sprint(report), "would never arrive") {
			t.Errorf("report %d is %v", i, report)
		}
	}
}
