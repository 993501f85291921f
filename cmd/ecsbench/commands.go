package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colonnade-ecs/colonnade/bench"
)

// rootCommand is the run command under the program's name, with the others below it.
func rootCommand(info bench.Info) *cobra.Command {
	root := runCommand(info)
	root.Use, root.Version = "ecsbench", info.Version
	root.Long = `ecsbench compares ways of storing entities: archetype tables, sparse sets,
bitmasks, trees, maps and plain objects. With no command it does "run".`
	root.Example = `  ecsbench
  ecsbench run --scenario game.toml --report game.html
  ecsbench sweep --vary entities
  ecsbench profile --workload mixed --out prof
  ecsbench compare old.json new.json`
	root.Args = unknownCommand
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(runCommand(info), sweepCommand(info), profileCommand(info), compareCommand(), listCommand())
	// Cobra's own answers an unknown shell with its help and a status of 0.
	root.InitDefaultCompletionCmd()
	for _, c := range root.Commands() {
		if c.Name() == "completion" {
			c.Args, c.SuggestionsMinimumDistance = unknownCommand, 2
			c.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	return root
}

func runCommand(info bench.Info) *cobra.Command {
	o := bench.RunOptions{Progress: os.Stderr}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Time the strategies on built-in workloads or on your own scenario",
		Long: `Time the strategies in interleaved rounds, after checking that they all reach
the same state. The run of a scenario ends with a recommendation, and that of
several with which is faster.`,
		Example: `  ecsbench run --workloads iterate,add-remove --strategies archetype,tree --entities 16k,1M
  ecsbench run --workloads all --out results.json --report results.html
  ecsbench run --scenario game.toml --workers 4
  ecsbench run --scenario before.toml --scenario after.toml
  ecsbench run --format go > new.txt && benchstat old.txt new.txt`,
		Args: noArguments,
		RunE: interruptible(func(ctx context.Context) error { return bench.Run(ctx, os.Stdout, o) }),
	}
	runFlags(cmd, &o, info, "one of each sort")
	return cmd
}

func sweepCommand(info bench.Info) *cobra.Command {
	o := bench.SweepOptions{RunOptions: bench.RunOptions{Progress: os.Stderr}}
	var lists []string // of values, which cannot be read until --vary is known
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Vary one setting, and find where the strategies cross over",
		Long: `Run at each value of one setting. Shows ns per entity, and GB/s against the
machine's cache sizes and measured streaming bandwidth.`,
		Example: `  ecsbench sweep --vary entities --values 1k,16k,256k,1M --report sweep.html
  ecsbench sweep --vary churn --values 0.1%,1%,10% --strategies archetype,sparse-set
  ecsbench sweep --vary workers --scenario game.toml --plot workers.svg`,
		Args: noArguments,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			for _, list := range lists {
				values, err := parseValues(list, strings.EqualFold(strings.TrimSpace(o.Vary), "churn"))
				if err != nil {
					return err
				}
				o.Values = append(o.Values, values...)
				warnOfCommas(cmd.ErrOrStderr(), "values", o.Vary, list)
			}
			return nil
		},
		RunE: interruptible(func(ctx context.Context) error { return bench.Sweep(ctx, os.Stdout, o) }),
	}
	choiceFlag(cmd, &o.Vary, "vary", "entities", "the `setting` to vary: %s", info.Vary)
	cmd.Flags().StringArrayVar(&lists, "values", nil, "`list` of values to try: counts, widths in bytes, or churn such as 1% (default: a range)")
	complete(cmd, "values", cobra.NoFileCompletions)
	runFlags(cmd, &o.RunOptions, info, "one that suits --vary")
	cmd.Flags().StringVar(&o.Plot, "plot", "", "write the time curves to this SVG `file`")
	return cmd
}

func profileCommand(info bench.Info) *cobra.Command {
	o := bench.ProfileOptions{Progress: os.Stderr}
	cmd := &cobra.Command{
		Use:   "profile",
		Short: "Record a profile of one workload on one strategy",
		Long: `Record a profile with set-up left out. Prints the top functions, the time for
each system, and the command that opens the profile.`,
		Example: `  ecsbench profile --workload mixed --strategy archetype --entities 1M --out prof
  ecsbench profile --kind allocs --scenario game.toml --strategy map --out prof
  ecsbench profile --kind trace --workers 4 --time 200ms --out prof`,
		Args: noArguments,
		RunE: interruptible(func(ctx context.Context) error { return bench.Profile(ctx, os.Stdout, o) }),
	}
	choiceFlag(cmd, &o.Kind, "kind", "cpu", "the `kind` of profile: %s", info.Kind)
	selectionFlags(cmd, &o.Selection, info, "", [4]flagText{
		{"workload", "the workload's `name` (default frame)"},
		{"strategy", "the strategy's `name` (default archetype)"},
		{"entities", "`number` of entities, such as 1M (default 16k, or the scenario's)"},
		{"workers", "`number` of workers (default 1)"},
	})
	timeFlag(cmd, &o.Time, "`duration` of the recording (default 3s)")
	cmd.Flags().StringVarP(&o.Out, "out", "o", ".", "`directory` for KIND.pprof or trace.out")
	complete(cmd, "out", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	return cmd
}

func compareCommand() *cobra.Command {
	o := bench.CompareOptions{Threshold: 5, Warnings: os.Stderr}
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show what changed between two results files, and fail on a regression",
		Long: `Compare two files of ecsbench JSON or go test -bench output; "-" is standard
input. Exits with 1 if a benchmark is slower by more than the threshold, and the
change is significant or has too few samples to be tested.`,
		Example: `  ecsbench compare old.json new.json
  go test -run NONE -bench . -count 10 | ecsbench compare old.txt - --threshold 10%`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("compare takes two files, OLD and NEW, and got %d", len(args))
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			o.Old, o.New = args[0], args[1]
			return bench.Compare(os.Stdout, o)
		},
	}
	cmd.Flags().Func("threshold", "the slowdown to allow, in `percent` (default 5%)", func(text string) (err error) {
		o.Threshold, err = parsePercent(text)
		return err
	})
	complete(cmd, "threshold", cobra.NoFileCompletions)
	return cmd
}

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "Describe the workloads and strategies",
		Example:           "  ecsbench list",
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return bench.List(os.Stdout) },
	}
}
