package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
			err = writable(path)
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

// writable tries to open path for writing, and leaves it as it was.
func writable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		return errors.Join(file.Close(), os.Remove(path))
	}
	if errors.Is(err, fs.ErrExist) {
		if file, err = os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			return file.Close()
		}
	}
	return err
}

// WriteFile stores at path what encode writes. If encode fails, path is untouched.
func WriteFile(path string, encode func(io.Writer) error) error {
	var data bytes.Buffer
	if err := encode(&data); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}
