package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
)

// staleFiles returns the paths of the files that are not as they should be. It fails if
// one of them is the user's own.
func staleFiles(files map[string][]byte) (stale []string, err error) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		old, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !source.IsGenerated(path, old):
			return nil, fmt.Errorf("%s was not written by kernelgen, and would be lost: rename it, or delete it if it is what is left of a generated file", path)
		}
		// Git may have given the file Windows line ends.
		if err == nil && files[path] == nil || !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), files[path]) {
			stale = append(stale, path)
		}
	}
	return stale, nil
}

func reportStale(dir string, stale []string) error {
	if len(stale) == 0 {
		return nil
	}
	names := slices.Clone(stale)
	for i, path := range stale {
		if short, err := filepath.Rel(dir, path); err == nil {
			names[i] = short
		}
	}
	return fmt.Errorf("out of date in %s: %s: run go generate there", dir, strings.Join(names, ", "))
}

// update writes or removes the stale files. The main file sorts first and goes last: it
// vouches for the source, so a run that is cut short must leave the old one.
func update(stale []string, files map[string][]byte) error {
	for _, path := range slices.Backward(stale) {
		var err error
		if text := files[path]; text == nil {
			err = os.Remove(path)
		} else {
			err = atomicfile.Write(path, func(w io.Writer) error {
				_, err := w.Write(text)
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
