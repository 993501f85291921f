package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A document is a TOML file being read. It keeps the first fault found, and its
// values answer with zeros from then on, so that a reader need check only once.
type document struct {
	file    string
	text    []byte
	offsets map[string]int    // by path
	floats  map[string]string // as they were written, by path
	err     error
}

func readDocument(file string, text []byte) (value, error) {
	var root map[string]any
	if err := toml.Unmarshal(text, &root); err != nil {
		line := 1
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = decode.Position()
		}
		cause := printable(strings.TrimPrefix(err.Error(), "toml: "))
		if lines := bytes.Split(text, []byte("\n")); line <= len(lines) {
			cause += lookalike(lines[line-1])
		}
		return value{}, fmt.Errorf("%s:%d: not valid TOML: %s", file, line, cause)
	}
	d := &document{file: file, text: text, offsets: map[string]int{}, floats: map[string]string{}}
	d.locate()
	return value{doc: d, data: root, key: "the file"}, nil
}

// brokenNumber matches a value such as 100,000, 1.000.000, 0,5, 16k or 25%.
var brokenNumber = regexp.MustCompile(`=\s*[\d.]+(?:[,.' ]\d| ?[kKmM%])`)

// lookalike names a fault that the parser's message does not reveal: a character
// that pasting from a page or a word processor left, or a number as prose has it.
func lookalike(line []byte) string {
	switch {
	case bytes.ContainsAny(line, "\u00a0\u202f\u200b"):
		return "; the line holds a no-break or zero-width space: retype it"
	case bytes.ContainsAny(line, "\u2018\u2019\u201c\u201d"):
		return `; the line holds curly quotes: use "`
	case bytes.HasPrefix(line, []byte("```")):
		return "; the line is a Markdown fence: remove it, and the one at the end"
	case brokenNumber.Match(line):
		return "; write a number like 100000, 100_000 or 0.25, with no comma, space, unit or percent sign"
	}
	return ""
}

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

func keyPath(parent, key string) string    { return parent + "." + strconv.Quote(key) }
func itemPath(parent string, i int) string { return parent + "." + strconv.Itoa(i) }

// longestPath bounds the work of locating values. One that is nested deeper than
// any scenario's is reported at the line of its parent.
const longestPath = 512

// locate records where each key and list item first appears, which the decoder does not keep.
func (d *document) locate() {
	var p unstable.Parser
	p.Reset(d.text)
	current, lengths := "", map[string]int{}
	for p.NextExpression() {
		switch e := p.Expression(); e.Kind {
		case unstable.KeyValue:
			d.locatePair(current, e)
		case unstable.Table, unstable.ArrayTable:
			current = ""
			for keys := e.Key(); keys.Next() && len(current) < longestPath; {
				current = d.note(keyPath(current, string(keys.Node().Data)), keys.Node())
				if e.Kind == unstable.ArrayTable && keys.IsLast() {
					lengths[current]++
				}
				if n := lengths[current]; n > 0 {
					current = d.note(itemPath(current, n-1), keys.Node())
				}
			}
		}
	}
}

func (d *document) note(path string, at *unstable.Node) string {
	if _, seen := d.offsets[path]; !seen && at.Raw.Length > 0 {
		d.offsets[path] = int(at.Raw.Offset)
	}
	return path
}

func (d *document) locatePair(path string, pair *unstable.Node) {
	for keys := pair.Key(); keys.Next() && len(path) < longestPath; {
		path = d.note(keyPath(path, string(keys.Node().Data)), keys.Node())
	}
	if pair.Value().Kind == unstable.Float {
		d.floats[path] = string(pair.Value().Data)
	}
	d.locateChildren(path, pair.Value())
}

func (d *document) locateChildren(path string, parent *unstable.Node) {
	for i, children := 0, parent.Children(); children.Next() && len(path) < longestPath; i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			d.locatePair(path, child)
		} else {
			d.locateChildren(d.note(itemPath(path, i), child), child)
		}
	}
}
