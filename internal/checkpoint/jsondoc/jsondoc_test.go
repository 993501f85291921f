package jsondoc

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

func TestEncodingsAndEscapes(t *testing.T) {
	const want = "é😀 \"]}\\\n\x00</script>\u2028"
	text := "{\r\n\t\"skip\" : [ {\"a]\": \"}\\\\\"}, 1 ] , \"k\": " + string(AppendString(nil, want)) + "}\r\n"
	if !json.Valid([]byte(text)) || strings.Contains(text, "<") {
		t.Fatalf("AppendString gave %s", text)
	}
	wide := func(order binary.AppendByteOrder, mark string) (out []byte) {
		for _, u := range utf16.Encode([]rune(mark + text)) {
			out = order.AppendUint16(out, u)
		}
		return out
	}
	for i, data := range [][]byte{[]byte(text), []byte("\ufeff" + text),
		wide(binary.LittleEndian, "\ufeff"), wide(binary.BigEndian, "\ufeff"), wide(binary.LittleEndian, ""), wide(binary.BigEndian, "")} {
		root, err := Parse(data)
		if err != nil {
			t.Fatal(i, err)
		}
		var skip, k Value
		root.Fields(map[string]*Value{"skip": &skip, "k": &k})
		if _, one := skip.Pair(); k.Text() != want || one.Numeral() != "1" || root.Err() != nil {
			t.Errorf("encoding %d: %q, %v", i, k.Text(), root.Err())
		}
	}
}

func TestBareNonFiniteNumbers(t *testing.T) {
	root, err := Parse([]byte(`{"a": [NaN,-1, "a NaN", -Infinity,Infinity]}`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, list := range root.Members() {
		for _, v := range list.Items() {
			got = append(got, v.Numeral())
		}
	}
	if strings.Join(got, "|") != "NaN|-1|a NaN|-Infinity|Infinity" {
		t.Error(got)
	}
}

func TestSyntaxErrorsGiveLinePathAndHint(t *testing.T) {
	for _, c := range []struct {
		text, message string
		want          error
	}{
		{" \n", "empty", wire.ErrTruncated},
		{"```json\n{}\n```", "Markdown fence", wire.ErrForeign},
		{"// note\n{}", "comment", wire.ErrForeign},
		{"[1]", "begins with", wire.ErrForeign},
		{"{\"a\": [1,\r\n2", "line 2, at $.a[1]", wire.ErrTruncated},
		{"{\"a\": {\"b.c\":\rnan}}", `line 2, at $.a["b.c"]`, wire.ErrCorrupt},
		{`{"a": [1, ]}`, "remove the comma", wire.ErrCorrupt},
		{"{ // note\n}", "no comments", wire.ErrCorrupt},
		{`{“a”: 1}`, "replace curly or single quotes", wire.ErrCorrupt},
		{`{"a": 'b'}`, "replace curly or single quotes", wire.ErrCorrupt},
		{`{"a”: "b"}`, "if the curly quote before it", wire.ErrCorrupt},
		{"{\"a\":\u00a01}", "invisible character", wire.ErrCorrupt},
		{`{"a": −1}`, "minus sign", wire.ErrCorrupt},
		{`{"a": True}`, "True is not a number, true, false or null", wire.ErrCorrupt},
		{`{"a": "C:\data"}`, "which is itself written", wire.ErrCorrupt},
		{"{\x00\x00\x00}\x00\x00\x00", "UTF-32", wire.ErrForeign},
		{"{}\n{}", "line 2", wire.ErrCorrupt},
		{"{\n\n\"a\": \"\ufffd caf\xe9\"}", "line 3, at $.a: invalid checkpoint: the text is not UTF-8", wire.ErrCorrupt},
		{`{"a": ` + strings.Repeat("[", 20000) + "}", "…", wire.ErrCorrupt},
	} {
		if _, err := Parse([]byte(c.text)); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%.30q: want %v with %q, got %v", c.text, c.want, c.message, err)
		}
	}
}

// The library's parser is the judge, on every one-byte change and every prefix of a document.
func TestSyntaxIsThatOfJSON(t *testing.T) {
	const text = `{"a": [1, -0.5e+3, true, null, [], {}], "b\n\u00e9": {"c": false, "": "\\"}} `
	check := func(text string) {
		if _, err := Parse([]byte(text)); (err == nil) != (json.Valid([]byte(text)) && strings.HasPrefix(strings.TrimSpace(text), "{")) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for at := range len(text) - 1 {
		if _, err := Parse([]byte(text[:at])); !errors.Is(err, wire.ErrTruncated) {
			t.Errorf("%q: %v", text[:at], err)
		}
		check(text[:at] + text[at+1:])
		for c := range rune(128) {
			check(text[:at] + string(c) + text[at:])
			check(text[:at] + string(c) + text[at+1:])
		}
	}
}

func TestWrongShapesAreRefused(t *testing.T) {
	for text, read := range map[string]func(Value){
		`{"a": 1, "a": 2}|appears twice`:                    func(Value) {},
		`{"b": 1}|unknown key "b"; the keys here are a`:     func(Value) {},
		`{"a": true}|expected a number, found true or`:      func(v Value) { v.Numeral() },
		`{"a": []}|expected a string, found an array`:       func(v Value) { v.Text() },
		`{"a": 1}|expected true or false, found a number`:   func(v Value) { v.Bool() },
		`{"a": [1, 2, 3]}|expected an array of two`:         func(v Value) { v.Pair() },
		`{"a": {}}|$.a: invalid checkpoint: expected an ar`: func(v Value) { v.Len() },
	} {
		text, message, _ := strings.Cut(text, "|")
		root, _ := Parse([]byte(text))
		var a Value
		root.Fields(map[string]*Value{"a": &a})
		if read(a); !errors.Is(root.Err(), wire.ErrCorrupt) || !strings.Contains(root.Err().Error(), message) {
			t.Errorf("%s: want %q, got %v", text, message, root.Err())
		}
	}
}
