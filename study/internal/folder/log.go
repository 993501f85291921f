package folder

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A State is how far a run has come. Of the records of one run, the furthest counts.
type State uint8

// The states, in order.
const (
	Untried State = iota
	Begun
	Failed
	Finished
)

var stateWords = []string{Begun: "begun", Failed: "failed", Finished: "finished"}

var (
	escape   = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`).Replace
	unescape = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r").Replace
)

// Pack returns values as a log has them: on one line, each after a tab.
func Pack(values []string) string {
	var packed strings.Builder
	for _, value := range values {
		packed.WriteByte('\t')
		packed.WriteString(escape(value))
	}
	return packed.String()
}

// Unpack is the inverse of [Pack].
func Unpack(packed string) []string {
	values := strings.Split(packed, "\t")[1:]
	for i, value := range values {
		if strings.Contains(value, `\`) {
			values[i] = unescape(value)
		}
	}
	return values
}

func checksum(record string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(record))) }

// A Log is the file to which one process adds its runs. No process ever adds to the log of
// another, so a record that a kill has torn stays last in its file, and spoils no other.
// A Log is for one goroutine at a time, but for Sync.
type Log struct {
	manifest *Manifest
	file     *os.File
}

// NewLog makes a log in dir, for one shard of so many. Its name has the number of files that
// were there before, which puts the attempts at a run in order without trusting any clock.
func (m *Manifest) NewLog(dir string, shard, shards int) (*Log, error) {
	dir = filepath.Join(dir, logsFolder)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	earlier, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%s-%s-%dof%d-%08x%016x.log", m.id(), ThisBuild().ID, shard, shards, len(earlier), rand.Uint64())
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &Log{m, file}, nil
}

// Add records the state of a run: with its results if it has finished, or with the message
// if it has failed. Nothing is buffered, so the record outlasts the process.
func (l *Log) Add(run int, state State, values ...string) error {
	point, replicate := l.manifest.Locate(run)
	record := fmt.Sprintf("%s\t%d%s%s", stateWords[state], replicate, Pack(point), Pack(values))
	_, err := l.file.WriteString(checksum(record) + "\t" + record + "\n")
	return err
}

// Sync makes the records so far outlast the machine too.
func (l *Log) Sync() error { return l.file.Sync() }

// Close syncs the log and closes it.
func (l *Log) Close() error { return errors.Join(l.Sync(), l.file.Close()) }
