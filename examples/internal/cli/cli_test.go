package cli

import (
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"testing"
)

func sample() *Flags {
	f := NewFlags("sample", "Does a thing.")
	f.Range("n", 5, 1, 2000, "a number")
	f.File("o", "out.png", "a picture")
	f.File("log", "", "an optional file")
	return f
}

func TestBadCommandLineNamesItsCause(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("folder.png", 0o777); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"-n 0":             "from 1 to 2000",
		"-n 2001":          "from 1 to 2000",
		"-n 1.5":           "whole number",
		"-m 1":             "not defined: -m",
		"a.png":            `unexpected argument "a.png"`,
		"-o=":              "-o needs a file name",
		"-o main.go":       "must end in .png",
		"-o missing/a.png": "-o: cannot write missing/a.png",
		"-o folder.png":    "-o: cannot write folder.png: it is a directory",
		"-log ./out.png":   "-o and -log both name",
	} {
		err := sample().Parse(strings.Fields(args), io.Discard)
		if !errors.Is(err, ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a usage error with %q", args, err, want)
		}
	}
}

func TestHelpGivesTheRanges(t *testing.T) {
	var out strings.Builder
	err := sample().Parse([]string{"-help"}, &out)
	if !errors.Is(err, flag.ErrHelp) || !strings.Contains(out.String(), "from 1 to 2000 (default 5)") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestFilesAreUntouchedUntilThereIsAResult(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("out.png", []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := sample().Parse([]string{"-log", "new", "-n", "1_000"}, io.Discard); err != nil {
		t.Fatal(err)
	}
	if err := WriteFile("out.png", func(io.Writer) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the encoder's error", err)
	}
	files, _ := os.ReadDir(".")
	if data, _ := os.ReadFile("out.png"); string(data) != "old" || len(files) != 1 {
		t.Errorf("out.png holds %q, and the folder %v", data, files)
	}
}
