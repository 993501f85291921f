package record

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/record/internal/parquet"
)

// open opens the table's files at the step count now. It begins a recording, goes on with
// the one that is there, or refuses and leaves that as it was.
func (t *table) open(now uint64) error {
	ending := strings.ToLower(filepath.Ext(t.path))
	if ending != ".csv" && ending != ".parquet" {
		return errors.New("the name must end in .csv or .parquet, which chooses the format")
	}
	t.encoder.packed, t.encoder.emit = ending == ".parquet", t.emit
	t.index, t.last, t.confirmed = 0, entry{}, false

	// A file that cannot be ours is refused before a journal is put beside it.
	_, err := os.Stat(t.path + journalEnding)
	hasJournal := !errors.Is(err, fs.ErrNotExist)
	info, err := os.Stat(t.path)
	switch exists := err == nil && info.Size() > 0; {
	case err == nil && info.IsDir():
		return errors.New("it is a directory")
	case !exists && t.firstUnseen() < now:
		return t.missing(now)
	case exists && !hasJournal:
		if err := t.mayReplace(now, "it exists, and has no "+filepath.Base(t.path)+journalEnding+" beside it"); err != nil {
			return err
		}
	}

	size, err := t.openFiles()
	if err != nil {
		return err
	}
	switch header := t.journal.header; {
	case size == 0 && (header == journalHeader{} || header.Magic == journalMagic):
	case header.Magic != journalMagic:
		err = t.mayReplace(now, "its "+journalEnding+" file is damaged or of another program")
	case header.Version != journalVersion:
		err = t.mayReplace(now, fmt.Sprintf("its %s file has version %d, and this program reads %d", journalEnding, header.Version, journalVersion))
	case header.Layout != t.layout():
		err = t.mayReplace(now, "it has other columns, or was recorded at another interval")
	default:
		return t.resume(now)
	}
	if err != nil {
		return err
	}
	return t.begin()
}

// openFiles returns the size of the recording, as it is once the lock is held.
func (t *table) openFiles() (size int64, err error) {
	if t.file, err = os.OpenFile(t.path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return 0, err
	}
	if t.journal, err = openJournal(t.path + journalEnding); err != nil {
		return 0, err
	}
	info, err := t.file.Stat()
	if err != nil {
		return 0, err
	}
	if !t.encoder.packed {
		t.stream = &csvFile{t.file, info.Size()}
	} else if file, err := parquet.Open(t.file, t.columns); err != nil {
		return 0, err
	} else {
		t.stream = file
	}
	return info.Size(), nil
}

// layout sums what must stay the same throughout a recording.
func (t *table) layout() uint32 {
	text := fmt.Appendln(nil, t.every)
	for _, c := range t.columns {
		text = fmt.Appendf(text, "%q %d %d\n", c.Name, c.Kind, parquet.Width(c))
	}
	return crc32.ChecksumIEEE(text)
}

// mayReplace refuses to begin anew in a file that holds something else, unless that was
// asked for and no earlier step would be missing.
func (t *table) mayReplace(now uint64, why string) error {
	if t.firstUnseen() < now {
		return fmt.Errorf("%w: %s, so the run cannot resume in it at step %d", ErrOtherRun, why, now)
	}
	if !t.overwrite {
		return otherRun("%s", why)
	}
	return nil
}

func (t *table) missing(now uint64) error {
	return fmt.Errorf("%w: the run is at step %d, and those from step %d on are not in the file as they were written; "+
		"put it back, start the run afresh, or to begin a new file here, load the checkpoint before adding the file to the recorder", ErrMissing, now, t.firstUnseen())
}

// begin empties the files, and writes what comes before the first step.
func (t *table) begin() error {
	t.index, t.last, t.next = -1, entry{}, entry{}
	if err := t.journal.truncate(0); err != nil {
		return err
	}
	t.journal.header = journalHeader{Magic: journalMagic, Version: journalVersion, Layout: t.layout()}
	if err := t.journal.writeHeader(); err != nil {
		return err
	}
	if err := t.cut(); err != nil {
		return err
	}
	if !t.encoder.packed {
		if err := t.emit(csvHeader(t.columns)); err != nil {
			return err
		}
	}
	return t.commit(t.next)
}

// resume reads the whole recording, checks it against the journal, and finds the place of now in it.
func (t *table) resume(now uint64) error {
	found, err := t.verify(now)
	if err != nil {
		return err
	}
	trusted := found.written || t.overwrite
	if mark := t.last.mark(t.loaded); t.loaded != 0 && slices.Contains(t.journal.header.Marks[:], mark) {
		trusted, t.savedMark = true, mark
	}
	switch seed := t.recorder.world.Seed(); {
	case t.firstUnseen() < now && !found.written:
		return t.missing(now)
	case found.changed && !trusted:
		return otherRun("it has been changed or replaced since it was recorded")
	case found.sound == 0:
		return t.begin()
	case !trusted && t.index > 0 && t.last.seed != seed:
		return otherRun("it was recorded with the seed %d, and this run has %d", t.last.seed, seed)
	}
	t.resumed, t.journal.entries = t.index > 0, found.sound
	if !trusted && t.index+1 < found.sound {
		return nil
	}
	if err := t.cut(); err != nil {
		return err
	}
	return t.passOver(now)
}

// findings are what verify learns.
type findings struct {
	sound   int64 // the number of entries that the file bears out
	changed bool  // it has other bytes than the next entry says; to end early, as after a power cut, is no change
	written bool  // among those entries is the last that this table wrote
}

// verify compares the file with the journal, and makes t.last the last sound entry of a step before now.
func (t *table) verify(now uint64) (found findings, err error) {
	all := bufio.NewReaderSize(t.stream.Contents(), batchBytes)
	contents := &io.LimitedReader{R: all}
	next, buffer := t.journal.all(), make([]byte, batchBytes)
	var read entry
	for hasRows := false; found.sound < t.journal.entries; found.sound++ {
		e, err := next()
		if err != nil {
			return found, err
		}
		contents.N = e.end - read.end
		n, err := io.CopyBuffer(&read, contents, buffer)
		if err != nil {
			return found, err
		}
		isFirst := found.sound == 0
		if read.end != e.end || read.sum != e.sum || !isFirst && e.steps <= read.steps {
			found.changed = read.end >= e.end || !hasRows
			return found, nil
		}
		read.steps, hasRows = e.steps, hasRows || !isFirst && n > 0
		found.written = found.written || t.written != nil && e == *t.written
		if isFirst || e.steps <= now {
			t.index, t.last = found.sound, e
		}
	}
	if found.sound > 0 && !t.encoder.packed {
		rest, _ := all.Peek(len("18446744073709551615,")) // fewer at the end of the file
		found.changed = !isCutOffStep(string(rest), read.steps)
	}
	return found, nil
}

// isCutOffStep reports whether what follows the last entry of a CSV file can be left by a kill or a power
// cut: nothing, zero bytes, or rows of a step that is not before next. Anything else somebody has added.
func isCutOffStep(rest string, next uint64) bool {
	digits, _, whole := strings.Cut(rest, ",")
	digits, _, _ = strings.Cut(digits, "\x00")
	step, err := strconv.ParseUint(digits, 10, 64)
	return digits == "" && !whole || err == nil && (!whole || step >= next)
}
