package crowd

import "github.com/colonnade-ecs/colonnade/bench/internal/cellsort"

// A Flock is the grid of the hand-written flock. The zero value is ready to use.
type Flock struct {
	cellsort.Sort
	birds []Bird  // in order of cell
	rows  []int32 // where each came from
	views []View
	hits  []int32
}

// Step moves the birds once, in a square sky.
func (g *Flock) Step(ps []Place, hs []Heading, side float32) {
	const scaleX, scaleY = fine / (Sight * slack), 1 / (Sight * slack)
	// A border of empty cells spares the search any test for an edge.
	width, height := int(float64(side)*scaleX)+1+2*fine, int(float64(side)*scaleY)+2
	cellOf := func(p Place) int { return int(float64(p.Y)*scaleY)*width + int(float64(p.X)*scaleX) + fine }

	n := len(ps)
	g.Cells, g.birds, g.rows, g.views, g.hits = cellsort.Resized(g.Cells, n), cellsort.Resized(g.birds, n), cellsort.Resized(g.rows, n), cellsort.Resized(g.views, n), cellsort.Resized(g.hits, n)
	for row, p := range ps {
		g.Cells[row] = int32(cellOf(p))
	}
	g.Count(width * height)
	for row, c := range g.Cells {
		i := g.Take(c)
		g.birds[i], g.rows[i] = Bird{ps[row], hs[row]}, int32(row)
	}

	birds, views, starts := g.birds, g.views, g.Starts
	clear(views)
	for i := range birds {
		c := cellOf(birds[i].Place)
		found := siftBirds(g.hits, 0, birds, birds[i].Place, int32(i+1), starts[c+fine+1])
		found = siftBirds(g.hits, found, birds, birds[i].Place, starts[c+width-fine], starts[c+width+fine+1])
		meet(birds, views, i, g.hits[:found])
	}
	for i, row := range g.rows {
		b := birds[i]
		plainFly(&b.Place, &b.Heading, &views[i], side)
		ps[row], hs[row] = b.Place, b.Heading
	}
}

// siftBirds adds to the hits found so far those of a run that are in sight of p.
func siftBirds(hits []int32, found int, birds []Bird, p Place, from, to int32) int {
	for j := from; j < to; j++ {
		dx, dy := birds[j].Place.X-p.X, birds[j].Place.Y-p.Y
		hits[found] = j
		found += oneIf(float32(dx*dx)+float32(dy*dy) <= Sight*Sight)
	}
	return found
}

// meet is [Look] in both directions, between bird i and each of the others.
func meet(birds []Bird, views []View, i int, others []int32) {
	views = views[:len(birds)]
	self, v := birds[i], &views[i]
	middleX, middleY, flowX, flowY, roomX, roomY := v.MiddleX, v.MiddleY, v.FlowX, v.FlowY, v.RoomX, v.RoomY
	for _, j := range others {
		other, w := &birds[j], &views[j]
		dx, dy := other.Place.X-self.Place.X, other.Place.Y-self.Place.Y
		near := isTooClose(dx, dy)
		nearX, nearY := float32(near*dx), float32(near*dy)
		middleX, w.MiddleX = middleX+dx, w.MiddleX-dx
		middleY, w.MiddleY = middleY+dy, w.MiddleY-dy
		flowX, w.FlowX = flowX+other.Heading.X, w.FlowX+self.Heading.X
		flowY, w.FlowY = flowY+other.Heading.Y, w.FlowY+self.Heading.Y
		roomX, w.RoomX = roomX-nearX, w.RoomX+nearX
		roomY, w.RoomY = roomY-nearY, w.RoomY+nearY
		w.Count++
	}
	*v = View{v.Count + float32(len(others)), middleX, middleY, flowX, flowY, roomX, roomY}
}
