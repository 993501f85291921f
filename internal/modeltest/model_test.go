package modeltest

import (
	"flag"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/archetype"
	"pgregory.net/rapid"
)

var long = flag.Duration("long", 0, "keep playing new lists of operations for this long")

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "20", "rapid.steps": "600", "rapid.nofailfile": "true"} {
		must(flag.Set(name, value)) // defaults: the command line is parsed later
	}
	os.Exit(m.Run())
}

// check runs property for some rounds of rapid's checks, or for the time of -long.
func check(t *testing.T, rounds int, property func(*rapid.T)) {
	seed := flag.Lookup("rapid.seed").Value
	first := seed.String()
	defer func() { must(seed.Set(first)) }()
	next, err := strconv.ParseUint(first, 10, 64)
	must(err)
	if *long > 0 {
		rounds = 1
	}
	seeds := dice(next)
	for start := time.Now(); rounds > 0 || time.Since(start) < *long; rounds-- {
		rapid.Check(quiet{t}, property)
		must(seed.Set(strconv.FormatUint(seeds.next(), 10)))
	}
}

// checkOnce is check for a property that takes long: each round has just one case.
func checkOnce(t *testing.T, property func(*rapid.T)) {
	checks := flag.Lookup("rapid.checks").Value
	defer func(was string) { must(checks.Set(was)) }(checks.String())
	must(checks.Set("1"))
	check(t, 1, property)
}

// quiet drops the line that rapid logs for each round that passes.
type quiet struct{ *testing.T }

func (q quiet) Logf(format string, args ...any) {
	if q.Helper(); q.Failed() {
		q.T.Logf(format, args...)
	}
}

// A match is the model's player and those that must agree with it.
type match struct {
	t            *rapid.T
	model        *player
	players      []*player
	libraries    []*library
	burst        int // operations for each number that rapid draws
	turns, limit int
}

func newMatch(t *rapid.T, s *setting, libraries ...*library) *match {
	m := &match{t: t, model: newPlayer(s, newModel(s.blockRows, s.toggled)), libraries: libraries, burst: 1, limit: math.MaxInt}
	for _, r := range libraries {
		m.players = append(m.players, newPlayer(s, r))
	}
	return m
}

var numbers = rapid.Uint64()

// run plays a list of operations. It compares whole states after any panic or
// error, at the end, and once in every so many turns.
func (m *match) run(every int, between func()) {
	defer func() {
		for _, r := range m.libraries {
			r.scheduler.Close()
		}
	}()
	m.t.Repeat(map[string]func(*rapid.T){"play": func(t *rapid.T) {
		number := numbers.Draw(t, "operation")
		for i := 0; i < m.burst && m.turns < m.limit; i++ {
			m.both(func(p *player) { p.play(number + uint64(i)<<48) })
			if m.turns++; m.turns%every == 0 {
				m.inspect()
				between()
			} else if m.model.refused {
				m.both((*player).audit)
			}
		}
	}})
	m.inspect()
	between()
}

func (m *match) inspect() {
	for _, r := range m.libraries {
		if err := r.Check(); err != nil {
			m.t.Fatalf("Check: %v", err)
		}
		r.checkAssets()
	}
	m.both((*player).audit)
}

// both has every player act, and compares what they saw.
func (m *match) both(act func(*player)) {
	m.model.notes = m.model.notes[:0]
	act(m.model)
	want := m.model.notes
	if *verbose && want[0].what != "audit" {
		m.t.Logf("%v", want[:min(len(want), 60)])
	}
	for i, p := range m.players {
		p.notes = p.notes[:0]
		act(p)
		if got := p.notes; !slices.Equal(got, want) {
			at := 0
			for at < min(len(got), len(want)) && got[at] == want[at] {
				at++
			}
			m.t.Fatalf("world %d, with blocks of %d rows, after %v\nsaw  %v\nwant %v",
				i, p.blockRows, want[max(at-60, 0):at], got[at:min(at+8, len(got))], want[at:min(at+8, len(want))])
		}
	}
}

var verbose = flag.Bool("notes", false, "with a failure, print what the model saw in each operation")

// drawDice takes two numbers, because rapid favours small ones.
func drawDice(t *rapid.T) dice { return dice(numbers.Draw(t, "setting") ^ numbers.Draw(t, "salt")<<32) }

func TestModel(t *testing.T) {
	every, burst, thrift := 4, 1, 1
	if *long > 0 {
		every, burst, thrift = 256, 8, 24
		defer debug.SetGCPercent(debug.SetGCPercent(400))
	}
	turns, played, start := 0, 0, time.Now()
	check(t, 5, func(t *rapid.T) {
		d := drawDice(t)
		s := newSetting(&d)
		if s.thrift = thrift; thrift > 1 && !d.oneIn(8) {
			s.population = min(s.population, choose(&d, 4, 6, 8, 12)) // small worlds are quick, and meet edges most often
		}
		m := newMatch(t, s, newLibrary(s, choose(&d, schedules[0], schedules[1])))
		m.burst = burst
		m.run(every, func() {})
		turns, played = turns+m.turns, played+m.model.played
	})
	t.Logf("%d operations, and %d more nested in them, in %v", turns, played-turns, time.Since(start).Round(time.Millisecond))
}

func TestTablesOfSeveralNormalBlocks(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a second")
	}
	run, limit := func(t *testing.T, property func(*rapid.T)) { check(t, 1, property) }, 16
	if *long > 0 {
		run, limit = checkOnce, 300
	}
	run(t, func(t *rapid.T) {
		d := drawDice(t)
		s := newSetting(&d)
		s.blockRows, s.population = archetype.MaxBlockRows, 9*archetype.MaxBlockRows/4
		m := newMatch(t, s, newLibrary(s, choose(&d, schedules...)))
		m.both(func(p *player) { p.w.spawnN(p.shape(p.bundles), 2*archetype.MaxBlockRows+p.below(3)-1, 1) })
		m.limit = limit
		m.run(25, func() {})
	})
}

// CI also runs this with the collector's own checks on.
func TestCollectorSparesWhatRandomOperationsKeep(t *testing.T) {
	check(t, 1, func(t *rapid.T) {
		d := drawDice(t)
		s := newSetting(&d)
		s.bundles[0], s.parts[0], s.typed[0] = bPointers, kMixed, kList
		newMatch(t, s, newLibrary(s, schedules[0])).run(100, runtime.GC)
	})
}
