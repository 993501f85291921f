package world

// A lock refuses structural changes while code runs that holds pointers into the
// tables: a system, an observer, or a callback. It is no mutex: nobody waits for it.
type lock struct {
	held   bool
	reason string // completes "while …", as in `system "spread" is running`
}

// Lock makes structural changes panic with the given reason.
func (w *World) Lock(reason string) { w.lock = lock{true, reason} }

// Unlock allows structural changes again.
func (w *World) Unlock() { w.lock.held = false }

// Locked reports whether the world is locked, and if so why.
func (w *World) Locked() (reason string, locked bool) { return w.lock.reason, w.lock.held }

// Stepping reports whether a step is under way.
func (w *World) Stepping() bool { return w.stepping }

// Settling reports whether the commands of observers are being applied.
func (w *World) Settling() bool { return w.reaction.settling }

// SetStepping marks the beginning or the end of a step.
func (w *World) SetStepping(on bool) { w.stepping = on }

// RequireUnlocked panics if the world is locked. label is empty and e is zero
// where op has none.
func (w *World) RequireUnlocked(op, label string, e Entity, remedy string) {
	if w.lock.held {
		panic(w.lockedError(op, label, e, remedy))
	}
}

func (w *World) lockedError(op, label string, e Entity, remedy string) error {
	if op = Spell(op, label); e != (Entity{}) {
		op += " on entity " + e.String()
	}
	return Misuse("%s while %s: %s", op, w.lock.reason, remedy)
}

// RequireBetweenSteps panics during a step.
func (w *World) RequireBetweenSteps(op string) {
	if w.stepping {
		panic(Misuse("%s during a step: call it between steps", op))
	}
}

// RequireReplaceable panics unless the world's contents may be replaced now.
func (w *World) RequireReplaceable(op string) {
	w.RequireBetweenSteps(op)
	w.RequireUnlocked(op, "", Entity{}, "call it once that has ended")
	if w.reaction.settling {
		panic(Misuse("%s from a command of an observer: call it once the operation has ended", op))
	}
}

// WhileLocked runs user code with the world locked. If it does not return, what
// observers have recorded for the present operation is dropped.
func (w *World) WhileLocked(reason string, run func()) {
	outer, returned := w.lock, false
	defer func() {
		if w.lock = outer; !returned {
			w.reaction.abandon()
		}
	}()
	w.Lock(reason)
	run()
	returned = true
}
