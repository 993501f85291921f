package edge_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	knows struct{}
	owes  struct {
		Sum     float64
		Witness ecs.Entity
		Notes   []string
		Scratch int  `ecs:"-"`
		Seal    *int `ecs:"shared"`
	}
)

func (knows) StableName() string { return "town.Knows" }
func (owes) StableName() string  { return "town.Owes" }

type town struct {
	*ecs.World
	knows  ecs.Edges[knows]
	owes   ecs.Edges[owes]
	people []ecs.Entity
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func wantError(t testing.TB, err, cause error, phrase string) {
	t.Helper()
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %q and %q", err, cause, phrase)
	}
}

func emptyTown() *town {
	w := ecs.NewWorld(ecs.Seed(1))
	return &town{World: w, owes: ecs.EdgesOf[owes](w), knows: ecs.EdgesOf[knows](w)}
}

// smallTown has lists in both directions that are not in the order of slots.
func smallTown(t testing.TB) *town {
	w := emptyTown()
	w.Despawn(w.Spawn())
	a, b, c := w.Spawn(), w.Spawn(), w.Spawn()
	w.people = []ecs.Entity{a, b, c}
	must(t, w.knows.Set(c, a, knows{}), w.knows.Set(b, c, knows{}), w.knows.Set(b, a, knows{}),
		w.owes.Set(a, b, owes{Sum: 2.5, Witness: c, Notes: []string{"rent"}}), w.owes.Set(c, c, owes{}))
	return w
}

func (w *town) String() (text string) {
	for _, e := range w.people {
		text += w.Describe(e) + "\n"
	}
	return text
}

func stored(t testing.TB, w *ecs.World) (file, text []byte) {
	var a, b bytes.Buffer
	must(t, w.Save(&a), w.ExportJSON(&b))
	return a.Bytes(), b.Bytes()
}

var writeGolden = flag.Bool("write-golden", false, "write the golden files")

func TestGoldenFiles(t *testing.T) {
	w := smallTown(t)
	file, text := stored(t, w.World)
	for path, data := range map[string][]byte{"testdata/edges.checkpoint": file, "testdata/edges.json": text} {
		if *writeGolden {
			must(t, os.WriteFile(path, data, 0o666))
		}
		golden, err := os.ReadFile(path)
		if must(t, err); !bytes.Equal(golden, data) {
			t.Errorf("%s: the format has changed without a new name", path)
		}
		loaded := emptyTown()
		if loaded.people = w.people; strings.HasSuffix(path, ".json") {
			must(t, loaded.ImportJSON(bytes.NewReader(golden)), loaded.Check())
		} else {
			must(t, loaded.Load(bytes.NewReader(golden)), loaded.Check())
		}
		wantEqual(t, loaded.String(), w.String())
		wantEqual(t, fmt.Sprintf("%#x", loaded.Hash()), "0xf39111f0782608d3")
	}
}

func TestWorldWithNoEdgesIsStoredAsOneThatNeverHadAny(t *testing.T) {
	w, plain := emptyTown(), ecs.NewWorld(ecs.Seed(1))
	e := w.Spawn()
	plain.Spawn()
	must(t, w.knows.Set(e, e, knows{}))
	w.knows.Remove(e, e)
	file, text := stored(t, w.World)
	wantFile, wantText := stored(t, plain)
	wantEqual(t, string(file)+string(text), string(wantFile)+string(wantText))
	wantEqual(t, w.Hash(), plain.Hash())

	must(t, w.knows.Set(e, e, knows{}), w.Load(bytes.NewReader(wantFile)))
	wantEqual(t, w.knows.Get(e, e), nil)
}

func TestHubKeepsBothOrdersInEveryForm(t *testing.T) {
	w := emptyTown()
	hub := w.Spawn()
	w.people = w.Clone(hub, 900)
	for i := range w.people {
		must(t, w.owes.Set(hub, w.people[i*7%900], owes{Sum: float64(i)}), w.owes.Set(w.people[i*11%900], hub, owes{Notes: []string{"x"}}))
	}
	for _, e := range w.people[100:300] {
		w.Despawn(e)
	}
	list := func(w *town) (all []string) {
		for other, debt := range w.owes.From(hub) {
			all = append(all, fmt.Sprint(other, *debt))
		}
		for other, debt := range w.owes.To(hub) {
			all = append(all, fmt.Sprint(other, *debt))
		}
		return all
	}
	var snapshot ecs.Snapshot
	must(t, w.Snapshot(&snapshot))
	file, text := stored(t, w.World)
	a, b, c := emptyTown(), emptyTown(), &town{World: ecs.NewWorld()}
	must(t, a.Load(bytes.NewReader(file)), b.ImportJSON(bytes.NewReader(text)), c.Restore(&snapshot))
	c.owes = ecs.EdgesOf[owes](c) // a snapshot brings its types along
	for _, loaded := range []*town{a, b, c} {
		if must(t, loaded.Check()); !slices.Equal(list(loaded), list(w)) || len(list(w)) != 1400 || loaded.Hash() != w.Hash() {
			t.Error("the edges differ")
		}
	}
}

