package archetype

// A filter's predicate chooses tables, and its sieve chooses rows among them by their
// toggled components. It works on 64 rows at once. Two words are made from the bits of
// the sheets: match, for the rows that are selected, and cut, for those at which a new
// chunk must begin although the row before is selected too. Each run of matching rows
// between cuts is a chunk:
//
//	match    0 1 1 1 1 0 0 1 1 0
//	cut      0 0 0 1 0 0 0 0 0 0
//	chunks     ─── ───     ───
//
// The list of chunks is kept until the store's version changes. It depends only on which
// rows have which components, so it is the same on every run and after a checkpoint.

import (
	"errors"
	"iter"
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"
)

// A sieve is the conditions that a filter puts on toggled components.
type sieve struct {
	with, without []*Component
	anyOf         [][]*Component // not all toggled
	columns       []*Component
	allows        func(id int) bool // may be nil
}

// A sifting is a filter's sieve, and what that last found.
type sifting struct {
	sieve
	version    atomic.Uint64 // one more than the store's, when the rows were found
	candidates []*Block      // of the tables that match
	shares     []share       // by the filter's blocks, with one more for the end
}

// A share is the number of runs and of selected rows before one block.
type share struct{ runs, rows int }

// A run is consecutive rows that a sieve selects.
type run struct {
	at  place
	len uint32
}

// Require makes f select only the rows that have one of choices, of which some are toggled.
// Like Exclude, Only and Take, it gives f a sieve, and panics once f has been used.
func (f *Filter) Require(choices ...*Component) {
	if v := f.sieve(); len(choices) == 1 && choices[0].toggled {
		v.with = append(v.with, choices[0])
	} else {
		v.anyOf = append(v.anyOf, slices.Clone(choices))
	}
}

// Exclude makes f select only the rows that lack the toggled component c. It panics if c
// is not toggled.
func (f *Filter) Exclude(c *Component) {
	if !c.toggled {
		panic(notToggled("Exclude", c))
	}
	f.sieve().without = append(f.sieve().without, c)
}

// Only makes f select only the rows whose toggled components all have ids that are allowed.
func (f *Filter) Only(allowed func(id int) bool) { f.sieve().allows = allowed }

// Take cuts f's chunks so that each has the toggled component c in no row, or else in every
// row and as one array.
func (f *Filter) Take(c *Component) { f.sieve().columns = append(f.sieve().columns, c) }

// sieve returns f's sieve, to be added to. Chunks that were cut already would not heed that.
func (f *Filter) sieve() *sieve {
	if f.Used() {
		panic(errors.New("archetype: a new condition on a filter in use: give them all right after NewFilter"))
	}
	if f.sifting == nil {
		f.sifting = new(sifting)
	}
	return &f.sifting.sieve
}

// Sifts reports whether the filter, when it was last used, chose among the rows of its blocks.
func (f *Filter) Sifts() bool { return f.sifts }

// needed reports whether the sieve can make a difference in s.
func (v *sieve) needed(s *Store) bool { return s.toggling || len(v.with)+len(v.anyOf) > 0 }

// Admits reports whether the living entity e passes the filter's sieve, if it has one.
func (f *Filter) Admits(e Entity) bool {
	if f.sifting == nil {
		return true
	}
	v, has := f.sifting, func(c *Component) bool { return f.store.Value(c, e) != nil }
	if slices.ContainsFunc(v.without, has) || slices.ContainsFunc(v.with, func(c *Component) bool { return !has(c) }) ||
		slices.ContainsFunc(v.anyOf, func(choices []*Component) bool { return !slices.ContainsFunc(choices, has) }) {
		return false
	}
	for sh := f.store.BlockOf(e).sheets; v.allows != nil && sh != nil; sh = sh.next {
		if !v.allows(sh.component.id) && has(sh.component) {
			return false
		}
	}
	return true
}

// sift is catchUp for a filter whose sieve is needed.
func (f *Filter) sift() {
	s, v := f.store, f.sifting
	if v.version.Load() == s.version+1 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if v.version.Load() == s.version+1 {
		return
	}
	// The filter's layout is never the store's, so that every use comes here.
	if !f.sifts || f.layout.Load() != ^s.layout {
		v.candidates = f.listBlocks(v.candidates[:0])
		f.layout.Store(^s.layout)
	}
	f.sifts, f.blocks, f.runs, v.shares = true, f.blocks[:0], f.runs[:0], append(v.shares[:0], share{})
	total := 0
	for _, b := range v.candidates {
		var rows int
		if f.runs, rows = v.appendRuns(f.runs, b); rows > 0 {
			total += rows
			f.blocks, v.shares = append(f.blocks, b), append(v.shares, share{len(f.runs), total})
		}
	}
	f.chunks = len(f.runs)
	v.version.Store(s.version + 1)
}

// rowWords has a bit for each row of a block, and a word to spare.
type rowWords [MaxBlockRows/64 + 1]uint64

