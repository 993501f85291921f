package scheduler_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// This file generates random programs. model_test.go runs them.

// A kind is the handles of one of the components A to D, without the type.
type kind struct {
	without   ecs.Term
	column    func(q *ecs.Query, write, optional bool) func(ecs.Chunk) []float64
	lookup    func(s ecs.Scope, write bool) func(ecs.Entity) *float64
	resource  func(s ecs.Scope, write bool) *float64
	tracker   func(s ecs.Scope) func() float64
	set       func(w *ecs.World, e ecs.Entity, x float64)
	scatter   func(sys *scheduler.System) func(ecs.Chunk) scheduler.Sender[float64]
	setOrDrop func(w *ecs.World) func(cmds *ecs.Commands, e ecs.Entity, x float64, drop bool)
}

func kindOf[T ~struct{ X float64 }]() kind {
	view := vec.ViewOf[T, float64]()
	field := func(p *T) *float64 {
		if p == nil {
			return nil
		}
		return &any(p).(interface{ base() *A }).base().X
	}
	return kind{
		without: ecs.Without[T](),
		column: func(q *ecs.Query, write, optional bool) func(ecs.Chunk) []float64 {
			var of func(ecs.Chunk) []T
			switch {
			case write && optional:
				of = ecs.WriteOptional[T](q).Of
			case write:
				of = ecs.Write[T](q).Of
			case optional:
				of = ecs.ReadOptional[T](q).Of
			default:
				of = ecs.Read[T](q).Of
			}
			return func(c ecs.Chunk) []float64 { return view.Floats(of(c)) }
		},
		lookup: func(s ecs.Scope, write bool) func(ecs.Entity) *float64 {
			l := choose(write, ecs.WriteLookup[T], ecs.ReadLookup[T])(s)
			return func(e ecs.Entity) *float64 { return field(l.Get(e)) }
		},
		resource: func(s ecs.Scope, write bool) *float64 {
			return field(choose(write, ecs.WriteResource[T], ecs.ReadResource[T])(s))
		},
		tracker: func(s ecs.Scope) func() float64 {
			tracker := ecs.NewTracker[T](s)
			return func() (sum float64) {
				for change := range tracker.Changes() {
					sum = blend(sum, A(change.New).X)
				}
				return sum
			}
		},
		scatter: func(sys *scheduler.System) func(ecs.Chunk) scheduler.Sender[float64] {
			return scheduler.NewScatter(sys, func(target *T, x float64) { stir(field(target), x) }).Of
		},
		set: func(w *ecs.World, e ecs.Entity, x float64) { ecs.ComponentOf[T](w).Set(e, T{x}) },
		setOrDrop: func(w *ecs.World) func(*ecs.Commands, ecs.Entity, float64, bool) {
			component := ecs.ComponentOf[T](w)
			return func(cmds *ecs.Commands, e ecs.Entity, x float64, drop bool) {
				if drop {
					component.RemoveLater(cmds, e)
				} else {
					component.SetLater(cmds, e, T{x})
				}
			}
		},
	}
}

func (p *A) base() *A { return p }
func (p *B) base() *A { return (*A)(p) }
func (p *C) base() *A { return (*A)(p) }
func (p *D) base() *A { return (*A)(p) }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

var kinds = []kind{kindOf[A](), kindOf[B](), kindOf[C](), kindOf[D]()}

// blend stays bounded, and shows any change in its operands or their order.
func blend(x, y float64) float64 {
	z := float64(x*1.37) + float64(y*0.71) + 0.1
	return z - math.Floor(z)
}

func stir(target *float64, x float64) { *target = blend(*target, x) }

// Field is the resource whose cells programs scatter to.
type Field struct{ Cells []float64 }

func fieldCells(f *Field) []float64 { return f.Cells }

// A state is one run of a program.
type state struct {
	world    *ecs.World
	entities []ecs.Entity // the first ones, which lookups aim at
	plain    float64      // an ordinary variable, written only by code that runs alone
}

