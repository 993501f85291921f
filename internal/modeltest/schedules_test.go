package modeltest

// This file is a model test of its own, for schedules. A random tree of groups and systems
// on two schedulers is stepped, paused, pruned, made to fail, saved and restarted, both in
// the library and in an interpreter that walks the tree. Their logs must agree.

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
	"pgregory.net/rapid"
)

// A node is a scheduler, if it has no parent, or a group or a system.
type node struct {
	name                          string // of a scheduler, perhaps empty; for the others, unique
	parent                        *node
	members                       []*node // none for a system
	salt                          uint64
	every, repeat                 int
	startup, when, upon, deferred bool
}

func (n *node) isSystem() bool { return n.members == nil }

func (n *node) root() *node {
	if n.parent == nil {
		return n
	}
	return n.parent.root()
}

// below lists all that is in n, each group before its members.
func (n *node) below() (all []*node) {
	for _, m := range n.members {
		all = append(append(all, m), m.below()...)
	}
	return all
}

func (n *node) grow(d *dice, depth int) *node {
	for i := range 1 + d.below(3) {
		m := &node{
			name: fmt.Sprint(n.name, "/", i), parent: n, salt: d.next(), every: choose(d, 1, 1, 1, 2, 3), repeat: choose(d, 1, 1, 2, 3),
			startup: d.oneIn(12), when: d.oneIn(5), upon: d.oneIn(6), deferred: d.oneIn(3),
		}
		if n.members = append(n.members, m); depth < 3 && d.oneIn(2) {
			m.grow(d, depth+1)
		}
	}
	return n
}

// A troupe is what the systems of a tree can do, in the library or in the interpreter.
type troupe interface {
	pause(n *node, on bool)
	remove(n *node)
	status(n *node) scheduler.Status
}

// A script decides what systems and conditions do. Both sides share it.
type script struct {
	roots []*node
	nodes []*node // all but the roots
	turn  uint64
}

func (s *script) holds(n *node, which, steps uint64) bool {
	d := dice(s.turn ^ n.salt + 2*steps + which)
	return !d.oneIn(3 - int(which))
}

// act is the job of system n. send records an event, by the system's handle or the world's.
func (s *script) act(t troupe, n *node, steps uint64, send func(delay, v int, ofWorld bool)) error {
	d := dice(s.turn + n.salt ^ steps<<32)
	for d.oneIn(2) {
		send(choose(&d, 0, 1, 1, 2, 3, 7), d.below(1000), d.oneIn(3))
	}
	if d.oneIn(20) {
		s.meddle(t, &d)
	}
	if d.oneIn(100) {
		return errFailed
	}
	return nil
}

func (s *script) meddle(t troupe, d *dice) {
	switch n := choose(d, s.nodes...); {
	case d.oneIn(8):
		t.remove(n)
	case !n.isSystem() && !t.status(n).Removed:
		t.pause(n, d.oneIn(3))
	}
}

// A timetable is all that a checkpoint holds of the interpreter.
type timetable struct {
	steps                 map[*node]uint64
	paused, held, removed map[*node]bool
	inboxes               map[*node][]int
	waiting               []appointment // in the order sent
}

type appointment struct {
	clock *node
	due   uint64
	event int
}

func (t timetable) clone() timetable {
	inboxes := map[*node][]int{}
	for n, events := range t.inboxes {
		inboxes[n] = slices.Clone(events)
	}
	return timetable{maps.Clone(t.steps), maps.Clone(t.paused), maps.Clone(t.held), maps.Clone(t.removed), inboxes, slices.Clone(t.waiting)}
}

type interpreter struct {
	*script
	timetable
	log      []string
	stepping *node
	leaving  []*node
}

func (m *interpreter) pause(n *node, on bool) { m.paused[n] = on }

func (m *interpreter) remove(n *node) {
	if n.root() == m.stepping {
		m.leaving = append(m.leaving, n)
		return
	}
	for _, n := range append(n.below(), n) {
		m.removed[n], m.steps[n], m.paused[n], m.held[n], m.inboxes[n] = true, 0, false, false, nil
		m.waiting = slices.DeleteFunc(m.waiting, func(a appointment) bool { return a.clock == n })
	}
}

func (m *interpreter) status(n *node) scheduler.Status {
	status := scheduler.Status{Steps: m.steps[n], Removed: m.removed[n]}
	if n.isSystem() {
		status.Steps = m.steps[n.parent]
	}
	for ; n != nil; n = n.parent {
		status.Paused = status.Paused || m.paused[n]
	}
	return status
}

