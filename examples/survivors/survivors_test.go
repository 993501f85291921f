package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/examples/internal/check"
	"github.com/colonnade-ecs/colonnade/examples/internal/cli"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The game of the tests is long enough for a second wave, a wisp, and gems that expire.
const (
	testRoamers = 150
	testSteps   = 480
	testHash    = 0x822d826f573500af
)

// asProgram is the variable that makes the test binary the example itself.
const asProgram = "SURVIVORS_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

func empty(t *testing.T, seed uint64, options ...scheduler.Option) *game {
	t.Helper()
	g, err := newGame(seed, testSteps, prefabsJSON, options...)
	check.OK(t, err)
	t.Cleanup(g.fixed.Close)
	return g
}

func started(t *testing.T, roamers int, options ...scheduler.Option) *game {
	t.Helper()
	g := empty(t, 1, options...)
	check.OK(t, g.start(roamers))
	return g
}

func count[T any](g *game) int { return ecs.NewQuery(g.world, ecs.With[T]()).Count() }

// unbroken returns a game that was played to its end with no frames, on one worker.
func unbroken(t *testing.T) *game {
	t.Helper()
	g := started(t, testRoamers, scheduler.Workers(1))
	check.OK(t, g.fixed.Run(t.Context(), testSteps))
	return g
}

func TestTheGameHasOneChecksumOnEveryArchitecture(t *testing.T) {
	plain := unbroken(t)
	if hash := plain.world.Hash(); hash != testHash {
		t.Errorf("the hash is %#x, want %#x", hash, uint64(testHash))
	}
	if r := plain.run; plain.dead() || r.Level < 2 || r.Waves != 6 || count[Burning](plain) == 0 || count[Chilled](plain) == 0 {
		t.Errorf("the game leaves features unused: %+v, %d burning, %d chilled", *r, count[Burning](plain), count[Chilled](plain))
	}
}

func TestPausesSavesAndRollbacksLeaveTheEndingAsItIs(t *testing.T) {
	plain := unbroken(t)
	play := func(history string, s session) {
		t.Helper()
		check.OK(t, s.play())
		check.OK(t, s.world.Check())
		if s.world.Hash() != plain.world.Hash() {
			differences, err := ecs.Diff(plain.world, s.world, 5)
			t.Errorf("%s: %v %v", history, differences, err)
		}
		if s.lag > 0 && s.rollbacks < 5 {
			t.Errorf("%s: only %d rollbacks", history, s.rollbacks)
		}
		for _, sprite := range ecs.Each(ecs.Read[Sprite](ecs.NewQuery(s.world))) {
			if sprite.Image != images[sprite.Name] {
				t.Fatalf("%s: a %s has lost its image", history, sprite.Name)
			}
		}
	}
	on := func(workers int) *game { return started(t, testRoamers, scheduler.Workers(workers)) }
	file := filepath.Join(t.TempDir(), "game.ckpt")
	play("rollbacks, and a pause with a save", session{game: on(3), frameTime: 2 * tick, lag: 8, pauseAt: 333, saveTo: file})

	// This world shares nothing with the one that was saved, not even the seed.
	resumed := empty(t, 99, scheduler.Workers(2), scheduler.Checked())
	check.OK(t, resumed.world.LoadFile(file))
	if !resumed.paused() || resumed.step() != 334 {
		t.Errorf("it was saved at step %d, paused: %t", resumed.step(), resumed.paused())
	}
	var text bytes.Buffer
	check.OK(t, resumed.world.ExportJSON(&text))
	play("a resume with rollbacks", session{game: resumed, frameTime: 3 * tick, lag: 8})

	if !testing.Short() {
		imported := empty(t, 99)
		check.OK(t, imported.world.ImportJSON(&text))
		play("a resume from JSON", session{game: imported, frameTime: 130 * time.Millisecond})
		play("a pause at a high frame rate", session{game: on(8), frameTime: 7 * time.Millisecond, pauseAt: 100})
	}
}

