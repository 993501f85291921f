package study

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/study/internal/cluster"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

// A command is one invocation of a study's program. It plans (plan.go), then either submits the
// study (submit.go), or does the runs that are left (work.go) and gathers them (gather.go).
type command struct {
	*flags
	model          *model
	stdout, stderr io.Writer

	stored   *folder.Manifest // what the folder held at the start, or nil
	manifest *folder.Manifest // what is asked for
	ledger   *folder.Ledger   // what was done at the start

	reported map[int]bool // the runs whose failure has been printed
}

// A refusal is an error that came before any run.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

var errInterrupted = errors.New("interrupted. The finished runs are kept: run the command again to do the rest")

// status prints err, and returns the exit status for it.
func (c *command) status(err error) int {
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	c.say("%v", err)
	switch {
	case errors.Is(err, errInterrupted):
		return 130
	case errors.As(err, new(refusal)):
		return 2
	}
	return 1
}

func (c *command) say(format string, args ...any) {
	fmt.Fprintf(c.stderr, "%s: %s\n", programName(), fmt.Sprintf(format, args...))
}

func (c *command) execute(ctx context.Context, args []string) (err error) {
	if c.flags, err = c.model.parseFlags(args, c.stdout); err != nil {
		return refusal{err}
	}
	if err := c.plan(); err != nil {
		return refusal{err}
	}
	if c.given["slurm"] && c.ledger.Count(folder.Finished) < c.manifest.Runs() {
		return c.submit(ctx, args)
	}
	switch {
	case c.gather || c.given["slurm"]:
		c.shard = cluster.Whole
	case !c.given["shard"]:
		if c.shard, err = cluster.FromEnvironment(c.shards, c.ledger.Shards); err != nil {
			return refusal{err}
		}
	}
	if err := c.save(); err != nil {
		return refusal{err}
	}
	for _, path := range c.ledger.Damaged {
		c.say("%s has damaged records, whose runs count as not done", path)
	}
	failed, err := c.work(ctx, c.runsToDo())
	if err != nil {
		return err
	}
	if c.shard == cluster.Whole {
		return c.gatherAll()
	}
	if failed > 0 {
		return fmt.Errorf("%s of shard %v failed. Once the other shards have ended, -gather writes the tables", count(failed, "run"), c.shard)
	}
	return c.gatherIfLast()
}

// runsToDo returns the runs for this process, in the order in which to begin them: the first
// replicate of every point, then the second, and so on. Cheap and costly points are then mixed,
// so the pace so far tells the time left, and a study that is stopped has something on each point.
//
// A run that ends the whole process, by running out of memory or through os.Exit, cannot be
// caught. It would stop the study at the same place each time. So the runs that were begun and never
// ended are named, and go last. It takes those of other workers with it, but on one worker its own
// count soon passes theirs, so the runs that were cut off most often come at the very end.
func (c *command) runsToDo() []int {
	var first, last []int
	points := len(c.manifest.Points)
	for i := range c.manifest.Runs() {
		run := i%points*c.manifest.Replicates + i/points
		switch state := c.ledger.States[run]; {
		case !c.shard.Has(run) || state == folder.Finished || state == folder.Failed && c.gather:
		case c.ledger.CutOff[run] > 0:
			last = append(last, run)
		default:
			first = append(first, run)
		}
	}
	if c.gather && len(first)+len(last) > c.finish {
		return nil
	}
	if len(last) > 0 {
		slices.SortStableFunc(last, func(a, b int) int { return cmp.Compare(c.ledger.CutOff[a], c.ledger.CutOff[b]) })
		c.nameCutOff(last)
	}
	return slices.Concat(first, last)
}

// nameCutOff prints the last few of the runs, which are the likeliest to have ended a process.
func (c *command) nameCutOff(runs []int) {
	const shown = 8
	list := ""
	if len(runs) > shown {
		list = "\n  …"
	}
	for _, run := range runs[max(0, len(runs)-shown):] {
		list += "\n  " + c.describe(run)
	}
	c.say("an earlier process left %s unfinished, to be done last:%s", count(len(runs), "run"), list)
	if len(runs) > 1 && c.ledger.CutOff[runs[len(runs)-1]] > 1 && c.workers != 1 {
		c.say("if one of them ends the process each time, repeat the command with -workers 1 until only that is left")
	}
}

// describe returns a run for a message.
func (c *command) describe(run int) string {
	point, replicate := c.manifest.Locate(run)
	return strings.TrimSpace(fmt.Sprintf("%s (replicate %d, seed %d)", c.model.space.Describe(point), replicate, c.manifest.SeedOf(run)))
}

// How many failures are printed, and how many of those with the stack of their panic.
const (
	failuresShown = 100
	stacksShown   = 3
)

// reportFailure prints a run's failure, once.
func (c *command) reportFailure(run int, message, stack string) {
	if c.reported[run] || len(c.reported) == failuresShown {
		return
	}
	if c.reported == nil {
		c.reported = map[int]bool{}
	}
	c.reported[run] = true
	c.say("the run %s failed: %s", c.describe(run), message)
	if len(c.reported) <= stacksShown {
		fmt.Fprint(c.stderr, stack)
	}
	if len(c.reported) == failuresShown {
		c.say("any further failures are only in the error column of %s", folder.ResultsFile)
	}
}

// count returns "1 run", "2 runs" and so on.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// printable returns text in quotes if it is empty, or could move a terminal's cursor.
func printable(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
