package usage

import (
	"errors"
	"io/fs"
	"testing"
)

func TestChooseSuggestsAndLists(t *testing.T) {
	choices := []string{"map", "tree", "sparse-set"}
	if i, err := Choose("strategy", " Tree", choices); i != 1 || err != nil {
		t.Errorf("got %d, %v", i, err)
	}
	for name, hint := range map[string]string{
		"tere": ` (did you mean "tree"?)`, "sparse_set": ` (did you mean "sparse-set"?)`,
		"sparse": ` (did you mean "sparse-set"?)`, "octopus": "", "": "",
	} {
		_, err := Choose("strategy", name, choices)
		want := `unknown strategy "` + name + `"` + hint + ": choose from map, tree, sparse-set"
		if !errors.Is(err, Err) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestErrorfKeepsItsCause(t *testing.T) {
	if err := Errorf("f: %w", fs.ErrNotExist); !errors.Is(err, fs.ErrNotExist) || !errors.Is(err, Err) {
		t.Errorf("%v lost its cause or its mark", err)
	}
}