func populate(seed uint64) *state {
	r := rand.New(rand.NewPCG(seed, 0))
	w := ecs.NewWorld(ecs.Seed(seed), scheduler.BlockRows([]int{3, 16, 50, 4032}[r.IntN(4)]))
	st := &state{world: w}
	ecs.WriteResource[Field](w).Cells = make([]float64, 1+seed%40)
	for range 1 + r.IntN(150) {
		e := w.Spawn()
		st.entities = append(st.entities, e)
		for _, k := range kinds {
			if r.IntN(4) > 0 {
				k.set(w, e, r.Float64())
			}
		}
	}
	ecs.OnRemove(w, func(e ecs.Entity, d *D, cmds *ecs.Commands) {
		if e.Slot()%4 == 0 {
			ecs.ComponentOf[A](w).SetLater(cmds, cmds.Reserve(), A(*d))
		}
	})
	return st
}

// A spec is one system. Its seed settles whatever the other fields do not.
type spec struct {
	name                       string
	seed                       uint64
	serial, reduce             bool
	overlap, deferred, startup bool
	conditional                bool
	chunkCommands, commands    bool
	every                      int
	faulty                     bool
	scatters, cells, contends  bool
}

func generate(seed uint64, faults bool) []spec {
	r := rand.New(rand.NewPCG(seed, 1))
	specs := make([]spec, 2+r.IntN(9))
	for i := range specs {
		job := r.IntN(8)
		sp := spec{
			name: fmt.Sprint("s", i), seed: r.Uint64(), serial: job == 0, reduce: job == 1,
			overlap: r.IntN(2) == 0, deferred: r.IntN(2) == 0, startup: r.IntN(20) == 0, conditional: r.IntN(10) == 0,
			every: max(1, r.IntN(12)-8), faulty: faults && r.IntN(2) == 0,
		}
		sp.chunkCommands = !sp.serial && r.IntN(4) == 0
		sp.commands = r.IntN(choose(sp.serial, 2, 20)) == 0
		sp.scatters, sp.cells = !sp.serial && r.IntN(4) == 0, !sp.serial && r.IntN(5) == 0
		sp.contends = !sp.serial && !sp.reduce && r.IntN(6) == 0
		specs[i] = sp
	}
	return specs
}

// A host is what a system needs of whatever runs it.
type host struct {
	scope    ecs.Scope
	rand     func(ecs.Entity) scheduler.Rand
	commands func(ecs.Chunk) *ecs.Commands // nil if it records none
	// scatter and cells declare a scatter, and return how to send to it.
	scatter func(kind) func(ecs.Chunk, ecs.Entity, float64)
	cells   func() func(ecs.Chunk, int, float64)
}

// A body is a system's code.
type body struct {
	query       *ecs.Query
	chunk       func(ecs.Chunk) float64
	done        func(float64)                 // of a Serial or Reduce job
	want, award func(ecs.Chunk, []ecs.Entity) // of a Contend
}

func (sp spec) holds(st *state) bool {
	st.plain = blend(st.plain, *kinds[sp.seed%4].resource(st.world, false))
	if x := kinds[sp.seed%4].lookup(st.world, false)(st.entities[len(st.entities)-1]); x != nil {
		st.plain = blend(st.plain, *x)
	}
	return st.plain < 0.7
}

