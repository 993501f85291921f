package world_test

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

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

type position struct{ X, Y float64 }

func (position) StableName() string { return "position" }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v with %q", err, kind, text)
	}
}

func newWorld() *ecs.World {
	w := ecs.NewWorld()
	ecs.ComponentOf[position](w)
	return w
}

// leashed returns a world in which a walker leads two dogs, the second of which has a flea as its child.
func leashed(t *testing.T) (w *ecs.World, walker, dog, other, flea ecs.Entity) {
	w = newWorld()
	walker, dog, other, flea = w.Spawn(), w.Spawn(), w.Spawn(), w.Spawn()
	ecs.ComponentOf[position](w).Set(dog, position{1, 2})
	must(t, ecs.RelationOf[ecs.ChildOf](w).Set(flea, other))
	leashesOf(w).held = map[ecs.Entity]ecs.Entity{dog: walker, other: walker}
	return w, walker, dog, other, flea
}

func stored(t *testing.T, w *ecs.World) (file, text []byte) {
	t.Helper()
	var a, b bytes.Buffer
	must(t, w.Save(&a))
	must(t, w.ExportJSON(&b))
	return a.Bytes(), b.Bytes()
}

func TestDespawnFollowsEverySideInTurn(t *testing.T) {
	w, walker, dog, _, flea := leashed(t)
	tick := w.Spawn()
	leashesOf(w).held[tick] = flea
	w.Despawn(dog)
	if _, kept := leashesOf(w).held[dog]; kept || w.Len() != 4 {
		t.Errorf("%d entities, and the leashes are %v", w.Len(), leashesOf(w).held)
	}
	w.Despawn(walker) // a leash, then a link, then a leash
	if must(t, w.Check()); w.Len() != 0 || len(leashesOf(w).held) != 0 {
		t.Errorf("%d entities, and the leashes are %v", w.Len(), leashesOf(w).held)
	}
}

func TestCloneReachesANewKind(t *testing.T) {
	w, walker, dog, _, _ := leashed(t)
	held := leashesOf(w).held
	if twin := w.Clone(dog, 1)[0]; held[twin] != walker {
		t.Errorf("the copy is led by %v, want %v", held[twin], walker)
	}
	led := map[ecs.Entity]int{}
	copies := w.CloneTree(walker, 2)
	for _, leader := range held {
		led[leader]++
	}
	if must(t, w.Check()); w.Len() != 15 || led[copies[0]] != 3 || led[copies[1]] != 3 {
		t.Errorf("%d entities, and the leaders have %v", w.Len(), led)
	}
}

func TestResetCompactCheckAndStatsReachANewKind(t *testing.T) {
	w, walker, _, _, _ := leashed(t)
	side, before := leashesOf(w), w.Stats().Memory
	side.held[walker] = archetype.EntityOf(99)
	if after := w.Stats().Memory; after.Used != before.Used+leashBytes || after.Reserved != before.Reserved+leashBytes {
		t.Errorf("one more leash took the memory from %v to %v", before, after)
	}
	if err := w.Check(); err == nil || !strings.Contains(err.Error(), "leash") {
		t.Errorf("Check gave %v", err)
	}
	if w.Reset(); len(side.held) != 0 {
		t.Errorf("Reset left %v", side.held)
	}
	if w.Compact(); side.held != nil {
		t.Error("Compact left the map")
	}
}

func TestANewKindSurvivesEveryKindOfCheckpoint(t *testing.T) {
	from, walker, dog, _, _ := leashed(t)
	hash := from.Hash()
	file, text := stored(t, from)
	var snapshot ecs.Snapshot
	must(t, from.Snapshot(&snapshot))
	from.Despawn(dog)
	for name, load := range map[string]func(*ecs.World) error{
		"snapshot": func(w *ecs.World) error { return w.Restore(&snapshot) },
		"file":     func(w *ecs.World) error { return w.Load(bytes.NewReader(file)) },
		"JSON":     func(w *ecs.World) error { return w.ImportJSON(bytes.NewReader(text)) },
	} {
		// The new world has never asked for the side, and must follow despawns all the same.
		for _, w := range []*ecs.World{from, newWorld()} {
			if must(t, load(w)); w.Hash() != hash {
				t.Errorf("%s: another hash", name)
			}
			if w.Despawn(walker); w.Len() != 0 {
				t.Errorf("%s: %d entities outlive their leader", name, w.Len())
			}
		}
	}
}

