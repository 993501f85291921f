package scheduler

import (
	"runtime/pprof"
	"runtime/trace"
	"time"

	"github.com/colonnade-ecs/colonnade/internal/access"
)

// A delivery applies the sends of one scatter, after the tasks of the stage in which
// its system ends. It is a batch for the pool, with a task for each bucket.
type delivery struct {
	sys     *System
	use     access.Use
	mail    mail
	apply   func(bucket int) (skipped int)
	results []result // by bucket
	meter   meter
}

// mail is a post as its delivery sees it.
type mail interface {
	mailer
	size() int
	reset()
}

type result struct {
	spent   time.Duration
	failure *Error
}

// addScatter declares a scatter to what target leads to.
func (sys *System) addScatter(target access.Use, m mail, buckets int, apply func(bucket int) int) {
	target.Via, target.Write = access.ViaScatter, true
	sys.deliveries = append(sys.deliveries, &delivery{
		sys: sys, use: target, mail: m, apply: apply, results: make([]result, buckets), meter: meter{perRow: unknown},
	})
}

// scattered returns what the phase's system writes once the stage's tasks have ended.
func (ph *phase) scattered() (uses []access.Use) {
	for _, d := range ph.sys.deliveries {
		if ph.last {
			uses = append(uses, d.use)
		}
	}
	return uses
}

// deliver applies every send of sys.
func (s *Scheduler) deliver(sys *System) *Error {
	s.current, s.alone = sys, nil
	for _, d := range sys.deliveries {
		if d.meter.rows = d.mail.size(); d.meter.rows > 0 {
			if s.checker != nil {
				s.checker.arm(s.world, d.asPhase())
			}
			failure := d.run()
			if failure == nil && s.checker != nil {
				failure = s.check(sys)
			}
			if failure != nil {
				return failure
			}
		}
		d.mail.reset()
	}
	return nil
}

// asPhase says, for Checked, what apply may do: change its target, and read what else
// the system has declared.
func (d *delivery) asPhase() *phase {
	ph := &phase{recipe: recipe{split: byIndex}, sys: d.sys, uses: []access.Use{d.use}}
	for _, u := range d.sys.declared.Uses {
		if !u.Same(d.use) {
			u.Write = false
			ph.uses = append(ph.uses, u)
		}
	}
	return ph
}

func (d *delivery) run() (failure *Error) {
	s, spent := d.sys.scheduler, time.Duration(0)
	clear(d.results)
	if s.workers > 1 && d.meter.expected() >= s.tuning.Parallel {
		s.pool.Run(d, len(d.results))
	} else {
		d.attempt(0, len(d.results))
	}
	for _, r := range d.results {
		if spent += r.spent; failure == nil {
			failure = r.failure
		}
	}
	d.sys.beginReading()
	d.meter.runs++
	d.meter.record(spent)
	return failure
}

// Do applies a bucket for the pool.
func (d *delivery) Do(_, bucket int) {
	d.attempt(bucket, bucket+1)
	pprof.SetGoroutineLabels(d.sys.scheduler.labels)
}

// attempt applies some buckets, and records their time, and a panic or a Goexit, for the first.
func (d *delivery) attempt(from, to int) {
	sys, r, returned := d.sys, &d.results[from], false
	defer func() {
		if !returned {
			r.failure = sys.scheduler.interrupted(sys, recover())
		}
	}()
	sys.label.set()
	began := sys.scheduler.now()
	trace.WithRegion(sys.label.Context, sys.name(), func() {
		for bucket := from; bucket < to; bucket++ {
			if skipped := d.apply(bucket); skipped > 0 {
				sys.undelivered.Add(int64(skipped))
			}
		}
	})
	r.spent, returned = sys.scheduler.now()-began, true
}
