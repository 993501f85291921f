//go:build ignore

// Scrub copies a profile from standard input to standard output, without the folders of the
// program and its libraries. A Go profile carries its own symbols, so it needs neither.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
)

func main() {
	p, err := profile.Parse(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range p.Mapping {
		m.File = filepath.Base(m.File)
	}
	if err := p.Write(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