// appendRuns appends the runs that the sieve selects in b, and counts their rows.
func (v *sieve) appendRuns(runs []run, b *Block) (_ []run, rows int) {
	for _, c := range v.with {
		if c.sheetIn(b.id) == nil {
			return runs, 0
		}
	}
	if b.sheets == nil && len(v.anyOf) == 0 {
		return append(runs, run{b.place(0), uint32(b.len)}), int(b.len)
	}
	var match, cut rowWords
	words := int(b.len+63) / 64
	v.match(match[:words], b)
	v.cut(cut[:words], b)

	// A run begins at each bit of firsts, and ends at the next bit of lasts.
	var begun place // the first row of a run that goes on from an earlier word
	var before uint64
	for i, word := range match[:words] {
		if word == 0 {
			before = 0
			continue
		}
		firsts := word & (^(word<<1 | before) | cut[i])
		lasts := word & (^(word>>1 | match[i+1]<<63) | cut[i]>>1 | cut[i+1]<<63)
		base := b.place(int32(64 * i))
		if word&^firsts&1 != 0 && lasts != 0 {
			runs = append(runs, run{begun, uint32(base-begun) + uint32(bits.TrailingZeros64(lasts)) + 1})
			lasts &= lasts - 1
		}
		for ; lasts != 0; firsts, lasts = firsts&(firsts-1), lasts&(lasts-1) {
			first := bits.TrailingZeros64(firsts)
			runs = append(runs, run{base + place(first), uint32(bits.TrailingZeros64(lasts) - first + 1)})
		}
		if firsts != 0 {
			begun = base + place(bits.TrailingZeros64(firsts))
		}
		before, rows = word>>63, rows+bits.OnesCount64(word)
	}
	return runs, rows
}

// RowsIn returns a bit for each row of b that has the toggled component c: row i is bit
// i%64 of word i/64. Rows past the end of the list lack it. The caller must not change the
// list, which is valid until the store's version changes.
func (c *Component) RowsIn(b *Block) []uint64 {
	if !c.toggled {
		return nil
	}
	if sh := c.sheetIn(b.id); sh != nil {
		return sh.bits
	}
	return nil
}

// bitsIn returns up to n words of [Component.RowsIn].
func (c *Component) bitsIn(b *Block, n int) []uint64 {
	words := c.RowsIn(b)
	return words[:min(n, len(words))]
}

// match sets in dst the bits of the rows of b that pass.
func (v *sieve) match(dst []uint64, b *Block) {
	for i := range dst {
		dst[i] = ^uint64(0)
	}
	dst[len(dst)-1] >>= -uint(b.len) % 64
	keep := func(words []uint64) {
		for i, word := range words {
			dst[i] &= word
		}
		clear(dst[len(words):])
	}
	drop := func(c *Component) {
		for i, word := range c.bitsIn(b, len(dst)) {
			dst[i] &^= word
		}
	}
	for _, c := range v.with {
		keep(c.bitsIn(b, len(dst)))
	}
	for _, c := range v.without {
		drop(c)
	}
	for sh := b.sheets; v.allows != nil && sh != nil; sh = sh.next {
		if !v.allows(sh.component.id) {
			drop(sh.component)
		}
	}
	for _, choices := range v.anyOf {
		if slices.ContainsFunc(choices, func(c *Component) bool { return c.In(b) != nil }) {
			continue
		}
		var union rowWords
		for _, c := range choices {
			for i, word := range c.bitsIn(b, len(dst)) {
				union[i] |= word
			}
		}
		keep(union[:len(dst)])
	}
}

// cut sets in dst the bits of the rows of b in which a column comes or goes, or begins a strip.
func (v *sieve) cut(dst []uint64, b *Block) {
	for _, c := range v.columns {
		// Dividing by a run of ones gives a one at every multiple of its length.
		starts := uint64(1)
		if c.stripMask < 63 {
			starts = ^uint64(0) / (1<<(c.stripMask+1) - 1)
		}
		var before uint64
		words := c.bitsIn(b, len(dst))
		for i, word := range words {
			if dst[i] |= word ^ (word<<1 | before); uintptr(64*i)&c.stripMask == 0 {
				dst[i] |= word & starts
			}
			before = word >> 63
		}
		if len(words) < len(dst) {
			dst[len(words)] |= before
		}
	}
}

// shareOf returns the shares before and after b, in a filter that sifts. They are equal if
// it selects no row of b.
func (f *Filter) shareOf(b *Block) (before, after share) {
	order := b.Order()
	i := sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].Order() >= order })
	if i == len(f.blocks) || f.blocks[i] != b {
		return share{}, share{}
	}
	return f.sifting.shares[i], f.sifting.shares[i+1]
}

// CountIn returns the number of rows that the filter selects in b, which is one of its blocks.
func (f *Filter) CountIn(b *Block) int {
	if !f.sifts {
		return b.Len()
	}
	before, after := f.shareOf(b)
	return after.rows - before.rows
}

// Count returns the number of rows that the filter selects.
func (f *Filter) Count() (rows int) {
	blocks := f.Blocks()
	if f.sifts {
		return f.sifting.shares[len(blocks)].rows
	}
	for _, b := range blocks {
		rows += b.Len()
	}
	return rows
}

// Selected yields the parts of c, a valid chunk from [Filter.Chunk] or [Filter.Tile], that
// its filter selects. They keep its lane.
func (c Chunk) Selected() iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		var whole [1]run
		from, to := c.start.at, c.start.at+place(c.len)
		for _, r := range c.filter.runsOver(from, to, &whole) {
			first := max(r.at, from)
			if !yield(Chunk{c.filter, c.version, int(min(r.at+place(r.len), to) - first), start{first, c.start.lane}}) {
				return
			}
		}
	}
}

// runsOver returns the runs that have a row between two places of one block. If the
// filter does not sift, that is one run, which it puts in whole.
func (f *Filter) runsOver(from, to place, whole *[1]run) []run {
	if !f.sifts {
		whole[0] = run{from, uint32(to - from)}
		return whole[:]
	}
	b := f.store.blocks[from.block()]
	before, after := f.shareOf(b)
	runs := f.runs[before.runs:after.runs]
	if from != b.place(0) {
		runs = runs[sort.Search(len(runs), func(i int) bool { return runs[i].at+place(runs[i].len) > from }):]
	}
	if to != b.place(b.len) {
		runs = runs[:sort.Search(len(runs), func(i int) bool { return runs[i].at >= to })]
	}
	return runs
}
