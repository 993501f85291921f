package checkpoint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/arena"
	"github.com/colonnade-ecs/colonnade/internal/codec"
	"github.com/colonnade-ecs/colonnade/internal/contents"
	"github.com/colonnade-ecs/colonnade/internal/scope"
	"github.com/colonnade-ecs/colonnade/internal/shadow"
	"github.com/colonnade-ecs/colonnade/internal/wire"
)

// A World is what a checkpoint reaches of a living world. Package ecs fills it.
type World struct {
	Runtime    *scope.Runtime
	Components []Component // by id; any built-in that the world has not met comes after them
	Resources  []Resource
	Carriers   []Carrier // by key
	// IDs gives, for each component in use in the State to be installed, its id here.
	IDs []int

	lent []values // scratch space for Restore
}

// A Carrier is a system's tracker or inbox.
type Carrier struct {
	Type                   // Name is the key
	Shadow  *shadow.Shadow // of a tracker
	Events  *arena.Queue   // of an inbox, like the fields below
	Limit   int
	Dropped *uint64
}

// Capture makes s a view of w, valid until w changes. It reuses s's memory, and
// calls none of the user's code; Compile must follow.
func (w *World) Capture(s *State) {
	s.seed, s.steps = w.Runtime.Seed, w.Runtime.Steps
	w.Runtime.Private.View(&s.store)
	s.Components = append(s.Components[:0], w.Components...)
	s.Resources = append(s.Resources[:0], w.Resources...)
	for i := range s.carried {
		s.carried[i].values.reset(s.carried[i].Column, 0)
	}
	s.carried = s.carried[:0]
	for i := range w.Carriers {
		// An inbox with nothing to tell is the same as one that a checkpoint lacks.
		if from := &w.Carriers[i]; from.Shadow != nil || from.Events.Len() > 0 || *from.Dropped > 0 {
			s.carried = contents.Resize(s.carried, len(s.carried)+1)
			s.carried[len(s.carried)-1].capture(from)
		}
	}
}

func (c *carried) capture(from *Carrier) {
	*c = carried{Type: from.Type, tracker: from.Shadow != nil, entities: c.entities[:0], olds: c.olds[:0], values: c.values}
	c.values.reset(c.Column, 0)
	if !c.tracker {
		c.dropped = *from.Dropped
		for i := range from.Events.Len() {
			c.values.add(from.Events.At(i), 1)
		}
		return
	}
	deep := c.Column.HasPointers() && c.compile() == nil && c.codec.Deep() // Compile reports an error
	from.Shadow.Pending(func(e entity, old, now column.Pointer) bool {
		has := noOld
		if old != nil {
			c.values.add(old, 1)
			if has = ownOld; deep && now != nil && c.codec.Shared(codec.At(old), codec.At(now)) {
				has = sharedOld
			}
		}
		c.entities, c.olds = append(c.entities, e), append(c.olds, has)
		return true
	})
}

func (w *World) carrier(key string) *Carrier {
	if i, ok := slices.BinarySearchFunc(w.Carriers, key, func(c Carrier, key string) int { return cmp.Compare(c.Name, key) }); ok {
		return &w.Carriers[i]
	}
	return nil
}

const noCarrier = "it holds the %s, which this world lacks: add the system first"

// Adopt installs a State that Read or ReadJSON made for w, all but its links,
// and takes over its memory. On an error, w is unchanged.
func (w *World) Adopt(s *State) error {
	if err := w.compileResources(s); err != nil {
		return err
	}
	w.Runtime.Private.Adopt(&s.store, w.IDs)
	w.install(s, func(i int) column.Pointer { return s.Resources[i].Value }, func(i int) *values { return &s.carried[i].values })
	return nil
}

func (w *World) compileResources(s *State) error {
	for i := 0; i < len(w.Resources) && !s.keepResources; i++ {
		if err := w.Resources[i].compileLive(); err != nil {
			return err
		}
	}
	return nil
}

// install sets all that lies outside the store, which already holds s's rows.
// The two functions give the values for s's resources and carriers, by index.
func (w *World) install(s *State, resource func(int) column.Pointer, carriedValues func(int) *values) {
	w.Runtime.Seed, w.Runtime.Steps = s.seed, s.steps
	for _, r := range w.Resources {
		if s.keepResources || r.codec == nil {
			continue
		}
		if i := slices.IndexFunc(s.Resources, func(saved Resource) bool { return saved.Column == r.Column }); i >= 0 {
			r.codec.Assign(codec.At(r.Value), codec.At(resource(i)))
		} else {
			r.codec.Clear(codec.At(r.Value))
		}
	}
	next := 0
	for i := range w.Carriers {
		switch to := &w.Carriers[i]; {
		case next < len(s.carried) && s.carried[next].Name == to.Name:
			to.install(&s.carried[next], carriedValues(next))
			next++
		case to.Shadow != nil:
			to.Shadow.Forget()
		default:
			to.install(&carried{}, &values{})
		}
	}
}

func (to *Carrier) install(c *carried, v *values) {
	if to.Shadow != nil {
		next := -1
		to.Shadow.Install(c.entities, func(i int) column.Pointer {
			if c.olds[i] == noOld {
				return nil
			}
			next++
			if now := to.Shadow.Present(c.entities[i]); now != nil && c.olds[i] == sharedOld {
				c.codec.Share(codec.At(v.at(next)), codec.At(now))
			}
			return v.at(next)
		})
		return
	}
	excess := max(v.len-to.Limit, 0)
	*to.Dropped = c.dropped + uint64(excess)
	to.Events.Reset()
	for i := excess; i < v.len; i++ {
		to.Events.Push(v.at(i))
	}
}

// Restore copies a snapshot into w, all but its links. On an error, w is unchanged.
func (w *World) Restore(s *Snapshot) error {
	if err := w.compileResources(&s.State); err != nil {
		return err
	}
	for i := range s.carried {
		c := &s.carried[i]
		if to := w.carrier(c.Name); to == nil || to.Column != c.Column {
			return fmt.Errorf("%w: "+noCarrier, wire.ErrDataLoss, c.Name)
		} else if !c.tracker && c.values.len > to.Limit {
			return fmt.Errorf("%w: "+tooManyEvents, wire.ErrDataLoss, c.Name, c.values.len, to.Limit)
		}
	}
	// Deep copies may call the user's code and fail, so they come first.
	w.lent = w.lent[:0]
	defer func() { clear(w.lent) }()
	if err := s.each(func(v *values, t *codec.Type) error {
		lent, err := v.lend(t)
		w.lent = append(w.lent, lent)
		return err
	}); err != nil {
		return err
	}
	columns, resources, carriers := w.lent, w.lent[len(s.Components):], w.lent[len(s.Components)+len(s.Resources):]

	w.Runtime.Private.CopyFrom(&s.store, w.IDs)
	for i, t := range w.Runtime.Store.Tables() {
		for _, n := range s.store.Tables[i].Components {
			if v := &columns[n]; v.array != s.columns[n].array {
				// The rows of the deep copy follow those of the tables; cap counts those left.
				for _, b := range t.Blocks() {
					v.typ.Copy(w.Runtime.Components[w.IDs[n]].In(b), v.at(v.len-v.cap), b.Len())
					v.cap -= b.Len()
				}
			}
		}
	}
	w.install(&s.State, func(i int) column.Pointer { return resources[i].array }, func(i int) *values { return &carriers[i] })
	return nil
}

const tooManyEvents = "the %s was saved with %d events and now has a limit of %d"
