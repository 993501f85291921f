// Apirecord compares the exported API of the module in the working directory
// with a text file that holds one promise a line.
//
//	apirecord [-record [-break]] FILE
//
// A recorded line that no longer holds is an incompatible change. A new line is
// an addition, and fails the comparison too until it is recorded, since only
// what is recorded is guarded.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	record := flag.Bool("record", false, "write additions to the file")
	allowBreak := flag.Bool("break", false, "with -record, write incompatible changes too")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: apirecord [-record [-break]] FILE")
	}
	current, err := load()
	if err == nil {
		err = compare(flag.Arg(0), current, *record, *allowBreak)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s holds all %d promises of the API\n", flag.Arg(0), len(current))
}

// load returns the promises of every package that another module can import.
func load() ([]string, error) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, "./...")
	if err != nil {
		return nil, err
	}
	if len(pkgs) == 0 || packages.PrintErrors(pkgs) > 0 {
		return nil, errors.New("cannot load the module's packages")
	}
	var lines []string
	for _, pkg := range pkgs {
		if pkg.Name != "main" && !isInternal(pkg.PkgPath) {
			lines = append(lines, promises(pkg.Types, pkg.Module.Path)...)
		}
	}
	return lines, nil
}

// compare checks current against the file, or with record set writes it there.
func compare(file string, current []string, record, allowBreak bool) error {
	text, err := os.ReadFile(file)
	if err != nil && !(record && errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	lost, added := missing("- ", recorded, current), missing("+ ", current, recorded)
	switch {
	case lost != "" && !(record && allowBreak):
		return fmt.Errorf("%s%sincompatible change: programs may rely on the lines marked -; restore them", lost, added)
	case record:
		return os.WriteFile(file, []byte(strings.Join(current, "\n")+"\n"), 0o666)
	case added != "":
		return fmt.Errorf("%sthe API has grown: if these are meant to last, run again with -record", added)
	}
	return nil
}

// missing lists the lines that others lacks, each after mark.
func missing(mark string, lines, others []string) string {
	var list strings.Builder
	for _, line := range lines {
		if !slices.Contains(others, line) {
			list.WriteString(mark + line + "\n")
		}
	}
	return list.String()
}
