package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/bench"
)

const brief = " --samples 6 --time 3ms "

const scenario = `name = "=1+<b>"
entities = 500

[components]
position = 16
velocity = 16

[[kind]]
name = "mover"
share = 1
components = ["position", "velocity"]

[[system]]
name = "glide"
reads = ["velocity"]
writes = ["position"]

[rates]
birth = 0.01
death = 0.01
`

// stored is the JSON as a user's program would declare it.
type stored struct {
	Version     int
	Interrupted bool
	Machine     struct{ CPU string }
	Build       struct{ Commit, Go, SIMD, Kernels string }
	Results     []struct {
		Workload, Strategy, Checksum string
		Entities, Rank               int
		NsPerEntity                  float64  `json:"ns_per_entity"`
		AllocsPerOp                  *float64 `json:"allocs_per_op"`
		BytesPerEntity               float64  `json:"bytes_per_entity"`
		Interval                     struct{ Low, High float64 }
	}
}

func (d desk) parse(text string) (s stored) {
	d.Helper()
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		d.Fatalf("%v in:\n%s", err, text)
	}
	return s
}

func TestNoCommandPrintsATableOfEveryStrategy(t *testing.T) {
	d := newDesk(t)
	out := d.ok("--entities 100 --samples 1 --time 1us")
	d.contains(out, append(bench.About().Strategies, "iterate, 100 entities", "mixed", "ballistic", "seek", "neuron", "flock", "liquid", "ns/entity", "1.00×", "Too few samples")...)
}

func TestTheOutputNamesTheInstructionsOfVecAndOfKernels(t *testing.T) {
	d := newDesk(t)
	const line = "run --workloads seek --strategies archetype-simd --entities 100 --samples 1 --time 1us"
	s := d.parse(d.ok(line + " --format json"))
	if s.Build.Kernels == "" {
		t.Fatalf("got %+v", s.Build)
	}
	want := "SIMD " + s.Build.SIMD + ", "
	if s.Build.Kernels != s.Build.SIMD {
		want = "SIMD " + s.Build.SIMD + " (kernels " + s.Build.Kernels + "), "
	}
	d.contains(d.ok(line), want)

	t.Setenv("GODEBUG", "cpu.avx512f=off")
	if s = d.parse(d.ok(line + " --format json")); s.Build.Kernels == "avx512" {
		t.Errorf("without AVX-512, got %+v", s.Build)
	}
}

func TestRunJSON(t *testing.T) {
	d := newDesk(t)
	const line = "run --workloads iterate,add-remove --strategies bitmask,tree --entities 1k --format json"
	s := d.parse(d.ok(line + brief))
	if s.Version != 1 || len(s.Results) != 4 || s.Machine.CPU == "" || s.Build.Commit == "" || s.Build.Go == "" || s.Build.SIMD == "" {
		t.Fatalf("got %+v", s)
	}
	again, reseeded := d.parse(d.ok(line+" --samples 1")), d.parse(d.ok(line+" --samples 1 --seed 2"))
	for i, r := range s.Results {
		if r.Entities != 1000 || r.AllocsPerOp == nil || r.BytesPerEntity < 16 ||
			r.Interval.Low <= 0 || r.Interval.Low > r.NsPerEntity || r.Interval.High < r.NsPerEntity {
			t.Errorf("got %+v", r)
		}
		if r.Checksum != s.Results[i^1].Checksum || r.Checksum != again.Results[i].Checksum || r.Checksum == reseeded.Results[i].Checksum {
			t.Errorf("the checksum of %s on %s does not follow from the workload and seed alone", r.Strategy, r.Workload)
		}
	}
}

func TestTheSameStrategyTwiceTies(t *testing.T) {
	d := newDesk(t)
	// The ranking may wrongly part equals once in a hundred runs, so it gets a second try.
	for range 2 {
		r := d.parse(d.ok("run --workloads frame --strategies bitmask,bitmask --entities 1k --time 60ms --format json")).Results
		if r[0].Rank == 1 && r[1].Rank == 1 && r[1].Strategy == "bitmask#2" {
			return
		}
		t.Logf("%+v", r)
	}
	t.Error("a strategy beat itself twice")
}

func TestBenchstatReadsTheGoFormat(t *testing.T) {
	d := newDesk(t)
	d.write("go.txt", d.ok("run --workloads frame --strategies bitmask,tree --entities 100 --format go"+brief))
	out := d.goTool("-modfile=tools/go.mod", "benchstat", "-col", "/strategy", d.path("go.txt"))
	d.contains(out, "workload=frame/entities=100", "bitmask", "tree", "sec/op", "sec/entity", "n=6")
}

