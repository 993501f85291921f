package machine

import (
	"cmp"
	"slices"
)

// Registers are handed out in one walk over the code. When none is free, the value
// that is needed last gives its own up (Belady's rule), and is read back from
// memory later. Where two ways meet, at the top of a loop and after an If, one of
// them moves its values to where the other has them.

// A state says which value each register holds.
type state [classes][32]*Reg

// A spot is where a value is at some time: in a register, or else in its own memory.
type spot struct {
	value    *Reg
	register int
}

const inMemory = -1

// A step is an instruction whose operands have their spots.
type step struct {
	*Instr
	before []move // loads and copies, one after another
	dst    spot
	args   []spot

	body []step
	// These are made all at once: for a Loop on the way in and between two turns, and
	// for an If when it is skipped or, if that is the usual case, after its body.
	enter, again, skip []move
	phis               []spot // of a Loop
	zeros              []spot // what a skipped If leaves
}

type move struct{ to, from spot }

type allocator struct {
	arch  Arch
	now   state
	loops []*Instr
	homes map[*Reg]int // the register of each phi, at the top of its loop
}

func (s *state) find(r *Reg) spot { return spot{r, slices.Index(s[r.Class][:], r)} }

// source returns where r can be read now.
func (s *state) source(r *Reg) spot {
	at := s.find(r)
	r.spilled = r.spilled || at.register == inMemory
	return at
}

// release frees the registers of the values that die by the given place.
func (s *state) release(at int) {
	for class := range s {
		for i, r := range s[class] {
			if r != nil && r.dies <= at {
				s[class][i] = nil
			}
		}
	}
}

func (a *allocator) list(code []*Instr) (steps []step) {
	for _, in := range code {
		switch in.Kind {
		case Phi:
		case Loop:
			steps = append(steps, a.loop(in))
		case If:
			steps = append(steps, a.branch(in))
		default:
			steps = append(steps, a.plain(in, in.start))
		}
	}
	return steps
}

// take puts r in a register, and takes none from the values in keep.
func (a *allocator) take(r *Reg, at int, keep []*Reg) spot {
	file := &a.now[r.Class]
	// cost is least for the best register: r's phi's, any free one, one that another
	// phi will want, and then that of the value which can wait longest.
	cost := func(i int) int {
		switch holder := file[i]; {
		case holder != nil && slices.Contains(keep, holder):
			return 1 << 40
		case holder != nil:
			return 1<<32 - min(holder.nextUse(at, a.loops), 1<<30)
		case r.feeds != nil && a.homes[r.feeds] == i:
			return 0
		}
		for phi, home := range a.homes {
			if home == i && phi.Class == r.Class {
				return 2
			}
		}
		return 1
	}
	best := slices.MinFunc(a.arch.Registers(r.Class), func(i, j int) int { return cmp.Compare(cost(i), cost(j)) })
	file[best] = r
	return spot{r, best}
}

// plain gives spots to the operands of an instruction at the given place.
func (a *allocator) plain(in *Instr, at int) step {
	s, args, last := step{Instr: in}, slices.Clone(in.Args), len(in.Args)-1
	if in.Flags&Commutes != 0 && a.now.find(args[last-1]).register == inMemory {
		args[last-1], args[last] = args[last], args[last-1]
	}
	for i, arg := range args {
		where := a.now.source(arg)
		stays := i == last && in.Flags&LastInMemory != 0 || i == 0 && in.Flags&Tied != 0
		if where.register == inMemory && !stays {
			s.before = append(s.before, move{a.take(arg, at, args), where})
			where = a.now.find(arg)
		}
		s.args = append(s.args, where)
	}
	switch {
	case in.Dst == nil:
	case in.Flags&Tied == 0:
		a.now.release(at)
		s.dst = a.take(in.Dst, at+1, nil)
	case s.args[0].register != inMemory && args[0].dies <= at:
		s.dst = spot{in.Dst, s.args[0].register}
		a.now[in.Dst.Class][s.dst.register] = in.Dst
	default:
		s.dst = a.take(in.Dst, at+1, args)
		s.before = append(s.before, move{s.dst, s.args[0]})
	}
	if in.Kind != Loop {
		a.now.release(at)
	}
	return s
}