func TestSnapshotHasValuesOfItsOwn(t *testing.T) {
	w, seal := smallTown(t), new(int)
	debt := func() *owes { return w.owes.Get(w.people[0], w.people[1]) }
	debt().Scratch, debt().Seal = 7, seal
	var snapshot ecs.Snapshot
	must(t, w.Snapshot(&snapshot))
	for range 2 {
		debt().Notes[0] = "spoiled"
		must(t, w.Restore(&snapshot))
		if d := debt(); d.Notes[0] != "rent" || d.Scratch != 0 || d.Seal != seal {
			t.Fatalf("got %+v", *d)
		}
	}
}

func TestDiffNamesTheEdge(t *testing.T) {
	for want, change := range map[string]func(w *town, a, b, c ecs.Entity){
		"[1v2 town.Owes[to 2v1].Sum 2.5 3]":  func(w *town, a, b, _ ecs.Entity) { w.owes.Get(a, b).Sum = 3 },
		"[3v1 town.Knows[to 1v2] {} absent]": func(w *town, a, _, c ecs.Entity) { w.knows.Remove(c, a) },
		"[1v2 town.Knows[to 1v2] absent {}]": func(w *town, a, _, _ ecs.Entity) { must(t, w.knows.Set(a, a, knows{})) },
		"[0v0 order of town.Knows to 1v2[0] 3v1 2v1]": func(w *town, a, _, c ecs.Entity) {
			w.knows.Remove(c, a)
			must(t, w.knows.Set(c, a, knows{}))
		},
		"[0v0 order of town.Knows from 2v1[0] 3v1 1v2]": func(w *town, _, b, c ecs.Entity) {
			w.knows.Remove(b, c)
			must(t, w.knows.Set(b, c, knows{}))
		},
		"[]": func(w *town, a, b, _ ecs.Entity) { w.owes.Get(a, b).Scratch = 3 },
	} {
		before, w := smallTown(t), smallTown(t)
		change(w, w.people[0], w.people[1], w.people[2])
		differences, err := ecs.Diff(before.World, w.World, 5)
		must(t, err)
		var got []string
		for _, d := range differences {
			got = append(got, d.Entity.String(), d.Name+d.Field, d.A, d.B)
		}
		wantEqual(t, fmt.Sprint(got), want)
		wantEqual(t, before.Hash() == w.Hash(), want == "[]")
	}
	bare := emptyTown()
	bare.Despawn(bare.Spawn())
	bare.Clone(bare.Spawn(), 2)
	for limit, want := range map[int]int{2: 2, 9: 5} {
		differences, err := ecs.Diff(bare.World, smallTown(t).World, limit)
		must(t, err)
		wantEqual(t, len(differences), want)
	}
}

func TestUnknownTypeOfEdgeIsALoss(t *testing.T) {
	file, text := stored(t, smallTown(t).World)
	w := ecs.NewWorld()
	ecs.EdgesOf[owes](w)
	for _, load := range []func(...ecs.LoadOption) error{
		func(o ...ecs.LoadOption) error { return w.Load(bytes.NewReader(file), o...) },
		func(o ...ecs.LoadOption) error { return w.ImportJSON(bytes.NewReader(text), o...) },
	} {
		wantError(t, load(), ecs.ErrDataLoss, `has not met the edge "town.Knows": use EdgesOf`)
		must(t, load(ecs.AllowDataLoss()), w.Check())
		wantEqual(t, fmt.Sprint(len(w.Stats().Edges), w.Stats().Edges[0].Edges), "1 2")
	}
}

type impostor struct{ N int }

func (impostor) StableName() string { return "town.Knows" }

