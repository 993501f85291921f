package flow

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Live returns for each block the IDs of the variables whose value at its start
// may still be read. The nil block has none.
func Live(f *Func) map[*Block]*bitset.BitSet {
	blocks := slices.Collect(Blocks(f.Body))
	live := map[*Block]*bitset.BitSet{nil: {}}
	for _, b := range blocks {
		live[b] = &bitset.BitSet{}
	}
	for grew := true; grew; {
		grew = false
		for _, b := range slices.Backward(blocks) {
			set := live[b.Then].Union(live[b.Else])
			if b.Cond.Var != nil {
				set.Set(uint(b.Cond.Var.ID))
			}
			for _, s := range slices.Backward(b.Stmts) {
				if s.Dst != nil {
					set.Clear(uint(s.Dst.ID))
				}
				for v := range s.Reads() {
					set.Set(uint(v.ID))
				}
			}
			grew = grew || set.Count() > live[b].Count()
			live[b] = set
		}
	}
	return live
}
