package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

var sections = []string{"WRLD", "TYPE", "TABL", "SLOT", "VALS", "LINK", "RSRC", "CARY"}

// payloads returns the sections of a file whose sections have one frame each.
func payloads(file []byte) (list [][]byte) {
	for file = file[16:]; len(file) > 0; {
		size := binary.LittleEndian.Uint32(file[4:])
		list, file = append(list, bytes.Clone(file[8:8+size])), file[12+size:]
	}
	return list
}

// sealed returns a file of these sections, with correct checksums.
func sealed(list [][]byte) []byte {
	var buf bytes.Buffer
	w := wire.NewWriter(&buf, 1)
	for i, payload := range list {
		w.Section(sections[i], func() { w.Bytes(payload) })
	}
	return buf.Bytes()
}

func isRefusal(err error) bool {
	return slices.ContainsFunc([]error{ecs.ErrNotCheckpoint, ecs.ErrVersion, ecs.ErrTruncated, ecs.ErrCorrupt, ecs.ErrDataLoss, ecs.ErrUnsavable},
		func(kind error) bool { return errors.Is(err, kind) })
}

func TestEveryTruncationAndFlippedByteIsRefused(t *testing.T) {
	file, s := saved(t, startedSim(t, 4, 2).World), startedSim(t, 4, 3)
	before, stride := s.Hash(), 1
	if testing.Short() {
		stride = 13
	}
	for at := 0; at < len(file); at += stride {
		if err := s.Load(bytes.NewReader(file[:at]), ecs.AllowDataLoss()); !errors.Is(err, ecs.ErrTruncated) {
			t.Fatalf("cut at %d: %v", at, err)
		}
		for _, flip := range []byte{1 << (at % 8), 0xff} {
			file[at] ^= flip
			if err := s.Load(bytes.NewReader(file), ecs.AllowDataLoss()); !isRefusal(err) || errors.Is(err, ecs.ErrVersion) {
				t.Fatalf("byte %d flipped by %x: %v", at, flip, err)
			}
			file[at] ^= flip
		}
	}
	if must(t, s.Check()); s.Hash() != before {
		t.Error("a refused file changed the world")
	}
}

func TestForeignAndNewerFiles(t *testing.T) {
	w := ecs.NewWorld()
	wantError(t, w.Load(bytes.NewReader(exported(t, w))), ecs.ErrNotCheckpoint, "ImportJSON")
	wantError(t, w.ImportJSON(bytes.NewReader(saved(t, w))), ecs.ErrNotCheckpoint, "begins with")
	newer := saved(t, w)
	newer[8] = 4
	binary.LittleEndian.PutUint32(newer[12:], crc32.Checksum(newer[:12], crc32.MakeTable(crc32.Castagnoli)))
	wantError(t, w.Load(bytes.NewReader(newer)), ecs.ErrVersion, "version 4")
}

// fullDisk takes a number of bytes and then fails, with or without saying so.
type fullDisk struct {
	room int
	err  error
}

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, d.err
	}
	return len(p), nil
}

func TestErrorsOfReadersAndWritersPassThrough(t *testing.T) {
	w, broken := ecs.NewWorld(), errors.New("broken")
	ecs.BundleOf[mover](w).SpawnN(5000, mover{})
	for _, room := range []int{0, 100_000} {
		wantError(t, w.Save(&fullDisk{room, broken}), broken, "Save")
		wantError(t, w.ExportJSON(&fullDisk{room, broken}), broken, "ExportJSON")
		wantError(t, w.ExportJSON(&fullDisk{room, nil}), io.ErrShortWrite, "ExportJSON")
		wantError(t, w.Load(io.MultiReader(bytes.NewReader(saved(t, w)[:room]), iotest.ErrReader(broken))), broken, "Load")
	}
	wantError(t, w.ImportJSON(iotest.ErrReader(broken)), broken, "ImportJSON")
}

// A file spells out the sections of a checkpoint as the specification does.
type file struct{ types, tables, slots, links, resources, carried []byte }

func (f file) bytes() []byte {
	or := func(section []byte, empty ...byte) []byte {
		if section == nil {
			return empty
		}
		return section
	}
	return sealed([][]byte{make([]byte, 16), or(f.types, 0), or(f.tables, 0), or(f.slots, 0, 0, 0), nil, f.links, or(f.resources, 0), or(f.carried, 0)})
}

