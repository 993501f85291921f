package checkpoint_test

import (
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
)

type (
	page struct {
		Number int
		Text   [4088]byte `ecs:"-"`
	}
	book struct {
		Pages []page
		Index map[int]page
	}
)

func TestSmallJSONCannotClaimMuchMemory(t *testing.T) {
	w, _ := worldWith(book{})
	ecs.ComponentOf[page](w)
	pages := func(item string) string {
		return `{"components": {"book": {"Pages": [` + strings.Repeat(item+",", 300_000) + item + `]}}}`
	}
	for _, c := range []struct {
		entities string
		want     error
		text     string
	}{
		{pages("0"), ecs.ErrCorrupt, "Pages[0]: invalid checkpoint: expected an object, found a number"},
		{pages("{}"), ecs.ErrTooLarge, "book.Pages: checkpoint too large"},
		{pages("null"), ecs.ErrTooLarge, "MemoryLimit"},
	} {
		text := `{"entities": [` + c.entities + `]}`
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantError(t, w.ImportJSON(strings.NewReader(text)), c.want, c.text)
		// Making the pages would take 2,000 times the text. Reading it takes up to 13 under the race detector.
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 20*uint64(len(text)) {
			t.Errorf("%d bytes of JSON allocated %d", len(text), after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestMemoryLimitCoversEveryPlaceOfAValue(t *testing.T) {
	for name, fill := range map[string]func(*ecs.World){
		"rows":     func(w *ecs.World) { ecs.BundleOf[struct{ page }](w).SpawnN(3, struct{ page }{}) },
		"slice":    func(w *ecs.World) { ecs.WriteResource[book](w).Pages = make([]page, 3) },
		"map":      func(w *ecs.World) { ecs.WriteResource[book](w).Index = map[int]page{1: {}, 2: {}, 3: {}} },
		"resource": func(w *ecs.World) { ecs.WriteResource[[3]page](w)[0].Number = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			eachFormat(t, func(t *testing.T, via route) {
				w := ecs.NewWorld()
				fill(w)
				load, limit := via(t, w), ecs.MemoryLimit(13_000)
				wantError(t, load(w, ecs.MemoryLimit(12_000)), ecs.ErrTooLarge, "more than 12000 bytes")
				for _, option := range []ecs.LoadOption{limit, limit, ecs.MemoryLimit(math.MaxInt64)} {
					must(t, load(w, option))
				}
			})
		})
	}
	wantPanic(t, "MemoryLimit of -1", func() { ecs.MemoryLimit(-1) })
}
