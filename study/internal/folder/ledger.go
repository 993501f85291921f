package folder

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Ledger is what all the logs of a folder say about the runs of a design.
type Ledger struct {
	States []State  // by run
	CutOff []uint8  // by run: how often it was begun and did not end. It means nothing once the run has finished
	Values []string // by run, packed: the results, or the message of a failure. Only from ReadAll

	ByOthers bool            // whether a build other than this one has finished any run, in the design or out of it
	Builds   map[string]bool // those that finished the design's runs, by ID
	Shards   int             // the most shards that the study has been divided into
	Damaged  []string        // the logs that have a bad record, other than a torn last one
	Disputed []int           // runs that finished twice, with different results. Only from ReadAll

	manifest *Manifest
	points   map[string]int // by packed values
}

// ReadStates reads the logs in dir, and keeps two bytes for each run.
func (m *Manifest) ReadStates(dir string) (*Ledger, error) { return m.read(dir, nil) }

// ReadAll reads the logs in dir, and keeps the results too.
func (m *Manifest) ReadAll(dir string) (*Ledger, error) { return m.read(dir, make([]string, m.Runs())) }

// Count returns the number of runs in a state.
func (l *Ledger) Count(state State) (n int) {
	for _, s := range l.States {
		if s == state {
			n++
		}
	}
	return n
}

// logName has the study, the build and the number of shards.
var logName = regexp.MustCompile(`^([0-9a-f]{12})-([0-9a-f]{12})-\d+of(\d+)-.*\.log$`)

func (m *Manifest) read(dir string, values []string) (*Ledger, error) {
	l := &Ledger{States: make([]State, m.Runs()), CutOff: make([]uint8, m.Runs()), Values: values, Builds: map[string]bool{}, manifest: m, points: m.pointNumbers()}
	dir = filepath.Join(dir, logsFolder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	order := func(log fs.DirEntry) string { return log.Name()[strings.LastIndexByte(log.Name(), '-')+1:] }
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(order(a), order(b)) })
	id := m.id()
	for _, entry := range entries {
		path, name := filepath.Join(dir, entry.Name()), logName.FindStringSubmatch(entry.Name())
		if name == nil {
			continue
		}
		if name[1] != id {
			return nil, fmt.Errorf("%s is the log of a different study: move it out of the folder", path)
		}
		shards, _ := strconv.Atoi(name[3])
		l.Shards = max(l.Shards, shards)
		if err := l.readLog(path, name[2]); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *Ledger) readLog(path, build string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for r := bufio.NewReaderSize(file, 64<<10); ; {
		line, err := r.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil // a line without an end was torn by a kill, or is being written now
		} else if err != nil {
			return err
		}
		if !l.enter(strings.TrimRight(line, "\r\n"), build) && !slices.Contains(l.Damaged, path) {
			l.Damaged = append(l.Damaged, path)
		}
	}
}

// enter takes in one line of a log, and reports whether it was sound.
func (l *Ledger) enter(line, build string) bool {
	m := l.manifest
	sum, record, _ := strings.Cut(line, "\t")
	head, rest := cutFields("\t"+record, 2)
	point, values := cutFields(rest, len(m.Parameters))
	word, number, _ := strings.Cut(head[1:], "\t")
	state := State(max(0, slices.Index(stateWords, word)))
	replicate, err := strconv.Atoi(number)
	wanted := [...]int{Failed: 1, Finished: len(m.Results)}[state]
	if sum != checksum(record) || state == Untried || err != nil || replicate < 1 || strings.Count(values, "\t") != wanted {
		return false
	}

	l.ByOthers = l.ByOthers || state == Finished && build != ThisBuild().ID
	index, ok := l.points[point]
	if !ok || replicate > m.Replicates {
		return true // it belongs to an earlier or a later design
	}
	run := index*m.Replicates + replicate - 1
	if cutOff := &l.CutOff[run]; state == Begun && *cutOff < math.MaxUint8 {
		*cutOff++
	} else if state == Failed && *cutOff > 0 {
		*cutOff--
	}
	// Among equals the first counts, but of failures it is the last that says what is wrong now.
	switch {
	case state > l.States[run], state == Failed && l.States[run] == Failed:
		l.States[run] = state
		if l.Values != nil {
			l.Values[run] = strings.Clone(values) // the rest of the line can go
		}
		if state == Finished {
			l.Builds[build] = true
		}
	case state == Finished && l.Values != nil && l.Values[run] != values:
		l.Disputed = append(l.Disputed, run)
	}
	return true
}

// cutFields divides packed values after the first n.
func cutFields(packed string, n int) (first, rest string) {
	for i := range len(packed) {
		if packed[i] == '\t' {
			if n--; n < 0 {
				return packed[:i], packed[i:]
			}
		}
	}
	return packed, ""
}
