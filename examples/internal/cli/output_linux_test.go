package cli

import (
	"errors"
	"io"
	"os"
	"syscall"
	"testing"
)

// A limit on the size of files fails a write midway, as a full disk does.
func TestAFullDiskKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	var limit syscall.Rlimit
	if err := errors.Join(os.WriteFile("out.png", []byte("old"), 0o666), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)); err != nil {
		t.Fatal(err)
	}
	const room = 1 << 20 // enough for the log that go test keeps
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	err := WriteFile("out.png", func(w io.Writer) error {
		_, err := w.Write(make([]byte, 2*room))
		return err
	})
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(err, syscall.EFBIG) {
		t.Errorf("got %v, want the disk's error", err)
	}
	files, _ := os.ReadDir(".")
	if data, _ := os.ReadFile("out.png"); string(data) != "old" || len(files) != 1 {
		t.Errorf("out.png holds %d bytes, and the folder %v", len(data), files)
	}
}
