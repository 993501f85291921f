package checkpoint_test

// The files testdata/v1-shared* were written by commit a9f9d36, in which the tag
// `ecs:"shared"` gave any field that name.

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	// These have nothing to share.
	tenancy struct {
		Rooms  int
		Tenant struct {
			Name  string
			Who   [2]ecs.Entity
			Quiet bool
		} `ecs:"shared"`
	}
	rent struct {
		Part float32 `ecs:"shared"`
	}

	// These have something.
	pantry struct {
		Shelves int
		Jars    []rent `ecs:"shared"`
	}
	keyring struct {
		Holders map[string]ecs.Entity `ecs:"shared"`
	}
	lineage struct {
		Name  string
		Heirs []lineage `ecs:"shared"`
	}
	notice struct {
		At time.Time `ecs:"shared"`
	}
)

func (tenancy) StableName() string { return "lease" }
func (rent) StableName() string    { return "rent" }
func (pantry) StableName() string  { return "pantry" }
func (keyring) StableName() string { return "keyring" }
func (lineage) StableName() string { return "lineage" }
func (notice) StableName() string  { return "deadline" }

func tenancyWorld() *ecs.World {
	w := ecs.NewWorld()
	e, value := w.Spawn(), tenancy{Rooms: 3}
	value.Tenant.Name, value.Tenant.Who[1], value.Tenant.Quiet = "Ann", e, true
	ecs.ComponentOf[tenancy](w).Set(e, value)
	ecs.WriteResource[rent](w).Part = 0.5
	return w
}

// A house has fields with the tag in components, in a resource and in a system's inbox and tracker.
type house struct {
	*ecs.World
	systems *scheduler.Scheduler
	inbox   *ecs.Inbox[pantry]
	tracker *ecs.Tracker[pantry]
}

func newHouse() *house {
	h := &house{World: ecs.NewWorld()}
	h.systems = scheduler.New(h.World)
	h.systems.Add("cook", func(sys *scheduler.System) scheduler.Job {
		h.inbox, h.tracker = ecs.NewInbox[pantry](sys, 4), ecs.NewTracker[pantry](sys)
		return scheduler.Serial(func() error { return nil })
	})
	ecs.ComponentOf[keyring](h.World)
	ecs.ComponentOf[lineage](h.World)
	ecs.ComponentOf[notice](h.World)
	ecs.ReadResource[keyring](h.World)
	return h
}

func stored(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return file
}

// eachStored runs a test with the checkpoint and the JSON world of one name.
func eachStored(t *testing.T, name string, test func(t *testing.T, load func(*ecs.World) error)) {
	t.Run("binary", func(t *testing.T) {
		test(t, func(w *ecs.World) error { return w.Load(bytes.NewReader(stored(t, name+".checkpoint"))) })
	})
	t.Run("JSON", func(t *testing.T) {
		test(t, func(w *ecs.World) error { return w.ImportJSON(bytes.NewReader(stored(t, name+".json"))) })
	})
}

func TestSharedIsOnlyANameOnAFieldWithNothingToShare(t *testing.T) {
	w := tenancyWorld()
	wantDeep(t, "hash", w.Hash(), 0xe33c4f8ce9593c29)
	wantDeep(t, "checkpoint", saved(t, w), stored(t, "v1-shared-plain.checkpoint"))
	wantDeep(t, "JSON", string(exported(t, w)), string(stored(t, "v1-shared-plain.json")))
	eachStored(t, "v1-shared-plain", func(t *testing.T, load func(*ecs.World) error) {
		other := tenancyWorld()
		other.Reset()
		ecs.WriteResource[rent](other).Part = 9
		must(t, load(other))
		wantSame(t, w, other)
	})
}

func TestWhatWasStoredAsSharedLoadsIntoTheSharedField(t *testing.T) {
	eachStored(t, "v1-shared", func(t *testing.T, load func(*ecs.World) error) {
		h := newHouse()
		defer h.systems.Close()
		must(t, load(h.World))
		must(t, viaSnapshot(t, h.World)(h.World))
		w, e := h.World, handle(t, "1v1")
		keys := keyring{map[string]ecs.Entity{"door": e}}
		wantDeep(t, "slice", *ecs.ComponentOf[pantry](w).Get(e), pantry{3, []rent{{4}}})
		wantDeep(t, "map", *ecs.ComponentOf[keyring](w).Get(e), keys)
		wantDeep(t, "recursive", *ecs.ComponentOf[lineage](w).Get(e), lineage{"a", []lineage{{"b", []lineage{{Name: "c"}}}}})
		wantDeep(t, "time", ecs.ComponentOf[notice](w).Get(e).At.Unix(), 86400)
		wantDeep(t, "resource", *ecs.ReadResource[keyring](w), keys)
		wantDeep(t, "events", slices.Collect(h.inbox.Read()), []pantry{{5, []rent{{6}}}})
		var shelves []int
		for change := range h.tracker.Changes() {
			shelves = append(shelves, change.Old.Shelves, change.New.Shelves)
		}
		wantDeep(t, "changes", shelves, []int{7, 8, 2, 3})
		if text := exported(t, w); bytes.Contains(text, []byte("shared")) {
			t.Errorf("a shared field is saved again:\n%s", text)
		}
	})
}

type (
	// A larder has gained an asset since it was a pantry, and a cellar a second list.
	larder struct {
		Shelves int
		Label   *picture `ecs:"shared"`
		Jars    []rent   `ecs:"shared"`
	}
	cellar struct {
		Shelves int
		Jars    []rent `ecs:"shared"`
		Casks   []rent `ecs:"shared"`
	}
)

func (larder) StableName() string { return "pantry" }
func (cellar) StableName() string { return "pantry" }

func TestWhatWasStoredAsSharedIsNotPutInTheWrongPlace(t *testing.T) {
	const text = `{"entities": [{"id": "1v1", "components": {"pantry": {"shared": [{"shared": 1}]}}}]}`
	w, _ := worldWith(larder{})
	must(t, w.ImportJSON(strings.NewReader(text)))
	wantDeep(t, "larder", *ecs.ComponentOf[larder](w).Get(handle(t, "1v1")), larder{Jars: []rent{{1}}})
	_, err := ecs.ReadScene(w, strings.NewReader(text))
	wantError(t, err, ecs.ErrDataLoss, `no saved field "shared"`)
	w, _ = worldWith(cellar{})
	wantError(t, w.ImportJSON(strings.NewReader(text)), ecs.ErrDataLoss, `no saved field "shared"`)
}
