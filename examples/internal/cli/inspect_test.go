package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

var errThirdStep = errors.New("the third step has failed")

// threeSteps is the smallest example with -inspect.
func threeSteps(args []string, out io.Writer) (err error) {
	flags := NewFlags("three", "Takes three steps.")
	inspect, end := flags.Inspect(), flags.String("end", "", "fail, panic or interrupt")
	if err := flags.Parse(args, out); err != nil {
		return err
	}
	w := ecs.NewWorld()
	s := scheduler.New(w)
	defer s.Close()
	defer inspect(s)(&err)
	switch *end {
	case "panic":
		panic("a bug")
	case "interrupt":
		return ErrInterrupted
	}
	s.Add("check", func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			if *end == "fail" && w.Steps() == 2 {
				return errThirdStep
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 3); err != nil {
		return err
	}
	fmt.Fprintln(out, "done")
	return nil
}

func replace[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

func TestPausedHoldsTheFirstStepAndShowsTheWorldAfterItsResultOrError(t *testing.T) {
	for _, run := range []struct {
		end, result, step string
		err               error
	}{{"", "done", "3", nil}, {"fail", errThirdStep.Error(), "2", errThirdStep}} {
		ctx, interrupt := context.WithCancel(t.Context())
		replace(t, &untilInterrupt, func() (context.Context, context.CancelFunc) { return ctx, interrupt })
		printed, out := io.Pipe()
		replace[io.Writer](t, &stderr, out)
		go func() {
			err := threeSteps([]string{"-inspect", "localhost:0", "-paused", "-end", run.end}, out)
			if err != nil {
				err = report(err) // as Main does
			}
			out.CloseWithError(err)
		}()
		lines := bufio.NewScanner(printed)
		lines.Scan()
		api := regexp.MustCompile(`http://127\S+`).FindString(lines.Text()) + "api/"
		expect := func(want string) func(*http.Response, error) {
			return func(response *http.Response, err error) {
				if err != nil {
					t.Fatal(err)
				}
				defer response.Body.Close()
				if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), want) {
					t.Errorf("got %s, want %s in it", body, want)
				}
			}
		}
		expect(`"step":"0"`)(http.Get(api + "status"))
		expect(`"paused":false`)(http.Post(api+"pause", "application/json", strings.NewReader(`{"on":"false"}`)))
		for _, want := range []string{run.result, "has ended"} {
			if lines.Scan(); !strings.Contains(lines.Text(), want) {
				t.Fatalf("it printed %q, want %q", lines.Text(), want)
			}
		}
		expect(`"step":"` + run.step + `"`)(http.Get(api + "status"))
		if interrupt(); lines.Scan() || !errors.Is(lines.Err(), run.err) {
			t.Errorf("it ended with %q, %v", lines.Text(), lines.Err())
		}
	}
}

func TestInspectAloneChangesNeitherOutputNorError(t *testing.T) {
	for _, end := range []string{"", "fail"} {
		var plain, inspected, notes strings.Builder
		replace[io.Writer](t, &stderr, &notes)
		want := threeSteps([]string{"-end", end}, &plain)
		got := threeSteps([]string{"-end", end, "-inspect", "localhost:0"}, &inspected)
		if fmt.Sprint(got) != fmt.Sprint(want) || inspected.String() != plain.String() {
			t.Errorf("got %v and %q, want %v and %q", got, &inspected, want, &plain)
		}
		if !regexp.MustCompile(`^the inspector is at http://127\S+\n$`).MatchString(notes.String()) {
			t.Errorf("standard error has %q", &notes)
		}
	}
}

func TestPausedHoldsBackNeitherAnInterruptionNorAPanic(t *testing.T) {
	replace(t, &stderr, io.Discard)
	args := []string{"-inspect", "localhost:0", "-paused", "-end"}
	if err := threeSteps(append(args, "interrupt"), io.Discard); !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
	defer func() {
		if cause := recover(); cause != "a bug" {
			t.Errorf("it panicked with %v", cause)
		}
	}()
	_ = threeSteps(append(args, "panic"), io.Discard)
}

func TestPausedNeedsInspect(t *testing.T) {
	if err := threeSteps([]string{"-paused"}, io.Discard); !errors.Is(err, ErrUsage) || !strings.Contains(err.Error(), "-inspect") {
		t.Errorf("got %v", err)
	}
}

func TestAnAddressThatCannotBeUsedIsAMistakeOnTheCommandLine(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for _, address := range []string{"8080", taken.Addr().String()} {
		if err := threeSteps([]string{"-inspect", address}, io.Discard); !errors.Is(err, ErrUsage) || !strings.Contains(err.Error(), address) {
			t.Errorf("-inspect %s: got %v", address, err)
		}
	}
}
