// Package folder is the stored form of a study, which docs/study-format.md specifies: study.json
// says what the study is, and the logs in runs/ hold what has been done.
//
// Nothing here takes a lock. Each process appends to a log that it alone has made, and every
// other file is replaced whole, by a rename.
package folder

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
)

// What a folder holds.
const (
	manifestFile = "study.json"
	logsFolder   = "runs"
	ResultsFile  = "results.csv"
	SummaryFile  = "summary.csv"
	PartialFile  = "partial.csv"
	SlurmFolder  = "slurm"
)

const (
	formatName    = "colonnade study"
	formatVersion = 1
)

// MaxRuns is the most runs that a study may have.
const MaxRuns = 10_000_000

// A Column is a parameter or a result.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"` // bool, int, uint, float32, float64 or text
}

// A Manifest says what a study is. Its runs are numbered from 0: first the replicates of
// the first point, and so on.
type Manifest struct {
	Format     string     `json:"format"`
	Version    int        `json:"version"`
	Seed       uint64     `json:"seed,string"`
	Replicates int        `json:"replicates"`
	Parameters []Column   `json:"parameters"`
	Results    []Column   `json:"results"`
	Builds     []Build    `json:"builds"`
	Points     [][]string `json:"points,omitempty"`
}

// Runs returns the number of runs.
func (m *Manifest) Runs() int { return len(m.Points) * m.Replicates }

// Locate returns a run's point, and its replicate, which counts from 1.
func (m *Manifest) Locate(run int) (point []string, replicate int) {
	return m.Points[run/m.Replicates], run%m.Replicates + 1
}

// SeedOf returns the seed of a run. It has 48 bits, because spreadsheets keep only 15 digits.
func (m *Manifest) SeedOf(run int) uint64 {
	point, replicate := m.Locate(run)
	lines := make([]string, len(point))
	for i, value := range point {
		lines[i] = strings.ToLower(m.Parameters[i].Name) + "\t" + escape(value) + "\n"
	}
	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\n%d\n%s", m.Seed, replicate, strings.Join(lines, "")))
	return binary.BigEndian.Uint64(sum[:]) >> 16
}

// id sums what cannot change in the life of a folder. The names of its logs begin with it.
func (m *Manifest) id() string {
	text := fmt.Appendf(nil, "%d\n", m.Seed)
	for _, columns := range [][]Column{m.Parameters, m.Results} {
		for _, c := range columns {
			text = fmt.Appendf(text, "%s\t%s\n", c.Name, c.Type)
		}
		text = append(text, '\n')
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// CheckSize refuses a study with too many runs.
func (m *Manifest) CheckSize() error {
	if runs := int64(len(m.Points)) * int64(m.Replicates); runs > MaxRuns {
		return fmt.Errorf("%d points with %d replicates make %d runs, past the limit of %d: divide them into several studies",
			len(m.Points), m.Replicates, runs, MaxRuns)
	}
	return nil
}

// Differs says why the stored study m and another cannot share a folder, or returns "".
func (m *Manifest) Differs(other *Manifest) string {
	switch {
	case !slices.Equal(m.Parameters, other.Parameters):
		return fmt.Sprintf("its parameters are %v, not %v", m.Parameters, other.Parameters)
	case !slices.Equal(m.Results, other.Results):
		return fmt.Sprintf("its results are %v, not %v", m.Results, other.Results)
	case m.Seed != other.Seed:
		return fmt.Sprintf("its seed is %d, not %d", m.Seed, other.Seed)
	}
	return ""
}

// SameRuns reports whether two designs of one study have the same runs in the same order.
func (m *Manifest) SameRuns(other *Manifest) bool {
	return m.Replicates == other.Replicates && slices.EqualFunc(m.Points, other.Points, slices.Equal)
}

// Lacks returns the first point of other that m does not have, and whether there is one.
func (m *Manifest) Lacks(other *Manifest) ([]string, bool) {
	own := m.pointNumbers()
	for _, point := range other.Points {
		if _, ok := own[Pack(point)]; !ok {
			return point, true
		}
	}
	return nil, false
}

func (m *Manifest) pointNumbers() map[string]int {
	numbers := make(map[string]int, len(m.Points))
	for i, point := range m.Points {
		numbers[Pack(point)] = i
	}
	return numbers
}

// Load returns the study in dir, or nil if a new one may be made there.
func Load(dir string) (*Manifest, error) {
	// Another process may be making the study now. It writes study.json first, so whatever
	// is seen before that file is found missing is not its work.
	taken := ""
	for _, name := range []string{logsFolder, ResultsFile, SummaryFile, PartialFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			taken = name
		}
	}
	path := filepath.Join(dir, manifestFile)
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && taken != "":
		return nil, fmt.Errorf("%s has a %s but no %s, so it is not the folder of a study: choose another -out", dir, taken, manifestFile)
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	m, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func decode(data []byte) (*Manifest, error) {
	// A later version may give the other fields other types, and Unmarshal goes on past those.
	var m Manifest
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m)
	switch {
	case m.Format == formatName && m.Version > formatVersion:
		return nil, fmt.Errorf("it has format version %d, and this program reads up to %d: build it with a later release of Colonnade", m.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("it is damaged, or not the file of a study: %w", err)
	case m.Format != formatName || m.Version < 1:
		return nil, errors.New("it is not the file of a study: choose another -out")
	case m.Replicates < 1 || m.Replicates > MaxRuns || len(m.Points) == 0 || len(m.pointNumbers()) != len(m.Points),
		slices.ContainsFunc(m.Points, func(point []string) bool { return len(point) != len(m.Parameters) }):
		return nil, errors.New("it is damaged: it needs replicates, and distinct points with a value for each parameter")
	}
	return &m, m.CheckSize()
}

// Save makes dir if need be, and stores m in it.
func (m *Manifest) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	head := *m
	head.Format, head.Version, head.Points = formatName, formatVersion, nil
	return atomicfile.Write(filepath.Join(dir, manifestFile), func(w io.Writer) error {
		// The points come last, one to a line. Neither call of Marshal can fail on these types.
		text, _ := json.MarshalIndent(head, "", "  ")
		text = append(bytes.TrimSuffix(text, []byte("\n}")), ",\n  \"points\": ["...)
		for i, point := range m.Points {
			if i > 0 {
				text = append(text, ',')
			}
			values, _ := json.Marshal(append([]string{}, point...))
			text = append(append(text, "\n    "...), values...)
		}
		_, err := w.Write(append(text, "\n  ]\n}\n"...))
		return err
	})
}
