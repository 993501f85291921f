package scheduler

import "time"

// Stats is what one system has done since it was added.
type Stats struct {
	Name string
	// Runs counts the steps in which the system ran.
	Runs uint64
	// Time is that of its job, summed over the workers, and of applying its commands.
	// It is an estimate in two cases: a stage of under 30 µs is timed once in 32
	// runs, and fused systems divide their time as a sample of their tiles did.
	Time time.Duration
	// Skipped counts its commands that met a dead entity.
	Skipped int
}

// Stats returns the figures of every system, in the order added. Call it between
// steps, or from a job that runs alone.
func (s *Scheduler) Stats() []Stats {
	stats := make([]Stats, len(s.systems))
	for i, sys := range s.systems {
		stats[i] = Stats{Name: sys.name(), Runs: sys.phases[0].meter.runs}
		for _, ph := range sys.phases {
			stats[i].Time += ph.meter.total + ph.meter.untimed(ph.meter.runs)
		}
		for _, buffer := range sys.buffers() {
			stats[i].Skipped += buffer.Skipped()
		}
	}
	return stats
}

const (
	timeEvery = 32  // runs of a short stage
	timeFirst = 4   // runs are all timed, as the first are cold
	unknown   = 1e6 // nanoseconds a row; makes a system's first run parallel
)

// A meter measures a phase, for Stats and to judge how many workers it is worth.
type meter struct {
	rows    int     // that its query matches; the indexes of a PerRange job; 1 for a Serial one
	perRow  float64 // nanoseconds, more than 0
	runs    uint64
	timedAt uint64 // runs, when last timed
	timeAt  uint64 // runs, when it is next to be
	last    time.Duration
	total   time.Duration // up to timedAt
}

// expected returns the nanoseconds that the job should take.
func (m *meter) expected() float64 { return float64(m.perRow * float64(m.rows)) }

// untimed estimates the runs after timedAt, up to the given one.
func (m *meter) untimed(runs uint64) time.Duration { return time.Duration(runs-m.timedAt) * m.last }

// record notes that the job took spent in the current run.
func (m *meter) record(spent time.Duration) {
	m.total += m.untimed(m.runs-1) + spent
	m.last, m.timedAt, m.timeAt = spent, m.runs, m.runs+timeEvery
	if m.runs < timeFirst {
		m.timeAt = 0
	}
	if m.rows > 0 {
		m.perRow = float64(spent+1) / float64(m.rows)
	}
}

// extend adds to the run just recorded.
func (m *meter) extend(spent time.Duration) {
	m.total += spent
	m.last += spent
}

var epoch = time.Now()

// now reads only the monotonic clock, at half the cost of time.Now.
func now() time.Duration { return time.Since(epoch) }
