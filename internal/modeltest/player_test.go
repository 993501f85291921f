package modeltest

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// dice are SplitMix64. Two players with equal dice choose alike until their worlds differ.
type dice uint64

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	x := uint64(*d)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (d *dice) below(n int) int  { return int(d.next() >> 32 * uint64(n) >> 32) }
func (d *dice) oneIn(n int) bool { return d.below(n) == 0 }
func (d *dice) route() route     { return route(d.below(6)) }

// value favours a few, so that keys tie and writes repeat themselves.
func (d *dice) value() uint8 { return uint8(d.below(4 << (6 * d.below(2)))) }

func (d *dice) format() format {
	if d.oneIn(200) {
		return onDisk // which waits for the disk
	}

	return choose(d, asSnapshot, asSnapshot, asSnapshot, asFile, asFile, asJSON)
}

func choose[T any](d *dice, from ...T) T { return from[d.below(len(from))] }

// A setting is what one run concentrates on. With few types and few kinds of
// operation, the same tables meet again and again in ways that an even mix of
// everything would almost never reach.
type setting struct {
	salt                      uint64
	blockRows, population     int
	typed, relations, bundles []shape
	data, kinds, parts        []shape // data is typed and defined, kinds adds relations, parts adds bundles
	toggled                   set
	systems                   bool
	thrift                    int // the higher, the rarer are operations that cost much
	menu                      []*operation
}

func newSetting(d *dice) *setting {
	s := &setting{salt: d.next(), thrift: 1, systems: d.oneIn(2), blockRows: choose(d, 1, 2, 3, 3, 4, 5, 8, 17, archetype.MaxBlockRows), population: choose(d, 4, 8, 8, 12, 16, 24)}
	if s.blockRows > 4 && d.oneIn(8) {
		s.population = choose(d, 40, 80, 200)
	}
	some := func(most int, from, to shape) (list []shape) {
		for range 1 + d.below(most) {
			list = append(list, from+shape(d.below(int(to-from))))
		}
		return list
	}
	s.bundles, s.relations, s.typed = some(2, kinds, shapes), some(3, kChildOf, kinds), some(3, 0, kDefined)
	for _, b := range s.bundles {
		s.typed = append(s.typed, choose(d, slices.Collect(b.set().all)...))
	}
	s.data = slices.Clone(s.typed)
	if d.oneIn(3) {
		s.data = append(s.data, some(2, kDefined, kChildOf)...)
	}
	s.kinds = slices.Concat(s.data, s.relations)
	s.parts = slices.Concat(s.data, s.bundles)
	for i := range operations {
		for range operations[i].weight * choose(d, 0, 1, 1, 1, 4) {
			s.menu = append(s.menu, &operations[i])
		}
		s.menu = append(s.menu, &operations[i%4]) // the first four keep a world populated
	}
	s.toggled = drawToggled(d)
	return s
}

func (s *setting) favour(name string, weight int) {
	op := &operations[slices.IndexFunc(operations, func(op operation) bool { return op.name == name })]
	s.menu = append(s.menu, slices.Repeat([]*operation{op}, weight)...)
}

// A note is one line of a transcript.
type note struct {
	what string
	n    int64
}

func (n note) String() string {
	if e := archetype.EntityOf(uint64(n.n)); n.n >= 1<<32 && e.Slot() < 1<<20 {
		return n.what + " " + e.String()
	}
	return fmt.Sprint(n.what, " ", n.n)
}

// A player performs operations on a world, and notes all that it sees.
type player struct {
	*setting
	dice
	w       world
	notes   []note
	played  int  // operations, nested ones too
	depth   int  // of nesting
	fuel    int  // how much more the present operation may nest or record
	refused bool // something has panicked or failed since the last audit

	recent    [8]entity // some of which have died, or are only reserved
	saved     [slots]bool
	queries   [4]heldQuery
	buffers   [2]buffer
	observers [4]heldObserver
	trackers  [2]iter.Seq[change]
	inboxes   [2]inbox
	scenes    [2]scene
}

type heldQuery struct {
	query
	spec querySpec
}

type heldObserver struct {
	kind    shape
	removal bool
	temper  int
	cancel  func() // nil in an empty slot
}

func newPlayer(s *setting, w world) *player {
	p := &player{setting: s, dice: dice(s.salt), w: w}
	w.install(p.program())
	p.equip()
	return p
}

