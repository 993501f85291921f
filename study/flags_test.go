package study

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestABadCommandIsRefusedBeforeAnyRun(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "good.csv", "agents\n5\n-1\n")
	write(t, "bad.csv", "agents,beta\n5,0.5\n6,fast\n")
	for line, want := range map[string]string{
		"-agent 3":                          "not defined: -agent",
		"-agents 1, 2":                      `unexpected argument "2"`,
		"-agents 1.5":                       `-agents: "1.5": it is not a whole number`,
		"-agents -1":                        `agents=-1 beta=0.5 label="plain": too few`,
		"-design good.csv -beta 0.1,0.2":    "good.csv: line 3: agents=-1 beta=0.1",
		"-design good.csv -agents 1":        "give it in one place",
		"-design bad.csv":                   `bad.csv: line 3: beta is "fast": it is not a number`,
		"-design none.csv":                  "-design: open none.csv",
		"-design=":                          "needs the name of a file",
		"-out=":                             "needs the name of a folder",
		"-replicates 0":                     "from 1 to the limit of 10000000",
		"-agents 1..11 -replicates 1000000": "11000000 runs, past the limit of 10000000",
		"-agents 1..1001 -beta 1..1000":     "past the limit of 1000000 points",
		"-workers 5000":                     "limit of 4096",
		"-seed -1":                          "want a whole number",
		"-shard 4/4":                        "numbered from 0 to 3",
		"-shard 1":                          "want I/N",
		"-shard 0/10001":                    "limit of 10000",
		"-shards 4":                         "use -shard I/N",
		"-shard 0/2 -gather":                "cannot be used together",
		"-finish 3":                         "goes with -gather",
		"-resume":                           "there is no study in",
		"-slurm short":                      "not an option of sbatch",
		"-slurm --array=1,5":                "add -shards N",
	} {
		y := newToy(t)
		y.Check = func(p toyParameters) error {
			if p.Agents < 0 {
				return errors.New("too few")
			}
			return nil
		}
		mentions(t, y.do(2, 0, line), want)
		y.lacks(".")
	}
}

func TestAListThatLooksLikeOneNumberGetsAMessage(t *testing.T) {
	mentions(t, newToy(t).do(0, 4, "-agents 16,384 -beta 0,5"), "-agents has the values 16 and 384", "-beta has the values 0 and 5")
}

func TestHelpListsTheParameters(t *testing.T) {
	y := newToy(t)
	y.About = "Plays."
	mentions(t, y.do(0, 0, "-help"), "Plays.", "-agents int\n    \tsize of the population (default 10)", "-label text", "-replicates")
}

func carryOut[P, R any](t *testing.T, s Study[P, R], args ...string) (status int, printed, dir string) {
	var out strings.Builder
	dir = t.TempDir()
	return s.Command(t.Context(), append(args, "-out", dir), &out, &out), out.String(), dir
}

func TestFieldsOfEveryKindAreColumns(t *testing.T) {
	type parameters struct {
		Home struct {
			X float32 `help:"eastward"`
			Y int8
		} `help:"where"`
		Stock [2]uint
		Wait  time.Duration
		Fast  bool
		Host  netip.Addr
		Table []int `column:"-"`
	}
	type results struct{ Next netip.Addr }
	s := Study[parameters, results]{
		Defaults: parameters{Host: netip.MustParseAddr("192.0.2.1"), Table: []int{1}},
		Run: func(p parameters, _ uint64) (results, error) {
			_ = p.Table[0] // a field that is left out keeps its default
			return results{p.Host.Next()}, nil
		},
	}
	status, printed, dir := carryOut(t, s, "-home_x", "0.1", "-stock_1", "7", "-wait", "1ms", "-fast", "YES", "-host", "192.0.2.8")
	table, _ := os.ReadFile(filepath.Join(dir, "results.csv"))
	if status != 0 {
		t.Fatal(printed)
	}
	mentions(t, string(table), "Home_X,Home_Y,Stock_0,Stock_1,Wait,Fast,Host,replicate,seed,Next,error\n"+`0.1,0,0,7,1000000,true,"192.0.2.8",1,`, `,"192.0.2.9",""`+"\n")
	_, printed, _ = carryOut(t, s, "-help")
	mentions(t, printed, "eastward (default 0)", "-home_y int\n    \twhere")
}

type oneWay int

func (oneWay) MarshalText() ([]byte, error) { return nil, nil }

func refusedTypes[P, R any](t *testing.T, want string) {
	t.Helper()
	status, printed, _ := carryOut(t, Study[P, R]{Run: func(P, uint64) (r R, err error) { return }})
	if mentions(t, printed, want); status != 2 {
		t.Errorf("status %d, with %s", status, printed)
	}
}

func TestTypesThatMakeNoTableAreRefused(t *testing.T) {
	type x struct{ X int }
	refusedTypes[x, float64](t, "must be structs")
	refusedTypes[x, struct{ Y []int }](t, "does not fit in a cell")
	refusedTypes[x, struct{ Y oneWay }](t, "UnmarshalText")
	refusedTypes[x, x](t, "two columns are named X")
	refusedTypes[struct{ Seed int }, x](t, "two columns are named seed")
	refusedTypes[struct{ Workers int }, x](t, "cannot have the flag -workers")
	refusedTypes[struct{ AB, A_B int }, x](t, "could not tell the parameters AB and A_B apart")
	if status, printed, _ := carryOut(t, Study[x, struct{}]{}); status != 2 || !strings.Contains(printed, "no Run function") {
		t.Errorf("status %d, with %s", status, printed)
	}
	if status, printed, _ := carryOut(t, Study[struct{}, x]{Run: func(struct{}, uint64) (x, error) { return x{}, nil }}, "-replicates", "2"); status != 0 {
		t.Errorf("a study needs no parameters, but: %s", printed)
	}
}
