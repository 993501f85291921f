package main

import "github.com/colonnade-ecs/colonnade/bench/internal/crowd"

// A usualGrid is the grid that most programs write: cells as wide as the radius, a counting
// sort, and a branch on the distance of each bird in nine cells. The flock of package crowd
// is faster, since it knows that every bird searches and that pairs are mutual.
type usualGrid struct {
	width  int
	starts []int32 // cell c holds birds[starts[c]:starts[c+1]]
	birds  []crowd.Bird
	rows   []int32 // where each came from
}

func newUsualGrid(birds int, side float32) *usualGrid {
	width := int(side) + 3 // with an empty cell on each side
	return &usualGrid{width, make([]int32, width*width+2), make([]crowd.Bird, birds), make([]int32, birds)}
}

func (g *usualGrid) cell(p crowd.Place) int { return (int(p.Y)+1)*g.width + int(p.X) + 1 }

func (g *usualGrid) build(ps []crowd.Place, hs []crowd.Heading) {
	starts, birds, rows := g.starts, g.birds, g.rows
	clear(starts)
	for _, p := range ps {
		starts[g.cell(p)+2]++
	}
	total := int32(0)
	for c, n := range starts {
		total += n
		starts[c] = total
	}
	for row, p := range ps {
		next := &starts[g.cell(p)+1]
		birds[*next], rows[*next] = crowd.Bird{Place: p, Heading: hs[row]}, int32(row)
		*next++
	}
}

// run returns the birds of the three cells around c, that many rows of cells away.
func (g *usualGrid) run(c, away int) []crowd.Bird {
	c += away * g.width
	return g.birds[g.starts[c-1]:g.starts[c+2]]
}

func offset(from, to crowd.Place) (dx, dy, square float32) {
	dx, dy = to.X-from.X, to.Y-from.Y
	return dx, dy, float32(dx*dx) + float32(dy*dy)
}

// look is crowd.Look for every bird. It takes them in order of cell, which the cache likes best.
func (g *usualGrid) look(views []crowd.View) {
	for i, self := range g.birds {
		var count, middleX, middleY, flowX, flowY, roomX, roomY float32
		for c, away := g.cell(self.Place), -1; away <= 1; away++ {
			for _, other := range g.run(c, away) {
				if dx, dy, square := offset(self.Place, other.Place); square <= 1 && square > 0 {
					count, middleX, middleY = count+1, middleX+dx, middleY+dy
					flowX, flowY = flowX+other.Heading.X, flowY+other.Heading.Y
					if square < crowd.TooClose*crowd.TooClose {
						roomX, roomY = roomX-dx, roomY-dy
					}
				}
			}
		}
		views[g.rows[i]] = crowd.View{Count: count, MiddleX: middleX, MiddleY: middleY, FlowX: flowX, FlowY: flowY, RoomX: roomX, RoomY: roomY}
	}
}

// survey searches from each place. It returns a digest of the birds found, in any order.
func (g *usualGrid) survey(ps []crowd.Place) (digest int) {
	for _, p := range ps {
		for c, away := g.cell(p), -1; away <= 1; away++ {
			for _, other := range g.run(c, away) {
				if _, _, square := offset(p, other.Place); square <= 1 {
					digest += mark(other.Heading)
				}
			}
		}
	}
	return digest
}

func mark(h crowd.Heading) int { return int(h.X * 1000) }
