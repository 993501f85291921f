package scheduler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Plan describes how a step runs. Its stages run one after another, each with
// the reason why it waits; the lines within a stage overlap, but for those that begin
// with "then", and the systems on one line are fused.
// Last come warnings of systems that miss their steps. The
// wording may change. The error matches [ErrOrder], or is [ErrClosed].
func (s *Scheduler) Plan() (string, error) {
	if s.closed {
		return "", ErrClosed
	}
	if !s.stepping {
		if err := s.replan(); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	for i, st := range s.stages {
		fmt.Fprintf(&text, "stage %d", i+1)
		if i > 0 {
			fmt.Fprintf(&text, " waits: %s", st.waits)
		}
		text.WriteByte('\n')
		for _, p := range st.passes {
			var names []string
			for m := range each(p.members) {
				names = append(names, st.phases[m].describe())
			}
			fmt.Fprintf(&text, "  %s: %s\n", strings.Join(names, " + "), st.phases[first(p.members)].manner(len(names) > 1, s.workers))
		}
		for _, ph := range st.phases {
			for _, u := range ph.scattered() {
				fmt.Fprintf(&text, "  then %q %v: on all workers\n", ph.name(), u)
			}
		}
	}
	for _, sys := range s.systems {
		if sys.paused.Load() {
			fmt.Fprintf(&text, "paused: %q\n", sys.name())
		} else if warning, found := s.warning(sys); found {
			fmt.Fprintf(&text, "warning: %q %s\n", sys.name(), warning)
		}
	}
	return text.String(), nil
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
	if sys.startup {
		notes = append(notes, "at start-up")
	}
	if sys.every > 1 {
		notes = append(notes, fmt.Sprintf("every %d steps", sys.every))
	}
	if len(sys.conditions) > 0 {
		notes = append(notes, "on a condition")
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
	rows, largest := 0, 1
	for _, b := range ph.filter.Blocks() {
		rows, largest = rows+b.Len(), max(largest, min(b.Len(), ph.foldRows()))
	}
	if busy := (rows + largest/2) / largest; rows > 1 && busy < workers {
		return fmt.Sprintf("reduced on %d of %d workers, because a chunk has %d of its %d rows: see FoldRows", busy, workers, largest, rows)
	}
	return "reduced on all workers"
}
