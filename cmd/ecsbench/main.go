// Ecsbench compares ways of storing entities, on built-in workloads or on a
// description of your own simulation. Run it with no arguments for a first
// table, and with --help for the rest. The manual is docs/ecsbench.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colonnade-ecs/colonnade/bench"
)

// The exit statuses besides 0.
const (
	exitFailure     = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

func main() {
	os.Exit(execute())
}

func execute() int {
	// An error that comes before a command's body is about the command line.
	started := false
	root := rootCommand(bench.About())
	markStart(root, &started)
	err := root.Execute()
	if err == nil {
		return 0
	}
	for line := range strings.Lines(strings.Replace(err.Error(), context.Canceled.Error(), "interrupted", 1)) {
		fmt.Fprintln(os.Stderr, "ecsbench:", strings.TrimSpace(line))
	}
	switch {
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case !started || errors.Is(err, bench.ErrInput):
		return exitBadInput
	default:
		return exitFailure
	}
}

// interruptible returns a command body whose context the first Ctrl-C cancels.
// A second one ends the program at once.
func interruptible(body func(context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
		defer stop()
		context.AfterFunc(ctx, stop)
		return body(ctx)
	}
}

// markStart makes cmd and every command below it set started when its body begins.
func markStart(cmd *cobra.Command, started *bool) {
	if body := cmd.RunE; body != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return body(cmd, args)
		}
	}
	for _, c := range cmd.Commands() {
		markStart(c, started)
	}
}
