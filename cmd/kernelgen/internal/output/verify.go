package output

import (
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/portable"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
	"github.com/colonnade-ecs/colonnade/internal/fingerprint"
)

// Old code must never run in silence. So the program embeds the files that a kernel was
// compiled from, and at start-up package kernel looks in them for each declaration.
// Go embeds only from a package's own folder, so another package of the user's gets a
// small generated file that embeds its part. A released module is known by its version.

// embedding returns the declaration of a variable that holds the files.
func embedding(file *portable.File, variable string, names []string) string {
	slices.Sort(names)
	var quoted []string
	for _, name := range slices.Compact(names) {
		quoted = append(quoted, strconv.Quote(strings.ReplaceAll(name, "[", "[[]"))) // each is read as a pattern
	}
	return fmt.Sprintf("//go:embed %s\nvar %s %s.FS\n", strings.Join(quoted, " "), variable, file.Import("embed", "embed"))
}

func fileNames(use *source.Use) (names []string) {
	for _, decl := range use.Decls {
		names = append(names, filepath.Base(decl.File))
	}
	return names
}

// start returns the start of the main file: what verifies the source and picks the instructions.
func (w *writer) start(file *portable.File) (string, error) {
	var own, list []string
	for _, use := range w.pkg.Uses {
		if use == w.pkg.Own {
			own = fileNames(use)
		} else if use.Version != "" {
			list = append(list, fmt.Sprintf("{Path: %q, Version: %q},", use.Module, use.Version))
			continue
		}
		found := map[string][]fingerprint.Declaration{}
		for _, decl := range use.Decls {
			if found[decl.File] == nil {
				text, err := os.ReadFile(decl.File)
				if err != nil {
					return "", err
				}
				found[decl.File] = fingerprint.File(filepath.Base(decl.File), text)
			}
			at := slices.IndexFunc(found[decl.File], func(d fingerprint.Declaration) bool { return d.End >= decl.Offset })
			if at < 0 {
				return "", fmt.Errorf("%s changed while it was being read: run kernelgen again", decl.File)
			}
			list = append(list, fmt.Sprintf("{Path: %q, Name: %q, Sum: %#016x},", use.Path, decl.Name, found[decl.File][at].Sum))
		}
	}
	slices.Sort(list)
	return fmt.Sprintf(`// Using these makes any initializer that runs a kernel wait for kernelsStart.
var kernelsSIMD, kernelsAVX512 = kernelsStart()

func kernelsStart() (simd, avx512 bool) {
	%[1]s.Register(%[2]q, kernelsSource)
	%[1]s.Verify(%[2]q, []%[1]s.Dependency{
		%[3]s
	})
	return %[1]s.Supports("avx2") || %[1]s.Supports("neon"), %[1]s.Supports("avx512")
}

// kernelsWide is 1 where pointers have 64 bits, as the assembly's offsets assume, and else 0.
const kernelsWide = %[4]s.Sizeof(uintptr(0)) / 8

// What follows stops compiling when a file, a signature or a layout changes.
// The directive puts the remedy in the compiler's message.

//line %[5]s is out of date; run go generate:1

%[6]s`, file.Runtime(), w.pkg.Types.Path(), strings.Join(slices.Compact(list), "\n"), file.Import("unsafe", "unsafe"), mainFile,
		embedding(file, "kernelsSource", own)), nil
}

var (
	embedLine = regexp.MustCompile(`(?m)^//go:embed .*`)
	quoted    = regexp.MustCompile(`"([^"]+)"`)
)

// shareSource adds the file that embeds source to each other package that needs one.
// If this package has one, for the kernels of others, it is kept up to date.
func (w *writer) shareSource() error {
	uses := slices.DeleteFunc(slices.Clone(w.pkg.Uses), func(use *source.Use) bool { return use.Version != "" })
	for _, use := range uses {
		// The kernels of yet other packages may need the files that are listed already.
		path, names, absent := filepath.Join(use.Dir, source.SharedFile), fileNames(use), slices.Clone(use.Absent)
		if use == w.pkg.Own {
			names, absent = nil, nil // the main file has those
		}
		old, _ := os.ReadFile(path) // there need not be one
		if match := absentLine.FindSubmatch(old); match != nil {
			absent = append(absent, strings.Fields(string(match[1]))...)
		}
		for _, match := range quoted.FindAllSubmatch(embedLine.Find(old), -1) {
			name := strings.ReplaceAll(string(match[1]), "[[]", "[")
			if _, err := os.Stat(filepath.Join(use.Dir, name)); err == nil {
				names = append(names, name)
			}
		}
		if w.files[path] = nil; len(names) == 0 {
			continue
		}
		// The package's own names are not known here, so the imports get unlikely ones.
		file := portable.NewFile(types.NewPackage(use.Path, use.Name))
		file.Import("embed", "kernelsEmbed")
		// init comes before the directive, or a coverage profile would take the remedy for its file's name.
		text := fmt.Sprintf("// Kernels in other packages were compiled from these files, and stop the program if\n"+
			"// what they use here has changed.\nfunc init() { %s.Register(%q, kernelsSharedSource) }\n\n"+
			"//line %s is out of date; run go generate on all packages:1\n\n%s",
			file.Import(source.Runtime, "kernelsRuntime"), use.Path, source.SharedFile, embedding(file, "kernelsSharedSource", names))
		if err := w.addGo(path, head("", use.Name, file)+text+absenceGuards(use, absent)); err != nil {
			return err
		}
	}
	return nil
}
