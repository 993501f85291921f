package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// Inspect defines -inspect and -paused. Call the function that it returns once there is a
// scheduler, and defer what that returns, after deferring the scheduler's Close:
//
//	defer inspect(s)(&err)
//
// With -inspect alone the program does what it would do without, and only writes the address
// to standard error. With -paused too, the first step is held, and when the program has its
// result, or its error, the world stays on show until Ctrl-C.
func (f *Flags) Inspect() func(s *scheduler.Scheduler) (finish func(result *error)) {
	f.StringVar(&f.inspect, "inspect", "", "show the run in a browser at this `address`, such as localhost:8080")
	f.BoolVar(&f.paused, "paused", false, "with -inspect: hold the first step, and after the last show the world until Ctrl-C")
	return func(s *scheduler.Scheduler) func(*error) {
		if f.inspect == "" {
			return func(*error) {}
		}
		options, invitation := []inspect.Option{inspect.Editable()}, "the inspector is at %s\n"
		if f.paused {
			options, invitation = append(options, inspect.Paused()), "paused: open %s and press Resume\n"
		}
		server, err := inspect.Serve(s, f.inspect, options...)
		if err != nil { // something has taken the port since Parse
			fmt.Fprintf(stderr, "%v: running without the inspector\n", err)
			return func(*error) {}
		}
		fmt.Fprintf(stderr, invitation, server.URL)
		return func(result *error) {
			defer server.Close()
			if !f.paused || errors.Is(*result, ErrInterrupted) || errors.Is(*result, ErrUsage) {
				return
			}
			if cause := recover(); cause != nil {
				panic(cause) // waiting would hide it
			}
			if *result != nil {
				*result = report(*result)
			}
			keepOnShow(s, server.URL)
		}
	}
}

func keepOnShow(s *scheduler.Scheduler, url string) {
	ctx, stop := untilInterrupt()
	defer stop()
	fmt.Fprintf(stderr, "the run has ended, and stays at %s until Ctrl-C\n", url)
	for ctx.Err() == nil {
		if err := inspect.Wait(ctx, s); err != nil { // a step that the page asked for has failed
			fmt.Fprintln(stderr, err)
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
		if f.paused {
			return errors.New("-paused needs -inspect, whose page resumes the run")
		}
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
