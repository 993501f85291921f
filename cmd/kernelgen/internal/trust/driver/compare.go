//go:build linux

package driver

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/kernel"
)

// compareForms runs every form on a trial. The portable code is compared with plain Go, and the others with it.
func (s *subject) compareForms(t *trial) error {
	want, err := s.run(t, portable)
	if want.panic != "" {
		want, err = s.run(t, portableByRow)
	}
	if err == nil && runtime.GOARCH == "amd64" && !s.ShowsNaN { // Elsewhere plain Go fuses, and converts in other ways.
		var plain outcome
		if plain, err = s.run(t, plainLoop); err == nil {
			err = t.compare(want, plain, true)
		}
	}
	if err != nil {
		return fmt.Errorf("the portable code, against plain Go: %w", err)
	}
	if !t.overlap && t.rows >= group {
		if err := s.compareAssembly(t, want); err != nil {
			return fmt.Errorf("the assembly, against the portable code: %w", err)
		}
	}
	got, err := s.run(t, public)
	if err == nil {
		err = t.compare(got, want, false)
	}
	if err != nil {
		return fmt.Errorf("%sRows, against the portable code: %w", s.Name, err)
	}

	hash := fnv.New64a()
	fmt.Fprint(hash, want.selected, want.panic)
	hash.Write(bytes.Join(want.buffers, nil))
	s.report.Trials = append(s.report.Trials, Digest{t.title, hash.Sum64()})
	if want.panic != "" {
		s.report.Panics++
	}
	return nil
}

// compareAssembly calls the assembly itself. It must do every group before the first that has a row that panics, and
// leave the other rows as they were.
func (s *subject) compareAssembly(t *trial, all outcome) error {
	got, err := s.run(t, assembly)
	if err != nil {
		return err
	}
	if got.done > all.done || got.done < Expected(t.rows, all.done) && !s.HasAngles {
		return fmt.Errorf("it did %d rows, of which %d do not panic", got.done, all.done)
	}
	want := outcome{selected: slices.DeleteFunc(slices.Clone(all.selected), func(row int) bool { return row >= got.done })}
	for i, b := range t.buffers {
		end := min(got.done*b.layout.size, len(b.bytes))
		want.buffers = append(want.buffers, slices.Concat(all.buffers[i][:end], b.bytes[end:]))
	}
	if t.rows < 100 { // The one long trial would outweigh the rest.
		s.report.Rows += t.rows
		s.report.RowsInAssembly += got.done
	}
	err = t.compare(got, want, false)
	if t.sample || err != nil {
		s.report.Samples = append(s.report.Samples, s.sampleOf(t, all, got.done))
	}
	return err
}

// Expected returns how many of some rows the assembly must do at least, if it is not to give up the first good ones.
func Expected(rows, good int) int {
	if good == rows {
		return rows - group + 1
	}
	return good - widestGroup + 1
}

func (s *subject) sampleOf(t *trial, o outcome, done int) Sample {
	sample := Sample{Title: t.title, Rows: t.rows, Good: o.done, Done: done}
	add := func(before, after, table []byte) {
		sample.Before, sample.After, sample.Tables = append(sample.Before, before), append(sample.After, after), append(sample.Tables, table)
	}
	for i, p := range s.params {
		before := t.buffers[t.values[i].buffer].bytes
		if p.table == nil {
			add(before, o.buffers[t.values[i].buffer], nil)
			continue
		}
		before = slices.Clone(before)
		leaf{offset: p.header + 8, size: 8}.set(before, uint64(t.tables[i].len))
		leaf{offset: p.header + 16, size: 8}.set(before, uint64(t.tables[i].cap))
		add(before, before, t.buffers[t.tables[i].buffer].bytes)
	}
	if s.selects {
		chosen := make([]byte, t.rows)
		for _, row := range o.selected {
			chosen[row] = 1
		}
		add(make([]byte, t.rows), chosen, nil)
	}
	return sample
}

// compare describes the first difference between two outcomes.
//
// If want is that of plain Go, two are allowed. A NaN may have all bits set where plain Go has any other. And
// plain Go may copy padding, while compiled code must leave it alone.
func (t *trial) compare(got, want outcome, wantIsPlain bool) error {
	if got.panic != want.panic {
		return fmt.Errorf("its panic is [%s], want [%s]; rows done: %d and %d", got.panic, want.panic, got.done, want.done)
	}
	for i, b := range t.buffers {
		if bytes.Equal(got.buffers[i], want.buffers[i]) {
			continue
		}
		for at, x := range got.buffers[i] {
			if x == want.buffers[i][at] {
				continue
			}
			row, l := at/b.layout.size, b.layout.leafAt(at%b.layout.size)
			have, expected := got.buffers[i][row*b.layout.size:], want.buffers[i][row*b.layout.size:]
			if wantIsPlain && (l.ignored && x == b.bytes[at] || l.isFloat() && math.IsNaN(l.float(expected)) && l.bits(have) == math.MaxUint64>>(64-8*l.size)) {
				continue
			}
			return fmt.Errorf("%s[%d]%s is %s, want %s\n%s", b.name, row, l.path, l.show(have), l.show(expected), t.inputs(row))
		}
	}
	if !slices.Equal(got.selected, want.selected) {
		return fmt.Errorf("it selects rows %v, want %v", got.selected, want.selected)
	}
	return nil
}

// inputs shows the first few numbers that went into a row.
func (t *trial) inputs(row int) string {
	var text strings.Builder
	for i, v := range t.values {
		b := t.buffers[v.buffer]
		value := b.bytes[v.offset+min(row, v.len-1)*b.layout.size:]
		fmt.Fprintf(&text, "\tparameter %d was", i)
		for _, l := range b.layout.leaves[:min(12, len(b.layout.leaves))] {
			if !l.ignored && !l.hasPointer() {
				fmt.Fprintf(&text, " %s %s", l.path, l.show(value))
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

// checkAssemblyIsCalled sees that the public function goes to the assembly, which its results cannot show. It passes
// rows that fault when touched, and looks at what was running.
func (s *subject) checkAssemblyIsCalled() error {
	t := s.newTrial(4*group, atStart)
	faultOf := func(f form) (where string) {
		_, _ = s.run(t, func(c *call) { // Nothing is compared.
			for i, p := range s.params {
				if p.isRow {
					c.pointers[i] = pointerTo(s.space.region(i).forbidden)
				}
			}
			where = c.try(f)
		})
		return where
	}
	if where := faultOf(public); faultOf(assembly) != "" && !strings.Contains(strings.ToLower(where), strings.ToLower(s.Name)+kernel.Path()) {
		return fmt.Errorf("%sRows does not call the assembly for %s; the first to touch a row is [%s]", s.Name, kernel.Path(), where)
	}
	return nil
}
