package machine

import (
	"maps"
	"math"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/clock"
)

func system(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return root
}

func TestCachesLeaveOutInstructions(t *testing.T) {
	files := map[string]string{}
	for i, c := range [][3]string{{"1", "Data", "48K"}, {"1", "Instruction", "32K"}, {"2", "Unified", "1280K"}} {
		dir := "sys/devices/system/cpu/cpu0/cache/index" + string(rune('0'+i))
		files[dir+"/level"], files[dir+"/type"], files[dir+"/size"] = c[0], c[1], c[2]
	}
	f := Facts{Caches: linuxCaches(system(files))}
	if want := []Cache{{"L1", 48 << 10}, {"L2", 1280 << 10}}; !slices.Equal(f.Caches, want) {
		t.Fatalf("got %v, want %v", f.Caches, want)
	}
	for size, want := range map[int64]string{48 << 10: "L1", 49 << 10: "L2", 1 << 30: "memory"} {
		if got := f.Level(size); got != want {
			t.Errorf("%d bytes fit in %s, want %s", size, got, want)
		}
	}
}

func TestAvailableMemoryIsWhatTheTightestLimitLeaves(t *testing.T) {
	const v1, gib = "sys/fs/cgroup/memory/", 1 << 30
	type files = map[string]string
	for want, limits := range map[int64]files{
		8 * gib: {},
		5000:    {"sys/fs/cgroup/a/memory.max": "5000"},
		4000:    {"sys/fs/cgroup/memory.max": "4000"},
		4500:    {"sys/fs/cgroup/a/b/memory.high": "4500"},
		1700: {
			"sys/fs/cgroup/a/memory.max": "5000", "sys/fs/cgroup/a/memory.current": "4000",
			"sys/fs/cgroup/a/memory.stat": "anon 3300\ninactive_file 500\nactive_file 200",
		},
		0:    {"sys/fs/cgroup/a/memory.max": "5000", "sys/fs/cgroup/a/memory.current": "6000"},
		3000: {"proc/self/cgroup": "4:memory:/docker/c1", v1 + "memory.limit_in_bytes": "3000"},
		2100: {
			"proc/self/cgroup": "5:cpu:/x\n4:blkio,memory:/slurm/job_7/step_0\n0::/", v1 + "memory.limit_in_bytes": "9223372036854771712",
			v1 + "slurm/job_7/memory.limit_in_bytes": "3000", v1 + "slurm/job_7/memory.usage_in_bytes": "1000",
			v1 + "slurm/job_7/memory.stat": "inactive_file 1\ntotal_inactive_file 100", v1 + "x/memory.limit_in_bytes": "1",
		},
		2500: {
			"proc/self/cgroup":                 "4:memory:/docker/c1/job",
			"proc/self/mountinfo":              "1 0 0:1 / / rw - ext4 /dev/a rw\n2 1 0:2 /docker/c1 /cg/mem rw shared:1 - cgroup cgroup rw,memory",
			"cg/mem/job/memory.limit_in_bytes": "2500",
		},
		gib - heapSlack + 7:   {"proc/self/limits": "Max address space   2147483648   unlimited   bytes"},
		2*gib - heapSlack + 7: {"proc/self/limits": "Max data size   2147484672   unlimited   bytes"},
	} {
		all := files{
			"proc/meminfo":                 "MemTotal: 99999999 kB\nMemAvailable: 8388608 kB",
			"proc/self/status":             "VmSize:\t 1048576 kB\nVmData:\t 1 kB",
			"proc/self/cgroup":             "0::/a/b",
			"sys/fs/cgroup/a/b/memory.max": "max",
		}
		maps.Copy(all, limits)
		if got := linuxAvailable(system(all), 7); got != want {
			t.Errorf("%v: got %d, want %d", limits, got, want)
		}
	}
	if got := linuxAvailable(system(nil), 0); got != math.MaxInt64 {
		t.Errorf("got a limit of %d on a system that reports none", got)
	}
}

func TestBandwidthIsNotInflatedByACoarseClock(t *testing.T) {
	const tick, pass = 15625 * time.Microsecond, 700 * time.Microsecond
	var now time.Duration
	coarse := clock.Clock{Tick: tick, Now: func() time.Duration { return now.Truncate(tick) }}
	passes := 1
	for range 10 {
		if got := timePass(coarse, &passes, func() { now += time.Duration(passes) * pass }); math.Abs(got/float64(pass)-1) > 0.05 {
			t.Fatalf("a pass of %v was timed at %v", pass, time.Duration(got))
		}
	}
}
