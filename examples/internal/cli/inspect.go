package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// Inspect defines -inspect. Call the function that it returns once there is a scheduler,
// and defer what that returns, after deferring the scheduler's Close:
//
//	defer inspect(s, out)()
//
// With the flag, the run begins paused, as most are over before a browser could open, and
// at its end the world stays on show until Ctrl-C. Without it, neither function does anything.
func (f *Flags) Inspect() func(s *scheduler.Scheduler, out io.Writer) (finish func()) {
	f.StringVar(&f.inspect, "inspect", "", "show the run in a browser at this `address`, such as localhost:8080")
	return func(s *scheduler.Scheduler, out io.Writer) func() {
		if f.inspect == "" {
			return func() {}
		}
		server, err := inspect.Serve(s, f.inspect, inspect.Paused(), inspect.Editable())
		if err != nil { // something has taken the port since Parse
			fmt.Fprintf(out, "%v: running without the inspector\n", err)
			return func() {}
		}
		fmt.Fprintf(out, "paused: open %s and press Resume\n", server.URL)
		return func() {
			defer server.Close()
			if !slices.ContainsFunc(s.Stats(), func(system scheduler.Stats) bool { return system.Runs > 0 }) {
				return // the program has failed before its first step, and has an error to print
			}
			ctx, stop := untilInterrupt()
			defer stop()
			fmt.Fprintf(out, "the run has ended, and stays at %s until Ctrl-C\n", server.URL)
			for err := inspect.Wait(ctx, s); err != nil; err = inspect.Wait(ctx, s) {
				fmt.Fprintln(out, err)
			}
		}
	}
}

// untilInterrupt is a variable so that a test can end the wait.
var untilInterrupt = func() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}

// checkInspect tries the address, so that a wrong one is a mistake on the command line.
func (f *Flags) checkInspect() error {
	if f.inspect == "" {
		return nil
	}
	s := scheduler.New(ecs.NewWorld())
	defer s.Close()
	server, err := inspect.Serve(s, f.inspect)
	if err != nil {
		return err
	}
	return server.Close()
}
