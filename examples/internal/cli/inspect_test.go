package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// threeSteps is the smallest example with -inspect.
func threeSteps(args []string, out io.Writer) error {
	flags := NewFlags("three", "Takes three steps.")
	inspect, fail := flags.Inspect(), flags.Bool("fail", false, "fail before the first step")
	if err := flags.Parse(args, out); err != nil {
		return err
	}
	s := scheduler.New(ecs.NewWorld())
	defer s.Close()
	defer inspect(s, out)()
	if *fail {
		return io.ErrUnexpectedEOF
	}
	s.Add("nothing", func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return nil }) })
	return s.Run(context.Background(), 3)
}

func TestInspectHoldsTheRunAtItsStartAndShowsItAfterItsEnd(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer func(real func() (context.Context, context.CancelFunc)) { untilInterrupt = real }(untilInterrupt)
	untilInterrupt = func() (context.Context, context.CancelFunc) { return ctx, interrupt }

	printed, out := io.Pipe()
	go func() { out.CloseWithError(threeSteps([]string{"-inspect", "localhost:0"}, out)) }()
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
	if lines.Scan(); !strings.Contains(lines.Text(), "has ended") {
		t.Errorf("after the run it printed %q", lines.Text())
	}
	expect(`"step":"3"`)(http.Get(api + "status"))
	if interrupt(); lines.Scan() || lines.Err() != nil {
		t.Errorf("it ended with %q, %v", lines.Text(), lines.Err())
	}
}

func TestWithoutInspectNothingIsHeldOrPrinted(t *testing.T) {
	var out strings.Builder
	if err := threeSteps(nil, &out); err != nil || out.Len() > 0 {
		t.Errorf("got %v, and %q", err, &out)
	}
}

func TestAFailureBeforeTheFirstStepIsNotHeldBack(t *testing.T) {
	if err := threeSteps([]string{"-inspect", "localhost:0", "-fail"}, io.Discard); !errors.Is(err, io.ErrUnexpectedEOF) {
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
