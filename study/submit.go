package study

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
	"github.com/colonnade-ecs/colonnade/study/internal/cluster"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

// usualTasks is the size of a Slurm array if the user gives none.
const usualTasks = 100

// submit hands the runs that are left to Slurm: an array with a task for each shard that has any, and a
// job that then gathers. The jobs may wait for days, so they need only the folder, which has the design and a
// copy of the program.
func (c *command) submit(ctx context.Context, args []string) error {
	shards, err := c.slurm.Shards(c.shards, min(usualTasks, c.manifest.Runs()))
	if err != nil {
		return refusal{fmt.Errorf("-slurm: %w", err)}
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return refusal{errors.New("-slurm needs sbatch, which is not on PATH: run this on a login node of the cluster")}
	}
	dir, err := filepath.Abs(c.out)
	if err == nil {
		err = c.save()
	}
	slurm := &cluster.Submitter{Options: c.slurm, Name: programName(), Dir: filepath.Join(dir, folder.SlurmFolder), Stderr: c.stderr}
	program := filepath.Join(slurm.Dir, programName()+"-"+folder.ThisBuild().ID)
	slurm.Script = program + ".sh" // with -out . the folder may have the user's own scripts
	if err == nil {
		err = copyProgram(program)
	}
	if err != nil {
		return refusal{err}
	}

	command := slices.Concat([]string{program}, argumentsBefore(args), []string{"-out", dir, "-workers", strconv.Itoa(c.workers)})
	tasks, left := c.unfinishedShards(shards)
	array, err := slurm.Array(ctx, tasks, slices.Concat(command, []string{"-resume", "-shards", strconv.Itoa(shards)}))
	if err != nil {
		return refusal{err}
	}
	fmt.Fprintf(c.stdout, "submitted job %s, an array for %s in %s; its output goes to %s\n", array, count(left, "run"), count(len(tasks), "shard"), slurm.Dir)

	// The job that gathers has the time limit of a task, so it can make up for one task that was lost.
	share := (c.manifest.Runs() + shards - 1) / shards
	gather, err := slurm.After(ctx, array, slices.Concat(command, []string{"-gather", "-finish", strconv.Itoa(share)}))
	switch {
	case gather == "":
		return fmt.Errorf("%w. The array goes on, but no job will gather it: use -gather when it has ended", err)
	case ctx.Err() != nil:
		return fmt.Errorf("%w, or wait for jobs %s and %s, which go on", errInterrupted, array, gather)
	case slurm.Waits():
		return c.gatherAll() // for the summary, the failures and the status
	}
	fmt.Fprintf(c.stdout, "submitted job %s, which then writes %s\nto stop both: scancel %s %s\n", gather, filepath.Join(dir, folder.ResultsFile), gather, array)
	return err
}

// unfinishedShards returns those of so many shards that have runs left, and the number of those runs.
func (c *command) unfinishedShards(shards int) (indexes []int, left int) {
	unfinished := make([]bool, shards)
	for run, state := range c.ledger.States {
		if state != folder.Finished {
			unfinished[run%shards] = true
			left++
		}
	}
	for i, yes := range unfinished {
		if yes {
			indexes = append(indexes, i)
		}
	}
	return indexes, left
}

// copyProgram puts the running program at path, whose name tells the build. The original may be
// rebuilt while the jobs wait, and that of go run is temporary.
func copyProgram(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&0o100 != 0 {
		return nil // jobs may be running it
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := atomicfile.Write(path, folder.CopyExecutable); err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}

// argumentsBefore returns what the process's command line has in front of the study's own
// arguments, such as the name of a subcommand. The jobs need it to reach the study.
func argumentsBefore(args []string) []string {
	if n := len(os.Args) - len(args); n > 0 && slices.Equal(os.Args[n:], args) {
		return os.Args[1:n]
	}
	return nil
}