// b joins bytes, texts with their length, and pairs of uint32.
func b(parts ...any) (out []byte) {
	for _, part := range parts {
		switch part := part.(type) {
		case int:
			out = binary.AppendUvarint(out, uint64(part))
		case string:
			out = append(binary.AppendUvarint(out, uint64(len(part))), part...)
		case pair:
			out = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out, part[0]), part[1])
		case []byte:
			out = append(out, part...)
		}
	}
	return out
}

type pair [2]uint32

const structKind = 18

func TestImpossibleWorldsAreRefused(t *testing.T) {
	one, two, three := pair{1, 1}, pair{2, 1}, pair{3, 1}
	childOf, lone := b(1, "ecs.ChildOf", 1, structKind, 0), b(1, 0, 1, one)
	family := b(2, 0, 1, one, 1, 0, 2, two, three)
	const tracker = pkg + `Health tracker 1 of system "watch"`
	s := startedSim(t, 4, 2)
	before := s.Hash()
	for _, c := range []struct {
		text string
		file
	}{
		{"slot 2 is missing, and another appears twice", file{tables: b(1, 0, 2, one, one)}},
		{"slot 2 is missing", file{tables: lone, slots: b(1, pair{1, 2}, 0, 0)}},
		{"slot 2 is missing", file{tables: lone, slots: b(0, 0, 1, pair{1, 0})}},
		{"entity 2v1", file{tables: b(1, 0, 1, two)}},
		{"entity 0v1", file{slots: b(0, 1, pair{0, 1}, 0)}},
		{"entity 1v0", file{slots: b(1, pair{1, 0}, 0, 0)}},
		{"retired slot 1v1", file{slots: b(0, 0, 1, one)}},
		{"two tables", file{tables: b(2, 0, 0, 0, 0)}},
		{"component 0 in section TABL is out of range", file{tables: b(1, 1, 0, 0)}},
		{"table are out of order", file{types: childOf, tables: b(1, 2, 0, 0, 0)}},
		{`"ecs.ChildOf" is out of order`, file{types: b(2, childOf[1:], childOf[1:])}},
		{"a flag holds 2", file{types: b(1, "ecs.ChildOf", 2, structKind, 0)}},
		{"3v1 has the relation ecs.ChildOf and no target", file{types: childOf, tables: family, links: b(1, pair{2, 1})}},
		{"1 links and 0 sources", file{types: childOf, tables: lone, links: b(1, pair{1, 1})}},
		{"on a cycle", file{types: childOf, tables: family, links: b(2, pair{2, 3}, pair{3, 2})}},
		{"links slot 2 to slot 4294967295", file{types: childOf, tables: family, links: b(1, pair{2, 1<<32 - 1})}},
		{"links slot 2 to slot 3", file{types: childOf, tables: family, links: b(2, pair{2, 1}, pair{2, 3})}},
		{"marks a value with 3", file{tables: lone, carried: b(1, tracker, 1, 1, one, 3)}},
		{"marks a value with 2", file{carried: b(1, "inbox", 0, pair{}, 1, 2)}},
		{"wrong kind", file{carried: b(1, tracker, 0, pair{}, 0)}},
		{"names entity 1v1 twice", file{tables: lone, carried: b(1, tracker, 1, 2, one, one, 0, 0)}},
		{"names entity 1v2", file{tables: lone, carried: b(1, tracker, 1, 1, pair{1, 2}, 0)}},
		{"names entity 4000000000v1", file{carried: b(1, tracker, 1, 1, pair{4e9, 1}, 1, structKind, 0)}},
	} {
		wantError(t, s.Load(bytes.NewReader(c.bytes())), ecs.ErrCorrupt, c.text)
	}
	if s.Hash() != before {
		t.Error("a refused file changed the world")
	}
	must(t, s.Load(bytes.NewReader(file{types: childOf, tables: family, links: b(2, pair{2, 1}, pair{3, 2})}.bytes())))
	if s.Len() != 3 {
		t.Errorf("the valid file gave %d entities", s.Len())
	}
}

func TestRetiredSlotStaysRetired(t *testing.T) {
	from := ecs.NewWorld()
	must(t, from.Load(bytes.NewReader(file{slots: b(1, pair{1, 1<<32 - 1}, 0, 0)}.bytes())))
	from.Despawn(from.Spawn())
	wantDiff(t, ecs.NewWorld(), from, "entity 1v0 slot: never used != retired")
	eachRoute(t, func(t *testing.T, via route) {
		w := ecs.NewWorld()
		must(t, via(t, from)(w))
		if wantSame(t, from, w); w.Spawn().String() != "2v1" {
			t.Error("the slot was used again")
		}
	})
}

