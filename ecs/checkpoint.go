package ecs

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/colonnade-ecs/colonnade/internal/atomicfile"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// The errors of checkpoints. An error of the reader or writer is passed on as well.
var (
	// ErrNotCheckpoint reports input that is some other kind of file.
	ErrNotCheckpoint = wire.ErrForeign
	// ErrVersion reports a checkpoint in a format newer than this package reads.
	ErrVersion = wire.ErrVersion
	// ErrTruncated reports a checkpoint that ends too soon.
	ErrTruncated = wire.ErrTruncated
	// ErrCorrupt reports a wrong checksum, malformed JSON, or contents that no
	// world could have.
	ErrCorrupt = wire.ErrCorrupt
	// ErrDataLoss reports saved data that the world has no place for. See [AllowDataLoss].
	ErrDataLoss = wire.ErrDataLoss
	// ErrUnsavable reports a type or value that a checkpoint cannot hold, such as
	// a pointer, or two types with one name.
	ErrUnsavable = wire.ErrUnsavable
	// ErrTooLarge reports input whose values need more memory than [MemoryLimit] allows.
	ErrTooLarge = wire.ErrTooLarge
)

// NotSaved, embedded in a struct, keeps all of its fields out of checkpoints, as
// the tag `ecs:"-"` does for one. An entity still has such a component after
// loading, with the zero value. A resource keeps what it has.
type NotSaved = checkpoint.NotSaved

// A LoadOption configures [World.Load], [World.LoadFile], [World.ImportJSON] and [ReadScene].
type LoadOption func(*loadConfig)

type loadConfig struct {
	lossy  bool
	budget *wire.Budget
}

// AllowDataLoss accepts what would be an [ErrDataLoss]: unknown components,
// resources, fields and systems are dropped, and numbers are clamped or rounded
// to fit.
func AllowDataLoss() LoadOption { return func(c *loadConfig) { c.lossy = true } }

// MemoryLimit refuses, with an [ErrTooLarge], input whose components, resources, events
// and old values take more than the given number of bytes, counting the elements of
// their slices and maps. A few bytes of input can stand for a large struct, since what
// is left out is zero. Without this option [World.ImportJSON] allows 1 GiB plus 64 times
// the length of the text, and [World.Load] has no limit. It panics if bytes is negative.
func MemoryLimit(bytes int64) LoadOption {
	if bytes < 0 {
		panic(world.Misuse("MemoryLimit of %d bytes: give 0 or more, or math.MaxInt64 for no limit", bytes))
	}
	return func(c *loadConfig) { c.budget = &wire.Budget{Limit: bytes} }
}

// Save writes a checkpoint, from which [World.Load] resumes bit for bit on any
// architecture. It holds the entities and their order, components, links,
// resources, seed, step counts, paused groups, events on their way, and the trackers and
// inboxes of systems, but not commands that are waiting. Rows stream through one small buffer.
//
// Types go by their package path and name, or by what their method
// StableName() string returns. Fields go by their name, or by the tag `ecs:"name"`.
// Save panics during a step, since a run cannot resume from the middle of one.
func (w *World) Save(dst io.Writer) error {
	w.core().RequireBetweenSteps("Save")
	return failed("Save", w.save(dst))
}

func (w *World) save(dst io.Writer) error {
	s, err := w.canonical(&checkpoint.File{Respell: w.core().Respeller()})
	if err != nil {
		return err
	}
	return s.Write(dst)
}

// SaveFile is [World.Save] to a temporary file that is synced and then renamed,
// so that after a crash or an error path holds the previous checkpoint, whole.
func (w *World) SaveFile(path string) error {
	w.core().RequireBetweenSteps("SaveFile")
	return failed("SaveFile", atomicfile.Write(path, w.save))
}

// Load replaces the world's contents by one checkpoint, and reads no further.
// After an error the world is unchanged. Until then it holds both the old
// contents and the new.
//
// The world must have met the checkpoint's types, and have its systems that own a
// tracker or an inbox. Handles, queries, resource pointers and systems go on
// working, and no observer fires. Load is structural, and panics during a step.
func (w *World) Load(src io.Reader, options ...LoadOption) error {
	return w.load("Load", options, func(into *checkpoint.Target) (*checkpoint.State, error) { return checkpoint.Read(src, into) })
}

