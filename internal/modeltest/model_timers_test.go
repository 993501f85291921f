package modeltest

import "slices"

// delayOf returns the steps after which the event with a value arrives. Half arrive at once.
func delayOf(v uint8) int { return [...]int{0, 1, 0, 3}[v%4] }

// A timedEvent is on its way.
type timedEvent struct {
	due     uint64
	channel int
	v       uint8
}

func (m *model) send(channel int, v uint8) {
	switch delay := delayOf(v); {
	case m.locked:
		panic(errLocked)
	case delay == 0:
		m.deliver(channel, v)
	default:
		m.timed = append(slices.Clip(m.timed), timedEvent{m.stepCount + uint64(delay), channel, v}) // checkpoints share the list
	}
}

// tick ends a step.
func (m *model) tick() {
	m.stepCount++
	var later []timedEvent
	for _, e := range m.timed {
		if e.due == m.stepCount {
			m.deliver(e.channel, e.v)
		} else {
			later = append(later, e)
		}
	}
	m.timed = later
}
