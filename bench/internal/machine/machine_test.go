package machine

import (
	"maps"
	"math"
	"slices"
	"testing"
	"testing/fstest"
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

func TestAvailableMemoryIsTheTightestLimit(t *testing.T) {
	for want, limits := range map[int64]map[string]string{
		8192: {},
		5000: {"sys/fs/cgroup/a/memory.max": "5000"},
		4000: {"sys/fs/cgroup/memory.max": "4000"},
		3000: {"sys/fs/cgroup/memory/memory.limit_in_bytes": "3000"},
		2000: {"proc/self/limits": "Max address space   2000   unlimited   bytes"},
	} {
		files := map[string]string{
			"proc/meminfo":                 "MemTotal: 99 kB\nMemAvailable: 8 kB",
			"proc/self/cgroup":             "0::/a/b",
			"sys/fs/cgroup/a/b/memory.max": "max",
		}
		maps.Copy(files, limits)
		if got := linuxAvailable(system(files)); got != want {
			t.Errorf("%v: got %d, want %d", limits, got, want)
		}
	}
	if got := linuxAvailable(system(nil)); got != math.MaxInt64 {
		t.Errorf("got a limit of %d on a system that reports none", got)
	}
}
