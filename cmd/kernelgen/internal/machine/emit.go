package machine

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Line is an instruction or a label, and the source that it came from.
type Line struct {
	Text string
	Pos  token.Pos
}

// A Listing is a function's assembly.
type Listing struct {
	Lines []Line
	// Frame is the size of its stack frame, and Pool the bytes of its constants.
	Frame int
	Pool  []byte
	// Spills counts the values that did not fit in registers.
	Spills int
	// Work is the number of instructions, each weighed by how often it is likely to run.
	Work float64
}

// Assemble allocates registers for code and prints it. The frame's first reserved
// bytes are the caller's, and the function's result lies at the given offset.
func Assemble(arch Arch, code []*Instr, reserved, result int) *Listing {
	regs := measure(code)
	steps := (&allocator{arch: arch, homes: map[*Reg]int{}}).list(code)

	size := arch.Bytes()
	e := &emitter{Listing: &Listing{}, arch: arch, often: 1, parking: (reserved + size - 1) / size * size}
	// Go leaves out the check of the stack in a small frame, and that check is where
	// the runtime can stop the goroutine between two calls.
	const smallFrame = 128
	e.Frame = max(smallFrame, assignSlots(regs, e.parking+size, size)) + size
	// Vectors come first, so that each is aligned.
	for _, r := range slices.SortedStableFunc(slices.Values(regs), func(a, b *Reg) int { return len(b.Const) - len(a.Const) }) {
		if r.Const != "" {
			r.slot, e.Pool = len(e.Pool), append(e.Pool, r.Const...)
		} else if r.spilled {
			e.Spills++
		}
	}

	e.text(arch.Enter())
	e.steps(steps)
	e.pos = token.NoPos
	e.label("done")
	e.text(arch.Leave(result))
	e.Lines = append(e.Lines, e.aside...)
	return e.Listing
}

type emitter struct {
	*Listing
	arch    Arch
	pos     token.Pos
	often   float64
	labels  int
	aside   []Line // code that goes after the end
	parking int    // a place in the frame for breaking a cycle of moves
}

func (e *emitter) text(text string) {
	for line := range strings.SplitSeq(text, "; ") {
		if line != "" {
			e.Lines, e.Work = append(e.Lines, Line{line, e.pos}), e.Work+e.often
		}
	}
}

func (e *emitter) label(name string) { e.Lines = append(e.Lines, Line{Text: name + ":"}) }

func (e *emitter) place(s spot) Place {
	switch {
	case s.register != inMemory:
		return Place{s.value.Class, InRegister, s.register}
	case s.value.Const != "":
		return Place{s.value.Class, InPool, s.value.slot}
	}
	return Place{s.value.Class, InFrame, s.value.slot}
}

var hole = regexp.MustCompile(`\{[d0-9](:[a-z]+)?\}`)

func (e *emitter) instruction(s step) {
	e.pos = s.Pos
	for _, m := range s.before {
		e.moves([]move{m})
	}
	e.text(hole.ReplaceAllStringFunc(s.Text, func(hole string) string {
		who, how, _ := strings.Cut(strings.Trim(hole, "{}"), ":")
		operand := s.dst
		if i, err := strconv.Atoi(who); err == nil {
			operand = s.args[i]
		}
		return e.arch.Operand(e.place(operand), how)
	}))
	if s.Dst != nil {
		e.spill(s.dst)
	}
}

// spill stores a value that has just been defined, if it is ever read from memory.
func (e *emitter) spill(s spot) {
	if s.value.spilled && s.register != inMemory {
		e.moves([]move{{spot{s.value, inMemory}, s}})
	}
}

// moves makes several moves as if at once.
func (e *emitter) moves(moves []move) {
	type pair struct{ to, from Place }
	var left []pair
	for _, m := range moves {
		if to, from := e.place(m.to), e.place(m.from); to != from {
			left = append(left, pair{to, from})
		}
	}
	// Two classes may share a slot of the frame.
	meet := func(a, b Place) bool { return a == b || a.Area == InFrame && b.Area == InFrame && a.At == b.At }
	for len(left) > 0 {
		free := slices.IndexFunc(left, func(m pair) bool {
			return !slices.ContainsFunc(left, func(other pair) bool { return meet(other.from, m.to) })
		})
		if free >= 0 {
			e.text(e.arch.Move(left[free].to, left[free].from))
			left = slices.Delete(left, free, free+1)
			continue
		}
		// Every target is still to be read, so all that is left are cycles.
		blocked := left[0].from
		parked := Place{blocked.Class, InFrame, e.parking}
		e.text(e.arch.Move(parked, blocked))
		left[0].from = parked
	}
}

// apart returns the lines that emit makes, and does not add them.
func (e *emitter) apart(emit func()) (lines []Line) {
	kept := e.Lines
	e.Lines = nil
	emit()
	lines, e.Lines = e.Lines, kept
	return lines
}

func (e *emitter) steps(steps []step) {
	for _, s := range steps {
		switch s.Kind {
		case If:
			e.branch(s)
		case Loop:
			e.loop(s)
		case Trap:
			e.instruction(s)
			e.text(s.Jumps[0] + " done")
		default:
			e.instruction(s)
		}
	}
}

func (e *emitter) branch(s step) {
	e.labels++
	after, skip := fmt.Sprint("after", e.labels), fmt.Sprint("skip", e.labels)
	e.instruction(s)
	body := func() {
		e.often *= s.share()
		e.steps(s.body)
		e.moves(s.again)
		e.often /= s.share()
	}
	if s.Flags&Seldom != 0 {
		seldom := fmt.Sprint("seldom", e.labels)
		e.text(s.Jumps[0] + " " + seldom)
		e.putAside(seldom, e.apart(body), after)
		e.label(after)
		return
	}
	skipping := e.apart(func() {
		e.moves(s.skip)
		for _, zero := range s.zeros {
			if zero.register != inMemory {
				e.text(e.arch.Zero(e.place(zero)))
			}
			if zero.value.spilled {
				e.text(e.arch.Zero(e.place(spot{zero.value, inMemory})))
			}
		}
	})
	if len(skipping) == 0 {
		skip = after
	} else {
		e.putAside(skip, skipping, after)
	}
	e.text(s.Jumps[1] + " " + skip)
	body()
	e.label(after)
}

func (e *emitter) putAside(label string, lines []Line, then string) {
	e.aside = slices.Concat(e.aside, []Line{{Text: label + ":"}}, lines, []Line{{Text: "JMP " + then}})
}

func (e *emitter) loop(s step) {
	e.labels++
	top, again := fmt.Sprint("loop", e.labels), fmt.Sprint("again", e.labels)
	e.moves(s.enter)
	e.often *= 8
	if between := e.apart(func() { e.moves(s.again) }); len(between) == 0 {
		again = top
	} else {
		e.text("JMP " + top)
		e.label(again)
		e.Lines = append(e.Lines, between...)
	}
	e.label(top)
	for _, phi := range s.phis {
		e.spill(phi)
	}
	e.steps(s.body)
	e.instruction(s)
	e.text(s.Jumps[0] + " " + again)
	e.often /= 8
}
