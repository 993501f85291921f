package model

// A Rule is a system's body that is a function of package rule or crowd, and not a list of terms.
// A model with one has no other system. Its components are the function's pointer
// parameters, in order, and every entity has them all.
type Rule uint8

// The rules. The zero Rule marks a system made of terms.
const (
	Ballistic Rule = iota + 1
	Seek
	Neuron
	// These two need each entity's neighbours, and so a strategy that has Neighbours.
	Flock
	Liquid
)

// Names of the rules' components, which are those of their Go types.
const (
	Position3 = "Position3"
	Velocity3 = "Velocity3"
	Position2 = "Position2"
	Velocity2 = "Velocity2"
	Fighter   = "Fighter"
	Cell      = "Cell"
	Place     = "Place"
	Heading   = "Heading"
	Site      = "Site"
	Momentum  = "Momentum"
	Force     = "Force"
)

// Rule returns the model's rule, or zero if it has none.
func (m *Model) Rule() Rule {
	if len(m.Systems) == 0 {
		return 0
	}
	return m.Systems[0].Rule
}

// DefineNarrow is Define for a component made of 4-byte fields.
func (m *Model) DefineNarrow(name string, fields int) int {
	c := m.Define(name, (fields+1)/2)
	m.Components[c].Narrow = fields
	return c
}

// AddRule appends the system that runs r, once its components are defined.
// It writes all but those in reads.
func (m *Model) AddRule(name string, r Rule, reads Set) {
	m.Systems = append(m.Systems, System{Name: name, Rule: r, Require: m.All(), Reads: reads, Writes: m.All() &^ reads})
}
