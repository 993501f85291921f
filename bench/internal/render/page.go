package render

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal that can redraw a line.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Tone is the colour of a table's row. No row says anything by its tone alone.
type Tone int

// The tones.
const (
	Normal Tone = iota
	Good
	Bad
)

// Row is one line of a table.
type Row struct {
	Tone  Tone
	Cells []string
}

// Page collects lines and tables for one writer. It uses colour only on a
// terminal, and never if NO_COLOR is set.
type Page struct {
	w     io.Writer
	color bool
	text  strings.Builder
}

// NewPage returns an empty page for w.
func NewPage(w io.Writer) *Page {
	return &Page{w: w, color: IsTerminal(w) && os.Getenv("NO_COLOR") == ""}
}

// Lines adds each argument as a line.
func (p *Page) Lines(lines ...string) {
	for _, line := range lines {
		p.text.WriteString(Plain(line) + "\n")
	}
}

// Paragraph adds the lines after an empty one, or nothing if there are none.
func (p *Page) Paragraph(lines ...string) {
	if len(lines) > 0 && p.text.Len() > 0 {
		p.text.WriteString("\n")
	}
	p.Lines(lines...)
}

// Heading starts a section.
func (p *Page) Heading(format string, args ...any) {
	if p.text.Len() > 0 {
		p.text.WriteString("\n")
	}
	p.text.WriteString(p.paint(Plain(fmt.Sprintf(format, args...)), text.Bold) + "\n")
}

// Table adds a table. A header that begins with ">" aligns its column to the
// right, and a column that is empty in every row is left out.
func (p *Page) Table(header []string, rows []Row) {
	t := table.NewWriter()
	style := table.StyleDefault
	style.Options = table.Options{}
	style.Format.Header = text.FormatDefault
	style.Box.PaddingLeft, style.Box.PaddingRight = "  ", ""
	t.SetStyle(style)
	t.SuppressEmptyColumns()
	t.SuppressTrailingSpaces()
	var head table.Row
	var columns []table.ColumnConfig
	for i, title := range header {
		title, right := strings.CutPrefix(title, ">")
		if right {
			columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
		head = append(head, p.paint(Plain(title), text.Faint))
	}
	t.AppendHeader(head)
	t.SetColumnConfigs(columns)
	for _, r := range rows {
		var row table.Row
		for _, c := range r.Cells {
			row = append(row, p.paint(Plain(c), [...]text.Color{Good: text.FgGreen, Bad: text.FgRed}[r.Tone]))
		}
		t.AppendRow(row)
	}
	p.text.WriteString(t.Render() + "\n")
}

func (p *Page) paint(s string, c text.Color) string {
	if !p.color || c == text.Reset || s == "" {
		return s
	}
	return c.Sprint(s)
}

// Flush writes what has been added.
func (p *Page) Flush() error {
	_, err := io.WriteString(p.w, p.text.String())
	p.text.Reset()
	return err
}
