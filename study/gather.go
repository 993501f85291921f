package study

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

// gatherIfLast gathers if every run has finished. It does not if one has failed: another
// shard may be trying that run again, and its tables must not be replaced by older ones.
func (c *command) gatherIfLast() error {
	ledger, err := c.manifest.ReadStates(c.out)
	if err != nil {
		return err
	}
	if left := c.manifest.Runs() - ledger.Count(folder.Finished); left > 0 {
		c.say("shard %v is done, and the others have %s left", c.shard, count(left, "run"))
		return nil
	}
	return c.gatherAll()
}

// gatherAll writes the tables. They are made from the logs alone, never from what this process
// remembers, so they are the same whichever process did a run.
func (c *command) gatherAll() error {
	m := c.manifest
	if now, err := folder.Load(c.out); err != nil {
		return err
	} else if now == nil || now.Differs(m) != "" || !now.SameRuns(m) {
		return fmt.Errorf("another command has changed the study in %s meanwhile: -resume goes on with it as it is now", c.out)
	}
	ledger, err := m.ReadAll(c.out)
	if err != nil {
		return err
	}
	c.warnAbout(ledger)
	failed := ledger.Count(folder.Failed)
	if missing := m.Runs() - failed - ledger.Count(folder.Finished); missing > 0 {
		if err := c.writeResults(folder.PartialFile, ledger); err != nil {
			return err
		}
		return fmt.Errorf("the study lacks %d of its %s, which -resume does. The others are in %s",
			missing, count(m.Runs(), "run"), filepath.Join(c.out, folder.PartialFile))
	}

	if err := c.writeResults(folder.ResultsFile, ledger); err != nil {
		return err
	}
	if err := c.writeSummary(ledger); err != nil {
		return err
	}
	if err := c.remove(folder.PartialFile); err != nil {
		return err
	}
	fmt.Fprintf(c.stdout, "wrote %s and %s\n", filepath.Join(c.out, folder.ResultsFile), filepath.Join(c.out, folder.SummaryFile))
	if c.model.report != nil {
		if err := c.model.report(c.out, m, ledger); err != nil {
			return fmt.Errorf("the tables are written, but the report failed: %w", err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed. Running the study again tries only those", failed, count(m.Runs(), "run"))
	}
	return nil
}

func (c *command) warnAbout(ledger *folder.Ledger) {
	for run, state := range ledger.States {
		if state == folder.Failed {
			c.reportFailure(run, folder.Unpack(ledger.Values[run])[0], "")
		}
	}
	if len(ledger.Builds) > 1 {
		c.say("the results come from several builds of the program: %s", strings.Join(slices.Sorted(maps.Keys(ledger.Builds)), ", "))
	}
	if len(ledger.Disputed) > 0 {
		c.say("the run %s was done twice, with different results: the model depends on more than its parameters and its seed", c.describe(ledger.Disputed[0]))
	}
}

func namesOf(columns []tabular.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

func (m *model) resultsHeader() []string {
	return slices.Concat(namesOf(m.space.Columns), []string{"replicate", "seed"}, namesOf(m.results), []string{"error"})
}

// writeResults writes a row for each run that has ended.
func (c *command) writeResults(name string, ledger *folder.Ledger) error {
	return c.writeTable(name, c.model.resultsHeader(), c.manifest.Runs(), func(row []byte, run int) []byte {
		if ledger.States[run] < folder.Failed {
			return nil
		}
		point, replicate := c.manifest.Locate(run)
		row = appendCells(row, c.model.space.Columns, point)
		row = fmt.Appendf(row, "%d,%d,", replicate, c.manifest.SeedOf(run))
		values := folder.Unpack(ledger.Values[run])
		if ledger.States[run] == folder.Failed {
			row = append(row, strings.Repeat(",", len(c.model.results))...)
			return append(tabular.AppendText(row, values[0]), ',')
		}
		// Readers guess from the first rows whether a file has quotes, and the first message may come late.
		return append(appendCells(row, c.model.results, values), `"",`...)
	})
}

// writeTable replaces a CSV file. appendRow puts a comma after every cell, or returns nil to leave a row out.
func (c *command) writeTable(name string, header []string, rows int, appendRow func(row []byte, i int) []byte) error {
	return atomicfile.Write(filepath.Join(c.out, name), func(w io.Writer) (err error) {
		var buffer []byte
		write := func(row []byte) {
			if row != nil {
				row[len(row)-1] = '\n'
				_, err = w.Write(row)
				buffer = row[:0]
			}
		}
		for _, name := range header {
			buffer = append(tabular.AppendName(buffer, name), ',')
		}
		write(buffer)
		for i := 0; i < rows && err == nil; i++ {
			write(appendRow(buffer, i))
		}
		return err
	})
}

// appendCells appends stored values as CSV cells, each with a comma after it.
func appendCells(row []byte, columns []tabular.Column, values []string) []byte {
	for i, value := range values {
		switch c := &columns[i]; c.Kind {
		case tabular.Float:
			row = tabular.AppendFloat(row, numberOf(c, value), c.Type.Bits())
		case tabular.String, tabular.Marshaled:
			row = tabular.AppendText(row, value)
		default:
			row = append(row, value...)
		}
		row = append(row, ',')
	}
	return row
}

// numberOf returns a stored number, or 1 for true and 0 for false. The record's checksum vouches for the text.
func numberOf(c *tabular.Column, value string) float64 {
	bits := 64
	if c.Kind == tabular.Float {
		bits = c.Type.Bits()
	}
	if value == "true" {
		return 1
	}
	f, _ := strconv.ParseFloat(value, bits)
	return f
}
