package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/colonnade-ecs/colonnade/bench"
)

type flagText struct{ name, usage string }

// selectionFlags declares the flags of a selection, given the texts of those
// for workloads, strategies, entities and workers, and the end of that for scenarios.
func selectionFlags(cmd *cobra.Command, s *bench.Selection, info bench.Info, scenarioHint string, texts [4]flagText) {
	f := cmd.Flags()
	f.SortFlags = false
	workloads, strategies, entities, workers := texts[0], texts[1], texts[2], texts[3]
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		switch name {
		case "workload", "workloads":
			name = workloads.name
		case "strategy", "strategies":
			name = strategies.name
		}
		return pflag.NormalizedName(name)
	})
	name := func(text string) (string, error) { return text, nil }
	listFlag(cmd, &s.Workloads, workloads, name, info.Workloads)
	f.Func("scenario", "TOML `file` that describes your own simulation"+scenarioHint, func(path string) error {
		if path == "" {
			return errors.New("give the path of a scenario file")
		}
		s.Scenarios = append(s.Scenarios, path)
		return nil
	})
	complete(cmd, "scenario", cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt))
	listFlag(cmd, &s.Strategies, strategies, name, info.Strategies)
	listFlag(cmd, &s.Entities, entities, bench.ParseCount, nil)
	listFlag(cmd, &s.Workers, workers, bench.ParseCount, nil)
	s.Seed = 1
	f.Func("seed", "`number` that decides every value and event (default 1)", func(text string) (err error) {
		if s.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return fmt.Errorf("%q is not a whole number from 0 to %d", text, uint64(math.MaxUint64))
		}
		return nil
	})
	complete(cmd, "seed", cobra.NoFileCompletions)
	f.BoolVar(&s.NoFusion, "no-fusion", false, "make every strategy finish each system before it starts the next")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

func runFlags(cmd *cobra.Command, o *bench.RunOptions, info bench.Info, defaultWorkloads string) {
	selectionFlags(cmd, &o.Selection, info, "; repeat the flag to compare several", [4]flagText{
		{"workloads", "`list` of workloads, or all (default: " + defaultWorkloads + ")"},
		{"strategies", "`list` of strategies (default all)"},
		{"entities", "`list` of sizes, such as 1000,16k,1M (default 16k, or the scenario's)"},
		{"workers", "`list` of worker counts, for the archetype strategies (default 1)"},
	})
	f := cmd.Flags()
	f.Func("samples", "`number` of samples for each result; 6 or more give an interval (default 15)", func(text string) (err error) {
		o.Samples, err = bench.ParseCount(text)
		return err
	})
	complete(cmd, "samples", cobra.NoFileCompletions)
	timeFlag(cmd, &o.Time, "`duration` of all the samples of a result (default: 5ms for each)")
	choiceFlag(cmd, &o.Format, "format", "", "`format` of the results: %s (default: by the extension of --out, or table)", info.Format)
	f.StringVarP(&o.Out, "out", "o", "", "write the results to this `file`, and print the table")
	f.StringVar(&o.Report, "report", "", "write a report to this HTML `file`")
}

// listFlag declares a flag that takes items separated by commas, and can be repeated.
func listFlag[T any](cmd *cobra.Command, list *[]T, text flagText, parse func(string) (T, error), choices []string) {
	cmd.Flags().Func(text.name, text.usage, func(items string) error {
		for item := range strings.SplitSeq(strings.TrimSuffix(items, ","), ",") {
			v, err := parse(item)
			if err != nil {
				return err
			}
			*list = append(*list, v)
		}
		warnOfCommas(cmd.ErrOrStderr(), text.name, text.name, items)
		return nil
	})
	complete(cmd, text.name, func(_ *cobra.Command, _ []string, typed string) (found []string, _ cobra.ShellCompDirective) {
		before := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, c := range choices {
			if strings.HasPrefix(before+c, typed) {
				found = append(found, before+c)
			}
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	})
}

// choiceFlag declares a flag that takes one of choices, which usage lists at its %s.
func choiceFlag(cmd *cobra.Command, value *string, name, initial, usage string, choices []string) {
	cmd.Flags().StringVar(value, name, initial, fmt.Sprintf(usage, strings.Join(choices, ", ")))
	complete(cmd, name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func timeFlag(cmd *cobra.Command, value *time.Duration, usage string) {
	cmd.Flags().Func("time", usage, func(text string) (err error) {
		if *value, err = time.ParseDuration(text); err != nil || *value <= 0 {
			return fmt.Errorf("%q is not a positive duration: write it like 500ms, 2s or 1m", text)
		}
		return nil
	})
	complete(cmd, "time", cobra.NoFileCompletions)
}

func complete(cmd *cobra.Command, flag string, f cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, f); err != nil {
		panic(err) // the flag is not declared, or has a completion already
	}
}

// parsePercent reads "5%" or "5". It refuses a bare number between 0 and 1,
// which some would mean as a fraction.
func parsePercent(text string) (float64, error) {
	number, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(v >= 0) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%q is not a percentage: write it like 5%% or 0.5%%", text)
	}
	if !marked && v > 0 && v < 1 {
		return 0, fmt.Errorf("%q could be a fraction or a percentage: write %.6g%% or %v%%", text, 100*v, v)
	}
	return v, nil
}

func parseValues(list string, percent bool) ([]float64, error) {
	parse := func(text string) (float64, error) {
		n, err := bench.ParseCount(text)
		return float64(n), err
	}
	if percent {
		parse = parsePercent
	}
	var values []float64
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		v, err := parse(strings.Trim(text, `"`))
		if err != nil {
			return nil, fmt.Errorf("--values: %w", err)
		}
		values = append(values, v)
	}
	return values, nil
}
