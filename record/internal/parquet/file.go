// Package parquet writes a Parquet file that can be cut back, reopened and appended to,
// also after its writer was killed. The format's structures and their encoding come from
// parquet-go. Its writer cannot do this, since it keeps what it knows of a file in memory
// until it writes the footer.
//
// To its user a [File] is a stream of packed rows. A packed row has each column's value in
// turn, as Parquet's plain encoding spells it: [Width] little-endian bytes, or for text four
// bytes of length and then the text. A bool takes a whole byte.
//
// Parquet stores rows in large groups, a column at a time. Rows that do not yet fill a
// group wait in a second file, which goes when the first is finished:
//
//	x.parquet          PAR1 │ group │ group │ … │ footer, once finished
//	  a group          label │ one page for each column │ its part of the footer
//	x.parquet.pending  the place in the stream where it begins │ packed rows
//
// Readers find pages by the offsets in the footer, and never see the rest. The labels
// let [Open] find the groups without a footer.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

const (
	magic         = "PAR1"
	pendingHeader = 8
)

// GroupBytes is the size of packed rows at which a group ends with the step. Within a step
// it ends at twice that. Only tests change it.
var GroupBytes = 2 << 20

// A File is a Parquet file that is being written. After an error it can only be closed.
type File struct {
	file    *os.File
	columns []tabular.Column
	full    int // the size of a group: GroupBytes, or more for a very wide table
	groups  []group
	tidy    bool // the file has its magic and its groups, and nothing after them

	rows    []byte   // those after the last group
	pending *os.File // holds them; nil until it is needed
	stored  int      // how many bytes of rows it holds, or -1 if it begins at another place
	durable bool     // it may hold rows that were promised to survive a power cut

	scratch scratch
}

// Open finds the rows that file holds, and changes nothing. The first column must be a
// 64-bit integer that never falls. A file that this package did not write has no rows.
func Open(file *os.File, columns []tabular.Column) (*File, error) {
	f := &File{file: file, columns: columns, full: max(GroupBytes, GroupBytes/512*len(columns)), stored: -1}
	if err := f.findGroups(); err != nil {
		return nil, err
	}
	held, err := os.ReadFile(f.pendingPath())
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if len(held) >= pendingHeader && int64(binary.LittleEndian.Uint64(held)) == f.last().streamEnd() {
		f.rows = held[pendingHeader:]
		f.stored, f.durable = len(f.rows), true
	}
	return f, err
}

func (f *File) pendingPath() string { return f.file.Name() + ".pending" }

// last returns the last group, or an empty one that ends where the first would begin.
func (f *File) last() group {
	if len(f.groups) == 0 {
		return group{offset: int64(len(magic)) - labelSize}
	}
	return f.groups[len(f.groups)-1]
}

// Contents returns the stream, which ends early at a damaged group.
func (f *File) Contents() io.Reader { return &reader{file: f} }

type reader struct {
	file *File
	next int // the group to unpack; the rows after the last count as one
	bytes.Reader
}

func (r *reader) Read(p []byte) (int, error) {
	for f := r.file; r.Len() == 0 && r.next <= len(f.groups); r.next++ {
		rows, err := f.rows, error(nil)
		if r.next < len(f.groups) {
			rows, err = f.readGroup(f.groups[r.next])
		}
		if errors.Is(err, errDamaged) {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
		r.Reset(rows)
	}
	return r.Reader.Read(p)
}

// Truncate cuts the stream to size, which is where a step ended. It must be called
// before the first Append.
func (f *File) Truncate(size int64) error {
	if size < f.last().streamEnd() {
		return f.takeBack(size)
	}
	f.rows = f.rows[:size-f.last().streamEnd()]
	f.stored = min(f.stored, len(f.rows))
	return f.trim()
}

// takeBack cuts the stream to size, and turns the group in which it then ends back into
// pending rows. They are stored before the group goes, so they are always in one file or the other.
func (f *File) takeBack(size int64) error {
	for f.last().start > size {
		f.groups = f.groups[:len(f.groups)-1]
	}
	g := f.last()
	f.groups, f.rows, f.stored, f.tidy = f.groups[:len(f.groups)-1], f.rows[:0], -1, false
	if size > g.start {
		rows, err := f.readGroup(g)
		if err != nil {
			return err
		}
		f.rows = append(f.rows, rows[:size-g.start]...)
		if err := f.storePending(); err != nil {
			return err
		}
		if err := f.Sync(); err != nil {
			return err
		}
	}
	return f.trim()
}

// trim drops whatever follows the last group: a footer, or half a group.
func (f *File) trim() error {
	if f.tidy {
		return nil
	}
	if _, err := f.file.WriteAt([]byte(magic), 0); err != nil {
		return err
	}
	f.tidy = true
	return f.file.Truncate(f.last().fileEnd())
}

// Append adds whole rows to the stream.
func (f *File) Append(rows []byte) error {
	// A short group was written by Finish. A run that had not stopped there would still be filling it.
	if g := f.last(); g.Rows > 0 && int(g.Packed) < f.full {
		if err := f.takeBack(g.streamEnd()); err != nil {
			return err
		}
	}
	if len(f.rows)+len(rows) > max(cap(f.rows), f.full/8) {
		f.rows = slices.Grow(f.rows, 2*(f.full+len(rows))-len(f.rows)) // to grow by degrees would copy it many times
	}
	if f.rows = append(f.rows, rows...); len(f.rows) >= 2*f.full {
		return f.writeGroup()
	}
	return nil
}

// EndStep hands all rows to the operating system.
func (f *File) EndStep() error {
	if len(f.rows) >= f.full {
		return f.writeGroup()
	}
	return f.storePending()
}

func (f *File) storePending() (err error) {
	if len(f.rows) <= max(f.stored, 0) {
		return nil
	}
	if err := f.openPending(); err != nil {
		return err
	}
	if f.stored < 0 {
		if err := f.releasePending(); err != nil {
			return err
		}
		if _, err := f.pending.WriteAt(binary.LittleEndian.AppendUint64(nil, uint64(f.last().streamEnd())), 0); err != nil {
			return err
		}
		f.stored = 0
	}
	_, err = f.pending.WriteAt(f.rows[f.stored:], pendingHeader+int64(f.stored))
	f.stored = len(f.rows)
	return err
}

func (f *File) openPending() (err error) {
	if f.pending == nil {
		f.pending, err = os.OpenFile(f.pendingPath(), os.O_WRONLY|os.O_CREATE, 0o666)
	}
	return err
}

// releasePending comes before the pending rows, which are now in a group, are overwritten or removed.
func (f *File) releasePending() error {
	if !f.durable {
		return nil
	}
	f.durable = false
	return f.file.Sync()
}

// Sync makes the rows of every step that has ended survive a power cut.
func (f *File) Sync() error {
	if len(f.rows) == 0 {
		return f.file.Sync()
	}
	if err := f.openPending(); err != nil {
		return err
	}
	f.durable = true
	return errors.Join(f.file.Sync(), f.pending.Sync())
}

// Finish writes the last group and the footer. It must follow a Truncate.
func (f *File) Finish() error {
	if len(f.rows) > 0 {
		if err := f.writeGroup(); err != nil {
			return err
		}
	}
	if err := f.writeFooter(); err != nil {
		return err
	}
	if err := errors.Join(f.releasePending(), f.Close()); err != nil {
		return err
	}
	if err := os.Remove(f.pendingPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Close closes what f has opened, which leaves the file that [Open] was given to the caller.
func (f *File) Close() (err error) {
	if f.pending != nil {
		err, f.pending = f.pending.Close(), nil
	}
	return err
}
