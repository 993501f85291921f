package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantOnly checks that path holds want and that nothing lies beside it.
func wantOnly(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != want {
		t.Errorf("file holds %q, want %q", got, want)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("directory holds %v, want one file", entries)
	}
}

func TestWriteCreatesAndReplaces(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("f", text("the first")))
	must(t, Write("f", text("second")))
	must(t, Check("f"))
	must(t, Check("another"))
	wantOnly(t, "f", "second")
}

func TestFailureKeepsOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	must(t, Write(path, text("old")))
	err := Write(path, func(w io.Writer) error {
		return errors.Join(text(strings.Repeat("x", 1<<17))(w), io.ErrShortWrite)
	})
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the error of fill", err)
	}
	func() {
		defer func() { _ = recover() }()
		_ = Write(path, func(io.Writer) error { panic("in fill") })
	}()
	wantOnly(t, path, "old")
}

func TestWriteKeepsModeAndFollowsLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	path, link := filepath.Join(t.TempDir(), "f"), filepath.Join(t.TempDir(), "link")
	rel, err := filepath.Rel(filepath.Dir(link), path)
	must(t, err)
	must(t, os.Symlink(rel, link))
	must(t, Write(link, text("through a dangling link")))
	must(t, os.Chmod(path, 0o662))
	must(t, Write(link, text("new")))
	wantOnly(t, path, "new")
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o662 {
		t.Errorf("mode is %v, want 0662", info.Mode())
	}
}

func TestUnwritablePathsAreRefused(t *testing.T) {
	dir := t.TempDir()
	readOnly := filepath.Join(dir, "kept")
	must(t, os.WriteFile(readOnly, []byte("old"), 0o444))
	for path, want := range map[string]string{
		"":                                "empty",
		dir:                               "is a directory",
		readOnly:                          "read-only",
		filepath.Join(dir, "absent", "f"): "directory",
	} {
		for _, err := range []error{Check(path), Write(path, text("new"))} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", path, err, want)
			}
		}
	}
	if err := Check(filepath.Join(dir, "absent", "f")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want fs.ErrNotExist", err)
	}
	wantOnly(t, readOnly, "old")
}

func TestARenameWaitsForAReaderButNotForEver(t *testing.T) {
	held := errors.New("held by a reader")
	for _, c := range []struct {
		err, want   error
		lasts, most time.Duration
	}{
		{held, nil, 300 * time.Millisecond, time.Second},
		{held, held, time.Hour, 2 * patience},
		{fs.ErrNotExist, fs.ErrNotExist, time.Hour, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := retry(func() error {
				if time.Since(start) < c.lasts {
					return c.err
				}
				return nil
			}, func(err error) bool { return errors.Is(err, held) })
			if !errors.Is(err, c.want) || time.Since(start) > c.most {
				t.Errorf("%q for %v: got %v after %v", c.err, c.lasts, err, time.Since(start))
			}
		})
	}
}
