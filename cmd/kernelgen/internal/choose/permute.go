package choose

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
)

// A Permuter moves short rows with whole vectors: it loads all of a group's memory,
// and picks each field's words out of that. Stores go the other way, under a mask.

// A word is the nth 32 bits of a vector. One with no vector is not wanted.
type word struct {
	from *Reg
	n    int
}

// permutes reports whether a field is best moved by permuting. Each vector that the
// rows take up costs one step, so long rows are better off with pieces.
func (c *chooser) permutes(stride int64, f field) bool {
	const mostSteps = 6
	_, can := c.Target.(Permuter)
	return can && f.size >= 4 && stride%4 == 0 && f.offset%4 == 0 && stride <= mostSteps*int64(f.size)
}

// collect returns a vector of the given words.
func (c *chooser) collect(words []word) *Reg {
	var sources []*Reg
	for _, w := range words {
		if w.from != nil && !slices.Contains(sources, w.from) {
			sources = append(sources, w.from)
		}
	}
	// A blend is cheaper than a permutation. It joins two vectors whose wanted words
	// are at different places, and leaves the words where they are.
	if len(sources) > 2 {
		places := map[*Reg]uint16{}
		for _, w := range words {
			places[w.from] |= 1 << w.n
		}
		if a, b := sources[0], sources[len(sources)-1]; places[a]&places[b] == 0 {
			both, words := c.Target.(Permuter).Blend(a, b, places[b]), slices.Clone(words)
			for i, w := range words {
				if w.from == a || w.from == b {
					words[i].from = both
				}
			}
			return c.collect(words)
		}
	}
	sofar := sources[0]
	for i := min(1, len(sources)-1); i < len(sources); i++ {
		order := make([]uint32, len(words))
		for at, w := range words {
			switch {
			case w.from == sources[i]:
				order[at] = uint32(len(words) + w.n)
			case w.from == sources[0] && i == 1:
				order[at] = uint32(w.n)
			default:
				order[at] = uint32(at)
			}
		}
		sofar = c.Target.(Permuter).Permute(sofar, sources[i], order)
	}
	return sofar
}

// eachWord calls visit for each word of a field in each row, with its offset from the
// group's first row, and with the part of the field's value that has it, and where.
func (c *chooser) eachWord(stride int64, f field, visit func(offset, part, n int)) {
	per := c.lanesPer(f.size)
	for row := range c.lanes {
		for i := range f.size / 4 {
			visit(row*int(stride)+int(f.offset)+4*i, row/per, row%per*f.size/4+i)
		}
	}
}

func (c *chooser) permuteIn(m lane.Mem) []*Reg {
	size, bytes, total := m.Type.Size(), c.Bytes(), c.lanes*int(m.Root.Size)
	words := make([][]word, c.parts(size))
	for part := range words {
		words[part] = make([]word, bytes/4)
	}
	c.eachWord(m.Root.Size, field{offset: m.Offset, size: size}, func(offset, part, n int) {
		start := offset / bytes * bytes
		words[part][n] = word{c.Load(Address{c.bases[m.Root], int64(start)}, min(bytes, total-start), 0), (offset - start) / 4}
	})
	return c.each(size, func(part int) *Reg { return c.collect(words[part]) })
}

func (c *chooser) permuteOut(root *flow.Root, fields []field) {
	per := c.Bytes() / 4
	words := make([]word, c.lanes*int(root.Size)/4+per)
	for _, f := range fields {
		c.eachWord(root.Size, f, func(offset, part, n int) { words[offset/4] = word{f.regs[part], n} })
	}
	for start := 0; start+per < len(words); start += per {
		var some uint16
		for i, w := range words[start : start+per] {
			if w.from != nil {
				some |= 1 << i
			}
		}
		if some != 0 {
			c.Target.(Permuter).StoreSome(Address{c.bases[root], int64(4 * start)}, c.collect(words[start:start+per]), some)
		}
	}
}
