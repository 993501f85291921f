package compile

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
)

// A processor overlaps independent work only among the few dozen instructions that wait in its
// queues. The work on one group of rows is mostly a chain, in which each instruction waits for the
// one before, so one group fills those queues and leaves units idle. A woven function takes several
// groups in each turn of its loop and interleaves their instructions, which keeps the units busy.
//
// The groups start one after another, like the voices of a round. In step, they would all
// need their most registers at the same moment.

// WovenSuffix follows the name of a set in the name of its woven function.
const WovenSuffix = "Woven"

const (
	wovenGroups = 4
	// mostWoven is the most lines that a function may have and still be repeated for each group.
	mostWoven = 300
	// mostWovenWork is how much the work for each row may grow, by values that lose their registers.
	mostWovenWork = 1.03
)

// lags are the shares of a group's instructions by which the next may follow it. The
// shortest overlaps the most, and needs the most registers.
var lags = []float64{0.25, 0.35, 0.45, 0.6}

// weave returns the woven form of code, or nil if it cannot have one or would not gain by it.
func (code *Code) weave() *Code {
	if !code.weaves || len(code.Lines) > mostWoven {
		return nil
	}
	for v := range lane.All(code.Lowered.Body) {
		// After a trap, portable code would repeat rows that an earlier group has stored. A loop
		// cannot be interleaved, and the groups would share one local array.
		if v.Kind == lane.Trap || v.Kind == lane.Loop || v.Mem.Array != nil {
			return nil
		}
	}
	woven := &Code{Set: code.Set, Lanes: wovenGroups * code.Lanes, Lowered: code.Lowered, Symbol: code.Symbol + WovenSuffix}
	for _, lag := range lags {
		woven.Listing = woven.assemble(choose.Shape{Lanes: code.Lanes, Groups: wovenGroups, Lag: lag})
		if woven.Work/wovenGroups <= mostWovenWork*code.Work {
			return woven
		}
	}
	return nil
}
