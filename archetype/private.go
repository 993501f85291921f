package archetype

import (
	"fmt"

	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/hidden"
)

// private gives a store the operations that only packages ecs and scheduler need.
// They reach it by hidden.Of, so none of it is part of this package's API.
type private struct{ *Store }

type hiddenOperations = hidden.Value[contents.Private[Component, Filter]]

// hiddenOwner describes a filter's query, for the messages of whoever watches.
type hiddenOwner = hidden.Value[fmt.Stringer] //nolint:unused // see Filter
