package edge

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/internal/side/edge/lists"
)

func TestCheckFindsDirectionsThatDisagree(t *testing.T) {
	for name, damage := range map[string]func(*graph){
		"half an edge":   func(g *graph) { g.in.Remove(2, 1, lists.Anywhere) },
		"another source": func(g *graph) { g.in.Remove(2, 1, lists.Anywhere); g.in.Append(2, 3, 0) },
		"a dead end":     func(g *graph) { g.add(1, 9) },
		"an edge twice":  func(g *graph) { g.add(1, 2) },
	} {
		g, alive := newGraph(hintType), func(slot uint32) bool { return slot < 9 }
		if g.add(1, 2); g.check(alive) != nil {
			t.Fatal(g.check(alive))
		}
		if damage(&g); g.check(alive) == nil {
			t.Errorf("%s is not found", name)
		}
	}
}
