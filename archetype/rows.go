package archetype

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
