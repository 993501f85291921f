package flow

import "slices"

// RotateLoops moves the test of each loop from its start to its end, and leaves
// a copy in front. Lanes learn only at the end of a turn that all have left, so
// a loop that tested first would run its body once more for nobody.
//
//	loop { test; body }   becomes   test; loop { body; test }
func RotateLoops(f *Func) { f.Body = rotate(f.Body) }

func rotate(nodes []Node) []Node {
	var out []Node
	for _, node := range nodes {
		if loop, ok := node.(*Loop); ok {
			loop.Body = rotate(loop.Body)
			if test := loop.First(); testsFirst(loop) {
				again := *test
				for b := range Blocks(loop.Body[1:]) {
					if b.Then == test {
						b.Then = &again
					}
					if b.Else == test {
						b.Else = &again
					}
				}
				loop.Body = append(loop.Body[1:], &again)
				out = append(out, test)
			}
		}
		out = append(out, node)
	}
	return out
}

// testsFirst reports whether the loop's first block either leaves the loop or
// goes to the second, and the last block does not decide on another turn.
func testsFirst(loop *Loop) bool {
	if len(loop.Body) < 2 {
		return false
	}
	blocks := slices.Collect(Blocks(loop.Body))
	leaves := func(b *Block) bool { return !slices.Contains(blocks, b.Then) || !slices.Contains(blocks, b.Else) }
	test, last := blocks[0], blocks[len(blocks)-1]
	second, isBlock := loop.Body[1].(*Block)
	return isBlock && leaves(test) && (test.Then == second || test.Else == second) && !leaves(last)
}
