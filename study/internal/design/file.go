package design

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
	"github.com/colonnade-ecs/colonnade/internal/textfile"
)

// A row is the cells of one point, as they were written.
type row struct {
	line  int
	cells []string
}

// Read returns the design in a CSV file, which has a column for each parameter that it
// sets and a row for each point. An error names the line.
func (s *Space) Read(file io.Reader) (*Design, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	lines := strings.SplitAfterN(text, "\n", maxTitleLines+1)
	h, err := s.findHeader(lines[:min(len(lines), maxTitleLines)])
	if err != nil {
		return nil, err
	}
	rows, err := s.readRows(h, strings.Join(lines[h.line:], ""))
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("line %d: no point follows the header", h.line)
	}
	dropRowNumbers(h, rows)

	style := s.styleOf(h, rows)
	d := &Design{space: s, inFile: h.parameters}
	lineOf := map[string]int{}
	for _, r := range rows {
		point, err := s.readPoint(h, r.cells, style)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		key := strings.Join(point, "\x00")
		if first, ok := lineOf[key]; ok {
			return nil, fmt.Errorf("line %d: the same point as on line %d, which would have the same seeds: to repeat a point, use -replicates", r.line, first)
		}
		lineOf[key] = r.line
		d.Points, d.Lines = append(d.Points, point), append(d.Lines, r.line)
	}
	return d, nil
}

func readText(file io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > MaxFileSize:
		return "", fmt.Errorf("the file is past the limit of %d MiB", MaxFileSize>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return "", errors.New("this is a workbook or an archive: save the sheet as CSV")
	}
	data, err = textfile.Decode(data)
	return string(data), err
}

// tightenQuotes drops the spaces that follow a closing quote, which encoding/csv refuses.
func tightenQuotes(text string, separator rune) string {
	parts := strings.Split(text, `"`)
	for i := 2; i < len(parts); i += 2 { // the even parts lie outside quotes
		rest := strings.TrimLeft(parts[i], " \u00a0")
		if rest == "" && i == len(parts)-1 || rest != "" && (rest[0] == '\n' || rune(rest[0]) == separator) {
			parts[i] = rest
		}
	}
	return strings.Join(parts, `"`)
}

// readRows returns the rows below the header, but for empty ones, comments and copies of the header.
func (s *Space) readRows(h header, body string) ([]row, error) {
	r := newReader(tightenQuotes(body, h.separator), h.separator)
	// A comment needs its space, or a spreadsheet's #DIV/0! would pass for one.
	mayComment := h.parameters[0] < 0 || isNumber(&s.Columns[h.parameters[0]])
	var rows []row
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: a quote is misplaced or not closed: put a whole value in double quotes, and double any within it", h.line+bad.StartLine)
		}
		empty := strings.Join(trimmed(cells), "") == "" || h.separator == noSeparator && strings.Trim(cells[0], ",;") == ""
		if empty || slices.Equal(cells, h.names) || mayComment && strings.HasPrefix(cells[0], "# ") {
			continue
		}
		line, _ := r.FieldPos(0)
		if err := s.checkSize(int64(len(rows) + 1)); err != nil {
			return nil, fmt.Errorf("line %d: %w", h.line+line, err)
		}
		rows = append(rows, row{h.line + line, cells})
	}
}

// dropRowNumbers empties a first column that has no name and counts the rows, as R and
// pandas write it.
func dropRowNumbers(h header, rows []row) {
	start := 0
	if rows[0].cells[0] == "1" {
		start = 1
	}
	for i, r := range rows {
		if h.parameters[0] >= 0 || r.cells[0] != fmt.Sprint(start+i) {
			return
		}
	}
	for _, r := range rows {
		r.cells[0] = ""
	}
}

func (s *Space) styleOf(h header, rows []row) style {
	found := style{usual: "."}
	if h.separator == ';' {
		found.usual = ","
	}
	for _, r := range rows {
		for i, cell := range r.cells[:min(len(r.cells), len(h.parameters))] {
			if p := h.parameters[i]; p >= 0 && isNumber(&s.Columns[p]) {
				found.learn(cell)
			}
		}
	}
	return found
}

func (s *Space) readPoint(h header, cells []string, style style) ([]string, error) {
	for i, cell := range cells {
		if cell != "" && (i >= len(h.parameters) || h.parameters[i] < 0) {
			hint := ""
			if h.separator == ',' {
				hint = ": if a value has a comma in it, put it in double quotes"
			}
			return nil, fmt.Errorf("%.80q is in column %d, which has no name in the header%s", cell, i+1, hint)
		}
	}
	point := slices.Clone(s.Defaults)
	for i, p := range h.parameters {
		if p < 0 {
			continue
		}
		if i >= len(cells) {
			return nil, fmt.Errorf("the row ends before the column %s", s.Columns[p].Name)
		}
		var err error
		if point[p], err = s.parse(p, unguarded(cells[i]), style); err != nil {
			return nil, fmt.Errorf("%s is %.80q: %w", s.Columns[p].Name, cells[i], err)
		}
	}
	return point, nil
}

// unguarded drops the apostrophe that results.csv puts before text such as =1+1, so that its
// cells can be copied into a design. Any other apostrophe is part of the value.
func unguarded(cell string) string {
	if plain := tabular.PlainText(cell); plain != cell && tabular.AppendText(nil, plain)[1] == '\'' {
		return plain
	}
	return cell
}
