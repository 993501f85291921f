package access

import "github.com/colonnade-ecs/colonnade/archetype"

// An Index finds the handles that may lead to one component, resource or type of edge, so that
// comparing two systems does not take every pair of their handles.
type Index struct {
	few []Use
	by  map[target][]Use // in place of few, where there are many
}

type target struct {
	component *archetype.Component
	resource  *Resource
	edges     *Edges
}

// IndexOf returns an index of uses. For a few it does not allocate.
func IndexOf(uses []Use) Index {
	if len(uses) <= 16 {
		return Index{few: uses}
	}
	by := map[target][]Use{}
	for _, u := range uses {
		key := target{u.Component, u.Resource, u.Edges}
		by[key] = append(by[key], u)
	}
	return Index{by: by}
}

// Like returns, in order, the handles that lead where u does, and perhaps others.
func (x Index) Like(u Use) []Use {
	if x.by == nil {
		return x.few
	}
	return x.by[target{u.Component, u.Resource, u.Edges}]
}
