package design

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

// Spell returns the one spelling of a column's value within row, a pointer to a struct.
// Seeds and stored files are made from it, so it must never change.
func Spell(c *tabular.Column, row reflect.Value) (string, error) {
	v := c.Of(row)
	switch c.Kind {
	case tabular.Bool:
		return strconv.FormatBool(v.Bool()), nil
	case tabular.Int:
		return strconv.FormatInt(v.Int(), 10), nil
	case tabular.Uint:
		return strconv.FormatUint(v.Uint(), 10), nil
	case tabular.Float:
		return strconv.FormatFloat(v.Float(), 'g', -1, c.Type.Bits()), nil
	case tabular.String:
		return v.String(), tabular.CheckText(v.String())
	}
	text, err := v.Addr().Interface().(encoding.TextMarshaler).MarshalText()
	return string(text), cmp.Or(err, tabular.CheckText(string(text)))
}

// set is the inverse of [Spell].
func set(c *tabular.Column, row reflect.Value, text string) error {
	v := c.Of(row)
	switch c.Kind {
	case tabular.Bool:
		b, err := strconv.ParseBool(text)
		v.SetBool(b)
		return err
	case tabular.Int:
		n, err := strconv.ParseInt(text, 10, c.Type.Bits())
		v.SetInt(n)
		return err
	case tabular.Uint:
		n, err := strconv.ParseUint(text, 10, c.Type.Bits())
		v.SetUint(n)
		return err
	case tabular.Float:
		f, err := strconv.ParseFloat(text, c.Type.Bits())
		v.SetFloat(f)
		return err
	case tabular.String:
		v.SetString(text)
		return nil
	}
	v.SetZero() // UnmarshalText might reuse memory that the row shares with others
	return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
}

// Fill sets every column of row.
func Fill(columns []tabular.Column, row reflect.Value, values []string) error {
	for i := range columns {
		if err := set(&columns[i], row, values[i]); err != nil {
			return fmt.Errorf("%s: %w", columns[i].Name, err)
		}
	}
	return nil
}

func isNumber(c *tabular.Column) bool {
	return c.Kind == tabular.Int || c.Kind == tabular.Uint || c.Kind == tabular.Float
}

var truthWords = map[string]string{
	"true": "true", "yes": "true", "t": "true", "y": "true", "1": "true",
	"false": "false", "no": "false", "f": "false", "n": "false", "0": "false",
}

// parse turns a value of column i, as a person wrote it, into its one spelling.
func (s *Space) parse(i int, text string, style style) (string, error) {
	c := &s.Columns[i]
	var err error
	switch {
	case text == "" && c.Kind != tabular.String:
		return "", errors.New("it has no value")
	case !utf8.ValidString(text):
		return "", errors.New("it is not UTF-8 text")
	case c.Kind == tabular.Bool:
		if text = truthWords[strings.ToLower(text)]; text == "" {
			return "", errors.New("write true or false")
		}
	case isNumber(c):
		if d, err := time.ParseDuration(text); err == nil && c.Type == reflect.TypeFor[time.Duration]() {
			return strconv.FormatInt(int64(d), 10), nil
		}
		if text, err = style.number(text, c.Kind != tabular.Float); err != nil {
			return "", err
		}
	}
	err = set(c, s.scratch, text)
	isZero := c.Kind == tabular.Float && c.Of(s.scratch).Float() == 0
	switch digits, _, _ := strings.Cut(strings.ToLower(text), "e"); {
	case err != nil && isNumber(c), isZero && strings.ContainsAny(digits, "123456789"):
		return "", fmt.Errorf("it is outside the range of %s", c.Type.Kind())
	case err != nil:
		return "", err
	case isZero:
		return "0", nil // also for -0
	}
	return Spell(c, s.scratch)
}