func TestScenario(t *testing.T) {
	d := newDesk(t)
	d.write("game.toml", "\ufeff"+strings.ReplaceAll(scenario, "\n", "\r\n"))
	out := d.ok("run --scenario game.toml --strategies bitmask,map --out game.csv --report game.html" + brief)
	if !regexp.MustCompile(`Recommendation for =1\+<b>, 500 entities\nUse (bitmask|map).* a step.*\n$`).MatchString(out) {
		t.Errorf("the output does not end with a recommendation:\n%s", out)
	}
	rows, err := csv.NewReader(strings.NewReader(d.read("game.csv"))).ReadAll()
	if err != nil || len(rows) != 3 || rows[1][0] != "'=1+<b>" {
		t.Errorf("got %q, %v", rows, err)
	}
	if page := d.read("game.html"); strings.Contains(page, "<b>") || !strings.Contains(page, "&lt;b&gt;") {
		t.Error("the name is not text in the report")
	}
}

func TestACopyOfAScenarioIsComparedUnderItsPath(t *testing.T) {
	d := newDesk(t)
	d.write("game.toml", scenario)
	d.write("heavy.toml", strings.Replace(scenario, `name = "glide"`, "name = '<i>'\nneighbours = { count = 2 }", 1))
	out := d.ok("run --scenario game.toml --scenario heavy.toml --strategies bitmask,archetype-simd --report r.html" + brief)
	d.contains(out, "glide", "<i>", "(changes)", "Recommendation for heavy.toml", "Comparison of game.toml and heavy.toml, 500 entities")
	if page := d.read("r.html"); strings.Contains(page, "<i>") || !strings.Contains(page, "&lt;i&gt;") {
		t.Error("the system's name is not text in the report")
	}
}

func TestSweepOverEachAxis(t *testing.T) {
	d := newDesk(t)
	for axis, values := range map[string]string{
		"entities": "100,1k", "tables": "1,4 --entities 200", "width": "8,64 --entities 200",
		"churn": "0.5%,10 --entities 200", "workers": "1,2 --entities 200",
	} {
		out := d.ok(fmt.Sprintf("sweep --vary %s --values %s --strategies bitmask,tree --plot p.svg --report r.html", axis, values) + brief)
		d.contains(out, ", by "+axis, "Streaming bandwidth", "GB/s", "ns/entity")
		d.contains(d.read("p.svg"), "<svg", ">tree<")
		d.contains(d.read("r.html"), "<svg", ", by "+axis)
	}
}

func TestGoToolsReadEveryProfile(t *testing.T) {
	d := newDesk(t)
	d.write("game.toml", scenario)
	for kind, want := range map[string]string{"cpu": "btree", "mem": "btree", "allocs": "alloc_space", "block": "delay", "mutex": "delay"} {
		length := map[bool]string{true: "300ms", false: "10ms"}[kind == "cpu"]
		out := d.ok("profile --scenario game.toml --strategy tree --out new/dir --kind " + kind + " --time " + length)
		d.contains(out, "Top functions", "glide", "go tool pprof", kind+".pprof")
		d.contains(d.goTool("pprof", "-top", d.path("new/dir/"+kind+".pprof")), want)
	}
	d.contains(d.ok("profile --kind trace --strategies map --entities 100 --time 5ms --out new/dir"), "accelerate", "go tool trace")
	d.contains(d.goTool("trace", "-d=parsed", d.path("new/dir/trace.out")), "StateTransition")
	if files, _ := os.ReadDir(d.path("new/dir")); len(files) != 6 {
		t.Errorf("six profiles left %v", files)
	}
}

func TestCompare(t *testing.T) {
	d := newDesk(t)
	d.ok("run --workloads frame --strategies bitmask --entities 100 --out a.json" + brief)
	d.contains(d.ok("compare a.json a.json"), "frame/bitmask/100", "+0.0%", "no change shown")

	d.write("old.txt", "cpu: A\n"+strings.Repeat("BenchmarkStep-2 10 100 ns/op\n", 6))
	d.write("new.txt", "cpu: B\n"+strings.Repeat("BenchmarkStep-2 10 120 ns/op\n", 6))
	out, errs := d.run(1, "compare old.txt new.txt")
	d.contains(out, "+20.0%", "REGRESSION")
	d.contains(errs, "warning: the results are from different machines")
	d.run(0, "compare old.txt new.txt --threshold 25%")
	d.run(0, "compare new.txt old.txt")
}

