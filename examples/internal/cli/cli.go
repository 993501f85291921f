// Package cli is the command line that the examples share: flags that check
// their values, and exit codes.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	// ErrUsage marks a mistake on the command line.
	ErrUsage = errors.New("see -help")
	// ErrInterrupted marks a run that a signal ended early.
	ErrInterrupted = errors.New("interrupted")
)

// Main calls run with the process's arguments. If that fails it exits with 2 for
// a mistake on the command line, 130 for an interruption, and otherwise 1.
func Main(run func(args []string, out io.Writer) error) {
	err := run(os.Args[1:], os.Stdout)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	switch err = report(err); {
	case errors.Is(err, ErrUsage):
		os.Exit(2)
	case errors.Is(err, ErrInterrupted):
		os.Exit(130)
	}
	os.Exit(1)
}

// stderr is a variable so that a test can read it.
var stderr io.Writer = os.Stderr

// A reported error has been printed.
type reported struct{ error }

func (r reported) Unwrap() error { return r.error }

// report prints err, unless it is one that report has returned.
func report(err error) error {
	if !errors.As(err, new(reported)) {
		fmt.Fprintf(stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
	}
	return reported{err}
}

// Flags is a [flag.FlagSet] that also knows bounded integers and output files.
type Flags struct {
	*flag.FlagSet
	summary string
	outputs []output
	inspect string // the address of -inspect
	paused  bool
}

// NewFlags returns an empty set, whose help begins with summary.
func NewFlags(name, summary string) *Flags {
	f := &Flags{FlagSet: flag.NewFlagSet(name, flag.ContinueOnError), summary: summary}
	f.SetOutput(io.Discard) // Parse returns the error, and Main prints it
	return f
}

// Range defines an integer flag that takes values from lo to hi.
func (f *Flags) Range(name string, value, lo, hi int, usage string) *int {
	b := &bounded{value, lo, hi}
	f.Var(b, name, fmt.Sprintf("%s, from %d to %d", usage, lo, hi))
	return &b.value
}

// Workers defines the flag whose value goes to scheduler.Workers.
func (f *Flags) Workers() *int {
	return f.Range("workers", 0, 0, 1024, "`number` of goroutines that run systems (0: one for each core)")
}

// Given reports whether the command line set the named flag.
func (f *Flags) Given(name string) (given bool) {
	f.Visit(func(set *flag.Flag) { given = given || set.Name == name })
	return given
}

// Parse reads args, and checks that every output can be written, so that no run
// is wasted. Asked for help, it prints that to out and returns [flag.ErrHelp].
func (f *Flags) Parse(args []string, out io.Writer) error {
	err := f.FlagSet.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprintf(out, "%s\n\nUsage: %s [flags]\n", f.summary, f.Name())
		f.SetOutput(out)
		f.PrintDefaults()
		return err
	}
	if err == nil && f.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q: there are only flags", f.Arg(0))
	}
	if err == nil {
		err = f.checkOutputs()
	}
	if err == nil {
		err = f.checkInspect()
	}
	if err != nil {
		return fmt.Errorf("%w (%w)", err, ErrUsage)
	}
	return nil
}

type bounded struct{ value, lo, hi int }

func (b *bounded) String() string { return strconv.Itoa(b.value) }

func (b *bounded) Set(text string) error {
	n, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
	if err != nil || n < b.lo || n > b.hi {
		return fmt.Errorf("want a whole number from %d to %d", b.lo, b.hi)
	}
	b.value = n
	return nil
}
