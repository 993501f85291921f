// Package cluster divides a study among the tasks of a cluster, and submits it to Slurm.
package cluster

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// MaxShards is the most parts that a study may be divided into. Each has a log.
const MaxShards = 10_000

// A Shard is one of Count parts of a study. Runs are dealt out like cards, so that every
// part gets a like share of the costly points.
type Shard struct{ Index, Count int }

// Whole is the study undivided.
var Whole = Shard{0, 1}

// Has reports whether a run belongs to s.
func (s Shard) Has(run int) bool { return run%s.Count == s.Index }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	i, n, _ := strings.Cut(text, "/")
	index, err1 := strconv.Atoi(strings.TrimSpace(i))
	count, err2 := strconv.Atoi(strings.TrimSpace(n))
	if err1 != nil || err2 != nil {
		return Shard{}, errors.New("want I/N, such as 0/4")
	}
	return checked(index, count)
}

func checked(index, count int) (Shard, error) {
	switch {
	case count < 1 || count > MaxShards:
		return Shard{}, fmt.Errorf("the number of shards must be from 1 to the limit of %d, not %d", MaxShards, count)
	case index < 0 || index >= count:
		return Shard{}, fmt.Errorf("there is no shard %d: %d shards are numbered from 0 to %d", index, count, count-1)
	}
	return Shard{index, count}, nil
}

// An environment reads whole numbers from variables, and keeps the first error.
type environment struct{ err error }

func (e *environment) number(name string, otherwise int) int {
	text := os.Getenv(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if (err != nil || n < 0) && e.err == nil {
		e.err = fmt.Errorf("%s is %q, which is not a whole number", name, text)
	}
	return n
}

// FromEnvironment returns the shard of a task in a Slurm array or a Kubernetes indexed job,
// and anywhere else the whole. given is the value of -shards, or 0. before is the most shards
// that the study has had so far.
func FromEnvironment(given, before int) (Shard, error) {
	var env environment
	task, pod := env.number("SLURM_ARRAY_TASK_ID", -1), env.number("JOB_COMPLETION_INDEX", -1)
	switch {
	case env.err != nil:
		return Shard{}, env.err
	case task >= 0 && given > 0:
		return checked(task%given, given)
	case task >= 0:
		return env.arrayShard(task, before)
	case pod >= 0 && given > 0:
		return checked(pod, given)
	case pod >= 0:
		return Shard{}, errors.New("JOB_COMPLETION_INDEX is set, but Kubernetes does not tell the number of pods: add -shards N, where N is the job's completions")
	case given > 0:
		return Shard{}, errors.New("-shards is for -slurm, a Slurm array or a Kubernetes indexed job, and this is none: to do one part here, use -shard I/N")
	}
	return Whole, nil
}

// arrayShard works out a task's shard from what Slurm tells of its array: the least and the
// greatest index, the step and the count, but not the list.
//
// If the indexes are evenly spaced, then counted in steps they leave every remainder once, wherever
// they begin. Otherwise, as in --array=3,7,8, no task knows its place in the list. That is how people
// submit some tasks of an array again, so each takes the shard that it had then.
func (e *environment) arrayShard(task, before int) (Shard, error) {
	count, step := e.number("SLURM_ARRAY_TASK_COUNT", 0), max(1, e.number("SLURM_ARRAY_TASK_STEP", 1))
	least := e.number("SLURM_ARRAY_TASK_MIN", 0)
	greatest := e.number("SLURM_ARRAY_TASK_MAX", least+(count-1)*step)
	switch {
	case e.err != nil:
		return Shard{}, e.err
	case count > 0 && greatest-least == (count-1)*step:
		return checked(task/step%count, count)
	case count > 0 && before > greatest-least:
		return checked(task%before, before)
	}
	return Shard{}, errors.New("this task cannot tell its part from the indexes of its Slurm array: add -shards N, where N is the number of parts")
}

// Cores returns the number of cores that this process may use. Slurm need not confine a
// job to those that it was given.
func Cores() int {
	var env environment
	cores := runtime.GOMAXPROCS(0)
	if given := env.number("SLURM_CPUS_PER_TASK", env.number("SLURM_CPUS_ON_NODE", 0)); given > 0 {
		return min(cores, given)
	}
	return cores
}
