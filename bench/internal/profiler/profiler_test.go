package profiler

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"testing"
	"time"

	pprofile "github.com/google/pprof/profile"
	"github.com/pkg/profile"

	"github.com/colonnade-ecs/colonnade/bench/internal/plan"
	"github.com/colonnade-ecs/colonnade/bench/internal/profiler/testdata/slow"
)

func job(t *testing.T, workload, strategy string) plan.Job {
	t.Helper()
	j, err := plan.One(plan.Request{Workloads: []string{workload}, Strategies: []string{strategy}, Entities: []int{2000}})
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func load(t *testing.T, path string) *pprofile.Profile {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p, err := pprofile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// functions records a profile, and returns the functions in the file that it wrote.
func functions(t *testing.T, j plan.Job, kind string, length time.Duration) string {
	t.Helper()
	r, err := Record(t.Context(), j, kind, t.TempDir(), length, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range load(t, r.path).Sample {
		names = append(names, stack(s)...)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "\n")
}

func TestOnlyTheOpsAreInAProfile(t *testing.T) {
	// An op of this workload despawns. Set-up and every reset spawn.
	j := job(t, "despawn", "bitmask")
	j.Contenders[0].Strategy = slow.Wrap(j.Contenders[0].Strategy)
	for kind, length := range map[string]time.Duration{"cpu": 300 * time.Millisecond, "allocs": 1, "block": 1} {
		got := functions(t, j, kind, length)
		if !strings.Contains(got, "slow.despawning") || strings.Contains(got, "slow.spawning") || strings.Contains(got, "pprof") {
			t.Errorf("%s profile has:\n%s", kind, got)
		}
	}
}

func TestMemoryProfilesHoldOneRecording(t *testing.T) {
	if got := functions(t, job(t, "frame", "tree"), "mem", 1); !strings.Contains(got, "btree") {
		t.Errorf("the live heap lacks the tree:\n%s", got)
	}
	if got := functions(t, job(t, "spawn-cold", "tree"), "allocs", 1); !strings.Contains(got, "btree") {
		t.Errorf("the allocations lack the tree:\n%s", got)
	}
	if got := functions(t, job(t, "frame", "bitmask"), "allocs", 1); got != "" {
		t.Errorf("a loop that allocates nothing has:\n%s", got)
	}
}

func TestTheCallersOwnProfilerGoesOn(t *testing.T) {
	j := job(t, "frame", "bitmask")
	refused := func(kind string) {
		t.Helper()
		dir := t.TempDir()
		_, err := Record(t.Context(), j, kind, dir, 1, func(float64) {})
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "already") || len(left) > 0 {
			t.Errorf("%s: got %v, and the files %v", kind, err, left)
		}
	}
	if trace.IsEnabled() || pprof.StartCPUProfile(io.Discard) != nil {
		t.Skip("the tests are being profiled")
	}
	refused("cpu")
	if pprof.StartCPUProfile(io.Discard) == nil {
		t.Error("the caller's CPU profile was stopped")
	}
	pprof.StopCPUProfile()

	if err := trace.Start(io.Discard); err != nil {
		t.Fatal(err)
	}
	if refused("trace"); !trace.IsEnabled() {
		t.Error("the caller's trace was stopped")
	}
	trace.Stop()

	logged := log.Writer()
	session := profile.Start(profile.GoroutineProfile, profile.ProfilePath(t.TempDir()), profile.Quiet, profile.NoShutdownHook)
	refused("block")
	session.Stop()

	defer runtime.SetMutexProfileFraction(runtime.SetMutexProfileFraction(7))
	rate := runtime.MemProfileRate
	functions(t, j, "mutex", 1)
	functions(t, j, "allocs", 1)
	if runtime.SetMutexProfileFraction(-1) != 7 || runtime.MemProfileRate != rate || log.Writer() != logged {
		t.Error("a setting of the caller's was not put back")
	}
}

func TestLabellingIsTheWorkloadsOwnTime(t *testing.T) {
	r := &Recording{kind: kindNamed("cpu")}
	for names, want := range map[string]bool{
		"runtime/pprof.SetGoroutineLabels scheduler.run " + ownPrefix + "play": false,
		"runtime/pprof.SetGoroutineLabels scheduler.run pool.work":             false,
		"runtime/pprof.(*profileBuilder).build runtime/pprof.profileWriter":    true,
		"runtime/pprof.writeHeap " + ownPrefix + "(*Recording).snapshot":       true,
	} {
		var at pprofile.Location
		for name := range strings.FieldsSeq(names) {
			at.Line = append(at.Line, pprofile.Line{Function: &pprofile.Function{Name: name}})
		}
		if got := r.isForeign(&pprofile.Sample{Location: []*pprofile.Location{&at}}); got != want {
			t.Errorf("%s: isForeign = %v", names, got)
		}
	}
	pprof.Do(t.Context(), pprof.Labels("caller", "test"), func(context.Context) {
		if got := functions(t, job(t, "spawn-cold", "tree"), "allocs", 1); !strings.Contains(got, "btree") {
			t.Errorf("under the caller's labels the profile has:\n%s", got)
		}
	})
}

func TestRecordedProfilesNameNoDirectoryOfAMachine(t *testing.T) {
	paths, err := filepath.Glob("../../../profiles/*/*.pprof")
	if len(paths) == 0 {
		t.Fatal("no recorded profiles:", err)
	}
	for _, path := range paths {
		p := load(t, path)
		var files []string
		for _, f := range p.Function {
			files = append(files, f.Filename)
		}
		for _, m := range p.Mapping {
			files = append(files, m.File)
		}
		if i := slices.IndexFunc(files, regexp.MustCompile(`^(/|\w:)`).MatchString); i >= 0 {
			t.Errorf("%s names %s: record it with profiles/record.sh", path, files[i])
		}
	}
}

func TestPathsAreOneArgument(t *testing.T) {
	for path, want := range map[string]string{"a/cpu.pprof": "a/cpu.pprof", "-x": "./-x", "it's $HOME": `'it'\''s $HOME'`} {
		if got := argument(path); got != want && os.PathSeparator == '/' {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
