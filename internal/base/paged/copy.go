package paged

// CopyFrom makes a equal to src, in the pages that a has.
func (a *Array[T]) CopyFrom(src *Array[T]) {
	for p, page := range a.pages {
		if page != nil && (p >= len(src.pages) || src.pages[p] == nil) {
			clear(page[:])
		}
	}
	for p, page := range src.pages {
		if page != nil {
			a.At(uint32(p * PageLen))
			*a.pages[p] = *page
		}
	}
}
