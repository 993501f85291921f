package edge

import (
	"encoding/binary"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/side/edge/lists"
)

func (p *saved) Write(w *wire.Writer) {
	w.Count(len(p.networks))
	for _, n := range p.networks {
		w.Text(n.Name)
		writeLists(w, &n.out)
		writeLists(w, &n.in)
		n.Codec.WriteSchema(w)
		for slot := range n.out.Slots() {
			for targets, values := range n.out.Runs(slot) {
				n.Codec.Encode(w, codec.At(values), len(targets))
			}
		}
	}
}

func writeLists(w *wire.Writer, l *lists.Lists) {
	count := 0
	for range l.Slots() {
		count++
	}
	w.Count(count)
	for slot := range l.Slots() {
		w.Uint(uint64(slot), 4)
		w.Count(l.Len(slot))
		for others := range l.Runs(slot) {
			space := w.Space(4 * len(others))
			for i, other := range others {
				binary.LittleEndian.PutUint32(space[4*i:], other)
			}
		}
	}
}

// storedLists is one direction as a file has it.
type storedLists struct {
	heads  []storedHead
	others []uint32 // of all the lists, end to end
}

type storedHead struct {
	slot uint32
	len  int
}

// all yields each slot with its list.
func (l storedLists) all(yield func(slot uint32, others []uint32) bool) {
	for i, rest := 0, l.others; i < len(l.heads) && yield(l.heads[i].slot, rest[:l.heads[i].len]); i++ {
		rest = rest[l.heads[i].len:]
	}
}

func readLists(r *checkpoint.Reader, name string) (l storedLists) {
	living := func() uint32 {
		slot := uint32(r.Uint(4))
		if r.Err() == nil && !r.Image.Alive(slot) {
			r.Corrupt("an edge %s has an end in slot %d, where no entity lives", name, slot)
		}
		return slot
	}
	for left, previous := r.Count(), uint32(0); left > 0 && r.Err() == nil; left-- {
		head := storedHead{living(), r.Count()}
		if head.slot <= previous || head.len == 0 {
			r.Corrupt("the edges %s of slot %d are out of order, or there are none", name, head.slot)
		}
		for i := 0; i < head.len && r.Err() == nil; i++ {
			l.others = append(l.others, living())
		}
		l.heads, previous = append(l.heads, head), head.slot
	}
	return l
}

func (s *side) Read(r *checkpoint.Reader) checkpoint.Part {
	p, catalog := new(saved), s.catalog()
	r.Named(func(name string) {
		out, in := readLists(r, name), readLists(r, name)
		if len(out.others) != len(in.others) || len(out.others) == 0 {
			r.Corrupt("%d edges %s leave their sources and %d reach their targets: there must be as many, and at least one", len(out.others), name, len(in.others))
		}
		if t, values := r.ValuesOf(catalog, name, len(out.others)); t != nil {
			n := savedNetwork{*t, new(newGraph(t.Column))}
			r.Fail(n.fill(out, in, &values))
			p.networks = append(p.networks, n)
		}
	})
	return p
}

// fill gives an empty network as many edges in each direction as there are values.
func (n *savedNetwork) fill(out, in storedLists, values *checkpoint.Values) error {
	for from, targets := range out.all {
		for _, to := range targets {
			if n.find(from, to) != nil {
				return checkpoint.Invalid("there are two edges %s from slot %d to slot %d", n.Name, from, to)
			}
			value := values.At(n.len())
			n.Column.Copy(n.out.Append(from, to, len(targets)), value, 1)
		}
	}
	for to, sources := range in.all {
		for _, from := range sources {
			if twin, _ := n.in.Find(to, from, lists.Anywhere); twin != nil || n.find(from, to) == nil {
				return checkpoint.Invalid("slot %d lists an edge %s from slot %d twice, or one that its source lacks", to, n.Name, from)
			}
			n.addIncoming(from, to, len(sources))
		}
	}
	return nil
}
