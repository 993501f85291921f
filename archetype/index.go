package archetype

import "github.com/colonnade-ecs/colonnade/column"

const pageLen = 64

// A page holds one component's array in each of 64 blocks, nil where the block
// lacks it.
type page [pageLen]column.Pointer

// noPage stands for every page that has never been written. It stays empty.
var noPage page

// An index maps a block's id to one component's array there.
//
// One slice for each component, as long as the list of blocks, would be fastest,
// but a world with thousands of rare components would pay components × blocks. So
// the ids are cut into pages of 64, and pages in which the component never
// appears all share noPage. Reading through a page takes one more load. To spare
// a common component that, its first pages are laid end to end in one slice, flat,
// which a lookup tries first:
//
//	pages  [ • | • | noPage | • ]
//	         ▼   ▼            ▼
//	flat   [ 0…63 64…127 ]   [ 192…255 ]
type index struct {
	pages []*page
	flat  []column.Pointer // the same memory as the pages that it covers
	used  int              // the arrays that are not nil
}

func (x *index) array(block uint32) column.Pointer {
	if p := uint(block / pageLen); p < uint(len(x.pages)) {
		return x.pages[p][block%pageLen]
	}
	return nil
}

func (x *index) set(block uint32, array column.Pointer) {
	p := int(block / pageLen)
	// A flat slice may take sixteen addresses for each that is used.
	if int(block) >= len(x.flat) && int(block) < pageLen+16*x.used {
		x.flatten(max(p+1, 2*len(x.flat)/pageLen))
	}
	x.reach(p + 1)
	if x.pages[p] == &noPage {
		x.pages[p] = new(page)
	}
	entry := &x.pages[p][block%pageLen]
	if *entry != nil {
		x.used--
	}
	if *entry = array; array != nil {
		x.used++
	}
}

func (x *index) reach(pages int) {
	for len(x.pages) < pages {
		x.pages = append(x.pages, &noPage)
	}
}

// flatten moves the first pages into one slice.
func (x *index) flatten(pages int) {
	x.reach(pages)
	x.flat = make([]column.Pointer, pages*pageLen)
	for i := range pages {
		p := (*page)(x.flat[i*pageLen:])
		*p, x.pages[i] = *x.pages[i], p
	}
}

// all yields each block that has an array, with the array.
func (x *index) all(yield func(uint32, column.Pointer) bool) {
	for i, p := range x.pages {
		for k := 0; p != &noPage && k < pageLen; k++ {
			if p[k] != nil && !yield(uint32(i*pageLen+k), p[k]) {
				return
			}
		}
	}
}

// compact builds the index anew, without what is no longer needed.
func (x *index) compact() {
	old := *x
	*x = index{}
	for block, array := range old.all {
		x.set(block, array)
	}
}
