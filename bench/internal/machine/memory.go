package machine

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/pbnjay/memory"
)

// AvailableMemory returns how many more bytes this process can expect to allocate:
// the least of the installed memory, the address space and, on Linux, the memory
// available now and what is left under the limits of the process and its control groups.
func AvailableMemory() int64 {
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	available := min(linuxAvailable(os.DirFS("/"), int64(heap.HeapIdle)), math.MaxInt)
	if total := memory.TotalMemory(); total > 0 && total < uint64(available) {
		available = int64(total)
	}
	return available
}

// LimitHeap makes the collector work harder near the end of memory, where it
// would otherwise let the heap double. It leaves a limit that the user has set.
func LimitHeap() (undo func()) {
	old := debug.SetMemoryLimit(-1)
	if old == math.MaxInt64 {
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		debug.SetMemoryLimit(int64(heap.Sys-heap.HeapIdle) + AvailableMemory()/10*9)
	}
	return func() { debug.SetMemoryLimit(old) }
}

// Address space goes to more than objects. The heap reserves it 64 MiB at a time, and
// a large array may need a new stretch. Where the C library is linked, each new
// thread takes a stack of 8 MiB and an arena of 64 MiB for malloc.
const (
	heapSlack   = 128 << 20
	threadSpace = 72 << 20
	// spareThreads is how many the runtime may want beyond one for each core.
	spareThreads = 5
)

// linuxAvailable is given the bytes that the heap has mapped and is not using.
func linuxAvailable(root fs.FS, idleHeap int64) int64 {
	available := int64(math.MaxInt64)
	if kib, ok := number(after(read(root, "proc/meminfo"), "MemAvailable:")); ok {
		available = kib << 10
	}
	// A Go program has mapped about a gigabyte before it does anything.
	limits, status := read(root, "proc/self/limits"), read(root, "proc/self/status")
	threads, _ := number(after(status, "Threads:"))
	threadsToCome := max(0, int64(runtime.GOMAXPROCS(0))+spareThreads-threads)
	if !strings.Contains(read(root, "proc/self/maps"), "/libc") {
		threadsToCome = 0
	}
	for _, l := range []struct {
		limit, used string
		reserve     int64
	}{
		{"Max address space", "VmSize:", heapSlack + threadsToCome*threadSpace},
		{"Max data size", "VmData:", heapSlack},
	} {
		if limit, ok := number(after(limits, l.limit)); ok {
			kib, _ := number(after(status, l.used))
			available = min(available, limit-kib<<10-l.reserve+idleHeap)
		}
	}
	for _, g := range memoryGroups(root) {
		available = min(available, g.room(root))
	}
	return max(available, 0)
}

// A group is the directory of a control group.
type group struct {
	dir string
	v1  bool
}

// room returns what the group's limit leaves. Its use includes cached files,
// which the kernel gives up before it kills.
func (g group) room(root fs.FS) int64 {
	limits, usage, prefix := []string{"memory.max", "memory.high"}, "memory.current", ""
	if g.v1 {
		limits, usage, prefix = []string{"memory.limit_in_bytes"}, "memory.usage_in_bytes", "total_"
	}
	used, _ := number(read(root, path.Join(g.dir, usage)))
	stat := read(root, path.Join(g.dir, "memory.stat"))
	for _, cache := range []string{"active_file ", "inactive_file "} {
		bytes, _ := number(after(stat, prefix+cache))
		used = max(0, used-bytes)
	}
	room := int64(math.MaxInt64)
	for _, name := range limits {
		if limit, ok := number(read(root, path.Join(g.dir, name))); ok {
			room = min(room, limit-used)
		}
	}
	return room
}

// memoryGroups returns the control groups of this process and those above them, as far as it can see.
func memoryGroups(root fs.FS) []group {
	var groups []group
	for line := range strings.Lines(read(root, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // a number, controllers, a path
		if len(fields) < 3 || fields[1] != "" && !listsMemory(fields[1]) {
			continue
		}
		v1 := fields[1] != ""
		top, mounted := mountOf(root, v1)
		below := path.Clean("/" + fields[2])
		if rest, ok := strings.CutPrefix(below+"/", top+"/"); ok {
			below = path.Clean("/" + rest)
		}
		for ; ; below = path.Dir(below) {
			groups = append(groups, group{path.Join(".", mounted, below), v1})
			if below == "/" {
				break
			}
		}
	}
	return groups
}

// mountOf returns which group is mounted, and where. A container often has only its own.
func mountOf(root fs.FS, v1 bool) (top, dir string) {
	for line := range strings.Lines(read(root, "proc/self/mountinfo")) {
		before, rest, _ := strings.Cut(line, " - ")
		mount, system := strings.Fields(before), strings.Fields(rest) // the latter is a type, a source, options
		if len(mount) > 4 && len(system) > 2 && (v1 && system[0] == "cgroup" && listsMemory(system[2]) || !v1 && system[0] == "cgroup2") {
			return mount[3], mount[4]
		}
	}
	if v1 {
		return "/", "/sys/fs/cgroup/memory"
	}
	return "/", "/sys/fs/cgroup"
}

func listsMemory(list string) bool { return slices.Contains(strings.Split(list, ","), "memory") }
