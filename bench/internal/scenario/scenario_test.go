package scenario

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
	"github.com/colonnade-ecs/colonnade/bench/internal/workload"
)

const sample = `name = "herd"
entities = 1e3
[components]
position = 12
velocity = 16
tired = 0
[[kind]]
share = 3
components = ["position"]
[[kind]]
share = 1
components = [
  "position",
  "velocity",
]
[[system]]
name = "move"
reads = ["velocity"]
writes = ["position"]
without = ["tired"]
[changing]
tired = 0.25
[rates]
birth = 0.1
death = 0.2
change = 0.3
random_access = 2
accessed = ["velocity"]
`

func parse(t *testing.T, text string) *workload.Simulation {
	t.Helper()
	s, err := Parse("herd.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestParseReadsEveryKey(t *testing.T) {
	want := &workload.Simulation{Name: "herd", Entities: 1000}
	position, tired, velocity := want.Model.Define("position", 2), want.Model.Define("tired", 0), want.Model.Define("velocity", 2)
	want.Model.AddSystem("move", model.SetOf(velocity), model.SetOf(position), model.SetOf(tired), gain)
	want.Kinds = []workload.Kind{{Set: model.SetOf(position), Share: 3}, {Set: model.SetOf(position, velocity), Share: 1}}
	want.Activity = workload.Activity{
		Birth: 0.1, Death: 0.2, Change: 0.3, Access: 2,
		Changing: []workload.Changing{{Component: tired, Share: 0.25}}, Accessed: model.SetOf(velocity),
	}
	if got := parse(t, sample); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestParseReadsArithmeticSearchesAndKinds(t *testing.T) {
	s := parse(t, strings.NewReplacer(
		"share = 1\n", "share = 1\nname = 'Deer'\n", "tired = 0.25", "tired = {share = 0.5, kinds = ['deer']}",
		`name = "move"`, "name = 'move'\narithmetic = 17\nsimd = false\nneighbours = {count = 4, arithmetic = 8}",
	).Replace(sample))
	sys := s.Model.Systems[0]
	if rounds := sys.Terms[len(sys.Terms)-1].Rounds; rounds != 3 || !sys.NoSIMD || !sys.Search.Mutual || sys.Search.Rounds != 1 || sys.Search.Share != 0.125 {
		t.Errorf("got %+v, with %+v", sys, sys.Search)
	}
	if got := s.Changing[0]; got.Share != 0.5 || !reflect.DeepEqual(got.Kinds, []bool{false, true}) {
		t.Errorf("got %+v", got)
	}
}

func toUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func checksum(t *testing.T, s *workload.Simulation, strategy model.Strategy) uint64 {
	t.Helper()
	trial, err := s.Workload().Prepare(strategy, workload.Params{Entities: 20})
	if err != nil {
		t.Fatal(err)
	}
	defer trial.Close()
	trial.Play(3)
	return trial.Checksum()
}

func TestHowAFileIsSavedDoesNotMatter(t *testing.T) {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	want := checksum(t, parse(t, sample), rival.Bitmask)
	for name, text := range map[string]string{
		"byte-order mark":  "\ufeff" + sample,
		"CRLF":             crlf,
		"UTF-16":           toUTF16(crlf),
		"upper case":       strings.ToUpper(sample),
		"mixed case":       strings.Replace(strings.ReplaceAll(sample, `"position"`, `"Position"`), "[rates]", "[Rates]", 1),
		"stated version":   "version = 1\n" + sample,
		"no name":          strings.Replace(sample, `name = "herd"`, "", 1),
		"components moved": strings.Replace(sample, "position = 12\nvelocity = 16", "velocity = 16\nposition = 12", 1),
		"shares as parts":  strings.NewReplacer("share = 3", "share = 0.75", "share = 1", "share = 0.25").Replace(sample),
	} {
		if s := parse(t, text); checksum(t, s, rival.Bitmask) != want || !strings.EqualFold(s.Name, "herd") {
			t.Errorf("%s gives another result", name)
		}
	}
}

func TestHeadingsOfMixedCaseKeepTheirOrder(t *testing.T) {
	const more = "[[%s]]\nname = 'b'\nwrites = ['velocity']\n[[system]]\nname = 'c'\nreads = ['position']\n"
	want := parse(t, sample+fmt.Sprintf(more, "system"))
	got := parse(t, strings.Replace(sample, "[[kind]]", "[[KIND]]", 1)+fmt.Sprintf(more, "System"))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTheManualsFileAndErrorAreReal(t *testing.T) {
	data, err := os.ReadFile("../../../docs/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), "```toml\n")
	text, rest, _ := strings.Cut(text, "```")
	parse(t, text)
	_, err = Parse("herd.toml", []byte(strings.Replace(text, `reads = ["velocity"]`, `reads = ["speed"]`, 1)))
	if err == nil || !strings.Contains(rest, "ecsbench: "+err.Error()+"\n") {
		t.Errorf("the manual does not show the error %v", err)
	}
}

func TestErrorsGiveFileLineAndCause(t *testing.T) {
	const twoKinds = "components = {a = 8, b = 8, c = 8}\nkind = [{name = 'deer', share = 1, components = ['a']}, {name = 'tree', share = 1, components = ['c']}]\n"
	var many strings.Builder
	for i := range model.MaxComponents {
		fmt.Fprintf(&many, "c%d = 8\n", i)
	}
	for _, c := range []struct{ old, new, want string }{
		{"entities", "entites", `2: unknown key "entites" in the file (did you mean "entities"?); the keys are version, name,`},
		{"share = 1", "shares = 1", `11: unknown key "shares" in this [[kind]]`},
		{"death", "deaths", `25: unknown key "deaths" in [rates]`},
		{"share = 1", "share = -1", "11: share is negative (-1)"},
		{"share = 1", "share = nan", "11: share is NaN"},
		{"share = 1", `share = "1"`, `11: share must be a number, not the text "1"`},
		{"share = 1\n", "", "10: this [[kind]] has no share"},
		{"share = 1", "share = 1\nShare = 2", `12: "Share" is given twice`},
		{"share = 1", "share = 1\nshare = 2", "12: not valid TOML"},
		{"share = 1", "share = 0,5", "11: not valid TOML"},
		{`  "velocity",`, `  "speed",`, `14: undefined component "speed"; [components] has position, tired, velocity`},
		{`  "velocity",`, `  "velocty",`, `14: undefined component "velocty" (did you mean "velocity"?)`},
		{`  "velocity",`, "", `16: system "move" would visit no entity`},
		{`reads = ["velocity"]` + "\n" + `writes = ["position"]` + "\n" + `without = ["tired"]`, `reads = ["velocity"]` + "\n" + `without = ["position"]`, `16: system "move" would visit no entity`},
		{sample, "components = {a = 8, b = 8}\nkind = [{share = 1, components = ['a']}]\nrates = {random_access = 1, accessed = ['b']}", `3: accessed lists "b", which is in no [[kind]]`},
		{"[[kind]]\nshare = 1", "[[Kind]]\nshare = -1", "11: share is negative"},
		{`  "velocity",`, `  "Position",`, `14: components lists "Position" twice`},
		{`  "velocity",`, `  "tired",`, `14: components lists "tired", which [changing] gives`},
		{`components = ["position"]`, "components = []", "9: a kind needs at least one component"},
		{`reads = ["velocity"]`, `reads = "velocity"`, "18: reads must be a list of components"},
		{`without = ["tired"]`, `without = ["position"]`, `20: without lists "position", which the system also needs`},
		{"[changing]", "[[system]]\nname = \"MOVE\"\n[changing]", `22: two systems are named "MOVE"`},
		{"[changing]", "[[system]]\nname = \"nap\"\nreads = [\"tired\"]\n[changing]", `21: system "nap" reads and writes no component`},
		{"[[system]]", "[system]", "16: system must be a list of tables, each headed [[system]]"},
		{`"move"`, `"a\u001b[2J"`, "17: the name \"a\\x1b[2J\" holds a control character"},
		{"position = 12", "position = 4097", `4: the size of "position" in bytes is 4097; it must be from 0 to 4096`},
		{"position = 12", "position = 1.5", "4: the size of \"position\" in bytes is 1.5; it must be a whole number"},
		{"position = 12\n", many.String(), "68: there are 66 components; the limit is 64"},
		{sample, "[components]\n" + many.String() + "[changing]\n" + strings.ReplaceAll(many.String(), "8\n", "0.5\n") + "[[kind]]", "83: [changing] has too many components; the limit is 16"},
		{"1e3", "1e9", "2: entities is 1e+09; it must be from 1 to 100000000"},
		{"tired = 0.25", "tired = 1", `22: the share of entities with "tired" is 1; it must be from 0.01 to 0.99`},
		{"tired = 0.25", "weary = 0.25", `22: undefined component "weary"`},
		{"tired = 0.25", "", "26: change needs a [changing] table"},
		{"birth = 0.1", "birth = 10", "24: birth is 10; it must be from 0 to 1"},
		{`accessed = ["velocity"]`, "", "27: random_access needs the components"},
		{`accessed = ["velocity"]`, `accessed = ["tired"]`, `28: accessed lists "tired", which has no bytes`},
		{`name = "move"`, "name = 'move'\narithmetic = 10_001", "18: arithmetic is 10001; it must be from 0 to 10000"},
		{`name = "move"`, "name = 'move'\narithmetic = '20ns'", `18: arithmetic must be a number, not the text "20ns"`},
		{`name = "move"`, "name = 'move'\nsimd = 'no'", "18: simd must be true or false"},
		{`name = "move"`, "name = 'move'\nneighbors = {count = 1}", `18: unknown key "neighbors" in this [[system]] (did you mean "neighbours"?)`},
		{`name = "move"`, "name = 'move'\nneighbours = 8", "18: neighbours must be a table, such as { count = 8 }"},
		{`name = "move"`, "name = 'move'\nneighbours = {}", "18: neighbours has no count"},
		{`name = "move"`, "name = 'move'\nneighbours = {radius = 1}", `18: unknown key "radius" in neighbours`},
		{`name = "move"`, "name = 'move'\nneighbours = {count = 0}", "18: count is 0; it must be from 0.001 to 1000"},
		{`name = "move"`, "name = 'move'\nneighbours = {count = 1, among = []}", "18: among is empty"},
		{`name = "move"`, "name = 'move'\nneighbours = {count = 1, among = ['deer']}", `18: undefined component "deer"`},
		{`name = "move"`, "name = '(Shift places)'\nneighbours = {count = 1}", "17: a scenario with neighbours has a system named"},
		{sample, "components = {a = 8, b = 8}\nkind = [{share = 1, components = ['a']}]\nsystem = [{name = 's', reads = ['a'], neighbours = {count = 1, among = ['b']}}]", "3: among would find no entity"},
		{sample, "kind = [{share = 1, components = ['c0']}]\nsystem = [{name = 's', reads = ['c0'], neighbours.count = 1}]\n[components]\n" + many.String(), "2: a scenario with neighbours may have 62 components"},
		{"tired = 0.25", "tired = {kinds = ['deer']}", `22: "tired" of [changing] has no share`},
		{"tired = 0.25", "tired = {share = 2}", `22: the share of entities with "tired" is 2`},
		{"tired = 0.25", "tired = {share = 0.5, kinds = []}", "22: kinds is empty"},
		{"tired = 0.25", "tired = {share = 0.5, kinds = ['deer']}", `22: undefined kind "deer"; no [[kind]] has a name`},
		{sample, twoKinds + "changing.b = {share = 0.5, kinds = ['dear']}", `3: undefined kind "dear" (did you mean "deer"?); the kinds are deer, tree`},
		{sample, twoKinds + "changing.b = {share = 0.5, kinds = ['deer', 'Deer']}", `3: kinds lists "Deer" twice`},
		{sample, twoKinds + "changing.a = {share = 0.5, kinds = ['deer']}", `2: components lists "a", which [changing] gives to entities of this kind`},
		{sample, twoKinds + "changing.b = {share = 0.5, kinds = ['deer']}\nsystem = [{name = 's', reads = ['b', 'c']}]", `4: system "s" would visit no entity`},
		{`name = "herd"`, "novelty = 1\nversion = 2", "2: the format is version 2"},
		{sample, "", "1: the file has no components"},
		{sample, "components.a = 8\nkind = [\n{share = 0, components = [\"a\"]}]", "2: no kind has a share above 0"},
		{sample, "components.a = 8\nkind = [\n{share = -2, components = [\"a\"]}]", "3: share is negative"},
		{sample, "components.a = 8\nkind = [{share = 1, components = [\"a\"]}]", "1: a step has nothing to do"},
		{sample, strings.Repeat("#", maxFileBytes+1), " a scenario may be at most 1 MiB"},
	} {
		text := strings.Replace(sample, c.old, c.new, 1)
		for _, text := range []string{text, toUTF16(strings.ReplaceAll(text, "\n", "\r\n"))} {
			if _, err := Parse("herd.toml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "herd.toml:"+c.want) {
				t.Errorf("got %v, want herd.toml:%s", err, c.want)
			}
		}
	}
}

func TestPastedLookalikesAreNamed(t *testing.T) {
	for text, want := range map[string]string{"name =\u00a0'a'": "no-break", "name = \u201ca\u201d": "curly quotes"} {
		if _, err := Parse("f.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// FuzzParse checks that a file is either refused in one line, or runs to the same state on two designs.
func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(toUTF16(sample)))
	f.Add([]byte("components.a = 8\nkind = [{share = 1, components = ['a']}]\nrates = {death = 1}"))
	f.Add([]byte("[[kind]]\n[[kind.components]]\n[kind.components.a]\nb = [[1], {c = 1979-05-27}]"))
	shipped, _ := filepath.Glob("../../scenarios/*.toml")
	for _, path := range shipped {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse("f.toml", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.toml:") || strings.Contains(err.Error(), "\n") {
				t.Fatalf("the error is not one line that starts with the file: %q", err)
			}
			return
		}
		if checksum(t, s, rival.SparseSet) != checksum(t, s, rival.Objects) {
			t.Fatal("two strategies disagree")
		}
	})
}

func TestWhatProseWouldWriteIsRefusedWithTheRemedy(t *testing.T) {
	for _, c := range [][3]string{
		{"entities = 1e3", "entities = 100.000", "herd.toml:2: entities is 100.000, where the point could group digits or begin a fraction: write 100000"},
		{"entities = 1e3", "entities = 16.384", "write 16384"},
		{"position = 12", "position = 1.000", "write 1000"},
		{"entities = 1e3", "entities = 100,000", "with no comma"},
		{"entities = 1e3", "entities = 1.000.000", "like 100000"},
		{"entities = 1e3", "entities = 16k", "like 100000"},
		{"tired = 0.25", "tired = 0,25", "with no comma"},
		{"name =", "```toml\nname =", "Markdown fence"},
		{"tired = 0.25", "tired = 25%", "percent sign"},
	} {
		if _, err := Parse("herd.toml", []byte(strings.Replace(sample, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
	// No component has 12,000 bytes, and no version is 1,000.
	clear := strings.NewReplacer("1e3", "1000.000\nversion = 1.000", "position = 12", "position = 12.000").Replace(sample)
	if !reflect.DeepEqual(parse(t, clear), parse(t, sample)) {
		t.Error("numbers with one meaning were read in another")
	}
}
