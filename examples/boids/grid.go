package main

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// Sky is the resource that gives the size of the world, in cells. A cell is as
// wide as a boid can see, which is the unit of length.
type Sky struct{ Width, Height int }

// cell returns the number of the cell that holds p, or else of the nearest one.
func (s Sky) cell(p Vector) int {
	return min(max(int(p.Y), 0), s.Height-1)*s.Width + min(max(int(p.X), 0), s.Width-1)
}

// Grid is the resource that holds a copy of every boid, in order of cell. Boids
// steer by the copy, so none sees a neighbour that has already turned in this step,
// and the result is the same in any order and on any number of workers.
type Grid struct {
	ecs.NotSaved // every step rebuilds it

	sky    Sky
	starts []int32 // cell c holds boids[starts[c]:starts[c+1]]
	boids  []neighbour
}

type neighbour struct{ at, heading Vector }

// rebuild is a counting sort.
func (g *Grid) rebuild(sky Sky, pos ecs.Column[Position], heading ecs.Column[Heading]) {
	g.sky, g.starts = sky, resized(g.starts, sky.Width*sky.Height+1)
	clear(g.starts)
	for _, p := range ecs.Each(pos) {
		g.starts[sky.cell(p.Vector)]++
	}
	var total int32
	for c, n := range g.starts {
		total += n
		g.starts[c] = total // the end of the cell, until it is filled from the back
	}
	g.boids = resized(g.boids, int(total))
	for p, h := range ecs.Zip(pos, heading) {
		c := sky.cell(p.Vector)
		g.starts[c]--
		g.boids[g.starts[c]] = neighbour{p.Vector, h.Vector}
	}
}

// around returns the boids in the nine cells around p, as one run for each row of cells.
func (g *Grid) around(p Vector) (runs [3][]neighbour) {
	c, width := g.sky.cell(p), g.sky.Width
	x, y := c%width, c/width
	left, right := max(x-1, 0), min(x+2, width)
	for i := range runs {
		if row := y - 1 + i; row >= 0 && row < g.sky.Height {
			runs[i] = g.boids[g.starts[row*width+left]:g.starts[row*width+right]]
		}
	}
	return runs
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