func (m *interpreter) send(clock *node, delay, event int) {
	if delay > 0 {
		if !m.removed[clock] {
			m.waiting = append(m.waiting, appointment{clock, m.steps[clock] + uint64(delay), event})
		}
		return
	}
	for _, n := range m.nodes {
		if n.isSystem() && !m.removed[n] {
			m.inboxes[n] = append(m.inboxes[n], event)
		}
	}
}

func (m *interpreter) step(root *node) error {
	before := m.clone()
	m.stepping = root
	err := m.run(root, before.paused)
	if m.stepping = nil; err != nil {
		for _, n := range root.below() {
			m.steps[n], m.held[n] = before.steps[n], before.held[n]
		}
	}
	for _, n := range m.leaving {
		m.remove(n)
	}
	m.leaving = nil
	return err
}

func (m *interpreter) isDue(n *node, steps uint64) bool {
	if n.startup && steps > 0 || steps%uint64(n.every) != 0 || n.when && !m.holds(n, 0, steps) {
		return false
	}
	was := m.held[n]
	m.held[n] = n.upon && m.holds(n, 1, steps)
	return !n.upon || m.held[n] && !was
}

// run takes one step of a scheduler or a group.
func (m *interpreter) run(g *node, paused map[*node]bool) error {
	var deferred [][2]int
	for _, n := range g.members {
		if m.removed[n] || paused[n] || !m.isDue(n, m.steps[g]) {
			continue
		}
		for i := 0; i < n.repeat && !n.isSystem(); i++ {
			if err := m.run(n, paused); err != nil {
				return err
			}
		}
		if !n.isSystem() {
			continue
		}
		m.log, m.inboxes[n] = append(m.log, fmt.Sprint(n.name, " ", m.steps[g], m.inboxes[n])), nil
		var sent [][2]int
		if err := m.act(m, n, m.steps[g], func(delay, v int, _ bool) { sent = append(sent, [2]int{delay, v}) }); err != nil {
			return err
		}
		if n.deferred {
			deferred, sent = append(deferred, sent...), nil
		}
		for _, s := range sent {
			m.send(g, s[0], s[1])
		}
	}
	for _, s := range deferred {
		m.send(g, s[0], s[1])
	}
	m.steps[g]++
	arrives := func(a appointment) bool { return a.clock == g && a.due == m.steps[g] }
	for _, a := range m.waiting {
		if arrives(a) {
			m.send(g, 0, a.event)
		}
	}
	m.waiting = slices.DeleteFunc(m.waiting, arrives)
	return nil
}

// A theatre is the tree in the library.
type theatre struct {
	*script
	*ecs.World
	log        []string
	schedulers map[*node]*scheduler.Scheduler
	groups     map[*node]scheduler.SystemOption
	handles    map[*node]ecs.Events[int]
	drawn      map[string]uint64 // the random number of each system and step, in any theatre
}

func newTheatre(s *script, d *dice, drawn map[string]uint64) *theatre {
	r := &theatre{
		script: s, World: newWorld(archetype.MaxBlockRows, 1), drawn: drawn,
		schedulers: map[*node]*scheduler.Scheduler{}, groups: map[*node]scheduler.SystemOption{}, handles: map[*node]ecs.Events[int]{},
	}
	for _, root := range s.roots {
		how := choose(d, schedules[:4]...)
		how.name = root.name
		r.schedulers[root] = how.newScheduler(r.World)
		for _, n := range root.below() {
			r.add(n)
		}
	}
	return r
}

func (r *theatre) close() {
	for _, s := range r.schedulers {
		s.Close()
	}
}

func (r *theatre) pause(n *node, on bool) {
	if s := r.schedulers[n.root()]; on {
		s.Pause(n.name)
	} else {
		s.Resume(n.name)
	}
}

func (r *theatre) remove(n *node) { r.schedulers[n.root()].Remove(n.name) }

func (r *theatre) status(n *node) scheduler.Status {
	if n.parent == nil {
		return r.schedulers[n].Status("")
	}
	return r.schedulers[n.root()].Status(n.name)
}

