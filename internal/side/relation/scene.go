package relation

import "github.com/colonnade-ecs/colonnade/internal/world"

// Extract keeps the links between members, those of one target in the order of its sources.
func (s *side) Extract(x *world.Extraction) {
	for _, r := range s.all() {
		type link struct{ source, target int }
		var inner []link
		for target, e := range x.Members() {
			for slot := r.Links.First(e.Slot()); slot != 0; slot = r.Links.Next(slot) {
				if source := x.Index(slot); source >= 0 {
					inner = append(inner, link{source, target})
				}
			}
		}
		if inner == nil {
			continue
		}
		into := Of(x.For.ComponentOf(r.Marker.Type.Reflect()))
		for _, l := range inner {
			x.Mark(l.source, into.Marker)
		}
		x.OnSpawn(func(instance []entity) {
			for _, l := range inner {
				into.Links.Link(instance[l.source].Slot(), instance[l.target].Slot())
			}
		})
	}
}
