package masks

import (
	"maps"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// A loop that counts to a constant is unrolled within these limits. Its indexes
// become constants, so the arrays that it walks can stay in registers.
const (
	mostTurns  = 16
	mostValues = 1500
)

func (c *converter) unroll(loop *flow.Loop) {
	blocks, start := slices.Collect(flow.Blocks(loop.Body)), c.Count()
	counts := func(b *flow.Block) bool {
		return c.counted[b] && (!slices.Contains(blocks, b.Then) || !slices.Contains(blocks, b.Else))
	}
	for turn := 1; ; turn++ {
		c.nodes(loop.Body)
		if len(c.waiting[loop.First()]) == 0 {
			return
		}
		if turn >= mostTurns || c.Count()-start > mostValues || !slices.ContainsFunc(blocks, counts) {
			c.rolled[loop] = true
			panic(startAgain{})
		}
	}
}

// loop converts a loop that turns until its last lane has left.
//
// The variables of the lanes that are still in it are phis, and are updated with
// no regard for those that have left. So a counter stays the same in all lanes.
// What a lane takes along when it leaves is kept in other phis.
func (c *converter) loop(loop *flow.Loop) {
	head := loop.First()
	c.enter(head)
	entry, outerWaiting, outerGuards := c.path, c.waiting, c.guards
	changing := c.changedBy(loop)
	first := map[int]*lane.Value{}
	for _, key := range changing {
		if first[key] = c.lookUp(entry, key); first[key] == nil {
			first[key] = c.Zero(c.typeOf(key))
		}
	}

	c.Open(lane.Loop)
	c.turning++
	running := c.Phi(entry.value)
	turn := path{c.maskOf(c.test(running), running), maps.Clone(entry.vars)}
	for _, key := range changing {
		turn.vars[key] = c.Phi(first[key])
	}
	c.waiting, c.guards = map[*flow.Block][]path{head: {turn}}, []mask{turn.mask}
	c.nodes(loop.Body)
	c.leave(always)

	repeat := c.Zero(num.Bool)
	if len(c.waiting[head]) > 0 {
		again := c.merge(head)
		repeat, running.Args[1] = again.value, again.value
		for _, key := range changing {
			turn.vars[key].Args[1] = again.vars[key]
		}
	}
	targets, exits := c.exits(loop)
	c.Close(repeat).Bounded = loop.Bounded
	c.turning--

	// Every lane that entered has left by one of the exits, so the last needs no mask.
	c.waiting, c.guards = outerWaiting, outerGuards
	rest := entry.mask
	for i, exit := range exits {
		lanes := rest
		if i < len(exits)-1 {
			lanes, rest = c.split(rest, exit.value)
		}
		c.vars = exit.vars
		c.send(lanes, targets[i])
	}
}

// exits returns the blocks that lanes leave the loop for, and for each the lanes
// that have done so in any turn, with their variables. The masks have no formulas.
func (c *converter) exits(loop *flow.Loop) (targets []*flow.Block, exits []path) {
	for b := range flow.Blocks(loop.Body) {
		for _, target := range []*flow.Block{b.Then, b.Else} {
			if len(c.waiting[target]) == 0 {
				continue
			}
			now := c.merge(target)
			keep := func(v *lane.Value) *lane.Value {
				kept := c.Phi(c.Zero(v.Type))
				kept.Args[1] = c.Op(num.Select, now.value, v, kept)
				return kept.Args[1]
			}
			for _, key := range c.keys(target, now) {
				if c.Inside(now.vars[key]) {
					now.vars[key] = keep(now.vars[key])
				}
			}
			targets, exits = append(targets, target), append(exits, path{mask{value: keep(c.Const(num.Truth(true)))}, now.vars})
		}
	}
	return targets, exits
}

// changedBy returns, in order, the keys that a turn may change and the next may read.
func (c *converter) changedBy(loop *flow.Loop) []int {
	changed := path{vars: map[int]*lane.Value{}}
	for s := range flow.Stmts(loop.Body) {
		if s.Dst != nil {
			changed.vars[s.Dst.ID] = nil
		}
		column := s.To.Column
		if column == nil || c.homes[column] != inRegisters {
			continue
		}
		switch at := c.operands(s.To.Index); {
		case s.Kind == flow.Store && !slices.ContainsFunc(s.To.Index, func(x flow.Operand) bool { return x.Var != nil }):
			changed.vars[c.keyOf(column, int64(c.position(column, at).Bits))] = nil
		case column.Count() > mostTurns:
			c.moveTo(column, inArray)
		default:
			for i := range column.Count() {
				changed.vars[c.keyOf(column, i)] = nil
			}
		}
	}
	return c.keys(loop.First(), changed)
}
