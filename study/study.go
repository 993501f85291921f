// Package study runs a model many times, and makes one table of the results.
//
// You give a function from a struct of parameters and a seed to a struct of results:
//
//	func main() {
//		study.Study[Parameters, Results]{Defaults: Parameters{Agents: 1000, Beta: 0.1}, Run: simulate}.Main()
//	}
//
// The program then has a command line that spreads a design over the cores of a machine or the
// tasks of a cluster, and goes on from where it was stopped:
//
//	model -agents 1000,10000 -beta 0.1..0.5:0.1 -replicates 100 -out sweep
//	model -design points.csv -replicates 100 -out sweep -slurm '--time=2:00:00'
//
// sweep/results.csv has the same bytes however the work was divided or interrupted. The manual's
// pages on studies have the flags, the forms that a design may take, and the format of the folder.
package study

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// A Study is a model, seen as a function of its parameters P to its results R.
//
// Both are structs. Each field is a column: a number, a bool, a string, or a type with MarshalText and
// UnmarshalText methods. Nested structs and arrays are flattened, as in Home_X. The field tag
// `column:"name"` renames a column, and `column:"-"` leaves a field out, so that a parameter keeps
// its default. Each parameter has a flag, its name in lower case, which the tag `help:"text"` describes.
type Study[P, R any] struct {
	// About opens the text of -help.
	About string

	// Defaults has the values of the parameters that a design leaves out.
	Defaults P

	// Run does one run. It is called on several goroutines at once, and its results must
	// follow from its arguments alone. If it returns an error, panics or calls
	// runtime.Goexit, that run has failed, and the others go on.
	Run func(parameters P, seed uint64) (R, error)

	// Check, if it is set, is called for each point before any run. An error refuses the study.
	Check func(parameters P) error

	// Report, if it is set, is called each time that results.csv has been written, with the
	// study's folder and the table's rows. It is the place to draw a plot. Two shards that
	// end together may both call it.
	Report func(dir string, rows []Row[P, R]) error
}

// A Row is one run of a study. The replicates of a point are next to each other.
type Row[P, R any] struct {
	Parameters P
	Replicate  int // from 1
	Seed       uint64
	Results    R     // zero if the run failed
	Err        error // the message of a run that failed, or nil
}

// Main carries out the process's command line, and exits with the status that
// [Study.Command] returns. Ctrl-C and SIGTERM interrupt the study.
func (s Study[P, R]) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	os.Exit(s.Command(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Command carries out a command line, which args gives without the program's name. The summary goes
// to stdout, and progress and errors to stderr. It returns an exit status:
//
//	0    all that was asked for is done
//	1    a run failed, runs are missing, or a file could not be written
//	2    the command was refused before any run
//	130  ctx was cancelled
//
// Once ctx is cancelled it does not wait for the runs in progress. Their goroutines go on until
// Run returns, and their results are dropped.
func (s Study[P, R]) Command(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := &command{stdout: stdout, stderr: stderr}
	var err error
	if c.model, err = s.model(); err != nil {
		return c.status(refusal{err})
	}
	return c.status(c.execute(ctx, args))
}
