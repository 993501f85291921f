//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// inheritOwner gives f the owner and group of old, and returns the mode that f should have.
//
// Only root may give a file away, and others may choose only among their own
// groups. If the group cannot be kept, the one that f has instead gets no more
// rights than everybody had.
func inheritOwner(f *os.File, old fs.FileInfo) fs.FileMode {
	mode := old.Mode().Perm()
	user, group := owner(old)
	if f.Chown(user, group) == nil || f.Chown(-1, group) == nil {
		return mode
	}
	// Some file systems refuse every change of owner, and give all files the same.
	if info, err := f.Stat(); err == nil {
		if _, has := owner(info); has == group {
			return mode
		}
	}
	return mode&^0o070 | mode&0o007<<3
}

// isGuardedBy reports whether the sticky bit of dir, which /tmp has, keeps this
// user from replacing file.
func isGuardedBy(dir, file fs.FileInfo) bool {
	dirOwner, _ := owner(dir)
	fileOwner, _ := owner(file)
	me := os.Geteuid()
	return dir.Mode()&fs.ModeSticky != 0 && me != 0 && me != dirOwner && me != fileOwner
}

func owner(info fs.FileInfo) (user, group int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}
