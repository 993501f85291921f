package study

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/colonnade-ecs/colonnade/study/internal/cluster"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

// syncEvery bounds what is lost when a machine fails. A killed process loses no finished run.
const syncEvery = time.Second

// A crew is the workers of one process.
type crew struct {
	*command
	ctx context.Context

	mu            sync.Mutex // guards what follows, and the command's output
	queue         []int
	log           *folder.Log
	bar           *progressbar.ProgressBar // nil without a terminal
	ended, failed int
	closed        bool          // whether work has returned, or is about to
	err           error         // the first failure to write
	broken        chan struct{} // closed when err is set
}

// work does the runs and logs them. It returns how many failed.
func (c *command) work(ctx context.Context, runs []int) (failed int, err error) {
	if len(runs) == 0 {
		return 0, nil
	}
	w := &crew{command: c, ctx: ctx, queue: runs, broken: make(chan struct{})}
	if w.log, err = c.manifest.NewLog(c.out, c.shard.Index, c.shard.Count); err != nil {
		return 0, refusal{err}
	}
	workers := c.workers
	if workers == 0 {
		workers = cluster.Cores()
	}
	workers = min(workers, len(runs))
	part := ""
	if c.shard != cluster.Whole {
		part = fmt.Sprintf("shard %v: ", c.shard)
	}
	c.say("%sdoing %d of %s (%s, %s) on %s", part, len(runs), count(c.manifest.Runs(), "run"),
		count(len(c.manifest.Points), "point"), count(c.manifest.Replicates, "replicate"), count(workers, "worker"))
	if file, ok := c.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		w.bar = progressbar.NewOptions(len(runs), progressbar.OptionSetWriter(file), progressbar.OptionSetWidth(25),
			progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true), progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}

	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for run, ok := w.begin(); ok; run, ok = w.begin() {
				w.end(run, c.attempt(run))
			}
		})
	}
	idle := make(chan struct{})
	go func() {
		group.Wait()
		close(idle)
	}()
	w.watch(idle)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	w.clearBar()
	if w.check(w.log.Close()); w.err != nil {
		return w.failed, fmt.Errorf("%w. The runs that were stored are kept: run the command again to do the rest", w.err)
	}
	if w.ended < len(runs) {
		return w.failed, errInterrupted
	}
	return w.failed, nil
}

// watch syncs the log now and then, until the workers are idle or there is no use in waiting for them.
func (w *crew) watch(idle <-chan struct{}) {
	ticker := time.NewTicker(syncEvery)
	defer ticker.Stop()
	for synced := 0; ; {
		select {
		case <-idle:
			return
		case <-w.broken:
			return
		case <-w.ctx.Done():
			return
		case <-ticker.C:
		}
		w.mu.Lock()
		ended := w.ended
		w.drawBar()
		w.mu.Unlock()
		if ended > synced {
			err := w.log.Sync() // without the lock, since a shared file system may take long
			w.mu.Lock()
			w.check(err)
			w.mu.Unlock()
			synced = ended
		}
	}
}

// check stops the work if err is not nil. The caller holds the lock.
func (w *crew) check(err error) {
	if err != nil && w.err == nil {
		w.err = err
		close(w.broken)
	}
}

// begin takes the next run, if there is one to do.
func (w *crew) begin() (run int, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) == 0 || w.closed || w.err != nil || w.ctx.Err() != nil {
		return 0, false
	}
	run, w.queue = w.queue[0], w.queue[1:]
	w.check(w.log.Add(run, folder.Begun))
	return run, w.err == nil
}

// end logs how a run ended.
func (w *crew) end(run int, o outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A run that fails after a signal may well have failed of it, so it is left to be done again.
	if w.closed || w.err != nil || o.failure != "" && w.ctx.Err() != nil {
		return
	}
	w.ended++
	if o.failure == "" {
		w.check(w.log.Add(run, folder.Finished, o.results...))
	} else {
		w.check(w.log.Add(run, folder.Failed, forTable(o.failure)))
		if w.failed++; w.failed <= failuresShown {
			w.clearBar()
			w.reportFailure(run, o.failure, o.stack)
		}
	}
	w.drawBar()
}

// A bar that cannot be drawn is no reason to stop, so these drop its errors.

func (w *crew) drawBar() {
	if w.bar != nil {
		_ = w.bar.Set(w.ended)
	}
}

func (w *crew) clearBar() {
	if w.bar != nil {
		_ = w.bar.Clear()
	}
}

// An outcome is how a run ended: with results, or with a failure that is not empty.
type outcome struct {
	results        []string
	failure, stack string
}

var (
	stackTrace = regexp.MustCompile(`\n+goroutine \d+ (gp=.*)?\[`)
	address    = regexp.MustCompile(`\b0x[0-9a-f]{6,12}\b`)
)

// forTable returns a failure's message as results.csv has it. The address of a pointer would differ
// from one process to the next, and readers refuse a whole file for one byte that is not UTF-8.
func forTable(message string) string {
	return address.ReplaceAllString(strings.ToValidUTF8(message, "\ufffd"), "0x…")
}

// failure sets any stack in a message apart, such as that of a system's panic. It is only for the terminal.
func failure(message string) outcome {
	var o outcome
	if at := stackTrace.FindStringIndex(message); at != nil {
		message, o.stack = message[:at[0]], strings.Trim(message[at[0]:], "\n")+"\n"
	}
	o.failure = cmp.Or(message, "an error without a message")
	return o
}

// attempt does one run. It has a goroutine to itself, since runtime.Goexit cannot be stopped.
func (c *command) attempt(run int) outcome {
	point, _ := c.manifest.Locate(run)
	seed := c.manifest.SeedOf(run)
	ended := make(chan outcome)
	go func() {
		o := outcome{failure: "it called runtime.Goexit"} // unless it returns or panics
		defer func() {
			if cause := recover(); cause != nil {
				o = failure(fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
			}
			ended <- o
		}()
		results, err := c.model.run(point, seed)
		if err != nil {
			o = failure(err.Error())
		} else {
			o = outcome{results: results}
		}
	}()
	return <-ended
}
