package machine

import (
	"math"
	"slices"
	"sort"
)

// A life says when a value is needed, by the places of instructions.
type life struct {
	born int   // 0 for a constant
	dies int   // its last use, or the end of a loop that uses it in every turn
	uses []int // in rising order
	// worth is the same uses, each weighed by how often it is likely to run.
	worth []float64
	feeds *Reg // the phi that takes this value for the next turn

	// A spilled value is stored in the frame where it is defined. Values never change,
	// so from then on its register can be taken at no cost.
	spilled bool
	slot    int
}

// measure numbers the instructions, and finds the life of each value.
func measure(code []*Instr) (regs []*Reg) {
	var loops []*Instr
	at := 0
	var number func([]*Instr)
	number = func(list []*Instr) {
		for _, in := range list {
			at++
			in.start = at
			if in.Kind == If || in.Kind == Loop {
				number(in.Body)
				at++
			}
			in.end = at
		}
	}
	number(code)

	use := func(r *Reg, at int, worth float64) {
		if r.Const != "" && r.uses == nil {
			regs = append(regs, r)
		}
		r.uses, r.worth, r.dies = append(r.uses, at), append(r.worth, worth), max(r.dies, at)
		for _, loop := range loops {
			if r.born < loop.start {
				r.dies = max(r.dies, loop.end)
			}
		}
	}
	var walk func(list []*Instr, often float64)
	walk = func(list []*Instr, often float64) {
		for _, in := range list {
			switch in.Kind {
			case Phi:
			case Loop:
				for _, phi := range phis(in) {
					use(phi.Args[0], in.start, often)
					phi.Dst.born, regs = in.start, append(regs, phi.Dst)
				}
				loops = append(loops, in)
				walk(in.Body, often*8)
				for _, phi := range phis(in) {
					use(phi.Args[1], in.end, often*8)
					phi.Args[1].feeds = phi.Dst
				}
				for _, arg := range in.Args {
					use(arg, in.end, often*8)
				}
				loops = loops[:len(loops)-1]
			default:
				for i, arg := range in.Args {
					worth := often
					if in.Flags&LastInMemory != 0 && (i == len(in.Args)-1 || in.Flags&Commutes != 0) {
						worth /= 3 // reading it from memory takes no extra instruction
					}
					use(arg, in.start, worth)
				}
				if in.Dst != nil {
					in.Dst.born, regs = in.start, append(regs, in.Dst)
				}
				walk(in.Body, often*in.share())
			}
		}
	}
	walk(code, 1)
	return regs
}

// share guesses how often the body of an If runs.
func (in *Instr) share() float64 {
	if in.Flags&Seldom != 0 {
		return 1.0 / 1024
	}
	return 1.0 / 2
}

func phis(loop *Instr) []*Instr {
	return slices.DeleteFunc(slices.Clone(loop.Body), func(in *Instr) bool { return in.Kind != Phi })
}

// nextUse returns how soon after the place at r is used, given the loops around
// that place. A use in the next turn counts as lying beyond the loop's end.
func (r *Reg) nextUse(at int, loops []*Instr) int {
	next := math.MaxInt
	if i := sort.SearchInts(r.uses, at); i < len(r.uses) {
		next = r.uses[i]
	}
	for _, loop := range slices.Backward(loops) {
		if next <= loop.end || r.born >= loop.start {
			break
		}
		if i := sort.SearchInts(r.uses, loop.start+1); i < len(r.uses) && r.uses[i] <= loop.end {
			return loop.end
		}
	}
	return next
}

// worthIn returns what it saves to keep r in a register throughout a loop.
func (r *Reg) worthIn(loop *Instr) (sum float64) {
	for i, at := range r.uses {
		if at > loop.start && at <= loop.end {
			sum += r.worth[i]
		}
	}
	return sum
}

// pressure returns how many registers of a class a loop's own values need at once.
func pressure(loop *Instr, class Class) (most int) {
	change := make([]int, loop.end-loop.start+2)
	for in := range all(loop.Body) {
		if r := in.Dst; r != nil && r.Class == class {
			change[r.born-loop.start]++
			change[min(r.dies, loop.end+1)-loop.start]--
		}
	}
	live := 0
	for _, step := range change {
		live += step
		most = max(most, live)
	}
	return most
}

// assignSlots gives each spilled value a place in the frame from the offset start on, and
// returns where they end. Values whose lives do not meet share a place.
func assignSlots(regs []*Reg, start, size int) (end int) {
	var taken []int // until when
	for _, r := range slices.SortedStableFunc(slices.Values(regs), func(a, b *Reg) int { return a.born - b.born }) {
		if !r.spilled || r.Const != "" {
			continue
		}
		i := slices.IndexFunc(taken, func(until int) bool { return until < r.born })
		if i < 0 {
			i, taken = len(taken), append(taken, 0)
		}
		taken[i], r.slot = r.dies, start+i*size
	}
	return start + len(taken)*size
}