// The test's small game is too cheap for the scheduler to spread much of it.
func TestALargeGameIsTheSameOnAnyNumberOfWorkers(t *testing.T) {
	hashes := map[uint64]bool{}
	for _, workers := range []int{1, 2, 7} {
		g := started(t, 5000, scheduler.Workers(workers))
		check.OK(t, g.fixed.Run(t.Context(), 12))
		hashes[g.world.Hash()] = true
	}
	if len(hashes) != 1 {
		t.Errorf("the hashes are %v", hashes)
	}
}

func TestAGuessIsWrongUntilItIsRolledBack(t *testing.T) {
	right, guessed := started(t, 0), started(t, 0)
	s := session{game: guessed}
	s.stick = func(step uint64) Vector { return player(min(step, s.heard)) }
	check.OK(t, s.world.Snapshot(&s.confirmed))
	check.OK(t, errors.Join(right.fixed.Run(t.Context(), 40), guessed.fixed.Run(t.Context(), 40)))
	if right.hero() == guessed.hero() {
		t.Error("the guess makes no difference")
	}
	check.OK(t, s.rollBack())
	if right.world.Hash() != guessed.world.Hash() {
		t.Errorf("the hero is at %v, want %v", guessed.hero(), right.hero())
	}
}

func TestASlainBruteLeavesItsPotionToTheHero(t *testing.T) {
	g := started(t, 0, scheduler.Checked())
	cmds, before := ecs.NewCommands(g.world), g.stack("potion").Count
	brute := g.spawn(cmds, "brute", Vector{X: 20})
	g.health.SetLater(cmds, brute, Health{0})
	check.OK(t, cmds.Apply())
	check.OK(t, g.fixed.Run(t.Context(), 18))
	if potions, gems := g.stack("potion").Count, g.stack("gem").Count; potions != before+1 || gems != 1 || count[Item](g) != 2 {
		t.Errorf("the hero has %d potions and %d gems, and the world %d items", potions, gems, count[Item](g))
	}
	g.health.Get(g.run.Hero).Points = 10
	check.OK(t, g.fixed.Step())
	if h := g.health.Get(g.run.Hero); h.Points != 60 || g.stack("potion").Count != before {
		t.Errorf("the hero has %v health after a drink, and %d potions", h.Points, g.stack("potion").Count)
	}
}

func TestTheGameEndsWithTheHero(t *testing.T) {
	s := session{game: started(t, 0), frameTime: tick, lag: 8}
	cmds := ecs.NewCommands(s.world)
	ecs.ComponentOf[Monster](s.world).SetLater(cmds, s.spawn(cmds, "brute", Vector{X: 3}), Monster{Bite: 200})
	check.OK(t, errors.Join(cmds.Apply(), s.play()))
	if !s.dead() || s.step() != 1 {
		t.Errorf("it ended at step %d, with %v health", s.step(), s.health.Get(s.run.Hero).Points)
	}
}

func TestNothingIsFilmedWhileTheInspectorHoldsTheGame(t *testing.T) {
	g := started(t, 0)
	g.last = 8
	s := session{game: g, frameTime: tick, film: &film{game: g, width: screenWidth}}
	page, done := inspect.Handler(g.fixed, inspect.Paused()), make(chan error)
	go func() { done <- s.play() }()
	for _, on := range []string{"true", "true", "true", "true", "false"} { // each is answered in a turn of the loop
		request := httptest.NewRequest("POST", "http://localhost/api/pause", strings.NewReader(`{"on":"`+on+`"}`))
		request.Header.Set("Content-Type", "application/json")
		request.RemoteAddr = "127.0.0.1:1"
		response := httptest.NewRecorder()
		if page.ServeHTTP(response, request); response.Code != http.StatusOK {
			t.Fatal(response.Body)
		}
	}
	check.OK(t, <-done)
	if frames := len(s.film.gif.Image); frames != 4 {
		t.Errorf("the film has %d frames of 8 steps, want 4", frames)
	}
}