func (r *theatre) add(n *node) {
	options := []scheduler.SystemOption{scheduler.Every(n.every)}
	with := func(wanted bool, option scheduler.SystemOption) {
		if wanted {
			options = append(options, option)
		}
	}
	with(n.parent.parent != nil, r.groups[n.parent])
	with(n.startup, scheduler.Startup())
	with(n.when, scheduler.When(func() bool { return r.holds(n, 0, r.status(n.parent).Steps) }))
	with(n.upon, scheduler.Upon(func() bool { return r.holds(n, 1, r.status(n.parent).Steps) }))
	with(n.deferred && n.isSystem(), scheduler.DeferCommands())
	if s := r.schedulers[n.root()]; n.isSystem() {
		s.Add(n.name, func(sys *scheduler.System) scheduler.Job { return r.job(sys, n) }, options...)
	} else {
		r.groups[n] = s.Group(n.name, append(options, scheduler.Repeat(n.repeat))...)
	}
}

func (r *theatre) job(sys *scheduler.System, n *node) scheduler.Job {
	inbox, cmds, own, worlds := ecs.NewInbox[int](sys, 1<<20), sys.Commands(), ecs.EventsOf[int](sys), ecs.EventsOf[int](r.World)
	r.handles[n] = own
	return scheduler.Serial(func() error {
		r.log = append(r.log, fmt.Sprint(n.name, " ", sys.Steps(), slices.Collect(inbox.Read())))
		random, at := sys.Rand(entity{}), fmt.Sprint(n.name, " ", sys.Steps())
		number := random.Uint64()
		expect(r.drawn[at] == 0 || r.drawn[at] == number, "a step that is taken again has the same random numbers")
		r.drawn[at] = number
		return r.act(r, n, sys.Steps(), func(delay, v int, ofWorld bool) {
			if ofWorld {
				worlds.After(delay).SendLater(cmds, v)
			} else {
				own.After(delay).SendLater(cmds, v)
			}
		})
	})
}

func savedBytes(w *ecs.World) []byte {
	var file bytes.Buffer
	succeeds(w.Save(&file))
	return file.Bytes()
}

func TestModelOfSchedules(t *testing.T) {
	runs := 0
	check(t, 8, func(t *rapid.T) {
		d := drawDice(t)
		s := &script{roots: []*node{(&node{name: choose(&d, "", "frame")}).grow(&d, 1), (&node{name: "fixed"}).grow(&d, 1)}}
		s.nodes = append(s.roots[0].below(), s.roots[1].below()...)
		m := &interpreter{script: s, timetable: timetable{map[*node]uint64{}, map[*node]bool{}, map[*node]bool{}, map[*node]bool{}, map[*node][]int{}, nil}}
		r := newTheatre(s, &d, map[string]uint64{})
		defer func() { r.close() }()
		var saved realCheckpoint
		saved.take(r.World, asFile)
		savedModel := m.clone()
		for range 80 {
			s.turn, m.log, r.log = d.next(), nil, nil
			switch n := choose(&d, s.nodes...); d.below(16) {
			case 0, 1:
				same := d
				s.meddle(m, &d)
				s.meddle(r, &same)
			case 2:
				if delay := d.below(5); n.isSystem() {
					m.send(n.parent, delay, -delay)
					r.handles[n].After(delay).Send(-delay)
				}
			case 3:
				if g := n.parent; n.isSystem() && m.removed[n] && !m.removed[g] {
					g.members = append(slices.DeleteFunc(g.members, func(other *node) bool { return other == n }), n)
					m.removed[n] = false
					r.add(n)
				}
			case 4:
				saved.take(r.World, d.format())
				savedModel = m.clone()
			case 5:
				saved.put(r.World)
				m.timetable = savedModel.clone()
			case 6:
				var c realCheckpoint
				c.take(r.World, d.format())
				want := savedBytes(r.World)
				r.close()
				r = newTheatre(s, &d, r.drawn)
				c.put(r.World)
				r.Compact()
				expect(bytes.Equal(savedBytes(r.World), want), "a restarted world saves the same bytes")
			default:
				if got, want := r.schedulers[n.root()].Step(), m.step(n.root()); (got == nil) != (want == nil) {
					t.Fatalf("a step returned %v, want %v", got, want)
				}
			}
			if runs += len(m.log); !slices.Equal(r.log, m.log) {
				t.Fatalf("ran  %q\nwant %q", r.log, m.log)
			}
			for _, n := range slices.Concat(s.roots, s.nodes) {
				if got, want := r.status(n), m.status(n); got != want {
					t.Fatalf("%q has %+v, want %+v", n.name, got, want)
				}
			}
		}
		numbers := slices.Sorted(maps.Values(r.drawn))
		expect(len(slices.Compact(numbers)) == len(r.drawn), "each system has its own random numbers in each sub-step")
	})
	if t.Logf("systems ran %d times", runs); runs < 1000 && !t.Failed() {
		t.Error("the runs are too dull to test anything")
	}
}
