package world

// NewLane returns a buffer for one task of a per-chunk job, sealed. Which chunks share
// a lane depends on the workers and the clock. So nothing may be done to a lane as a
// whole, and nothing added to it once its chunk is over.
func NewLane(w *World) *Commands {
	return &Commands{world: w, lane: true, sealed: true, unordered: true, where: "a chunk buffer"}
}

// Seal sets whether recording in c is refused.
func (c *Commands) Seal(on bool) { c.sealed = on }

var errSealed = Misuse("a command is recorded in a chunk buffer after its job, where its place would depend on timing: in a Call, make the change directly, and elsewhere use the system's Commands")

func (c *Commands) requireOpen() {
	if c.sealed {
		panic(errSealed)
	}
}

// RequireWhole panics, naming op, if c is a lane.
func (c *Commands) RequireWhole(op string) {
	if c.lane {
		panic(Misuse("%s of a chunk buffer, which holds the commands of other chunks too, as timing has it: only record in it, and decide before recording", op))
	}
}
