// Package machine describes the computer that a measurement ran on.
package machine

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/colonnade-ecs/colonnade/bench/internal/count"
)

// Facts are what a reader needs to judge whether two runs can be compared.
type Facts struct {
	CPU        string  `json:"cpu"`
	Cores      int     `json:"cores"`
	GOMAXPROCS int     `json:"gomaxprocs"`
	OS         string  `json:"os"`
	Arch       string  `json:"arch"`
	Caches     []Cache `json:"caches"`
}

// Cache is one level of the data cache that a core sees.
type Cache struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// Describe returns the facts of this machine. Caches holds the levels that the
// system or the processor reports, smallest first.
func Describe() Facts {
	caches := linuxCaches(os.DirFS("/"))
	if len(caches) == 0 {
		c := cpuid.CPU.Cache
		for i, size := range []int{c.L1D, c.L2, c.L3} {
			if size > 0 {
				caches = append(caches, Cache{fmt.Sprint("L", i+1), int64(size)})
			}
		}
	}
	return Facts{
		CPU:   cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), "unknown "+runtime.GOARCH+" CPU"),
		Cores: runtime.NumCPU(), GOMAXPROCS: runtime.GOMAXPROCS(0),
		OS: runtime.GOOS, Arch: runtime.GOARCH, Caches: caches,
	}
}

// CacheSizes lists the caches for a reader, as in "L1 32 KiB, L2 1 MiB".
func (f Facts) CacheSizes() string {
	var caches []string
	for _, c := range f.Caches {
		caches = append(caches, c.Name+" "+count.Bytes(c.Bytes))
	}
	return strings.Join(caches, ", ")
}

// Level names the smallest level that holds size bytes: a cache, or "memory".
// It returns "" if the caches are unknown.
func (f Facts) Level(size int64) string {
	if len(f.Caches) == 0 {
		return ""
	}
	for _, c := range f.Caches {
		if size <= c.Bytes {
			return c.Name
		}
	}
	return "memory"
}

func linuxCaches(root fs.FS) []Cache {
	var caches []Cache
	dirs, _ := fs.Glob(root, "sys/devices/system/cpu/cpu0/cache/index*")
	for _, dir := range dirs {
		kib, ok := number(strings.TrimSuffix(read(root, dir+"/size"), "K"))
		if ok && kib > 0 && read(root, dir+"/type") != "Instruction" {
			caches = append(caches, Cache{"L" + read(root, dir+"/level"), kib << 10})
		}
	}
	return caches
}

// read returns a file's text, or "" where the system has no such file.
func read(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(data))
}

// after returns the first word that follows key at the start of a line.
func after(text, key string) string {
	for line := range strings.Lines(text) {
		rest, ok := strings.CutPrefix(line, key)
		if words := strings.Fields(rest); ok && len(words) > 0 {
			return words[0]
		}
	}
	return ""
}

func number(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}
