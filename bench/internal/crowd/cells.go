package crowd

// The hand-written models share three tricks.
//
// They visit each pair once, from the entity that comes first in order of cell, and add to
// the sums of both. An entity's sum thus gets its earlier neighbours in order, and then its
// later ones in order, which is the very sum that package space defines.
//
// Their cells are those of package space, four times finer along X, so that a row of cells
// can be cut close to the radius.
//
// They list the candidates that are in reach before they use any, with no branch on the
// distance, since the processor could not foresee one.
const (
	slack = 1025.0 / 1024 // a cell's side, over the radius
	fine  = 4
)
