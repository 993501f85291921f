package scheduler

import "time"

// Stats is what one system has done since it was added.
type Stats struct {
	Name string
	// Runs counts the steps, or sub-steps, in which the system ran.
	Runs uint64
	// Time is that of its job, summed over the workers, and of applying its sends and commands.
	// It is an estimate in three cases: a stage of under 30 µs is timed once in 32
	// runs, fused systems divide their time as a sample of their tiles did, and a clock
	// that ticks less often than a job ends is right only on average.
	Time time.Duration
	// Skipped counts its commands, sends and claims that met a dead entity, and its sends
	// to one without the component.
	Skipped int
	// Job and Commands divide Time between the job, and applying its sends and commands.
	Job, Commands Timing
	// Group is the innermost group around the system, if any.
	Group string
}

// A Timing is the time that a part of a system takes in one run. Last and Worst are of
// the runs that were timed, so for a short stage they can miss one that stands out.
type Timing struct{ Last, Mean, Worst time.Duration }

// Stats returns the figures of every system that is not removed, in the order added. Call it
// between steps, or from a job that runs alone.
func (s *Scheduler) Stats() []Stats {
	systems := s.present()
	stats := make([]Stats, len(systems))
	for i, sys := range systems {
		stats[i] = sys.stats()
	}
	return stats
}

func (sys *System) stats() Stats {
	stats := Stats{Name: sys.name(), Group: sys.parent.clock.Name, Runs: sys.phases[0].meter.runs, Skipped: int(sys.undelivered.Load())}
	for _, buffer := range sys.buffers() {
		stats.Skipped += buffer.Skipped()
	}
	var applying time.Duration
	for _, d := range sys.deliveries {
		stats.Time += d.meter.time()
		applying += d.meter.time()
	}
	for _, ph := range sys.phases {
		stats.Time += ph.meter.time()
		applying += ph.meter.commandsTime()
	}
	job, commands := sys.lastRun()
	runs := time.Duration(max(stats.Runs, 1))
	stats.Job = Timing{job, (stats.Time - applying) / runs, max(job, sys.worst.job)}
	stats.Commands = Timing{commands, applying / runs, max(commands, sys.worst.commands)}
	return stats
}

// lastRun adds up the latest readings of the system's meters.
func (sys *System) lastRun() (job, commands time.Duration) {
	for _, ph := range sys.phases {
		job += ph.meter.job + ph.meter.ending - ph.meter.commands
		commands += ph.meter.commands
	}
	for _, d := range sys.deliveries {
		commands += d.meter.job
	}
	return job, commands
}

// A worstRun has the longest times of a system before the run that was last timed.
type worstRun struct {
	job, commands time.Duration
	run           uint64
}

// beginReading is called before any of the system's meters takes a reading. The first
// call in a run finds the readings of an earlier run complete, and counts them as one.
func (sys *System) beginReading() {
	if run := sys.phases[0].meter.runs; run != sys.worst.run {
		job, commands := sys.lastRun()
		sys.worst = worstRun{max(job, sys.worst.job), max(commands, sys.worst.commands), run}
	}
}

const (
	timeEvery = 32  // runs of a short stage
	timeFirst = 4   // runs are all timed, as the first are cold
	unknown   = 1e6 // nanoseconds a row; makes a system's first run parallel
)

// A meter measures a phase, for Stats and to judge how many workers it is worth.
//
// A coarse clock, such as that of Windows, gives a short job readings like 0, 0, 0,
// 1 ms, 0, 0. Each is wrong and their mean is right. So a reading of 0 changes no
// estimate: it is kept, and shares the next tick with the run that sees it.
type meter struct {
	rows    int     // that its query matches; the indexes of a PerRange job; 1 for a Serial one
	perRow  float64 // nanoseconds, more than 0
	runs    uint64
	timedAt uint64 // runs, when last timed
	timeAt  uint64 // runs, when it is next to be

	job, ending time.Duration // of one run: its tasks, and what follows them
	total       time.Duration // up to timedAt, less the jobs of blind
	sampled     time.Duration // the sum of its samples while fused
	coarse      bool          // the last tick came after a reading of 0
	blind       struct {      // the readings of 0 since the last other one
		readings, untimed uint64 // counts: of them, and of the runs before each
		rows              float64
	}
	commands, allCommands time.Duration // the parts of ending and of total that went to commands
}

// expected returns the nanoseconds that the job should take.
func (m *meter) expected() float64 { return float64(m.perRow * float64(m.rows)) }

// time returns the time of all runs so far.
func (m *meter) time() time.Duration {
	return m.total + time.Duration(m.runs-m.timedAt)*(m.job+m.ending)
}

// record notes that the job took spent in the current run.
func (m *meter) record(spent time.Duration) {
	untimed := m.runs - 1 - m.timedAt
	m.total += time.Duration(untimed)*m.ending + spent
	m.allCommands, m.commands = m.allCommands+time.Duration(untimed)*m.commands, 0
	m.ending, m.timedAt, m.timeAt = 0, m.runs, m.runs+timeEvery
	if m.runs < timeFirst {
		m.timeAt = 0
	}
	switch blind := &m.blind; {
	case m.rows > 0 && spent == 0:
		blind.readings, blind.untimed, blind.rows = blind.readings+1, blind.untimed+untimed, blind.rows+float64(m.rows)
	case m.rows > 0 && (blind.readings > 0 || m.coarse):
		m.job = spent / time.Duration(blind.readings+1)
		m.total += time.Duration(blind.untimed+untimed) * m.job
		// By chance one wait for a tick may be long, so it can at most halve an estimate.
		least := m.perRow / 2
		if m.perRow == unknown {
			least = 0
		}
		m.perRow = max(float64(spent)/(blind.rows+float64(m.rows)), least)
		m.coarse = blind.readings > 0
		blind.readings, blind.untimed, blind.rows = 0, 0, 0
	default:
		m.total += time.Duration(untimed) * m.job
		if m.job = spent; m.rows > 0 {
			m.perRow = float64(spent) / float64(m.rows)
		}
	}
}

// extend adds what followed the tasks to the run just recorded.
func (m *meter) extend(spent time.Duration) {
	m.total += spent
	m.ending += spent
}

// countAsCommands says how much of what extend has added went to applying commands.
func (m *meter) countAsCommands(spent time.Duration) {
	m.commands += spent
	m.allCommands += spent
}

// commandsTime returns the part of time that went to applying commands.
func (m *meter) commandsTime() time.Duration {
	return m.allCommands + time.Duration(m.runs-m.timedAt)*m.commands
}

var epoch = time.Now()

// monotonic reads only the monotonic clock, at half the cost of time.Now.
func monotonic() time.Duration { return time.Since(epoch) }
