package machine

import "slices"

// Weave calls add for each of so many strands, and interleaves the instructions that the calls
// add to the current list. Each strand keeps its own order, and starts when the one before it has
// done the share lag of its instructions. No strand may trap, or write memory that another uses.
func (b *Builder) Weave(strands int, lag float64, add func(strand int)) {
	s := b.current()
	before := len(s.list)
	lists, left := make([][]*Instr, strands), 0
	pending := map[*Reg]int{} // the strand that has yet to define a value
	for strand := range lists {
		add(strand)
		lists[strand], s.list = slices.Clone(s.list[before:]), s.list[:before]
		left += len(lists[strand])
		for in := range all(lists[strand]) {
			pending[in.Dst] = strand
		}
	}
	// A strand may reuse a result of an earlier one, and then has to wait for it. The first
	// strand that has not ended waits for none, so the weaving ends.
	waits := func(strand int) bool {
		for in := range all(lists[strand][:1]) {
			for _, arg := range in.Args {
				if maker, ok := pending[arg]; ok && maker != strand {
					return true
				}
			}
		}
		return false
	}
	delay := int(lag * float64(len(lists[0])))
	for turn := 0; left > 0; turn++ {
		for strand, list := range lists {
			if len(list) == 0 || turn < strand*delay || waits(strand) {
				continue
			}
			for in := range all(list[:1]) {
				delete(pending, in.Dst)
			}
			s.list, lists[strand], left = append(s.list, list[0]), list[1:], left-1
		}
	}
}
