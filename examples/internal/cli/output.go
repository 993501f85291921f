package cli

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
)

type output struct {
	flag, ext string
	path      *string
}

// File defines a flag that names a file to write. If value is a picture the name
// must have its extension, since the name does not choose the format. If value is
// empty, the file is optional.
func (f *Flags) File(name, value, usage string) *string {
	path := f.String(name, value, usage)
	f.outputs = append(f.outputs, output{name, filepath.Ext(value), path})
	return path
}

func (f *Flags) checkOutputs() error {
	taken := map[string]string{}
	for _, o := range f.outputs {
		path := *o.path
		if path == "" && f.Lookup(o.flag).DefValue == "" {
			continue
		}
		if path == "" {
			return fmt.Errorf("-%s needs a file name", o.flag)
		}
		if (o.ext == ".png" || o.ext == ".gif") && !strings.EqualFold(filepath.Ext(path), o.ext) {
			return fmt.Errorf("-%s %q: the name must end in %s", o.flag, path, o.ext)
		}
		abs, err := filepath.Abs(path)
		if err == nil {
			err = atomicfile.Check(path)
		}
		if err != nil {
			return fmt.Errorf("-%s: %w", o.flag, err)
		}
		if other, ok := taken[abs]; ok {
			return fmt.Errorf("-%s and -%s both name %s", other, o.flag, path)
		}
		taken[abs] = o.flag
	}
	return nil
}

// WriteFile stores at path what encode writes. If encode fails, or the disk does,
// the old file is left as it was.
func WriteFile(path string, encode func(io.Writer) error) error {
	// Encoding may take as long as the run. Doing it first means that Ctrl-C leaves
	// no temporary file behind.
	var data bytes.Buffer
	if err := encode(&data); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := data.WriteTo(w)
		return err
	})
}
