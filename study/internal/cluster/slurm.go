package cluster

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
)

// script is the batch script of every job. The command comes as its arguments, which
// Slurm hands over as they are, so no path or value is ever read by a shell.
const script = "#!/bin/sh\nexec \"$@\"\n"

// A Submitter submits the jobs of one study.
type Submitter struct {
	Options Options
	Name    string    // of the jobs
	Dir     string    // an absolute path, for the jobs' output
	Script  string    // where to write the batch script
	Stderr  io.Writer // for what sbatch says
}

// Array submits command as an array with a task for each of the shards, which are in order,
// unless the user has chosen the tasks. It returns the job's id.
func (s *Submitter) Array(ctx context.Context, shards []int, command []string) (string, error) {
	err := atomicfile.Write(s.Script, func(w io.Writer) error {
		_, err := io.WriteString(w, script)
		return err
	})
	if err != nil {
		return "", err
	}
	tasks := s.Options.array
	if tasks == "" {
		tasks = ranges(shards)
	}
	return s.submit(ctx, s.Name, "task-%A_%a.out", []string{"--array=" + tasks}, command)
}

// After submits command as a job that starts when the array has ended, in whatever way.
// If the user asked sbatch to wait, it waits for this job, and fails if the job does.
func (s *Submitter) After(ctx context.Context, array string, command []string) (string, error) {
	options := []string{"--dependency=afterany:" + array}
	if s.Options.wait {
		options = append(options, "--wait")
	}
	return s.submit(ctx, s.Name+"-gather", "gather-%j.out", options, command)
}

// Waits reports whether After returns only when its job has ended.
func (s *Submitter) Waits() bool { return s.Options.wait }

// jobID finds the id in what sbatch prints. A site's wrapper may print more, or ignore --parsable.
var jobID = regexp.MustCompile(`(?m)^(?:Submitted batch job )?(\d+)(?:;.*| on cluster .*)?\r?$`)

// submit returns the job's id if there is one, even with an error.
func (s *Submitter) submit(ctx context.Context, name, output string, needed, command []string) (string, error) {
	// Of two like options sbatch takes the later, so the user's stand between those that
	// they may replace and those that the study needs.
	args := slices.Concat([]string{"--job-name=" + name, "--open-mode=append", "--output=" + outputPattern(s.Dir, output)},
		s.Options.words, []string{"--parsable"}, needed, []string{s.Script}, command)
	sbatch := exec.CommandContext(ctx, "sbatch", args...)
	sbatch.Stderr = s.Stderr
	// A job inherits these, and a study that is submitted from an array's task is no part of that array.
	sbatch.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SLURM_ARRAY_") })
	printed, err := sbatch.Output()
	id := ""
	if m := jobID.FindSubmatch(printed); m != nil {
		id = string(m[1])
	}
	switch {
	case err != nil:
		return id, fmt.Errorf("sbatch: %w", err)
	case id == "":
		return "", fmt.Errorf("sbatch gave no job id, but printed %q", printed)
	}
	return id, nil
}

// outputPattern returns the value of --output for a file in dir. Slurm replaces %j and the like
// anywhere in it, and %% by %. But one backslash turns all replacing off, so in a folder that has one the
// jobs append to a single file.
func outputPattern(dir, file string) string {
	if strings.Contains(dir, `\`) {
		return strings.ReplaceAll(dir, `\`, `\\`) + "/jobs.out"
	}
	return strings.ReplaceAll(dir, "%", "%%") + "/" + file
}

// ranges spells rising numbers as --array takes them: 0-3,7,9-10.
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		part := strconv.Itoa(numbers[0])
		if n > 1 {
			part += "-" + strconv.Itoa(numbers[n-1])
		}
		parts, numbers = append(parts, part), numbers[n:]
	}
	return strings.Join(parts, ",")
}
