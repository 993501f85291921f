//go:build unix && !aix

package record

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock reports false if somebody else has locked the file. The lock ends with the process.
// Some network file systems have no locks, and recording goes on without.
func lock(f *os.File) bool {
	return !errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// unlock does not wait for the file to be closed, since a child process that is being
// started holds it open for a moment.
func unlock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }
