package scenario

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/synthetic"
)

func (r *reader) readSystems(list value) {
	labels := map[string]value{} // by folded name
	for _, system := range list.items("a list of tables, each headed [[system]]", "this [[system]]", maxSystems) {
		system.allow("name", "reads", "writes", "without", "arithmetic", "neighbours", "simd")
		label := system.need("name")
		name := name(label)
		if _, seen := labels[fold(name)]; seen {
			label.failf("two systems are named %q", name)
		}
		labels[fold(name)] = label
		r.readSystem(name, system)
	}
	if label, taken := labels[model.ShiftName]; taken && r.Model.HasSearch() {
		label.failf("a scenario with neighbours has a system named %q already: rename this one", model.ShiftName)
	}
}

func (r *reader) readSystem(name string, system value) {
	reads, writes := r.set(system.field("reads"), 0, ""), r.set(system.field("writes"), 0, "")
	without := r.set(system.field("without"), reads|writes, "which the system also needs")
	neighbours := system.field("neighbours")
	// The sum that a search finds is something to read, so with one a tag is enough.
	if reads|writes == 0 || r.Model.Bytes(reads|writes) == 0 && !neighbours.present() {
		system.failf("system %q reads and writes no component with a size", name)
	}
	if !r.occurs(reads|writes, without) {
		system.failf("system %q would visit no entity: no [[kind]] matches it, even with the components in [changing]", name)
	}
	rounds := roundsOf(system.field("arithmetic"))
	simd := system.field("simd")
	noSIMD := simd.present() && !as[bool](simd, "true or false")
	search, found := r.readSearch(neighbours)
	if system.doc.err != nil {
		return
	}

	if search != nil {
		r.Model.MakeRoomToSearch()
		reads |= model.SetOf(r.Model.Found())
	}
	sys := r.Model.AddSystem(name, reads, writes, without, gain)
	sys.Search, sys.NoSIMD, r.found = search, noSIMD, append(r.found, found)
	if rounds > 0 {
		sys.AddArithmetic(rounds)
	}
}

// roundsOf reads a number of operations, and returns the rounds of synthetic.Grind that cover it.
func roundsOf(arithmetic value) int32 {
	return int32(arithmetic.integer(0, maxArithmetic)+synthetic.RoundSize-1) / synthetic.RoundSize
}

// readSearch returns a system's search, if it has one, and the neighbours that an entity is to find.
func (r *reader) readSearch(table value) (*model.Search, float64) {
	if !table.present() {
		return nil, 0
	}
	as[map[string]any](table, "a table, such as { count = 8 }")
	table.allow("count", "among", "arithmetic")
	if most := model.MaxComponents - model.SearchComponents; len(r.index) > most {
		table.failf("a scenario with neighbours may have %d components, and this has %d", most, len(r.index))
	}
	found, among := table.need("count").number(minFound, maxFound), table.field("among")
	search := &model.Search{Pool: model.Pool{With: r.set(among, 0, ""), Mutual: !among.present()}}
	search.Rounds = roundsOf(table.field("arithmetic"))
	switch {
	case search.Mutual:
	case search.With == 0:
		among.failf("among is empty: name the components that a neighbour has, or leave it out to search among the system's own entities")
	case !r.occurs(search.With, 0):
		among.failf("among would find no entity: no [[kind]] has all of these, even with the components in [changing]")
	}
	return search, found
}
