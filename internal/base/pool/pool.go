// Package pool runs batches of numbered tasks on lasting goroutines.
//
// Each worker is dealt a contiguous range of the tasks and takes them from the
// front, so that it meets the same data in batch after batch. When it runs out
// it steals from the back of the others' ranges. The caller is worker 0, and
// waits only for tasks that have begun, never for a goroutine to wake.
package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Batch is work that can be done in any order and on any goroutine.
type Batch interface {
	// Do runs one task. No two calls under way have the same worker. It must not
	// panic, but may end its goroutine with [runtime.Goexit].
	Do(worker, task int)
}

// A Pool is a fixed number of workers, whose goroutines start when first needed.
// They end on [Pool.Close], or once the pool has been collected. One goroutine
// at a time may use a Pool.
type Pool struct {
	size    int
	crew    *crew
	cleanup runtime.Cleanup
}

// A crew is all that the goroutines refer to. Between batches nothing leads from
// it to the Pool or its owner.
type crew struct {
	batch   Batch // read only by the holder of a task
	workers []worker
	started int           // workers below this have a goroutine, or are the caller
	done    chan struct{} // nudged when pending reaches 0
	exited  sync.WaitGroup
	_       [cacheLine]byte
	batches atomic.Uint32
	_       [cacheLine]byte
	pending atomic.Int32
}

type worker struct {
	tasks atomic.Uint64 // the first task, and above it the one after the last
	wake  chan struct{}
	_     [cacheLine]byte
}

const cacheLine = 128

// New returns a pool of size workers, the caller of [Pool.Run] among them.
func New(size int) *Pool { return &Pool{size: size} }

// Run calls b.Do for each task from 0 to n-1, where n > 0, and returns when all
// have ended. If one ends the caller's goroutine, those not yet begun are
// dropped, and the others end first.
func (p *Pool) Run(b Batch, n int) {
	if p.crew == nil {
		p.crew = &crew{workers: make([]worker, p.size), started: 1, done: make(chan struct{}, 1)}
		if inBubble() {
			defer p.Close()
		} else {
			p.cleanup = runtime.AddCleanup(p, (*crew).dismiss, p.crew)
		}
	}
	p.crew.deal(b, n)
	p.crew.join()
	runtime.KeepAlive(p)
}

// inBubble reports whether the caller is under testing/synctest, the one place where
// time.Now has no monotonic reading. Goroutines must not outlast a batch there: the
// test would end in a deadlock, and a cleanup, which runs outside the bubble, may not
// touch their channels.
func inBubble() bool {
	now := time.Now()
	return now == now.Round(0) // Equal would ignore the monotonic reading
}

// Close ends the goroutines and waits for them. A later Run starts new ones.
func (p *Pool) Close() {
	if c := p.crew; c != nil {
		p.cleanup.Stop()
		c.dismiss()
		c.exited.Wait()
		p.crew = nil
	}
}

func (c *crew) dismiss() {
	for id := 1; id < c.started; id++ {
		close(c.workers[id].wake)
	}
}

func (c *crew) deal(b Batch, n int) {
	c.batch = b
	c.pending.Store(int32(n))
	hands := min(n, len(c.workers))
	for id := range hands {
		c.workers[id].tasks.Store(uint64(id*n/hands) | uint64((id+1)*n/hands)<<32)
	}
	c.batches.Add(1)
	for id := 1; id < hands; id++ {
		if id < c.started {
			nudge(c.workers[id].wake)
			continue
		}
		c.workers[id].wake = make(chan struct{}, 1)
		c.started++
		c.exited.Add(1)
		go c.serve(id)
	}
}

// join is the caller's part in a batch.
func (c *crew) join() {
	defer func() {
		for _, ok := c.take(0); ok; _, ok = c.take(0) {
			c.finish()
		}
		if !spin(func() bool { return c.pending.Load() == 0 }) {
			for c.pending.Load() != 0 {
				<-c.done
			}
		}
		c.batch = nil
	}()
	c.work(0)
}

// serve is the goroutine of one worker.
func (c *crew) serve(id int) {
	dismissed := false
	defer func() {
		if dismissed {
			c.exited.Done()
		} else {
			go c.serve(id) // a task called Goexit
		}
	}()
	for !dismissed {
		seen := c.batches.Load()
		if c.work(id) && spin(func() bool { return c.batches.Load() != seen }) {
			continue
		}
		_, open := <-c.workers[id].wake
		dismissed = !open
	}
}

// work does tasks until none is left, and reports whether it found any.
func (c *crew) work(id int) (found bool) {
	for task, ok := c.take(id); ok; task, ok = c.take(id) {
		c.do(id, task)
		found = true
	}
	return found
}

func (c *crew) do(id, task int) {
	defer c.finish()
	c.batch.Do(id, task)
}

func (c *crew) finish() {
	if c.pending.Add(-1) == 0 {
		nudge(c.done)
	}
}

// take claims a task. A range describes itself wholly, so a claim is good even
// if a new batch was dealt between the load and the swap.
func (c *crew) take(id int) (task int, ok bool) {
	for i := range c.workers {
		tasks := &c.workers[(id+i)%len(c.workers)].tasks
		for old := tasks.Load(); uint32(old) != uint32(old>>32); old = tasks.Load() {
			if i == 0 && tasks.CompareAndSwap(old, old+1) {
				return int(uint32(old)), true
			}
			if i != 0 && tasks.CompareAndSwap(old, old-1<<32) {
				return int(old>>32) - 1, true
			}
		}
	}
	return 0, false
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// spin polls ready for about as long as it takes to wake a sleeping thread, and
// gives way to any goroutine that has work meanwhile. It counts rounds as well as
// time, because the clock stands still under testing/synctest.
func spin(ready func() bool) bool {
	if ready() {
		return true
	}
	began := time.Now()
	for round := 0; round < 256 && time.Since(began) < 100*time.Microsecond; round++ {
		for range 256 {
			if ready() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}
