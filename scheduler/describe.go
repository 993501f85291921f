package scheduler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Plan describes how a step runs. Its stages run one after another, each with
// the reason why it waits; the lines within a stage overlap, and the systems on
// one line are fused. The wording may change. The error matches [ErrOrder], or
// is [ErrClosed].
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
			fmt.Fprintf(&text, "  %s: %s\n", strings.Join(names, " + "), st.phases[first(p.members)].manner(len(names) > 1))
		}
	}
	for _, sys := range s.systems {
		if sys.paused.Load() {
			fmt.Fprintf(&text, "paused: %q\n", sys.name())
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

func (ph *phase) manner(fused bool) string {
	switch {
	case fused:
		return "fused, on all workers"
	case ph.split == unsplit:
		return "serial"
	case ph.confined:
		return "on one worker, because " + ph.confinedBy
	case ph.merges():
		return "reduced on all workers"
	default:
		return "on all workers"
	}
}
