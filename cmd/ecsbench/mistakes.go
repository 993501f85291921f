package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, c := range cmd.Commands() {
		if c.IsAvailableCommand() {
			names = append(names, c.Name())
		}
	}
	return fmt.Errorf("unknown command %q%s: choose from %s", args[0], hint(cmd, args[0], ""), strings.Join(names, ", "))
}

func noArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case strings.HasSuffix(strings.ToLower(args[0]), ".toml") && cmd.Flags().Lookup("scenario") != nil:
		return fmt.Errorf("unexpected argument %q: put --scenario before each scenario", args[0])
	}
	return fmt.Errorf("unexpected argument %q: %s takes only flags, and a list has commas but no spaces", args[0], cmd.Name())
}

// flagError shortens pflag's errors, and gives an unknown flag the choices.
func flagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", bad.GetFlag().Name, bad.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if words := cmd.Flags().Args(); len(words) > 0 && !cmd.HasParent() {
		return unknownCommand(cmd, words) // the flag may be right for the command that was meant
	}
	// Cobra suggests only commands, so the flags pose as some.
	flags := &cobra.Command{SuggestionsMinimumDistance: 2}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		flags.AddCommand(&cobra.Command{Use: f.Name, Run: func(*cobra.Command, []string) {}})
		names = append(names, "--"+f.Name)
	})
	typed, dashes := unknown.GetSpecifiedName(), "--"
	if short := unknown.GetSpecifiedShortnames(); short != "" {
		typed, dashes = short, "-"
	}
	return fmt.Errorf("unknown flag %s%s%s: choose from %s", dashes, typed, hint(flags, typed, "--"), strings.Join(names, ", "))
}

// hint suggests the subcommand that typed may be a slip for.
func hint(cmd *cobra.Command, typed, prefix string) string {
	near := cmd.SuggestionsFor(typed)
	if len(near) == 0 {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", prefix+near[0])
}
