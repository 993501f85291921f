// Package textfile turns text as editors and shells save it into plain UTF-8.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const byteOrderMark = "\ufeff"

// Decode returns data as UTF-8 with "\n" line ends and no byte-order marks.
// It reads UTF-8, UTF-16 of either byte order with or without a mark, and,
// where the bytes are not valid UTF-8, Windows-1252. Lines keep their numbers.
// Data that is not text gives an error.
func Decode(data []byte) ([]byte, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	// Joining files leaves marks in the middle as well.
	text = bytes.ReplaceAll(text, []byte(byteOrderMark), nil)
	// CR CR LF is what a second conversion to Windows line ends leaves.
	for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
		text = bytes.ReplaceAll(text, []byte(end), []byte("\n"))
	}
	if i := bytes.IndexByte(text, 0); i >= 0 {
		line := 1 + bytes.Count(text[:i], []byte("\n"))
		return nil, fmt.Errorf("line %d holds a zero byte: this is not UTF-8 or UTF-16 text", line)
	}
	return text, nil
}

func toUTF8(data []byte) ([]byte, error) {
	if order, ok := utf16Order(data); ok {
		if len(data)%2 != 0 {
			return nil, errors.New("the UTF-16 text ends in the middle of a character")
		}
		return unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data)
	}
	if utf8.Valid(data) {
		return data, nil
	}
	return charmap.Windows1252.NewDecoder().Bytes(bytes.TrimPrefix(data, []byte(byteOrderMark)))
}

// utf16Order recognises UTF-16 by its mark, or by the zero half of the ASCII
// characters that make up much of any file we read.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.BigEndian, true
	}
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	if zeros[1] > zeros[0] {
		return unicode.LittleEndian, zeros[1] > len(data)/8
	}
	return unicode.BigEndian, zeros[0] > len(data)/8
}