// conform returns the moves that turn one state into another, for the values born before a place.
func conform(from, to *state, before int) (moves []move) {
	for class := range to {
		for i, r := range to[class] {
			if r != nil && r.born < before {
				moves = append(moves, move{spot{r, i}, from.source(r)})
			}
		}
	}
	return moves
}

func (a *allocator) branch(in *Instr) step {
	s := a.plain(in, in.start)
	skipped := a.now
	s.body = a.list(in.Body)
	a.now.release(in.end)
	if in.Flags&Seldom != 0 {
		skipped.release(in.end)
		s.again, a.now = conform(&a.now, &skipped, in.start), skipped
		return s
	}
	s.skip = conform(&skipped, &a.now, in.start)
	for inner := range all(in.Body) {
		if r := inner.Dst; r != nil && r.dies > in.end {
			s.zeros = append(s.zeros, a.now.find(r))
		}
	}
	return s
}

func (a *allocator) loop(in *Instr) step {
	outside := a.now
	top := a.plan(in)
	enter := conform(&outside, &top, in.start)
	var spots []spot
	for _, phi := range phis(in) {
		at := top.source(phi.Dst)
		if at.register == inMemory {
			phi.Dst.dies = max(phi.Dst.dies, in.end) // its slot is written between turns
		}
		a.homes[phi.Dst], spots = at.register, append(spots, at)
		enter = append(enter, move{at, outside.source(phi.Args[0])})
	}

	a.now, a.loops = top, append(a.loops, in)
	body := a.list(in.Body)
	s := a.plain(in, in.end)
	s.enter, s.phis, s.body, s.again = enter, spots, body, conform(&a.now, &top, in.start)
	for i, phi := range phis(in) {
		s.again = append(s.again, move{spots[i], a.now.source(phi.Args[1])})
		delete(a.homes, phi.Dst)
	}
	a.loops = a.loops[:len(a.loops)-1]
	a.now.release(in.end)
	return s
}

// plan returns the state at the top of a loop. The phis get registers first. Values
// from outside share those that the loop's own can spare, the most useful first.
func (a *allocator) plan(loop *Instr) (top state) {
	const spare = 3 // enough for any one instruction
	for class := range classes {
		registers := a.arch.Registers(class)
		var outer []*Reg
		for _, r := range a.now[class] {
			if r != nil && r.dies > loop.start {
				outer = append(outer, r)
			}
		}
		seen := map[*Reg]bool{}
		for in := range all([]*Instr{loop}) {
			for _, r := range in.Args {
				if r.Class == class && r.born < loop.start && !seen[r] && r.worthIn(loop) > 0 && a.now.find(r).register == inMemory {
					seen[r], outer = true, append(outer, r)
				}
			}
		}
		slices.SortStableFunc(outer, func(x, y *Reg) int { return cmp.Compare(y.worthIn(loop), x.worthIn(loop)) })
		if room := len(registers) - pressure(loop, class); len(outer) > room {
			outer = outer[:max(0, room-1)] // one is for loading the others
		}

		// Whatever can stay in the register that it has now does so.
		var homeless []*Reg
		settle := func(r, heldAs *Reg) {
			if i := a.now.find(heldAs).register; i != inMemory && top[class][i] == nil {
				top[class][i] = r
			} else {
				homeless = append(homeless, r)
			}
		}
		for _, r := range outer {
			settle(r, r)
		}
		count := 0
		for _, phi := range phis(loop) {
			if phi.Dst.Class == class && count < len(registers)-spare {
				settle(phi.Dst, phi.Args[0])
				count++
			}
		}
		for _, i := range registers {
			if top[class][i] == nil && len(homeless) > 0 {
				top[class][i], homeless = homeless[0], homeless[1:]
			}
		}
	}
	return top
}
