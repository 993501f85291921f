// Package atomicfile replaces a file so that a reader, or a restart after a
// crash, finds either all of the old contents or all of the new.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// maxLinks bounds a chain of symbolic links, so that a cycle is an error.
const maxLinks = 40

// Write replaces path with what fill writes. If fill fails or panics, or the
// data cannot be stored, the old file is left as it was.
//
// A file that is read-only, or that this user may not write, is refused. Any
// other keeps its mode, and its owner and group as far as this user may give
// them. It is a new file all the same: access lists and extended attributes are
// not carried over, and other hard links keep the old contents.
//
// A symbolic link is followed, not replaced. A device or pipe cannot be replaced,
// so it is written directly. The writer given to fill is buffered.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// Check reports whether Write could replace path now, and changes nothing.
// Call it before long work whose result would otherwise be lost.
func Check(path string) error {
	if err := check(path); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func check(path string) error {
	dst, err := locate(path)
	if err != nil || dst.isStream() {
		return err
	}
	tmp, err := dst.createTemp()
	if err != nil {
		return err
	}
	return errors.Join(tmp.Close(), os.Remove(tmp.Name()))
}

func write(path string, fill func(io.Writer) error) error {
	dst, err := locate(path)
	if err != nil {
		return err
	}
	if dst.isStream() {
		return writeStream(dst.path, fill)
	}
	tmp, err := dst.createTemp()
	if err != nil {
		return err
	}
	renamed := false
	defer func() {
		if !renamed {
			_ = tmp.Close()
			_ = os.Remove(tmp.Name())
		}
	}()
	if err := fillBuffered(tmp, fill); err != nil {
		return err
	}
	if dst.old != nil {
		if err := tmp.Chmod(inheritOwner(tmp, dst.old)); err != nil {
			return cause(err)
		}
	}
	if err := errors.Join(tmp.Sync(), tmp.Close()); err != nil {
		return cause(err)
	}
	if err := retry(func() error { return os.Rename(tmp.Name(), dst.path) }, isBusy); err != nil {
		return cause(err)
	}
	renamed = true
	syncDir(filepath.Dir(dst.path))
	return nil
}

// patience is how long a file that another program holds is waited for.
const patience = 2 * time.Second

// retry repeats op, with growing pauses, while its error is one that passes.
func retry(op func() error, passes func(error) bool) error {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, patience/10) {
		err := op()
		if err == nil || !passes(err) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another program may have the file open: %w", cause(err))
		}
		time.Sleep(pause)
	}
}

func writeStream(path string, fill func(io.Writer) error) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cause(err)
	}
	defer func() { err = errors.Join(err, cause(f.Close())) }()
	return fillBuffered(f, fill)
}

func fillBuffered(f *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, 64<<10)
	if err := fill(w); err != nil {
		return err
	}
	return cause(w.Flush())
}

// syncDir makes a rename durable. Windows and some file systems cannot sync a
// directory, and the new file is already in place, so a failure is not reported.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}

// destination is where a path leads once its links are followed.
type destination struct {
	path string
	old  fs.FileInfo // nil if there is no file yet
}

func (d destination) isStream() bool { return d.old != nil && !d.old.Mode().IsRegular() }

func locate(path string) (destination, error) {
	if path == "" {
		return destination{}, errors.New("the file name is empty")
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		old = nil
	case err != nil:
		return destination{}, cause(err)
	case old.IsDir():
		return destination{}, errors.New("it is a directory")
	case !old.Mode().IsRegular():
		return destination{path, old}, nil
	case old.Mode().Perm()&0o222 == 0:
		return destination{}, fmt.Errorf("it is read-only: %w", fs.ErrPermission)
	}
	// filepath.EvalSymlinks fails on a link to a file not yet made, so it is
	// used for the directory alone.
	for range maxLinks {
		dir, name := filepath.Split(path)
		real, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return destination{}, fmt.Errorf("directory %s: %w", filepath.Clean(dir), cause(err))
		}
		path = filepath.Join(real, name)
		link, err := os.Readlink(path)
		if err != nil {
			return destination{path, old}, mayReplace(path, old) // not a link: the end of the chain
		}
		if !filepath.IsAbs(link) {
			link = real + string(filepath.Separator) + link
		}
		path = link
	}
	return destination{}, errors.New("too many levels of symbolic links")
}

// mayReplace refuses an old file that this user could not write in place. The
// rename alone would not: it asks only for the right to change the directory.
func mayReplace(path string, old fs.FileInfo) error {
	if old == nil {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = f.Close() // nothing was written
	} else if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("this user may not change it: %w", fs.ErrPermission)
	}
	if dir, err := os.Stat(filepath.Dir(path)); err == nil && isGuardedBy(dir, old) {
		return fmt.Errorf("it is another user's, in a directory where only its owner may replace it: %w", fs.ErrPermission)
	}
	return nil
}

// createTemp makes a file beside the destination. A new one gets what the umask
// allows, where os.CreateTemp would give mode 0600. A replacement is private
// until it has the owner and group that the old mode was meant for.
func (d destination) createTemp() (*os.File, error) {
	mode := fs.FileMode(0o666)
	if d.old != nil {
		mode = 0o600
	}
	name := filepath.Join(filepath.Dir(d.path), fmt.Sprintf(".%016x.tmp", rand.Uint64()))
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return f, cause(err)
}

// cause drops the path from an error: the caller names the file that the user gave.
func cause(err error) error {
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		return pe.Err
	}
	if le, ok := errors.AsType[*os.LinkError](err); ok {
		return le.Err
	}
	return err
}