func TestHashAndDiffSeeANewKind(t *testing.T) {
	a, walker, dog, other, _ := leashed(t)
	b, _, _, _, _ := leashed(t)
	leashesOf(b).held[dog] = other
	differences, err := ecs.Diff(a, b, 5)
	must(t, err)
	want := ecs.Difference{Entity: dog, Name: "leashes", A: walker.String(), B: other.String()}
	if a.Hash() == b.Hash() || !slices.Equal(differences, []ecs.Difference{want}) {
		t.Errorf("hashes %x and %x, differences %v", a.Hash(), b.Hash(), differences)
	}
}

func TestAnUnusedKindIsNotStored(t *testing.T) {
	w, _, _, _, _ := leashed(t)
	clear(leashesOf(w).held)
	file, text := stored(t, w)
	if file[8] != 1 || bytes.Contains(file, []byte("XTRA")) || !bytes.Contains(text, []byte(`"version": 1`)) || bytes.Contains(text, []byte("extras")) {
		t.Errorf("version %d, and\n%s", file[8], text)
	}
	used, _, _, _, _ := leashed(t)
	if must(t, used.Load(bytes.NewReader(file))); len(leashesOf(used).held) != 0 {
		t.Error("loading a checkpoint without the kind did not empty it")
	}
}

var writeGolden = flag.Bool("write-golden", false, "write the golden files of version 2")

func TestGoldenFilesOfVersion2(t *testing.T) {
	w, _, _, _, _ := leashed(t)
	file, text := stored(t, w)
	for path, data := range map[string][]byte{"testdata/v2.checkpoint": file, "testdata/v2.json": text} {
		if *writeGolden {
			must(t, os.WriteFile(path, data, 0o666))
		}
		golden, err := os.ReadFile(path)
		if must(t, err); !bytes.Equal(golden, data) {
			t.Errorf("%s: the format has changed without a new version", path)
		}
	}
	if got, want := w.Hash(), uint64(0x7347a8494731a763); got != want {
		t.Errorf("the hash is %#x, want %#x", got, want)
	}
}

func TestAnUnknownKindIsALoss(t *testing.T) {
	w, _, _, _, _ := leashed(t)
	file, text := stored(t, w)
	clear(leashesOf(w).held)
	file, text = renamed(file), bytes.Replace(text, []byte("leashes"), []byte("tethers"), 1)
	for _, load := range []func(*ecs.World, ...ecs.LoadOption) error{
		func(w *ecs.World, o ...ecs.LoadOption) error { return w.Load(bytes.NewReader(file), o...) },
		func(w *ecs.World, o ...ecs.LoadOption) error { return w.ImportJSON(bytes.NewReader(text), o...) },
	} {
		into := newWorld()
		wantError(t, load(into), ecs.ErrDataLoss, `"tethers"`)
		if must(t, load(into, ecs.AllowDataLoss())); into.Hash() != w.Hash() {
			t.Error("the rest was not loaded whole")
		}
	}
}

func TestDamageToANewKindIsRefused(t *testing.T) {
	w, _, _, _, _ := leashed(t)
	hash := w.Hash()
	file, text := stored(t, w)
	for n := range file {
		flipped := bytes.Clone(file)
		flipped[n] ^= 1
		if w.Load(bytes.NewReader(file[:n])) == nil || w.Load(bytes.NewReader(flipped), ecs.AllowDataLoss()) == nil {
			t.Fatalf("damage at byte %d went unnoticed", n)
		}
	}
	wantError(t, w.ImportJSON(bytes.NewReader(bytes.Replace(text, []byte(`"2v1": "1v1"`), []byte(`"2v1": "1v7"`), 1))), ecs.ErrCorrupt, "extras.leashes")
	wantError(t, w.ImportJSON(strings.NewReader(`{"entities": [], "extras": {"resources": {}}}`)), ecs.ErrDataLoss, `"resources"`)
	if w.Hash() != hash {
		t.Error("a refused checkpoint changed the world")
	}
}

func TestTwoKindsCannotShareAName(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, `named "leashes"`) {
			t.Errorf("got %s", got)
		}
	}()
	world.Register("leashes", func(*world.World) *leashes { return nil })
}

// renamed returns file with the kind under another name, and the checksums that then hold.
func renamed(file []byte) []byte {
	file = bytes.Replace(file, []byte("leashes"), []byte("tethers"), 1)
	sum := uint32(0)
	for at, size := 0, 12; ; size = 8 + int(binary.LittleEndian.Uint32(file[at+4:])) {
		sum = crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), file[at:at+size])
		binary.LittleEndian.PutUint32(file[at+size:], sum)
		if at += size + 4; at == len(file) {
			return file
		}
	}
}
