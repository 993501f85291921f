package design

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

func newSpace(t testing.TB) *Space {
	defaults := &struct {
		Agents    int
		BetaRate  float64
		Name      string
		Fast      bool
		Level     uint8
		Tolerance float32
	}{Name: "none"}
	columns, err := tabular.Columns(reflect.TypeOf(defaults).Elem(), "")
	if err != nil {
		t.Fatal(err)
	}
	s, err := NewSpace(columns, reflect.ValueOf(defaults))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// read returns the first three values of each point, or the error.
func read(t *testing.T, text string) string {
	d, err := newSpace(t).Read(strings.NewReader(text))
	if err != nil {
		return err.Error()
	}
	var points []string
	for _, point := range d.Points {
		points = append(points, strings.Join(point[:3], " "))
	}
	return strings.Join(points, " | ")
}

func TestADesignAsSpreadsheetsSaveItIsTheCleanOne(t *testing.T) {
	const clean = "Agents,BetaRate,Name\n1000,0.5,café\n20,1.125,b\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(clean, ",", "\t"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"clean":             clean,
		"mark and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR, no last end":   strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\r"),
		"UTF-16 and tabs":   string(wide),
		"Windows-1252":      strings.ReplaceAll(clean, "é", "\xe9"),
		"semicolons":        "sep=;\nAgents;BetaRate;Name\n1.000;0,50;café\n20,00;1,125;b\n",
		"dots all the same": "Agents;BetaRate;Name\n1'000;.5;café\n20;1.125;b\n",
		"names and order":   " name , beta rate,AGENTS\n café , 5E-01 , 1E+03\nb,+1.1250,\u00a020.0\n",
		"quotes":            "\"Agents\" , \"beta_rate\" ,\"Name\"\n\"1,000\" , \"0.5\", \"café\" \n20,1.125,\"b\" ",
		"empty rows":        "\n,,\nAgents,BetaRate,Name,,\n\n1 000,0.5,café,,\n, ,,\n20,1.125,b\n,,,,\n",
		"titles":            "Agents\nSweep of 5\" tiles, agents; name\n2024,,\n\n" + clean,
		"a table at B2":     ";;;\n;Agents;BetaRate;Name\n;1000;0,5;café\n;20;1,125;b\n",
		"row numbers":       "\"\",Agents,BetaRate,Name\n1,1000,0.5,café\n2,20,1.125,b\n",
		"joined files":      "Agents,BetaRate,Name\n1000,0.5,café\n# more\nAgents,BetaRate,Name\n20,1.125,b\n",
	} {
		if got, want := read(t, text), "1000 0.5 café | 20 1.125 b"; got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestADesignIsReadAsMeantOrRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"betarate\n0,5\n1,250\n−0,0\n;\n":         "0 0.5 none | 0 1.25 none | 0 0 none",
		"betarate\n1.250\n-inf\n":                 "0 1.25 none | 0 -Inf none",
		"agents;betarate\n1;1,250\n":              "1 1.25 none",
		"agents;betarate\n1.234.567;1.234,5\n":    "1234567 1234.5 none",
		"name,agents\n#1,1\n'=x,2\n'tis,3\n,4\n":  "1 0 #1 | 2 0 =x | 3 0 'tis | 4 0 ",
		"name,agents\n\"a\"\" ,\nb\",1\n":         "1 0 a\" ,\nb",
		"":                                        "the file is empty",
		"PK\x03\x04":                              "this is a workbook",
		"agents\n1\n\x00":                         "line 3 holds a zero byte",
		"\n1,2\n":                                 `line 2: neither "1,2" nor a line below it names a parameter`,
		"title\nagents,bta\n1,2\n":                `line 2: unknown column "bta": the parameters are Agents, BetaRate,`,
		"agents\nagents,betarate,x\n1,2,3\n":      `line 2: unknown column "x"`,
		"agents,Agents\n1,2\n":                    "line 1: two columns are named Agents",
		"1,0.5\nagents,betarate\n2,0.5\n":         "line 1: a point stands above the header",
		"agents\n1\n\nagents,betarate\n2,0.5\n":   "line 1: a table begins here, and another on line 4",
		"tolerance\n0e-60\n1E-60\n":               `line 3: Tolerance is "1E-60": it is outside the range of float32`,
		"agents\n\n":                              "line 1: no point follows",
		"agents,betarate\n1,0,5\n":                `line 2: "5" is in column 3, which has no name`,
		",agents\n7,1\n":                          `line 2: "7" is in column 1`,
		"agents,betarate\n1\n":                    "line 2: the row ends before the column BetaRate",
		"agents,betarate\n1,\n":                   `line 2: BetaRate is "": it has no value`,
		"agents,name\n1,\"a\nb\"\n\n2,\"c\n3,d\n": "line 5: a quote is misplaced",
		"t\nbetarate\n0.5\n\n0.50\n":              "line 5: the same point as on line 3",
		"agents,betarate\n100.000,0.5\n":          `line 2: Agents is "100.000": it is ambiguous`,
		"agents;betarate\n1.000;1\n":              `line 2: Agents is "1.000": it is ambiguous`,
		"agents;betarate\n1,000;0,5\n":            `line 2: Agents is "1,000": it is ambiguous`,
		"agents;betarate\n1;1.250\n":              `line 2: BetaRate is "1.250": it is ambiguous, since "." may mark thousands or decimals: write 1250 or 1.2500`,
		"betarate\n0,5\n0.25\n1,250\n":            `line 4: BetaRate is "1,250": it is ambiguous`,
		"agents,betarate\n1,\"1,250\"\n":          `line 2: BetaRate is "1,250": it is ambiguous`,
		"betarate\n50%\n":                         `line 2: BetaRate is "50%": a percentage is ambiguous`,
		"betarate\nNaN\n":                         `line 2: BetaRate is "NaN": it is not a number`,
		"betarate\n1.2.3\n":                       `line 2: BetaRate is "1.2.3": it is not a number`,
		"betarate\n1 000'000\n":                   `line 2: BetaRate is "1 000'000": it is not a number`,
		"betarate\n1e999\n":                       `line 2: BetaRate is "1e999": it is outside the range of float64`,
		"agents\n#DIV/0!\n1\n":                    `line 2: Agents is "#DIV/0!": it is not a number`,
		"agents\n0x10\n":                          `line 2: Agents is "0x10": it is not a number`,
		"agents\n2.5\n":                           `line 2: Agents is "2.5": it is not a whole number`,
		"level\n256\n":                            `line 2: Level is "256": it is outside the range of uint8`,
		"fast\nmaybe\n":                           `line 2: Fast is "maybe": write true or false`,
	} {
		if got := read(t, text); !strings.HasPrefix(got, want) {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestListsAndRangesGiveTheValuesThatWouldBeTyped(t *testing.T) {
	const agents, beta, name, fast, tolerance = 0, 1, 2, 3, 5
	for _, c := range []struct {
		parameter  int
		list, want string
	}{
		{agents, "100,200, 1e3,1_000_000", "[100 200 1000 1000000]"},
		{agents, "-1..1,10..35:10", "[-1 0 1 10 20 30]"},
		{beta, "-0.1..0.3:0.1,1.125", "[-0.1 0 0.1 0.2 0.3 1.125]"},
		{tolerance, "0.1..0.3:0.1", "[0.1 0.2 0.3]"},
		{fast, "TRUE,0", "[true false]"},
		{name, `a..b,5",`, `[a..b 5" ]`},
		{name, `"a,b",c`, "[a,b c]"},
		{name, `"a`, "misplaced quote"},
		{name, "\xff", "not UTF-8"},
		{agents, "1,000", "ambiguous"},
		{agents, "100.000", "ambiguous"},
		{beta, "0,05", "ambiguous"},
		{beta, "0.5,0.50", "there twice"},
		{beta, "0.1..0.5", "give a step"},
		{beta, "1..0", "must go upward"},
		{beta, "0..1:0", "must go upward"},
		{beta, "0...5", "a range is"},
		{beta, "0..inf", "a range is"},
		{agents, "1..2:0.5", "a range is"},
		{beta, "0..1:1e-300", "past the limit of 1000000 points"},
	} {
		values, err := newSpace(t).List(c.parameter, []string{c.list})
		if got := fmt.Sprint(values, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.list, got, c.want)
		}
	}
}

// Whatever is accepted is in its one spelling: reading that again changes nothing.
func FuzzRead(f *testing.F) {
	f.Add("Title\nagents;beta rate;fast\n1.000;0,5;yes\n")
	f.Add("\"\",tolerance,name\n0,1e-3,\"a\"\"b\" \n")
	f.Fuzz(func(t *testing.T, text string) {
		s := newSpace(t)
		d, err := s.Read(strings.NewReader(text))
		for p := 0; err == nil && p < len(d.Points); p++ {
			for i, value := range d.Points[p] {
				if again, err := s.parse(i, value, flagStyle); again != value {
					t.Errorf("%q became %q: %v", value, again, err)
				}
			}
		}
	})
}