func allocated(call func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestCountsCannotForceAllocation(t *testing.T) {
	const huge, arrayKind, uint8Kind = 1<<31 - 2, 15, 6
	s := newSim(t, 4032, false)
	_, err := ecs.Define(s.World, "grid", reflect.TypeFor[[1 << 16]byte]())
	must(t, err)
	for i, f := range []file{
		{types: b(huge)}, {types: b(1, huge)}, {tables: b(huge)}, {tables: b(1, huge)}, {tables: b(1, 0, huge)},
		{slots: b(huge)}, {resources: b(huge)}, {carried: b(1, "x", 1, huge)}, {carried: b(1, "x", 0, pair{}, huge)},
		{types: b(1, "ecs.ChildOf", 1, structKind, 0), links: b(huge)},
		{types: b(1, "grid", 0, arrayKind, 1<<16, uint8Kind), tables: b(1, 1, 0, 4000, make([]byte, 8*4000))},
	} {
		data := f.bytes()
		if used := allocated(func() { err = s.Load(bytes.NewReader(data), ecs.AllowDataLoss()) }); used > 1<<20 || !errors.Is(err, ecs.ErrCorrupt) {
			t.Errorf("file %d: allocated %d bytes; error %v", i, used, err)
		}
	}
}

func TestLargeComponentsLoadWhole(t *testing.T) {
	type grid [1 << 15]uint32
	from, w := newWorld(7), newWorld(7)
	for i := range 10 {
		ecs.ComponentOf[grid](from).Set(from.Spawn(), grid{0: 1, len(grid{}) - 1: uint32(i)})
	}
	ecs.ComponentOf[grid](w)
	must(t, viaBinary(t, from)(w))
	wantSame(t, from, w)
}

// outcomeChecker returns a check that holds for any input: a refusal changes
// nothing, and a world that loads is valid, survives every route, and runs.
func outcomeChecker(f *testing.F) func(*testing.T, func(*ecs.World) error) {
	s, again := startedSim(f, 3, 1), newSim(f, 5, true)
	before, back := s.Hash(), viaSnapshot(f, s.World)
	return func(t *testing.T, load func(*ecs.World) error) {
		if err := load(s.World); err != nil {
			if !isRefusal(err) || s.Hash() != before {
				t.Fatalf("an error of no known kind, or a changed world: %v", err)
			}
			return
		}
		must(t, s.Check())
		for _, via := range []route{viaBinary, viaJSON, viaSnapshot} {
			must(t, back(again.World))
			must(t, via(t, s.World)(again.World))
			wantSame(t, s.World, again.World)
		}
		s.run(t, 3)
		must(t, s.Check())
		must(t, back(s.World))
	}
}

// FuzzLoad mutates sections and then seals them, so that it gets past the checksums.
func FuzzLoad(f *testing.F) {
	for _, w := range []*ecs.World{ecs.NewWorld(), startedSim(f, 4, 0).World, startedSim(f, 4, 6).World} {
		p := payloads(saved(f, w))
		f.Add(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], false)
		f.Add(p[0], bytes.ReplaceAll(p[1], []byte("Items"), []byte("Other")), p[2], p[3], p[4], p[5], p[6], p[7], true)
	}
	checkOutcome := outcomeChecker(f)
	f.Fuzz(func(t *testing.T, world, types, tables, slots, values, links, resources, carried []byte, lossy bool) {
		data := sealed([][]byte{world, types, tables, slots, values, links, resources, carried})
		checkOutcome(t, func(w *ecs.World) error { return w.Load(bytes.NewReader(data), optionsFor(lossy)...) })
	})
}

func FuzzImportJSON(f *testing.F) {
	for _, text := range [][]byte{[]byte(scene), exported(f, ecs.NewWorld()), exported(f, startedSim(f, 4, 3).World)} {
		f.Add(text, false)
		f.Add(bytes.ReplaceAll(text, []byte(pkg+`Health"`), []byte(`Other"`)), true)
	}
	checkOutcome := outcomeChecker(f)
	f.Fuzz(func(t *testing.T, text []byte, lossy bool) {
		checkOutcome(t, func(w *ecs.World) error { return w.ImportJSON(bytes.NewReader(text), optionsFor(lossy)...) })
	})
}

func optionsFor(lossy bool) []ecs.LoadOption {
	if lossy {
		return []ecs.LoadOption{ecs.AllowDataLoss()}
	}
	return nil
}
