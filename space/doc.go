// Package space lets entities find and affect those near them, on all workers and
// with the same bits on any number.
//
//   - [Interact] sums a law over each entity's neighbours: forces, flocking, density.
//     With a law that kernelgen has compiled from //ecs:pairs, each SIMD lane is one entity.
//   - An [Index] answers questions: what a bullet hits, or which prey is nearest.
//   - A [Grid] is a field of values over integer cells.
//   - An [Occupancy] knows which entities are in each such cell.
//
// The first two take a bundle B, whose first field is the position: two or three
// floats of one kind, as a struct or an array. Its other fields are the components
// that one entity sees of another. There are no bounds to give.
//
// # The order of neighbours
//
// Float sums depend on their order, so it is fixed. Space is cut into cells whose
// side is the radius times 1025/1024, and a quarter of that along X. Neighbours come
// in the order of their cells, by Z, then Y, then X, and within a cell in iteration
// order. A periodic image counts in the cell where the image lies. Where a search is
// too wide for the cells, as [Index.Within] describes, they come in iteration order.
package space
