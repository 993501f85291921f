package ecs

import (
	"fmt"
	"io"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/side/edge"
)

// EdgeStats describes the edges of one type.
type EdgeStats struct {
	Name   string
	Size   int // of a value
	Edges  int
	Memory Memory // of both directions
}

func (w *World) edgeStats() (list []EdgeStats) {
	for _, n := range edge.All(w.core()) {
		if used, reserved := n.Bytes(); n.Len() > 0 {
			list = append(list, EdgeStats{n.Name, n.Type.Size(), n.Len(), Memory{used, reserved}})
		}
	}
	return list
}

func printEdgeStats(out io.Writer, list []EdgeStats) {
	if len(list) > 0 {
		_, _ = fmt.Fprintln(out, "\nedges\tsize\tused\treserved\t  edge")
	}
	for _, e := range list {
		_, _ = fmt.Fprintf(out, "%d\t%d\t%d\t%d\t  %s\n", e.Edges, e.Size, e.Memory.Used, e.Memory.Reserved, shortName(e.Name))
	}
}

// describedEdges is how many edges of one type and direction Describe spells out.
const describedEdges = 8

// describeEdges returns fields such as "sim.Contact to: [5v1 {Weight:1}, 7v1 {Weight:2}]".
func (w *World) describeEdges(e Entity) (fields []string) {
	for _, n := range edge.All(w.core()) {
		for _, d := range []edge.Direction{edge.Outgoing, edge.Incoming} {
			var items []string
			for other, value := range n.Page(e, d, 0) {
				if len(items) == describedEdges {
					items = append(items, fmt.Sprintf("and %d more", n.Lists(d).Len(e.Slot())-describedEdges))
					break
				}
				item := other.String()
				if n.Type.Size() != 0 {
					item += fmt.Sprintf(" %+v", value)
				}
				items = append(items, item)
			}
			if items != nil {
				word := [...]string{edge.Outgoing: "to", edge.Incoming: "from"}[d]
				fields = append(fields, fmt.Sprintf("%s %s: [%s]", shortName(n.Name), word, strings.Join(items, ", ")))
			}
		}
	}
	return fields
}
