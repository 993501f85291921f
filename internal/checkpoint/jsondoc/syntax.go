package jsondoc

// encoding/json refuses more than 10,000 levels, fewer than a valid value may have, and
// its errors differ between releases of Go. So the grammar is checked here, with a
// stack in place of recursion.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// A scanner is a place in a document whose syntax is not yet known to be right.
type scanner struct {
	*document
	at int
}

// checkSyntax fails unless the document is one JSON value.
func (d *document) checkSyntax() {
	s := scanner{document: d}
	var closers []byte // of the arrays and objects that are open
	for d.err == nil {
		if c := s.peek(); c != '[' && c != '{' {
			s.scalar()
		} else if closer := c + ']' - '['; s.take(c) && !s.take(closer) {
			closers = append(closers, closer)
			s.beginItem(closer)
			continue
		}
		for len(closers) > 0 && s.take(closers[len(closers)-1]) {
			closers = closers[:len(closers)-1]
		}
		if len(closers) == 0 {
			break
		}
		if closer := closers[len(closers)-1]; s.take(',') {
			s.beginItem(closer)
		} else {
			s.unexpected("a comma or " + string(closer))
		}
	}
	if s.peek(); s.at < len(d.text) {
		s.unexpected("nothing after the closing }")
	}
}

// peek skips white space, and returns the next byte or 0.
func (s *scanner) peek() byte {
	if s.at = s.skipSpace(s.at); s.at == len(s.text) {
		return 0
	}
	return s.text[s.at]
}

// take consumes c if it comes next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// beginItem consumes a member's name and colon, inside an object.
func (s *scanner) beginItem(closer byte) {
	if closer != '}' {
		return
	}
	if s.peek() != '"' {
		s.unexpected("a name in double quotes")
	} else if s.quoted(); !s.take(':') {
		s.unexpected("a colon")
	}
}

func (s *scanner) scalar() {
	if s.peek() == '"' {
		s.quoted()
		return
	}
	rest := s.text[s.at:]
	n := 0
	for n < len(rest) && (rest[n]|0x20 >= 'a' && rest[n]|0x20 <= 'z' || rest[n] >= '0' && rest[n] <= '9' || rest[n] == '.' || rest[n] == '-' || rest[n] == '+') {
		n++
	}
	switch {
	case n == len(rest):
		s.at += n // the document is an object, so it cannot end here
		s.unexpected("a value")
	case n == 0:
		s.unexpected("a value")
	case !json.Valid(rest[:n]):
		Value{s.document, s.at}.Invalid("%.40s is not a number, true, false or null, and text needs double quotes", rest[:n])
	default:
		s.at += n
	}
}

func (s *scanner) quoted() {
	for s.at++; s.at < len(s.text); s.at++ {
		switch c := s.text[s.at]; {
		case c == '"':
			s.at++
			return
		case c < ' ':
			s.unexpected("a closing quote, or an escape such as \\n")
			return
		case c == '\\':
			if s.escape(); s.err != nil {
				return
			}
		}
	}
	s.at = len(s.text)
	s.unexpected("a closing quote")
}

// escape moves from a backslash to the last byte of its escape, or past the end of the text.
func (s *scanner) escape() {
	if s.at++; s.at == len(s.text) {
		return
	}
	if s.text[s.at] != 'u' {
		if strings.IndexByte(`"\/bfnrt`, s.text[s.at]) < 0 {
			s.unexpected(`an escape after the backslash, which is itself written \\`)
		}
		return
	}
	for range 4 {
		if s.at++; s.at < len(s.text) && !unicode.Is(unicode.ASCII_Hex_Digit, rune(s.text[s.at])) {
			s.unexpected(`four hexadecimal digits after \u`)
			return
		}
	}
}

// unexpected fails at the present place, with a remedy if the mistake is a common one.
func (s *scanner) unexpected(want string) {
	here := Value{s.document, s.at}
	if s.at == len(s.text) {
		here.Fail(fmt.Errorf("%w: the text ends too soon", wire.ErrTruncated))
		return
	}
	found, _ := utf8.DecodeRune(s.text[s.at:])
	hint := ""
	switch {
	case found == '/' || found == '#':
		hint = "; JSON has no comments"
	case (found == '}' || found == ']') && bytes.HasSuffix(bytes.TrimSpace(s.text[:s.at]), []byte(",")):
		hint = "; remove the comma before it"
	case found != '"' && unicode.Is(unicode.Quotation_Mark, found):
		hint = `; replace curly or single quotes by straight double ones, "`
	case found > unicode.MaxASCII && (unicode.IsSpace(found) || unicode.Is(unicode.Cf, found)):
		hint = "; remove this invisible character, or replace it by a plain space"
	case found == '−' || found == '–':
		hint = "; write a minus sign as -"
	case bytes.ContainsAny(s.text[bytes.LastIndexAny(s.text[:s.at], "\r\n")+1:s.at], "“”"):
		hint = `; if the curly quote before it was to end a string, replace it by a straight one, "`
	}
	here.Invalid("expected %s, found %q%s", want, found, hint)
}
