package model

import (
	"slices"

	"github.com/colonnade-ecs/colonnade/bench/internal/synthetic"
)

// Names of what a model with a search gets beside the user's own components and systems.
// A user's name never starts with a space.
const (
	PlaceName = " place"
	FoundName = " found"
	ShiftName = "(shift places)"
)

// SearchComponents is the number of components that a model needs room for, to have a search.
const SearchComponents = 2

// A Search comes before a system's terms. It sets the Found of each entity that the system
// visits to the sum of synthetic.Feel over its neighbours. The terms then read that.
type Search struct {
	synthetic.Law
	Pool
	// Share is the share of all entities that the pool holds.
	Share float64
}

// A Pool is the entities that a search can find, sorted into cells for a radius of up to
// Reach. Searches with equal pools need only one sort in a step.
type Pool struct {
	With, Without Set
	Reach         float64
	// Mutual says that these are the entities which the system visits, and that they look
	// for each other. In any other pool, an entity that the system visits can find itself.
	Mutual bool
}

// HasSearch reports whether any system has a Search.
func (m *Model) HasSearch() bool {
	return slices.ContainsFunc(m.Systems, func(s System) bool { return s.Search != nil })
}

// Place returns the component that is a synthetic.Place, in a model with a search.
func (m *Model) Place() int { return len(m.Components) - 2 }

// Found returns the component that is a synthetic.Found, in a model with a search.
func (m *Model) Found() int { return len(m.Components) - 1 }

// MakeRoomToSearch defines Place and Found, unless it has already. No component may follow them.
func (m *Model) MakeRoomToSearch() {
	if !m.HasSearch() {
		m.Define(PlaceName, 2)
		m.Define(FoundName, 1)
	}
}
