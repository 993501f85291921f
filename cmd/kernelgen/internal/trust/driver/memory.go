//go:build linux

package driver

import (
	"log"
	"os"

	"golang.org/x/sys/unix"
)

const (
	regionSize = 1 << 20
	// margin is how many bytes beside a buffer are checked, on a side where there is no guard.
	margin = 64
	canary = 0xa5
)

// A region is memory between two guards, which fault when touched. It is mapped twice.
type region struct {
	writable, readOnly []byte
	forbidden          []byte // a guard, which is as large
}

// memory hands out regions, and keeps them for the next trial.
type memory struct{ regions []region }

func (m *memory) region(i int) region {
	for len(m.regions) <= i {
		r, err := newRegion()
		if err != nil {
			log.Fatal("mapping guarded memory: ", err)
		}
		m.regions = append(m.regions, r)
	}
	return m.regions[i]
}

func newRegion() (r region, err error) {
	file, err := os.CreateTemp("", "region")
	if err != nil {
		return r, err
	}
	defer file.Close()
	defer os.Remove(file.Name())
	if err := file.Truncate(3 * regionSize); err != nil {
		return r, err
	}
	for view, access := range map[*[]byte]int{&r.writable: unix.PROT_READ | unix.PROT_WRITE, &r.readOnly: unix.PROT_READ} {
		all, err := unix.Mmap(int(file.Fd()), 0, 3*regionSize, unix.PROT_NONE, unix.MAP_SHARED)
		if err != nil {
			return r, err
		}
		*view, r.forbidden = all[regionSize:2*regionSize], all[:regionSize]
		if err := unix.Mprotect(*view, access); err != nil {
			return r, err
		}
	}
	return r, nil
}
