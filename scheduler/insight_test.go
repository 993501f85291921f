package scheduler_test

import (
	"bytes"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// ownLabels returns the pprof labels of the calling goroutine.
func ownLabels() string {
	var profile strings.Builder
	must(pprof.Lookup("goroutine").WriteTo(&profile, 1))
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		if _, rest, found := strings.Cut(record, "# labels: "); found && strings.Contains(rest, "ownLabels") {
			labels, _, _ := strings.Cut(rest, "\n")
			return labels
		}
	}
	return ""
}

func TestEachSystemRunsUnderItsOwnLabel(t *testing.T) {
	ctx := pprof.WithLabels(t.Context(), pprof.Labels("run", "7"))
	_, s := start(t, 2, scheduler.Workers(1), scheduler.Tiles(1), scheduler.Threshold(1e18), scheduler.Labels(ctx))
	calls := 0
	expect := func(name string) {
		calls++
		wantText(t, ownLabels(), `"run":"7"`, `"system":"`+name+`"`)
	}
	s.Add("a", writing(func(ecs.Chunk, []A) { expect("a") }))
	s.Add("b", writing(func(ecs.Chunk, []A) { expect("b") }))
	s.Add("c", serial(func() { expect("c") }), scheduler.When(func() bool { expect("c"); return true }))
	for range 5 { // the last is not timed
		must(s.Step())
	}
	if after := ownLabels(); after != `{"run":"7"}` || calls != 30 {
		t.Errorf("after %d calls the labels are %s", calls, after)
	}
	if steps(t, s, 0); ownLabels() != "" {
		t.Errorf("Run left %s", ownLabels())
	}
}

func TestEachSystemHasATraceRegion(t *testing.T) {
	_, s := start(t, 100)
	names := map[string]string{"region-one": "write:A", "region-two": "write:A", "region-sum": "reduce", "region-io": "serial"}
	for _, name := range []string{"region-one", "region-two", "region-sum", "region-io"} {
		declare(s, name, names[name])
	}
	steps(t, s, 10)
	var out bytes.Buffer
	if err := trace.Start(&out); err != nil {
		t.Skip(err)
	}
	steps(t, s, 1)
	trace.Stop()
	for name := range names {
		if !bytes.Contains(out.Bytes(), []byte(name)) {
			t.Errorf("the trace lacks %s", name)
		}
	}
}

func TestStatsCountRunsTimeAndSkippedCommands(t *testing.T) {
	const nap = 2 * time.Millisecond
	_, s := start(t, 1)
	s.Add("quick", writing(func(ecs.Chunk, []A) {}))
	s.Add("fused", writing(func(ecs.Chunk, []A) { time.Sleep(nap) }))
	s.Add("commands", func(sys *scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error {
			sys.Commands().Despawn(ecs.Entity{})
			sys.Commands().Call(func(*ecs.World) error { time.Sleep(nap); return nil })
			return nil
		})
	}, scheduler.Every(2))
	steps(t, s, 12)
	stats := s.Stats()
	// Only lower bounds, as a busy machine can add any time to any system.
	for i, want := range []scheduler.Stats{
		{Name: "quick", Runs: 12},
		{Name: "fused", Runs: 12, Time: 6 * nap},
		{Name: "commands", Runs: 6, Time: 3 * nap, Skipped: 6},
	} {
		got := stats[i]
		got.Job, got.Commands = scheduler.Timing{}, scheduler.Timing{}
		if got.Time = min(got.Time, want.Time); got != want {
			t.Errorf("got %+v, want at least %+v", stats[i], want)
		}
	}
}