func TestAMistakeInAPrefabIsNamed(t *testing.T) {
	for _, c := range []struct{ right, wrong, prefab string }{
		{`"Name": "bat"`, `"Name": "oops"`, "bat"},
		{`"Of": "bat"`, `"Of": "oops"`, "waves"},
		{`"Element": "fire"`, `"Element": "oops"`, "fireball"},
		{`"Now": "Charge"`, `"Now": "oops"`, "brute"},
		{`"to": "flask"`, `"to": "oops"`, "brute"},
	} {
		_, err := newGame(1, 1, bytes.Replace(prefabsJSON, []byte(c.right), []byte(c.wrong), 1))
		if err == nil || !strings.Contains(err.Error(), `"oops"`) || !strings.HasPrefix(err.Error(), `prefab "`+c.prefab) {
			t.Errorf("%s: got %v", c.wrong, err)
		}
	}
}

func TestOneProcessSavesAndAnotherResumesAndFilms(t *testing.T) {
	t.Chdir(t.TempDir())
	self, err := os.Executable()
	check.OK(t, err)
	hashOf := func(args string) string {
		cmd := exec.CommandContext(t.Context(), self, strings.Fields("-width 400 -steps 24 "+args)...)
		cmd.Env = append(os.Environ(), asProgram+"=1")
		out, err := cmd.CombinedOutput()
		_, rest, found := strings.Cut(string(out), "hash ")
		if err != nil || !found {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
		return rest[:16]
	}
	if first, second := hashOf("-n 200 -pause 10 -lag 8 -save game.ckpt"), hashOf("-resume game.ckpt"); first != second {
		t.Errorf("it ends on %s, and on %s when resumed", first, second)
	}

	file, err := os.Open("survivors.gif")
	check.OK(t, err)
	defer file.Close()
	film, err := gif.DecodeAll(file)
	check.OK(t, err)
	pixels := func(frame *image.Paletted, letter byte) int {
		return check.Near(frame, palette[ink(letter)].(color.RGBA))
	}
	menu, last := film.Image[0], film.Image[len(film.Image)-1]
	if pixels(last, 'b') < 30 || pixels(last, 'z') < 500 || pixels(menu, 'k') < pixels(last, 'k')+5000 {
		t.Errorf("the hero has %d pixels and the zombies %d; %d are black with the menu and %d without",
			pixels(last, 'b'), pixels(last, 'z'), pixels(menu, 'k'), pixels(last, 'k'))
	}

	check.OK(t, ecs.NewWorld().SaveFile("other.ckpt"))
	for args, want := range map[string]string{
		"-resume game.ckpt -steps 5": "holds no game that goes on to step 5",
		"-resume other.ckpt":         "holds no game",
		"-resume survivors.gif":      ecs.ErrNotCheckpoint.Error(),
		"-resume game.ckpt -n 5":     cli.ErrUsage.Error(),
		"-save game.ckpt -pause 0":   "needs the menu to open",
	} {
		if err := run(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

// BenchmarkGame times the parts of a rollback, with about 37,000 entities and a fight under way.
func BenchmarkGame(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	g, err := newGame(1, 1<<62, prefabsJSON)
	must(err)
	defer g.fixed.Close()
	var fight ecs.Snapshot
	must(errors.Join(g.start(30_000), g.fixed.Run(b.Context(), 300), g.world.Snapshot(&fight)))
	b.Run("step", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			if i%200 == 0 { // so that the hero lives, however long this takes
				b.StopTimer()
				must(g.world.Restore(&fight))
				b.StartTimer()
			}
			must(g.fixed.Step())
		}
	})
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			must(g.world.Restore(&fight))
		}
		b.ReportMetric(float64(g.world.Len()), "entities")
	})
	b.Run("snapshot", func(b *testing.B) {
		for b.Loop() {
			must(g.world.Snapshot(&fight))
		}
	})
}
