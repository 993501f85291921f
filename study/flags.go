package study

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/study/internal/cluster"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

const maxWorkers = 4096

// flags is a command line.
type flags struct {
	design, out                         string
	grid                                [][]string // for each parameter, the lists that its flag was given
	replicates, workers, shards, finish int
	seed                                uint64
	shard                               cluster.Shard
	slurm                               cluster.Options
	resume, gather, shrink, mixBuilds   bool

	given map[string]bool // by name
}

func programName() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

func (m *model) flagName(parameter int) string {
	return strings.ReplaceAll(strings.ToLower(m.space.Columns[parameter].Name), " ", "_")
}

// define adds the flags that every study has.
func (f *flags) define(set *flag.FlagSet) {
	count := func(to *int, name string, least, most int, usage string) {
		set.Func(name, usage, func(text string) (err error) {
			if *to, err = strconv.Atoi(strings.ReplaceAll(text, "_", "")); err != nil || *to < least || *to > most {
				return fmt.Errorf("want a whole number from %d to the limit of %d", least, most)
			}
			return nil
		})
	}
	set.StringVar(&f.design, "design", "", "CSV `file` with a column for each parameter and a row for each point")
	set.StringVar(&f.out, "out", "results", "`folder` of the study")
	count(&f.replicates, "replicates", 1, folder.MaxRuns, "`number` of runs for each point (default 1)")
	set.Func("seed", "`number` from which the seeds of the runs follow (default 1)", func(text string) (err error) {
		if f.seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("want a whole number from 0 to 18446744073709551615")
		}
		return nil
	})
	count(&f.workers, "workers", 0, maxWorkers, "`number` of runs at a time (default 0: one for each core)")
	set.Func("shard", "do only the part `I/N`, with I from 0 (default: that of a Slurm array's or a Kubernetes indexed job's task)", func(text string) (err error) {
		f.shard, err = cluster.ParseShard(text)
		return err
	})
	count(&f.shards, "shards", 1, cluster.MaxShards, fmt.Sprintf("`number` of parts, for -slurm (default %d) or for a task that knows only its index", usualTasks))
	set.Func("slurm", "submit the study to Slurm, with these `options` for sbatch, such as '--time=1:00:00 --mem=2G'", func(text string) (err error) {
		f.slurm, err = cluster.ParseOptions(text)
		return err
	})
	set.BoolVar(&f.resume, "resume", false, "take the design, replicates and seed from the folder, where no flag gives them")
	set.BoolVar(&f.gather, "gather", false, "as -resume, but do no run: only write the tables")
	count(&f.finish, "finish", 0, folder.MaxRuns, "with -gather: first do the missing runs, if there are at most this `number`")
	set.BoolVar(&f.shrink, "shrink", false, "accept a design that leaves out runs of the folder; their results stay stored")
	set.BoolVar(&f.mixBuilds, "mix-builds", false, "keep the runs that another build of the program has finished")
}

// parseFlags reads args. Asked for help, it prints that to out and returns [flag.ErrHelp].
func (m *model) parseFlags(args []string, out io.Writer) (*flags, error) {
	f := &flags{replicates: 1, seed: 1, grid: make([][]string, len(m.space.Columns)), given: map[string]bool{}}
	set := flag.NewFlagSet(programName(), flag.ContinueOnError)
	set.SetOutput(io.Discard)
	f.define(set)
	for i, c := range m.space.Columns {
		name := m.flagName(i)
		if set.Lookup(name) != nil || name == "help" || strings.HasPrefix(name, "-") || strings.Contains(name, "=") {
			return nil, fmt.Errorf("the parameter %s cannot have the flag -%s: rename it with the field tag `column:\"name\"`", c.Name, name)
		}
		set.Func(name, "", func(list string) error {
			f.grid[i] = append(f.grid[i], list)
			return nil
		})
	}
	err := set.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		m.printHelp(out)
		return nil, err
	}
	set.Visit(func(given *flag.Flag) { f.given[given.Name] = true })
	if err == nil && set.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q: there are only flags, and a list has no spaces", set.Arg(0))
	}
	if err == nil {
		err = f.checkTogether()
	}
	if err != nil {
		return nil, fmt.Errorf("%w (see -help)", err)
	}
	return f, nil
}

func (f *flags) checkTogether() error {
	f.given["gather"] = f.gather // it may have been given as false
	for _, pair := range [][2]string{{"shard", "shards"}, {"shard", "slurm"}, {"shard", "gather"}, {"slurm", "gather"}} {
		if f.given[pair[0]] && f.given[pair[1]] {
			return fmt.Errorf("-%s and -%s cannot be used together", pair[0], pair[1])
		}
	}
	switch {
	case f.out == "":
		return errors.New("-out needs the name of a folder")
	case f.given["design"] && f.design == "":
		return errors.New("-design needs the name of a file")
	case f.given["finish"] && !f.gather:
		return errors.New("-finish goes with -gather")
	}
	return nil
}

func (m *model) printHelp(out io.Writer) {
	if m.about != "" {
		fmt.Fprintf(out, "%s\n\n", m.about)
	}
	fmt.Fprintf(out, "Usage: %s [flags]\n\n", programName())
	fmt.Fprintln(out, "Parameters. Each takes a value, a list such as 1,2,5, or a range such as 0..1:0.25.\nThe study has a point for every combination.")
	for i, c := range stored(m.space.Columns) {
		fmt.Fprintf(out, "  -%s %s\n    \t%s\n", m.flagName(i), c.Type, strings.TrimSpace(fmt.Sprintf("%s (default %s)", m.help[i], printable(m.space.Defaults[i]))))
	}
	fmt.Fprintln(out, "\nThe study. Run a command again to do what is left of it.")
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(out)
	new(flags).define(set)
	set.PrintDefaults()
}