func (p *player) equip() {
	for i := range p.buffers {
		p.buffers[i] = p.w.newBuffer()
	}
}

func (p *player) note(what string, n int) { p.notes = append(p.notes, note{what, int64(n)}) }
func (p *player) noteEntity(what string, e entity) {
	p.notes = append(p.notes, note{what, int64(e.Bits())})
}

func (p *player) noteIf(what string, yes bool) {
	if yes {
		p.note(what, 1)
	} else {
		p.note(what, 0)
	}
}

var (
	errThrown = errors.New("thrown by the player")
	errFailed = errors.New("returned by the player")

	sentinels = []error{ecs.ErrDead, ecs.ErrCycle, ecs.ErrUnsettled, scheduler.ErrBusy, errThrown, errFailed}
	phrases   = []error{errLocked, errMoved, errReentered, errStepping, errSettling}
)

// noteError notes every known cause that err has. One with none fails the test.
func (p *player) noteError(err error) {
	if err == nil {
		return
	}
	before := len(p.notes)
	for _, cause := range sentinels {
		if errors.Is(err, cause) {
			p.note(cause.Error(), 1)
		}
	}
	for _, cause := range phrases {
		if len(p.notes) == before && strings.Contains(err.Error(), cause.Error()) {
			p.note(cause.Error(), 1)
		}
	}
	if len(p.notes) == before {
		panic("unexpected error: " + err.Error())
	}
	p.refused = true
}

// play performs the operation that a number stands for.
func (p *player) play(number uint64) {
	p.dice, p.fuel = dice(p.salt+number*0x2545f4914f6cdd1d), 12
	p.perform(true)
}

func (p *player) perform(recovering bool) {
	op := choose(&p.dice, p.menu...)
	for op.outermost && p.depth > 0 || !p.oneIn(1+op.cost*p.thrift/64) {
		op = choose(&p.dice, p.menu...)
	}
	p.note(op.name, p.depth)
	p.played++
	p.depth++
	defer func() {
		if p.depth--; !recovering {
			return
		}
		r := recover()
		err, ok := r.(error)
		if _, crash := r.(runtime.Error); crash || !ok && r != nil {
			panic(r)
		}
		p.noteError(err)
	}()
	op.do(p)
}

// spend reports, one time in n, that there is fuel to do something more.
func (p *player) spend(n int) bool {
	if p.fuel == 0 || !p.oneIn(n) {
		return false
	}
	p.fuel--
	return true
}

// meddle is what a callback does one time in n: panic, or perform any operation,
// whose own panic it may let through.
func (p *player) meddle(n int) {
	for ; p.spend(n); n = 3 {
		if p.oneIn(10) {
			panic(errThrown)
		}
		p.perform(!p.oneIn(6))
	}
}

// goOn ends the body of a loop.
func (p *player) goOn() bool {
	p.meddle(16)
	return !p.oneIn(12 + p.population)
}

func (p *player) keep(what string, e entity) entity {
	p.noteEntity(what, e)
	p.recent[p.below(len(p.recent))] = e
	return e
}

// entity is usually alive, and otherwise dead, reserved, zero or made up.
func (p *player) entity() entity {
	e := choose(&p.dice, p.recent[:]...)
	switch roll := p.below(32); {
	case roll == 0:
		e = archetype.EntityOf(choose(&p.dice, 0, p.next(), e.Bits()+1<<32, e.Bits()+1, uint64(e.Slot())))
	case roll > 8:
		return p.keep("on", p.w.nth(p.below(p.w.size())))
	}
	p.noteEntity("on", e)
	return e
}

func (p *player) shape(from []shape) shape {
	s := choose(&p.dice, from...)
	p.note("shape", int(s))
	return s
}

// count is how many entities to make at once.
func (p *player) count() int {
	room := max(p.population-p.w.size(), 0)
	if p.blockRows <= room && p.oneIn(4) {
		return p.blockRows // so that whole blocks change hands
	}
	return p.below(1 + room>>p.below(3))
}

// audit notes the whole state, without rolling the dice.
func (p *player) audit() {
	p.refused = false
	p.note("audit", p.w.size())
	p.note("steps", int(p.w.steps()))
	p.notes = p.w.surveyEdges(p.w.survey(p.notes))
	for _, e := range p.recent {
		p.noteIf("alive", p.w.alive(e))
	}
}

func (p *player) noteSource(e entity) bool {
	p.noteEntity("source", e)
	return true
}
