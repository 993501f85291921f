package record

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"time"
)

// A journal is the file beside a recording that says where each step's rows end. All its
// numbers are little-endian:
//
//	header   "colsteps" │ version, 4 │ layout, 4 │ two marks, 8 each
//	entries  steps, 8 │ end, 8 │ seed, 8 │ sum, 4
//
// An entry is written after its rows and removed before them. So whenever the process is
// killed, the recording has the rows of every entry, and whatever follows those can go.
type journal struct {
	file    *os.File
	header  journalHeader
	entries int64
	scratch [entrySize]byte
}

type journalHeader struct {
	Magic   [8]byte
	Version uint32
	Layout  uint32    // a sum of the columns and of how often they are recorded
	Marks   [2]uint64 // of the latest checkpoints: see [entry.mark]
}

const (
	journalEnding  = ".steps"
	journalVersion = 1
	headerSize     = 32
	entrySize      = 28
)

var journalMagic = [8]byte([]byte("colsteps"))

// An entry describes the recording as it was after a step. The first is of the recording
// before any step, when a CSV file has only its header.
type entry struct {
	steps uint64 // the step count after that step
	end   int64  // the size of the stream
	seed  uint64 // the world's
	sum   uint32 // the CRC-32 of the stream
}

// Write counts rows as added to the stream.
func (e *entry) Write(rows []byte) (int, error) {
	e.end, e.sum = e.end+int64(len(rows)), crc32.Update(e.sum, crc32.IEEETable, rows)
	return len(rows), nil
}

// mark ties the hash of a checkpoint's world to the rows that had been recorded by then.
// A run that resumes from that checkpoint and finds its mark knows that the file is its own.
func (e entry) mark(hash uint64) uint64 { return hash ^ uint64(e.sum)<<32 ^ uint64(e.end) }

// lockPatience is how long a lock is waited for. A process that was killed keeps its locks
// until the system has cleared it away, and by then its successor may have started.
var lockPatience = 5 * time.Second

// openJournal opens or creates a journal, and locks it. The header is zero if it is new.
func openJournal(path string) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	j := &journal{file: file}
	for deadline := time.Now().Add(lockPatience); !lock(file); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return nil, errors.Join(fmt.Errorf("%w: another run or recorder is writing it", ErrOtherRun), file.Close())
		}
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && size > 0 {
		j.entries = max(size-headerSize, 0) / entrySize
		header := make([]byte, headerSize)
		if _, err = file.ReadAt(header[:min(size, headerSize)], 0); err == nil {
			_, err = binary.Decode(header, binary.LittleEndian, &j.header)
		}
	}
	if err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j, nil
}

func (j *journal) close() error {
	unlock(j.file)
	return j.file.Close()
}

func (j *journal) writeHeader() error {
	return binary.Write(io.NewOffsetWriter(j.file, 0), binary.LittleEndian, &j.header)
}

func (j *journal) append(e entry) error {
	le, b := binary.LittleEndian, j.scratch[:0]
	b = le.AppendUint32(le.AppendUint64(le.AppendUint64(le.AppendUint64(b, e.steps), uint64(e.end)), e.seed), e.sum)
	_, err := j.file.WriteAt(b, headerSize+j.entries*entrySize)
	j.entries++
	return err
}

func (j *journal) at(i int64) (entry, error) {
	_, err := j.file.ReadAt(j.scratch[:], headerSize+i*entrySize)
	return j.decode(), err
}

// all returns a function that gives one entry after another.
func (j *journal) all() (next func() (entry, error)) {
	r := bufio.NewReader(io.NewSectionReader(j.file, headerSize, j.entries*entrySize))
	return func() (entry, error) {
		_, err := io.ReadFull(r, j.scratch[:])
		return j.decode(), err
	}
}

func (j *journal) decode() entry {
	le, b := binary.LittleEndian, j.scratch[:]
	return entry{le.Uint64(b), int64(le.Uint64(b[8:])), le.Uint64(b[16:]), le.Uint32(b[24:])}
}

func (j *journal) truncate(entries int64) error {
	j.entries = entries
	return j.file.Truncate(headerSize + entries*entrySize)
}
