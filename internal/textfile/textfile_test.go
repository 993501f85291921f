package textfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func wide(s string, order binary.AppendByteOrder) string {
	var out []byte
	for _, u := range utf16.Encode([]rune(s)) {
		out = order.AppendUint16(out, u)
	}
	return string(out)
}

func TestEverySavedFormDecodesAlike(t *testing.T) {
	const want = "name = \"café\"\nshare = 1\n"
	crlf := strings.ReplaceAll(want, "\n", "\r\n")
	for name, in := range map[string]string{
		"clean":             want,
		"mark":              "\ufeff" + want,
		"CRLF":              crlf,
		"CR":                strings.ReplaceAll(want, "\n", "\r"),
		"converted twice":   strings.ReplaceAll(want, "\n", "\r\r\n"),
		"joined files":      strings.Replace(want, "\n", "\n\ufeff", 1),
		"Windows-1252":      strings.ReplaceAll(want, "é", "\xe9"),
		"PowerShell":        wide("\ufeff"+crlf, binary.LittleEndian),
		"UTF-16BE":          wide("\ufeff"+want, binary.BigEndian),
		"UTF-16LE, no mark": wide(want, binary.LittleEndian),
		"UTF-16BE, no mark": wide(want, binary.BigEndian),
	} {
		if got, err := Decode([]byte(in)); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	for in, want := range map[string]string{
		"first line\nsecond\x00line":    "line 2",
		"\xff\xfea\x00b":                "middle of a character",
		"\xff\xfe\x00\x00a\x00\x00\x00": "zero byte",
	} {
		if _, err := Decode([]byte(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", in, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a\r\nb", "\xff\xfea\x00", "\x00a\x00b", "\xe9\x81"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		got, err := Decode(in)
		if err == nil && (!utf8.Valid(got) || bytes.ContainsAny(got, "\r\x00")) {
			t.Errorf("Decode(%q) = %q", in, got)
		}
	})
}
