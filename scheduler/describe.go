package scheduler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/side/schedule"
)

// Plan describes how a step runs. Its stages run one after another, each with
// the reason why it waits; the lines within a stage overlap, but for those that begin
// with "then", and the systems on one line are fused. The stages of a group are indented
// under it. Last come warnings, such as of systems that miss their steps. The
// wording may change. The error matches [ErrOrder], or is [ErrClosed].
func (s *Scheduler) Plan() (string, error) {
	if s.closed {
		return "", ErrClosed
	}
	if !s.stepping {
		if s.loads != s.cells.Loads {
			s.noteLoad()
		}
		if err := s.replan(); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	if s.name != "" {
		fmt.Fprintf(&text, "scheduler %q\n", s.name)
	}
	s.describeParts(&text, &s.root, "", 0)
	for _, sys := range s.placed {
		if sys.removed() {
			continue
		}
		if sys.paused.Load() {
			fmt.Fprintf(&text, "paused: %q\n", sys.name())
		} else if warning, found := s.warning(sys); found {
			fmt.Fprintf(&text, "warning: %q %s\n", sys.name(), warning)
		}
	}
	if s.cells.Stranded() {
		fmt.Fprintf(&text, "warning: an event that is on its way %s\n", schedule.NeverArrives)
	}
	for _, key := range s.cells.Unclaimed(s.name) {
		fmt.Fprintf(&text, "warning: the world holds the state of %s, and nothing in this program has that name\n", schedule.Describe(key))
	}
	return text.String(), nil
}

// describeParts prints the parts of g. It takes the number of stages printed so far, and returns it.
func (s *Scheduler) describeParts(text *strings.Builder, g *group, indent string, stages int) int {
	for _, part := range g.parts {
		if inner := part.group; inner != nil {
			fmt.Fprintf(text, "%sgroup %s\n", indent, inner.head.describe(nil))
			stages = s.describeParts(text, inner, indent+"  ", stages)
			continue
		}
		st := part.stage
		stages++
		fmt.Fprintf(text, "%sstage %d", indent, stages)
		if st.waits != "" {
			fmt.Fprintf(text, " waits: %s", st.waits)
		}
		text.WriteByte('\n')
		for _, p := range st.passes {
			var names []string
			for m := range each(p.members) {
				names = append(names, st.phases[m].describe())
			}
			fmt.Fprintf(text, "%s  %s: %s\n", indent, strings.Join(names, " + "), st.phases[first(p.members)].manner(len(names) > 1, s.workers))
		}
		for _, ph := range st.phases {
			for _, u := range ph.scattered() {
				fmt.Fprintf(text, "%s  then %q %v: on all workers\n", indent, ph.name(), u)
			}
		}
	}
	return stages
}

func (ph *phase) describe() string {
	sys := ph.sys
	var notes []string
	if len(sys.phases) > 1 {
		notes = append(notes, fmt.Sprintf("phase %d of %d", slices.Index(sys.phases, ph)+1, len(sys.phases)))
	}
	if ph.prepares != nil {
		notes = append(notes, "indexing "+ph.prepares.String())
	} else {
		notes = append(notes, sys.declared.Notes...)
	}
	return sys.describe(notes)
}

// describe returns the name of a system or a group, with notes and then its options.
func (sys *System) describe(notes []string) string {
	if sys.startup {
		notes = append(notes, "at start-up")
	}
	if sys.every > 1 {
		notes = append(notes, fmt.Sprintf("every %d steps", sys.every))
	}
	if sys.upon {
		notes = append(notes, "when a condition becomes true")
	} else if len(sys.conditions) > 0 {
		notes = append(notes, "on a condition")
	}
	if sys.repeat > 1 {
		notes = append(notes, fmt.Sprintf("%d sub-steps", sys.repeat))
	}
	if sys.group != nil && sys.cell.Paused.Load() {
		notes = append(notes, "paused")
	}
	if sys.deferred {
		notes = append(notes, "commands deferred")
	}
	if notes == nil {
		return strconv.Quote(sys.name())
	}
	return fmt.Sprintf("%q (%s)", sys.name(), strings.Join(notes, ", "))
}

func (ph *phase) manner(fused bool, workers int) string {
	switch {
	case fused:
		return "fused, on all workers"
	case ph.split == unsplit:
		return "serial"
	case ph.confined:
		return "on one worker, because " + ph.confinedBy
	case ph.merges():
		return ph.reductionManner(workers)
	default:
		return "on all workers"
	}
}

// reductionManner goes by the entities that there are now. A Reduce gives each chunk
// to one worker, so its largest chunk bounds how many workers it can keep busy.
func (ph *phase) reductionManner(workers int) string {
	rows, largest := ph.filter.Count(), 1
	for c := range access.Chunks(ph.filter) {
		largest = max(largest, min(c.Len(), ph.foldRows()))
	}
	if busy := (rows + largest/2) / largest; rows > 1 && busy < workers {
		return fmt.Sprintf("reduced on %d of %d workers, because a chunk has %d of its %d rows: see FoldRows", busy, workers, largest, rows)
	}
	return "reduced on all workers"
}
