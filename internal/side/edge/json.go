package edge

import (
	"cmp"
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/jsondoc"
)

// In JSON a network is one array of edges, and both directions follow its order. An
// export goes source by source. Where a target has its sources in another order than
// that, each of its edges gets a rank.

func (p *saved) Export(x *checkpoint.Exporter) {
	x.List("{}", "\n    ", func() {
		for i := range p.networks {
			n := &p.networks[i]
			x.Member("\n      ", n.Name)
			x.List("[]", "\n      ", func() { n.export(x) })
		}
	})
}

func (n *savedNetwork) export(x *checkpoint.Exporter) {
	ranks := n.ranks()
	for from := range n.out.Slots() {
		for to, value := range n.out.Entries(from, 0) {
			x.Item("\n        ")
			x.List("{}", "", func() {
				x.Member("", "from")
				x.Handle(x.Image.Handle(from))
				x.Member("", "to")
				x.Handle(x.Image.Handle(to))
				if rank, ok := ranks[ends{from, to}]; ok {
					x.Member("", "rank")
					x.Uint(uint64(rank))
				}
				if n.Column.Size() > 0 {
					x.Member("", "value")
					x.Value(n.Codec, value)
				}
			})
		}
	}
}

type ends struct{ from, to uint32 }

// ranks returns the positions of the edges whose targets do not list their sources by slot.
func (g *graph) ranks() map[ends]uint32 {
	ranks := map[ends]uint32{}
	var sources []uint32
	for to := range g.in.Slots() {
		if sources = slices.AppendSeq(sources[:0], keys(&g.in, to)); !slices.IsSorted(sources) {
			for i, from := range sources {
				ranks[ends{from, to}] = uint32(i)
			}
		}
	}
	return ranks
}

// An importedEdge is one element of a network's array.
type importedEdge struct {
	from, to entity
	rank     uint64
	at       jsondoc.Value
}

func (s *side) Import(m *checkpoint.Importer, networks jsondoc.Value) checkpoint.Part {
	p, catalog := new(saved), s.catalog()
	for name, list := range networks.Members() {
		i := m.Lookup(catalog, name, list)
		if i < 0 {
			continue
		}
		if list.Fail(catalog.Take(i)); list.Len() > 0 {
			list.Fail(catalog.Unsavable(i))
			n := savedNetwork{*catalog.Types[i], new(newGraph(catalog.Types[i].Column))}
			n.parse(m, list)
			p.networks = append(p.networks, n)
		}
	}
	return p
}

// parse reads the values at once, since any may hold a handle that must stay dead, and
// makes the edges when it is known which entities are alive.
func (n *savedNetwork) parse(m *checkpoint.Importer, list jsondoc.Value) {
	var edges []importedEdge
	var values checkpoint.Values
	values.Reset(n.Column, 0)
	var from, to, rank, value jsondoc.Value
	fields := map[string]*jsondoc.Value{"from": &from, "to": &to, "rank": &rank, "value": &value}
	for _, v := range list.Items() {
		for _, field := range fields {
			*field = jsondoc.Value{}
		}
		if v.Fields(fields); from.Kind() == jsondoc.Null || to.Kind() == jsondoc.Null {
			v.Invalid(`an edge needs the ids "from" and "to"`)
			return
		}
		e := importedEdge{m.Entity(from), m.Entity(to), math.MaxUint64, v}
		if rank.Kind() != jsondoc.Null {
			e.rank = m.Uint(rank)
		}
		edges = append(edges, e)
		values.Add(m.ValueIn(v, &n.Type, value), 1)
	}
	m.Later(func() { n.connect(m, edges, &values) })
}

func (n *savedNetwork) connect(m *checkpoint.Importer, edges []importedEdge, values *checkpoint.Values) {
	for i, e := range edges {
		switch {
		case !m.Alive(e.from):
			e.at.Invalid("the source %v is not among the entities", e.from)
		case !m.Alive(e.to):
			e.at.Invalid("the target %v is not among the entities", e.to)
		case n.find(e.from.Slot(), e.to.Slot()) != nil:
			e.at.Invalid("an earlier edge %s has the same source and target", n.Name)
		default:
			n.Column.Copy(n.out.Append(e.from.Slot(), e.to.Slot(), 0), values.At(i), 1)
			continue
		}
		return
	}
	slices.SortStableFunc(edges, func(a, b importedEdge) int { return cmp.Compare(a.rank, b.rank) })
	for _, e := range edges {
		n.addIncoming(e.from.Slot(), e.to.Slot(), 0)
	}
}