func TestHelpers(t *testing.T) {
	d, info := newDesk(t), bench.About()
	d.contains(d.ok("list"), append(info.Workloads, info.Strategies...)...)
	d.contains(d.ok("--version"), "ecsbench version", "commit", "go1.")
	d.contains(d.ok("completion bash"), "__start_ecsbench")
	out, _ := d.run(0, "__complete run --strategies map,tr")
	d.contains(out, "map,tree\n")
	for _, command := range []string{"", "run", "sweep", "profile", "compare", "list"} {
		d.contains(d.ok(command+" --help"), "Examples:\n")
	}
}

func TestBadInputIsOneLineAndStatus2(t *testing.T) {
	d := newDesk(t)
	d.write("game.toml", scenario)
	d.write("two.toml", scenario)
	d.write("key.toml", strings.Replace(scenario, "birth", "brith", 1))
	d.write("share.toml", strings.Replace(scenario, "share = 1", "share = -1", 1))
	d.write("component.toml", strings.Replace(scenario, `reads = ["velocity"]`, `reads = ["speed"]`, 1))
	d.write("empty.txt", "")
	const forever = " --time 1h" // so that only a refusal before the run can pass
	for line, want := range map[string]string{
		"run --workloads itrate":            `(did you mean "iterate"?): choose from iterate, iterate-fragmented`,
		"run --strategies tree,mop":         `(did you mean "map"?): choose from`,
		"run --format jsn":                  "choose from table, json, csv, go",
		"run --entities many":               "like 1000, 16k, 1M",
		"run --entities 16,000":             "grouped",
		"run --entities 0":                  "positive",
		"run --entities 1G":                 "from 1 to 100000000",
		"run --samples 1M":                  "from 1 to 10000",
		"run --time 5":                      "like 500ms",
		"run --seed -1":                     "whole number",
		"run --entitys 5":                   `did you mean "--entities"?`,
		"run game.toml":                     "--scenario",
		"swep --vary width":                 `did you mean "sweep"?`,
		"completion tcsh":                   "choose from bash",
		"run --out absent/a.json" + forever: "cannot write absent/a.json",
		"run --report ." + forever:          "it is a directory",
		"run --scenario game.toml --scenario two.toml -o two.toml": "it is the scenario being run",
		"profile --scenario game.toml --scenario two.toml":         "a profile is of one",
		"run --scenario absent.toml":                               "absent.toml",
		"run --scenario key.toml":                                  "key.toml:19: ",
		"run --scenario share.toml":                                "share.toml:10: ",
		"run --scenario component.toml":                            "component.toml:15: ",
		"sweep --vary hight":                                       "choose from entities, tables",
		"sweep --vary churn --values 0.01,0.1":                     "write 1% or 0.01%",
		"sweep --workloads frame,mixed --plot a":                   "one workload",
		"sweep --vary width --values 4088,4096 --entities 100M":    "of memory",
		"profile --kind heap":                                      "choose from cpu, mem",
		"profile --strategy map,tree":                              "one strategy",
		"profile --out empty.txt/dir" + forever:                    "cannot make the directory",
		"compare empty.txt":                                        "two files",
		"compare empty.txt empty.txt":                              "holds no results",
		"compare absent.json empty.txt":                            "absent.json",
		"compare empty.txt empty.txt --threshold x":                "like 5%",
	} {
		if out, errs := d.run(2, line); out != "" || strings.Count(errs, "\n") != 1 || !strings.Contains(errs, want) {
			t.Errorf("ecsbench %s: want one line with %q, got:\n%s%s", line, want, out, errs)
		}
	}
}

func TestACommaThatMayBeInsideANumberIsPointedOut(t *testing.T) {
	d := newDesk(t)
	const quick = " --workloads mixed --strategies bitmask --samples 1 --time 1us"
	for line, want := range map[string]string{
		"run --entities 16,384":                            "read as two values, 16 and 384. For one, write 16_384",
		"run --entities 1k,2,500":                          "write 2_500",
		"run --entities 1,5k":                              "write 1.5k",
		"sweep --values 16,384":                            "--values: 16,384 is read as two",
		"sweep --vary churn --values 2,5% --entities 100":  "write 2.5%",
		"sweep --vary tables --values 1,128 --entities 99": "write 1_128",
	} {
		_, errs := d.run(0, line+quick)
		d.contains(errs, want)
	}
	d.contains(d.ok("run --entities 16 --entities 384"+quick), "16 entities", "384 entities")
	d.ok("run --entities 100,1000,2k" + quick)
}
