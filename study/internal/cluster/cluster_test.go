package cluster

import (
	"fmt"
	"strings"
	"testing"
)

func TestOptionsAreSplitAsAShellWouldAndNothingIsExpanded(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    `[] "" false`,
		" -p  short\n--comment='a \"$b\" \\'": `["-p" "short" "--comment=a \"$b\" \\"] "" false`,
		`-J a\ b"\"\n"'' "" à`:                `["-J" "a b\"\\n" "" "à"] "" false`,
		"--array=0-9 -W":                      `[] "0-9" true`,
		"-a1,2 --wait-all-nodes=1":            `["--wait-all-nodes=1"] "1,2" false`,
		"--array":                             "needs a value",
		"--wrap=ls":                           "would replace",
		"-J 'a":                               "a ' is not closed",
	} {
		o, err := ParseOptions(text)
		if got := fmt.Sprintf("%q %q %v %v", o.words, o.array, o.wait, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestOutputGoesToTheFolderWhateverItsName(t *testing.T) {
	for dir, want := range map[string]string{"/5%j": "/5%%j/%j.out", `/a\b%j`: `/a\\b%j/jobs.out`} {
		if got := outputPattern(dir, "%j.out"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAJobUsesOnlyTheCoresThatSlurmGaveIt(t *testing.T) {
	t.Setenv("SLURM_CPUS_ON_NODE", "64")
	t.Setenv("SLURM_CPUS_PER_TASK", "1")
	if got := Cores(); got != 1 {
		t.Errorf("got %d", got)
	}
}
