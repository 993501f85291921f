package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

// Users and groups that need no account. Bob's only group is staff.
const alice, bob, staff, board = 5001, 5002, 6001, 6002

// sharedFile makes a file that holds "old", in a directory that anybody may change.
func sharedFile(t *testing.T, user, group int, mode fs.FileMode) string {
	t.Helper()
	dir := t.TempDir()
	must(t, errors.Join(os.Chmod(dir, 0o777), os.Chmod(filepath.Dir(dir), 0o755)))
	path := filepath.Join(dir, "f")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	must(t, os.Chmod(path, mode))
	if err := os.Chown(path, user, group); err != nil {
		t.Skip("only root can act as other users:", err)
	}
	return path
}

// asBob runs f on a thread that has given up root, and ends with it.
func asBob(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		// The wrappers in package syscall would change every thread.
		for _, call := range [][2]uintptr{{syscall.SYS_SETGID, staff}, {syscall.SYS_SETUID, bob}} {
			if _, _, errno := syscall.RawSyscall(call[0], call[1], 0, 0); errno != 0 {
				panic(errno)
			}
		}
		done <- f()
	}()
	return <-done
}

func wantOwner(t *testing.T, path string, user, group int, mode fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if u, g := owner(info); u != user || g != group || info.Mode() != mode {
		t.Errorf("the file is %d:%d %v, want %d:%d %v", u, g, info.Mode(), user, group, mode)
	}
}

func TestRootLeavesAFileWithItsOwner(t *testing.T) {
	path := sharedFile(t, alice, board, 0o640)
	must(t, Write(path, text("new")))
	wantOnly(t, path, "new")
	wantOwner(t, path, alice, board, 0o640)
}

func TestAnotherUsersFileIsRefused(t *testing.T) {
	private, sticky := sharedFile(t, alice, staff, 0o644), sharedFile(t, alice, staff, 0o666)
	must(t, os.Chmod(filepath.Dir(sticky), 0o777|fs.ModeSticky))
	for _, path := range []string{private, sticky} {
		for _, try := range []func() error{
			func() error { return Check(path) },
			func() error { return Write(path, text("new")) },
		} {
			if err := asBob(try); !errors.Is(err, fs.ErrPermission) {
				t.Errorf("got %v, want fs.ErrPermission", err)
			}
		}
		wantOnly(t, path, "old")
	}
}

func TestASharedFileStaysWithItsGroup(t *testing.T) {
	path := sharedFile(t, alice, staff, 0o660)
	must(t, asBob(func() error { return Write(path, text("new")) }))
	wantOnly(t, path, "new")
	wantOwner(t, path, bob, staff, 0o660)
}

func TestAGroupThatCannotBeKeptPassesOnNoRights(t *testing.T) {
	path := sharedFile(t, bob, board, 0o664)
	must(t, asBob(func() error { return Write(path, text("new")) }))
	wantOwner(t, path, bob, staff, 0o644)
}
