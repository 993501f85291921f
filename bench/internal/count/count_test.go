package count

import (
	"strings"
	"testing"
)

var spellings = map[string]int{
	"1000": 1000, "16k": 16000, "16K": 16000, "1M": 1e6, "1m": 1e6, "1e6": 1e6, "1E+06": 1e6,
	"1_000_000": 1e6, " 2.5k ": 2500, "1.1M": 1_100_000, "0.5M": 500_000, "2G": 2e9, "16 k": 16000,
}

func TestParseReadsEverySpelling(t *testing.T) {
	for text, want := range spellings {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for want, texts := range map[string][]string{
		"positive whole": {"", "0", "-5", "1.5", "ten", "1kk", "NaN", "0x10", "1__0", "1e-3", "1e999"},
		"grouped":        {"000", "024", "16.000"},
		"largest":        {"3G", "1e30", "99999999999999999999"},
	} {
		for _, text := range texts {
			if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("Parse(%q): got %v, want %q", text, err, want)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Format(16000), "16k"}, {Format(1024), "1024"}, {Format(1_500_000), "1.5M"}, {Format(1_024_000), "1024k"},
		{Figure(0.12345), "0.123"}, {Figure(9.996), "10.0"}, {Figure(12345.6), "12346"}, {Figure(1), "1.00"},
		{Bytes(32 << 10), "32 KiB"}, {Bytes(5 << 28), "1.25 GiB"}, {Bytes(0), "0 B"},
		{Nanoseconds(1.25e6), "1.25 ms"}, {Nanoseconds(0.5), "0.500 ns"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text)
		if err != nil {
			return
		}
		if back, err := Parse(Format(n)); n < 1 || back != n || err != nil {
			t.Errorf("%q is %d, written %q, read back as %d, %v", text, n, Format(n), back, err)
		}
	})
}
