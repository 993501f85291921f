package machine

import (
	"fmt"
	"go/token"
	"slices"
)

// A Builder collects instructions. Like lane.Builder, it reuses results and moves
// work out of loops, which spares its callers from keeping track of either.
type Builder struct {
	// Pos is the source of the instructions made next.
	Pos token.Pos

	open  []*scope
	known map[string]*Reg
	count int
}

type scope struct {
	parent         *scope
	depth          int
	repeat, closed bool
	list           []*Instr
}

// NewBuilder returns an empty builder.
func NewBuilder() *Builder { return &Builder{open: []*scope{{}}, known: map[string]*Reg{}} }

func (b *Builder) current() *scope { return b.open[len(b.open)-1] }

func (b *Builder) newReg(class Class, in *scope) *Reg {
	b.count++
	return &Reg{Class: class, id: b.count, scope: in}
}

// Const returns a constant with the given bytes.
func (b *Builder) Const(class Class, bytes []byte) *Reg {
	key := fmt.Sprint(class, bytes)
	if b.known[key] == nil {
		b.known[key] = b.newReg(class, b.open[0])
		b.known[key].Const = string(bytes)
	}
	return b.known[key]
}

// Def adds an instruction that has a result and no other effect.
func (b *Builder) Def(class Class, flags Flags, text string, args ...*Reg) *Reg {
	key, depth := text, 0
	for _, arg := range args {
		s := arg.scope
		for s.closed {
			s = s.parent
		}
		key, depth = fmt.Sprint(key, " ", arg.id), max(depth, s.depth)
	}
	if known := b.known[key]; known != nil && !known.scope.closed && flags&Fresh == 0 {
		return known
	}
	for depth+1 < len(b.open) && (!b.open[depth+1].repeat || flags&(Pinned|Fresh) != 0) {
		depth++
	}
	home := b.open[depth]
	dst := b.newReg(class, home)
	home.list = append(home.list, &Instr{Text: text, Flags: flags, Dst: dst, Args: args, Pos: b.Pos})
	b.known[key] = dst
	return dst
}

// MadeHere reports whether r was defined in the list that is being added to.
func (b *Builder) MadeHere(r *Reg) bool { return r.scope == b.current() }

// Do adds an instruction that has an effect, such as a store.
func (b *Builder) Do(text string, args ...*Reg) { b.add(Instr{Text: text, Args: args}) }

func (b *Builder) add(in Instr) *Instr {
	in.Pos = b.Pos
	b.current().list = append(b.current().list, &in)
	return &in
}

// Phi adds a variable to the loop that was just opened. Set its Args[1] before the loop is closed.
func (b *Builder) Phi(first *Reg) *Instr {
	return b.add(Instr{Kind: Phi, Dst: b.newReg(first.Class, b.current()), Args: []*Reg{first, first}})
}

// Trap adds a test that makes the function return if it holds.
func (b *Builder) Trap(test Instr) {
	test.Kind = Trap
	b.add(test)
}

// Open starts the body of an If or a Loop.
func (b *Builder) Open(kind Kind) {
	b.open = append(b.open, &scope{parent: b.current(), depth: len(b.open), repeat: kind == Loop})
}

// Close ends the innermost If or Loop, and gives it its test.
func (b *Builder) Close(test Instr) {
	s := b.current()
	s.closed, b.open = true, b.open[:len(b.open)-1]
	test.Kind, test.Body = If, s.list
	if s.repeat {
		test.Kind = Loop
	}
	b.add(test)
}

// Finish returns the code, without the instructions whose results nothing needs.
func (b *Builder) Finish() []*Instr {
	defs, needed := map[*Reg]*Instr{}, map[*Instr]bool{}
	for in := range all(b.open[0].list) {
		defs[in.Dst] = in
	}
	var need func(*Instr)
	need = func(in *Instr) {
		if in != nil && !needed[in] {
			needed[in] = true
			for _, arg := range in.Args {
				need(defs[arg])
			}
		}
	}
	for in := range all(b.open[0].list) {
		if in.Dst == nil {
			need(in)
		}
	}
	var sweep func([]*Instr) []*Instr
	sweep = func(list []*Instr) []*Instr {
		for _, in := range list {
			in.Body = sweep(in.Body)
		}
		return slices.DeleteFunc(list, func(in *Instr) bool { return !needed[in] })
	}
	return sweep(b.open[0].list)
}