func TestEdgesThatCannotBeSavedAreRefused(t *testing.T) {
	w := smallTown(t)
	e, funcs := w.people[0], ecs.EdgesOf[func()](w)
	must(t, w.Save(new(bytes.Buffer)), funcs.Set(e, e, nil))
	wantError(t, w.Save(new(bytes.Buffer)), ecs.ErrUnsavable, "edge")
	funcs.Remove(e, e)

	impostors := ecs.EdgesOf[impostor](w)
	file, text := stored(t, w.World) // the two differ in shape
	must(t, w.Load(bytes.NewReader(file)), w.ImportJSON(bytes.NewReader(text)), impostors.Set(e, e, impostor{}))
	wantError(t, w.Save(new(bytes.Buffer)), ecs.ErrUnsavable, `both named "town.Knows"`)
}

// withPayload returns file with another payload in its last frame, and a checksum to match.
func withPayload(file []byte, edit func(payload []byte) []byte) []byte {
	table := crc32.MakeTable(crc32.Castagnoli)
	sum, at := crc32.Checksum(file[:12], table), 16
	for {
		end := at + 8 + int(binary.LittleEndian.Uint32(file[at+4:]))
		if end+4 == len(file) {
			payload := edit(slices.Clone(file[at+8 : end]))
			edited := append(binary.LittleEndian.AppendUint32(slices.Clone(file[:at+4]), uint32(len(payload))), payload...)
			return binary.LittleEndian.AppendUint32(edited, crc32.Update(sum, table, edited[at:]))
		}
		sum, at = crc32.Update(sum, table, file[at:end]), end+4
	}
}

// knowing spells, as the specification does, a payload of just the edges knows. Each list is a
// slot and its other ends.
func knowing(out, in [][]uint32) func([]byte) []byte {
	payload := append([]byte{1, 10}, "town.Knows"...)
	for _, lists := range [][][]uint32{out, in} {
		payload = append(payload, byte(len(lists)))
		for _, list := range lists {
			payload = append(binary.LittleEndian.AppendUint32(payload, list[0]), byte(len(list)-1))
			for _, other := range list[1:] {
				payload = binary.LittleEndian.AppendUint32(payload, other)
			}
		}
	}
	return func([]byte) []byte { return append(payload, 18, 0) }
}

func TestImpossibleEdgesInAFileAreRefused(t *testing.T) {
	type lists = [][]uint32
	w := smallTown(t)
	file, _ := stored(t, w.World)
	hash := w.Hash()
	for _, c := range []struct {
		phrase  string
		out, in lists
	}{
		{"slot 4, where no entity lives", lists{{1, 4}}, lists{{4, 1}}},
		{"slot 0, where no entity lives", lists{{0, 1}}, lists{{1, 0}}},
		{"out of order", lists{{2, 1}, {1, 1}}, lists{{1, 1, 2}}},
		{"there are none", lists{{1}, {2, 1}}, lists{{1, 2}}},
		{"at least one", nil, nil},
		{"as many", lists{{1, 2, 3}}, lists{{2, 1}}},
		{"two edges town.Knows from slot 1 to slot 2", lists{{1, 2, 2}}, lists{{2, 1, 1}}},
		{"from slot 1 twice", lists{{1, 2, 3}}, lists{{2, 1, 1}}},
		{"its source lacks", lists{{1, 2}}, lists{{2, 3}}},
	} {
		wantError(t, w.Load(bytes.NewReader(withPayload(file, knowing(c.out, c.in)))), ecs.ErrCorrupt, c.phrase)
		wantEqual(t, w.Hash(), hash)
	}
	must(t, w.Load(bytes.NewReader(withPayload(file, knowing(lists{{1, 3, 2}, {2, 2}}, lists{{2, 2, 1}, {3, 1}})))))
	wantEqual(t, w.Describe(w.people[1]), "2v1 {town.Knows to: [2v1], town.Knows from: [2v1, 1v2]}")
}

func TestNoChangeToThePayloadMakesAnInvalidWorld(t *testing.T) {
	file, _ := stored(t, smallTown(t).World)
	size, refused := 0, 0
	withPayload(file, func(p []byte) []byte { size = len(p); return p })
	for at := range size {
		for _, flip := range []byte{1, 2, 0x80, 0xff} {
			w := smallTown(t)
			hash := w.Hash()
			if w.Load(bytes.NewReader(withPayload(file, func(p []byte) []byte { p[at] ^= flip; return p }))) != nil {
				refused++
				wantEqual(t, w.Hash(), hash)
			}
			must(t, w.Check())
		}
	}
	if refused < 2*size {
		t.Errorf("only %d of %d changes were refused", refused, 4*size)
	}
}
