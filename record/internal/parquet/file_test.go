package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written returns a finished file of one group, and its packed rows.
func written(t *testing.T) (f *File, rows []byte) {
	type row struct {
		Step int64
		Name string
		Flag bool
	}
	columns, err := tabular.Columns(reflect.TypeFor[row](), "")
	ok(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "a.parquet"))
	ok(t, err)
	t.Cleanup(func() { _ = file.Close() })
	f, err = Open(file, columns)
	ok(t, err)
	for step := range uint64(11) {
		rows = append(binary.LittleEndian.AppendUint64(rows, step), 2, 0, 0, 0, 'a', 'b', byte(step%2))
	}
	ok(t, errors.Join(f.Truncate(0), f.Append(rows), f.EndStep(), f.Finish()))
	return f, rows
}

func contents(t *testing.T, old *File) []byte {
	t.Helper()
	f, err := Open(old.file, old.columns)
	ok(t, err)
	data, err := io.ReadAll(f.Contents())
	ok(t, err)
	return data
}

func TestADamagedGroupIsNotRead(t *testing.T) {
	f, rows := written(t)
	if got := contents(t, f); !bytes.Equal(got, rows) {
		t.Fatalf("the sound file gave %q", got)
	}
	sound, err := os.ReadFile(f.file.Name())
	ok(t, err)
	body := f.last().offset + labelSize
	for at := f.last().offset; at < f.last().fileEnd(); at++ {
		data := bytes.Clone(sound)
		data[at] ^= 0x10
		_, err := f.file.WriteAt(data, 0)
		ok(t, err)
		if got := contents(t, f); len(got) > 0 {
			t.Fatalf("with byte %d changed it gave %q", at, got)
		}
		if at < body {
			continue
		}
		// Should the checksum miss it, the rows may differ, but they must still be whole.
		binary.LittleEndian.PutUint32(data[f.last().offset+4:], crc32.ChecksumIEEE(data[body:f.last().fileEnd()]))
		_, err = f.file.WriteAt(data, 0)
		ok(t, err)
		if got := contents(t, f); len(got) > 0 && len(got) != len(rows) {
			t.Fatalf("with byte %d changed and summed it gave %q", at, got)
		}
	}
}

// A finished file's short last group goes back to the pending file before rows are added.
func TestRowsStayOnDiskIfTheyCannotBeTakenBack(t *testing.T) {
	old, rows := written(t)
	f, err := Open(old.file, old.columns)
	ok(t, err)
	ok(t, errors.Join(f.Truncate(int64(len(rows))), os.Mkdir(f.pendingPath(), 0o777)))
	if f.Append(rows[:15]) == nil {
		t.Error("Append succeeded with a folder in the place of the pending file")
	}
	ok(t, errors.Join(f.Close(), os.Remove(f.pendingPath())))
	if got := contents(t, f); !bytes.Equal(got, rows) {
		t.Errorf("the file now has %q", got)
	}
}
