package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/internal/monitor"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A Change is what one system did to one field of a watched entity.
type Change struct {
	Step uint64
	// System is empty for a change that was made between steps, before Step began.
	System string
	// Field is a path such as "Position.X", "ChildOf.target", or for a tag just its name.
	// It is "alive" for the entity itself.
	Field string
	// Old and New are the values as text, which for a number is exact. One is empty if the
	// field came or went.
	Old, New string
}

// String describes the change in a line.
func (c Change) String() string {
	return fmt.Sprintf("step %d: %s changed %s from %s to %s", c.Step, culprit(c.System), c.Field, cmp.Or(c.Old, "absent"), cmp.Or(c.New, "absent"))
}

func culprit(system string) string {
	if system == "" {
		return "something between steps"
	}
	return "system " + strconv.Quote(system)
}

// Watch calls report for each field of e that a system of s changes, as soon as the
// system's job and commands have ended, until stop is called. report runs alone, and may
// read the world. Watch sees components, links and edges, up to 10,000 values in each.
//
// Meanwhile systems run one at a time and are not fused, which changes no result. Watch
// panics during a step.
func Watch(s *scheduler.Scheduler, e ecs.Entity, report func(Change)) (stop func()) {
	port := portOf("Watch", s)
	if report == nil {
		panic(errors.New("inspect: Watch needs a function, and got nil"))
	}
	return newWatcher(port, e, report).detach
}

type watcher struct {
	catalog
	entity ecs.Entity
	seen   []fieldText
	detach func()
}

type fieldText struct{ field, text string }

func newWatcher(port *monitor.Port, e ecs.Entity, report func(Change)) *watcher {
	w := &watcher{catalog: catalog{world: (*ecs.World)(port.World)}, entity: e}
	w.seen = w.read()
	w.detach = port.Attach(func(system string) error {
		before := w.seen
		w.seen = w.read()
		for _, change := range differences(before, w.seen) {
			change.Step, change.System = port.Steps(), system
			report(change)
		}
		return nil
	})
	return w
}

func (w *watcher) read() []fieldText {
	fields := []fieldText{{"alive", strconv.FormatBool(w.world.Alive(w.entity))}}
	for _, s := range w.sectionsOf(w.entity, value.Sheet{MaxRows: 10_000, MaxElements: 10_000, NoNotes: true}) {
		if s.Rows == nil {
			fields = append(fields, fieldText{s.Name, "present"})
		}
		for _, row := range s.Rows {
			if row.Kind != value.More {
				fields = append(fields, fieldText{s.Name + row.Path, row.Text})
			}
		}
	}
	return fields
}

// differences lists the fields that changed or came, and then those that went.
func differences(before, after []fieldText) (changes []Change) {
	if slices.Equal(before, after) {
		return nil
	}
	old := map[string]string{}
	for _, f := range before {
		old[f.field] = f.text
	}
	for _, f := range after {
		if old[f.field] != f.text {
			changes = append(changes, Change{Field: f.field, Old: old[f.field], New: f.text})
		}
		delete(old, f.field)
	}
	for _, f := range before {
		if _, went := old[f.field]; went {
			changes = append(changes, Change{Field: f.field, Old: f.text})
		}
	}
	return changes
}

const maxChanges = 200 // the latest, that the page shows

// A pageWatch is the one watch that the pages of a session share.
type pageWatch struct {
	watcher *watcher
	changes []changeLine
}

type changeLine struct {
	Step   string `json:"step"`
	System string `json:"system"`
	Field  string `json:"field"`
	Old    string `json:"old"`
	New    string `json:"new"`
	tick   int    // once the step had begun
}

// doWatch watches the entity, or none if the request names none.
func (s *session) doWatch(p params) error {
	if p["entity"] == "" {
		s.watch.stop()
		return nil
	}
	e, err := parseEntity(p["entity"])
	if err != nil {
		return err
	}
	w := &s.watch
	w.stop()
	w.watcher = newWatcher(s.port, e, func(c Change) {
		line := changeLine{strconv.FormatUint(c.Step, 10), c.System, clip(c.Field, maxText), clip(c.Old, maxText), clip(c.New, maxText), s.tick}
		w.changes = append(w.changes[max(len(w.changes)+1-maxChanges, 0):], line)
	})
	return nil
}

func (w *pageWatch) stop() {
	if w.watcher != nil {
		w.watcher.detach()
	}
	*w = pageWatch{}
}

// rewind forgets the changes that a return to tick has undone.
func (w *pageWatch) rewind(tick int) {
	if w.watcher != nil {
		w.watcher.seen = w.watcher.read()
		w.changes = slices.DeleteFunc(w.changes, func(c changeLine) bool { return c.tick > tick })
	}
}

func (w *pageWatch) changesOf(e ecs.Entity) []changeLine {
	if w.watcher == nil || w.watcher.entity != e {
		return nil
	}
	return append([]changeLine{}, w.changes...)
}
