package record

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A stream is a file of either format, seen as the bytes of its encoded rows.
type stream interface {
	Contents() io.Reader
	Append(rows []byte) error
	EndStep() error // hands the rows to the operating system, where they outlast the process
	Truncate(size int64) error
	Sync() error
	Finish() error // makes the file readable by others
	Close() error
}

// A table is one recording. It follows the step count: in each step it first moves to the
// journal's last entry before that step, and then records.
//
// What it does with later entries depends on whether it owns the file. If it does, they are of
// steps that were rolled back, and are dropped. But a file that it finds on disk may be the
// result of another run. So until it owns that, it changes nothing, and only compares each
// step's rows with the next entry. The same run gives the same rows, and a table that has
// come to the last entry in that way owns the file.
type table struct {
	recorder  *Recorder
	path      string
	every     uint64
	terms     []ecs.Term
	overwrite bool
	system    *scheduler.System
	added     uint64 // the step count when it was added

	columns []tabular.Column
	encoder encoder
	encode  func() error // passes a step's rows to the encoder

	file    *os.File // nil while the table is closed, as are the next two
	journal *journal
	stream  stream

	index int64 // of last in the journal
	last  entry
	next  entry // of the step that is being recorded

	owned     bool
	resumed   bool // it was opened after some of its steps
	confirmed bool // rows that it has compared were the same
	settled   bool // it was finished or refused, and no step has come since

	previous, highest uint64 // of the step counts that it has met

	// What shows that a file is this run's when it is opened.
	written   *entry // nil until the table has owned the file; then its last entry there
	loaded    uint64 // the hash of the world that the recorder last loaded, or 0
	savedMark uint64 // that of the checkpoint that is on disk, or 0
}

// guard calls do with the step count. If that fails or panics it closes the files, so that
// the next attempt begins with what is on disk, as it would after a kill.
func (t *table) guard(do func(now uint64) error) (err error) {
	succeeded := false
	defer func() {
		if !succeeded {
			t.settled = !t.owned && (errors.Is(err, ErrOtherRun) || errors.Is(err, ErrMissing))
			_ = t.release() // the first error says more
		}
	}()
	if err := do(t.system.Steps()); err != nil {
		return fmt.Errorf("record %s: %w", t.path, err)
	}
	succeeded = true
	return nil
}

func (t *table) release() (err error) {
	if t.stream != nil {
		err = t.stream.Close()
	}
	if t.file != nil {
		err = errors.Join(err, t.file.Close())
	}
	if t.journal != nil {
		err = errors.Join(err, t.journal.close())
	}
	if t.journal != nil && t.owned {
		t.written = new(t.last)
	}
	t.file, t.journal, t.stream, t.owned = nil, nil, nil, false
	return err
}

// step is the job of the table's system.
func (t *table) step(now uint64) error {
	if err := t.moveTo(now); err != nil || now%t.every != 0 {
		return err
	}
	t.next = entry{now + 1, t.last.end, t.recorder.world.Seed(), t.last.sum}
	t.encoder.begin(now)
	if err := t.encode(); err != nil {
		return err
	}
	if err := t.encoder.flush(); err != nil {
		return err
	}
	if !t.owned {
		return t.compare()
	}
	if err := t.stream.EndStep(); err != nil {
		return err
	}
	return t.commit(t.next)
}

// emit takes rows from the encoder.
func (t *table) emit(rows []byte) error {
	_, _ = t.next.Write(rows) // it only counts
	if !t.owned {
		return nil
	}
	return t.stream.Append(rows)
}

func (t *table) commit(e entry) error {
	if err := t.journal.append(e); err != nil {
		return err
	}
	t.index, t.last = t.index+1, e
	return nil
}

// compare checks the step that was just encoded against the file.
func (t *table) compare() error {
	found, err := t.journal.at(t.index + 1)
	if err != nil {
		return err
	}
	if found != t.next {
		return otherRun("its rows for step %d differ from this run's", t.next.steps-1)
	}
	t.confirmed = t.confirmed || found.end > t.last.end
	if t.index, t.last = t.index+1, found; t.index+1 == t.journal.entries {
		return t.cut()
	}
	return nil
}

// cut takes ownership of the file, and drops all that follows t.last.
func (t *table) cut() error {
	t.owned = true
	return t.truncate()
}

func (t *table) truncate() error {
	if err := t.journal.truncate(t.index + 1); err != nil {
		return err
	}
	return t.stream.Truncate(t.last.end)
}

// moveTo opens the table if need be, and makes t.last the last entry of a step before now.
func (t *table) moveTo(now uint64) (err error) {
	t.settled = false
	if t.file == nil {
		err = t.open(now)
	} else if !t.owned || t.last.steps > now || t.firstUnseen() < now {
		err = t.jump(now)
	}
	if err == nil {
		t.previous, t.highest = now, max(t.highest, now)
	}
	return err
}

// jump is moveTo for an open table whose step count may have gone back, or skipped ahead.
func (t *table) jump(now uint64) (err error) {
	for t.index > 0 && t.last.steps > now {
		t.index--
		if t.last, err = t.journal.at(t.index); err != nil {
			return err
		}
	}
	for t.index+1 < t.journal.entries {
		later, err := t.journal.at(t.index + 1)
		if err != nil {
			return err
		} else if later.steps > now {
			break
		}
		t.index, t.last = t.index+1, later
	}
	if isLast := t.index+1 == t.journal.entries; t.owned != isLast {
		// Either rows were rolled back, or the last of those that were found has been passed.
		if err := t.cut(); err != nil {
			return err
		}
	}
	return t.passOver(now)
}

// passOver deals with steps before now that were due, and that the table has not seen. If
// the world has been as far before, a rollback has dropped their rows. Otherwise its system
// was paused, and an entry without rows says that the gap is meant.
func (t *table) passOver(now uint64) error {
	due := t.firstUnseen()
	switch {
	case due >= now || !t.owned:
		return nil
	case now > t.previous+1 && now <= t.highest+1:
		return fmt.Errorf("%w: the world has gone forward to step %d, and the rows from step %d on were dropped when it went back", ErrMissing, now, due)
	}
	return t.commit(entry{now, t.last.end, t.recorder.world.Seed(), t.last.sum})
}

// firstUnseen returns the first step after t.last that is due.
func (t *table) firstUnseen() uint64 {
	from := t.last.steps
	if t.index == 0 {
		from = t.added
	}
	return (from + t.every - 1) / t.every * t.every
}

// finish is [Recorder.Close] for one table.
func (t *table) finish(now uint64, willResume bool) error {
	if t.file == nil && (t.settled || t.written == nil && now == 0) {
		return nil // a program that ends before its first step has no claim to the file
	}
	problem := t.moveTo(now)
	if problem != nil && (!t.owned || !errors.Is(problem, ErrMissing)) {
		return problem
	}
	if t.owned = t.owned || t.resumed && t.confirmed; !t.owned {
		// The rows that were not reached stay, and the file is made readable with them.
		var err error
		if t.last, err = t.journal.at(t.journal.entries - 1); err != nil {
			return err
		}
		if t.index = t.journal.entries - 1; !willResume {
			problem = otherRun("it goes on to step %d, and this run ends before step %d", t.last.steps-1, now)
		}
	}
	err := t.truncate()
	if err == nil {
		err = t.stream.Finish()
	}
	t.settled = err == nil
	return errors.Join(problem, err, t.release())
}

func otherRun(format string, args ...any) error {
	return fmt.Errorf("%w: %s; move or delete it, or pass record.Overwrite()", ErrOtherRun, fmt.Sprintf(format, args...))
}