func (sp spec) build(st *state, h host) body {
	r := rand.New(rand.NewPCG(sp.seed, 2))
	pick := func() kind { return kinds[r.IntN(len(kinds))] }
	var terms []ecs.Term
	if r.IntN(5) == 0 {
		terms = append(terms, pick().without)
	}
	q := ecs.NewQuery(h.scope, terms...)
	in, out := pick().column(q, false, r.IntN(3) == 0), pick().column(q, true, r.IntN(4) == 0)
	var extras []func(ecs.Entity, float64) float64
	for r.IntN(3) == 0 {
		extras = append(extras, extra(st, h.scope, pick(), r))
	}
	change, events := pick().setOrDrop(st.world), ecs.EventsOf[A](st.world)
	reserves := sp.commands && !sp.chunkCommands && !sp.overlap
	send, sendToCell := func(ecs.Chunk, ecs.Entity, float64) {}, func(ecs.Chunk, int, float64) {}
	if sp.scatters {
		send = h.scatter(pick())
	}
	if sp.cells {
		sendToCell = h.cells()
	}
	cells := len(ecs.ReadResource[Field](st.world).Cells)
	b := body{query: q, done: func(float64) {}}
	b.want = func(c ecs.Chunk, prizes []ecs.Entity) {
		for i, a := range in(c) {
			if a < 0.9 {
				prizes[i] = st.entities[int(math.Abs(a)*20)%len(st.entities)]
			}
		}
	}
	b.award = func(c ecs.Chunk, prizes []ecs.Entity) {
		for i, outs := 0, out(c); i < len(outs); i++ {
			stir(&outs[i], float64(prizes[i].Slot()))
		}
		b.chunk(c)
	}
	b.chunk = func(c ecs.Chunk) (sum float64) {
		ins, outs := in(c), out(c)
		for i, e := range c.Entities() {
			random := h.rand(e)
			if sp.faulty && random.IntN(60) == 0 {
				panic(fmt.Sprint("fault at ", e))
			}
			x := random.NormFloat64()
			if !sp.overlap {
				x = blend(x, st.plain)
			}
			if len(ins) > 0 {
				x = blend(x, ins[i])
			}
			for _, extra := range extras {
				x = extra(e, x)
			}
			if len(outs) > 0 {
				outs[i] = blend(outs[i], x)
			}
			sum += x
			for range random.IntN(3) {
				send(c, st.entities[random.IntN(len(st.entities))], x)
				sendToCell(c, random.IntN(cells), x)
			}
			if h.commands == nil {
				continue
			}
			switch cmds, other := h.commands(c), st.entities[random.IntN(len(st.entities))]; random.IntN(30) {
			case 0:
				cmds.Despawn(e)
			case 1, 2:
				change(cmds, choose(x < 0.5, e, other), x, random.IntN(2) == 0)
			case 3:
				events.SendLater(cmds, A{x})
			case 4:
				if reserves {
					change(cmds, cmds.Reserve(), x, false)
				} else {
					cmds.Call(func(w *ecs.World) error { kinds[0].set(w, w.Spawn(), x); return nil })
				}
			}
		}
		return sum
	}
	switch k := pick(); {
	case !sp.serial && !sp.reduce:
	case sp.overlap:
		total := k.resource(h.scope, true)
		b.done = func(sum float64) { *total = blend(*total, sum) }
	default:
		b.done = func(sum float64) { st.plain = blend(st.plain, sum) }
	}
	return b
}

// extra declares one more handle, which reaches past the entity in hand.
func extra(st *state, s ecs.Scope, k kind, r *rand.Rand) func(ecs.Entity, float64) float64 {
	write := r.IntN(4) == 0
	touch := func(p *float64, x float64) float64 {
		if p == nil {
			return x
		}
		if write {
			*p = blend(*p, x)
		}
		return blend(x, *p)
	}
	switch r.IntN(9) {
	case 8:
		f := choose(write, ecs.WriteResource[Field], ecs.ReadResource[Field])(s)
		return func(e ecs.Entity, x float64) float64 { return touch(&f.Cells[int(e.Slot())%len(f.Cells)], x) }
	case 0, 1, 2:
		get := k.lookup(s, write)
		return func(e ecs.Entity, x float64) float64 {
			return touch(get(st.entities[int(e.Slot())*7%len(st.entities)]), x)
		}
	case 3, 4:
		p := k.resource(s, write)
		return func(_ ecs.Entity, x float64) float64 { return touch(p, x) }
	case 5:
		q := ecs.NewQuery(s)
		of := k.column(q, write, false)
		return func(e ecs.Entity, x float64) float64 {
			for c := range q.Chunks() {
				x = touch(&of(c)[int(e.Slot()+1)%c.Len()], x)
			}
			return x
		}
	case 6:
		changes := k.tracker(s)
		return func(e ecs.Entity, x float64) float64 {
			if e.Slot()%16 != 0 {
				return x
			}
			return blend(x, changes())
		}
	default:
		inbox := ecs.NewInbox[A](s, 100)
		return func(_ ecs.Entity, x float64) float64 {
			for event := range inbox.Read() {
				return blend(x, event.X)
			}
			return x
		}
	}
}
