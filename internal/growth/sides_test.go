package growth_test

import (
	"github.com/colonnade-ecs/colonnade/ecs"
)

// star returns a world in which n bodies are linked to the first, by both relations.
func star(n int) *sample {
	s := populated(n + 1)
	for _, e := range s.entities[1:] {
		must(s.likes.Set(e, s.entities[0]))
		must(s.childOf.Set(e, s.entities[0]))
	}
	return s
}

// chain returns a world in which each of n bodies is a child of the one before. The
// links are made from the top down, or from the bottom up.
func chain(n int, upward bool) *sample {
	s := populated(n)
	for k := 1; k < n; k++ {
		i := k
		if upward {
			i = n - k
		}
		must(s.childOf.Set(s.entities[i], s.entities[i-1]))
		must(s.likes.Set(s.entities[i-1], s.entities[i]))
	}
	return s
}

// useTree walks, clones and despawns the tree of the first entity, which is all of them.
func (s *sample) useTree() {
	root, n, met := s.entities[0], s.Len(), 0
	for source := range s.childOf.TopDown() {
		for range s.childOf.Sources(source) {
			met++
		}
	}
	for range s.childOf.Sources(root) {
		met++
	}
	expect(met, n-1)
	s.CloneTree(root, 1)
	must(s.Check())
	s.Despawn(root)
	expect(s.Len(), n)
}

func ignore[T any](ecs.Entity, *T, *ecs.Commands) {}

// read reads up to limit changes, and returns their number.
func read[T any](tracker *ecs.Tracker[T], limit int) (n int) {
	for change := range tracker.Changes() {
		_ = change.Kind.String()
		if n++; n == limit {
			break
		}
	}
	return n
}

// readInParts reads all changes, 20 at a time.
func readInParts[T any](tracker *ecs.Tracker[T]) (n int) {
	for part := 1; part > 0; n += part {
		part = read(tracker, 20)
	}
	return n
}

var sideTrials = []trial{
	{"one entity among many links", constant, 1000, func(n int) func() { return star(n).useOne }},
	{"cloning a target of many", constant, 1000, func(n int) func() {
		s := populated(n)
		root := s.Spawn()
		for i, e := range s.entities {
			must(s.likes.Set(e, root))
			for k := 0; i == n/2 && k < 3; k++ { // the tree's own links lie amid the others
				child := s.Spawn()
				must(s.childOf.Set(child, root))
				must(s.likes.Set(child, root))
			}
		}
		return func() {
			s.Despawn(s.Clone(root, 1)[0])
			s.Despawn(s.CloneTree(root, 1)[0])
		}
	}},
	{"despawning a target of many", linear, 1000, func(n int) func() {
		s := populated(n)
		target := s.Spawn()
		for _, e := range s.entities {
			must(s.likes.Set(e, target))
		}
		return func() { s.Despawn(target) }
	}},
	{"a wide tree", linear, 1000, func(n int) func() { return func() { star(n).useTree() } }},
	{"a deep tree, built downward", linear, 1000, func(n int) func() { return func() { chain(n, false).useTree() } }},
	{"a deep tree, built upward", linear, 1000, func(n int) func() { return func() { chain(n, true).useTree() } }},

	{"many observers, registered, told and cancelled", linear, 1000, func(n int) func() {
		s := populated(0)
		return func() {
			var cancels []func()
			for range n {
				cancels = append(cancels, ecs.OnAdd(s.World, ignore[health]), ecs.OnAdd(s.World, ignore[position]), ecs.OnRemove(s.World, ignore[health]))
			}
			s.useOne()
			for _, cancel := range cancels {
				cancel()
			}
		}
	}},
	{"one entity beside many observers of another type", constant, 300, func(n int) func() {
		s := populated(0)
		for range n {
			ecs.OnAdd(s.World, ignore[alarm])
			ecs.OnRemove(s.World, ignore[alarm])
		}
		return s.useOne
	}},
	{"one entity after many observers are cancelled", constant, 300, func(n int) func() {
		s := populated(0)
		ecs.OnAdd(s.World, ignore[health])
		for range n {
			ecs.OnAdd(s.World, ignore[health])()
		}
		return s.useOne
	}},
	{"observers of many entities", linear, 1000, func(n int) func() {
		s := populated(n)
		ecs.OnAdd(s.World, func(e ecs.Entity, _ *label, c *ecs.Commands) { s.marked.SetLater(c, e, marked{}) })
		ecs.OnRemove(s.World, ignore[marked])
		return s.changeAll
	}},

	{"many changes, read at once", linear, 2000, func(n int) func() {
		s := populated(n)
		return func() {
			tracker := ecs.NewTracker[health](s)
			expect(read(tracker, -1), n)
			s.health.SetAll(ecs.NewQuery(s), health{-1})
			expect(read(tracker, -1), n)
			s.Reset()
			expect(read(tracker, -1), n)
		}
	}},
	{"many removals, read in parts", linear, 2000, func(n int) func() {
		s := populated(n)
		tracker := ecs.NewTracker[health](s)
		read(tracker, -1)
		s.Reset()
		return func() { expect(readInParts(tracker), n) }
	}},
	{"many events", linear, 2000, func(n int) func() {
		s := populated(0)
		return func() {
			events, inbox := ecs.EventsOf[alarm](s), ecs.NewInbox[alarm](s, n)
			for i := range n {
				events.Send(alarm{i})
				events.SendLater(s.commands, alarm{i})
			}
			must(s.commands.Apply())
			for inbox.Len() > 0 {
				for range inbox.Read() {
					break
				}
			}
			expect(int(inbox.Dropped()), n)
		}
	}},
	{"many inboxes and trackers", linear, 200, func(n int) func() {
		s := populated(2)
		return func() {
			var inboxes []*ecs.Inbox[alarm]
			for range n {
				inboxes = append(inboxes, ecs.NewInbox[alarm](s, 1))
				expect(read(ecs.NewTracker[health](s), -1), 2)
			}
			ecs.EventsOf[alarm](s).Send(alarm{})
			for _, inbox := range inboxes {
				expect(inbox.Len(), 1)
			}
		}
	}},
}
