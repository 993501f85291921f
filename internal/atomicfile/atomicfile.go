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
)

// maxLinks bounds a chain of symbolic links, so that a cycle is an error.
const maxLinks = 40

// Write replaces path with what fill writes. If fill fails or panics, or the
// data cannot be stored, the old file is left as it was.
//
// An existing file keeps its permissions, and a read-only one is refused. A
// symbolic link is followed, not replaced. A device or pipe cannot be replaced,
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
		// The umask may have narrowed the mode that createTemp asked for.
		if err := tmp.Chmod(dst.old.Mode().Perm()); err != nil {
			return cause(err)
		}
	}
	if err := errors.Join(tmp.Sync(), tmp.Close()); err != nil {
		return cause(err)
	}
	if err := os.Rename(tmp.Name(), dst.path); err != nil {
		return err
	}
	renamed = true
	syncDir(filepath.Dir(dst.path))
	return nil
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
			return destination{path, old}, nil //nolint:nilerr // not a link: the end of the chain
		}
		if !filepath.IsAbs(link) {
			link = real + string(filepath.Separator) + link
		}
		path = link
	}
	return destination{}, errors.New("too many levels of symbolic links")
}

// createTemp makes a file beside the destination. os.CreateTemp would give a
// new file mode 0600 instead of what the umask allows.
func (d destination) createTemp() (*os.File, error) {
	mode := fs.FileMode(0o666)
	if d.old != nil {
		mode = d.old.Mode().Perm()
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
	return err
}