// LoadFile is [World.Load] for a file that holds one checkpoint and nothing more.
func (w *World) LoadFile(path string, options ...LoadOption) error {
	return w.load("LoadFile", options, func(into *checkpoint.Target) (*checkpoint.State, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		src := bufio.NewReader(f)
		s, err := checkpoint.Read(src, into)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if _, err := src.ReadByte(); err == nil {
			return nil, fmt.Errorf("%s: %w: more bytes follow its end", path, ErrCorrupt)
		}
		return s, nil
	})
}

// ExportJSON writes what [World.Save] would as JSON, from which
// [World.ImportJSON] recovers the same hash.
func (w *World) ExportJSON(dst io.Writer) error {
	s, err := w.canonical(&checkpoint.File{Respell: w.core().Respeller(), JSON: true})
	if err == nil {
		err = s.WriteJSON(dst)
	}
	return failed("ExportJSON", err)
}

// ImportJSON is [World.Load] for an export or a hand-written scene, which it
// reads to its end and holds in memory. An error gives the line and the path. If
// a scene leaves out "seed" or "resources", the world keeps its own.
//
// It replaces every entity in the world. To add to those that it has, use [ReadScene].
func (w *World) ImportJSON(src io.Reader, options ...LoadOption) error {
	return w.load("ImportJSON", options, func(into *checkpoint.Target) (*checkpoint.State, error) {
		text, err := io.ReadAll(src)
		if err != nil {
			return nil, err
		}
		return checkpoint.ReadJSON(text, into)
	})
}

func (w *World) load(op string, options []LoadOption, read func(*checkpoint.Target) (*checkpoint.State, error)) error {
	w.core().RequireReplaceable(op)
	config := loadConfigOf(options)
	return failed(op, w.core().Load(config.lossy, config.budget, read))
}

func loadConfigOf(options []LoadOption) (config loadConfig) {
	for _, set := range options {
		set(&config)
	}
	return config
}

// canonical returns a view of the world in the order of a file. file is nil unless
// the view is to be written.
func (w *World) canonical(file *checkpoint.File) (*checkpoint.State, error) {
	s := &checkpoint.State{Canonical: true, File: file}
	return s, w.core().Capture(s)
}

// Hash returns a 64-bit digest of all that [World.Save] would write, the same on
// every architecture and in every version of this package. It costs about as
// much as saving, and is not cryptographic. It panics with an [ErrUnsavable]
// where Save would return one. The names of types are part of it, and unless a type has a
// StableName method its name includes the import path: so moving a package changes the hash.
//
// Of the state of a named scheduler it covers only the step counts of the groups, and it
// leaves out which systems were removed. So a game has one hash at any frame rate, with or
// without a pause.
func (w *World) Hash() uint64 {
	_, hash, err := w.hashed()
	if err != nil {
		panic(failed("Hash", err))
	}
	return hash
}

func (w *World) hashed() (*checkpoint.State, uint64, error) {
	s, err := w.canonical(nil)
	if err != nil {
		return nil, 0, err
	}
	hash, err := s.Hash()
	return s, hash, err
}

// A Difference is one way in which two worlds differ.
type Difference struct {
	Entity Entity // zero if it concerns no one entity
	// Name is the stable name of a component, relation or resource, the key of a
	// system's tracker or inbox, or a phrase such as "seed", "slot" or "free list".
	Name  string
	Field string // the path within the value, such as ".Items[2].Count"
	A, B  string // what each world has, for people to read
}

// String returns the difference as one line.
func (d Difference) String() string {
	text := fmt.Sprintf("%s%s: %s != %s", d.Name, d.Field, d.A, d.B)
	if d.Entity != (Entity{}) {
		return "entity " + d.Entity.String() + " " + text
	}
	return text
}

// Diff returns the first differences between the saved states of a and b, at most
// limit of them, and none if their hashes are equal. The seed and step count come
// first, then entities by slot, resources, what systems carry, and last the order
// of tables, rows, sources and free slots. It panics if limit is below 1.
func Diff(a, b *World, limit int) ([]Difference, error) {
	if limit < 1 {
		panic(world.Misuse("Diff with a limit of %d: allow at least one difference", limit))
	}
	x, hashA, err := a.hashed()
	if err != nil {
		return nil, failed("Diff", err)
	}
	y, hashB, err := b.hashed()
	if err != nil || hashA == hashB {
		return nil, failed("Diff", err)
	}
	var list []Difference
	for _, d := range checkpoint.Diff(x, y, limit) {
		list = append(list, Difference(d))
	}
	return list, nil
}

func failed(op string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("ecs: %s: %w", op, err)
}
