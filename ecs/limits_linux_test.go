package ecs_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// capped reports whether this process runs t under a cap of 1 GiB on memory. If
// not, it runs t in a child process that does.
func capped(t *testing.T) bool {
	const variable = "COLONNADE_TEST_CAPPED"
	if os.Getenv(variable) != "" {
		must(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: 1 << 30, Max: 1 << 30}))
		return true
	}
	if testing.Short() || underRace() {
		t.Skip("starts a child process with little memory")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=1m", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"=1")
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("the child process: %v\n%s", err, out)
	}
	return false
}

// wantRefused fails unless each call panics with the phrase and leaves w as it was.
func wantRefused(t *testing.T, w *ecs.World, phrase string, calls ...func()) {
	t.Helper()
	before := w.Len()
	for _, call := range calls {
		_ = wantPanic(t, call, phrase)
		wantEqual(t, "entities", w.Len(), before)
	}
	must(t, w.Check())
}

func TestLimitOnEntities(t *testing.T) {
	if !capped(t) {
		return
	}
	r := newRig[alpha](t, ecs.NewWorld())
	es := numbered(r, 2)
	must(t, r.parent.Set(es[1], es[0]))
	for n, phrase := range map[int]string{
		archetype.MaxEntities - 1: fmt.Sprint("limit of ", archetype.MaxEntities),
		math.MaxInt:               fmt.Sprint("limit of ", archetype.MaxEntities),
		-1:                        "cannot be negative",
	} {
		wantRefused(t, r.w, phrase,
			func() { r.pair.SpawnN(n, pair[alpha]{}) },
			func() { r.pair.SpawnFunc(n, func(int, ecs.Entity, *pair[alpha]) {}) },
			func() { r.w.Clone(es[0], n) },
			func() { r.w.CloneTree(es[0], n) })
	}
	wantRefused(t, r.w, "limit", func() { r.w.CloneTree(es[0], archetype.MaxEntities/2) })
	wantWhole(r, r.w.CloneTree(es[0], 1)[0], 0)
	wantEqual(t, "entities", r.w.Len(), 4)
}

func TestLimitOnBlocks(t *testing.T) {
	if !capped(t) {
		return
	}
	w := worldOf(1)
	tags, value := ecs.BundleOf[struct{ flagged }](w), ecs.ComponentOf[alpha](w)
	phrase := fmt.Sprint("limit of ", archetype.MaxBlocks, " blocks")
	wantRefused(t, w, phrase, func() { tags.SpawnN(archetype.MaxBlocks+1, struct{ flagged }{}) })
	e, source, target, link := ecs.Entity{}, w.Spawn(), w.Spawn(), ecs.RelationOf[likes](w)
	value.Set(source, alpha{})
	if err := link.Set(source, target); err != nil {
		t.Fatal(err)
	}
	w.Compact()
	for range archetype.MaxBlocks - 2 {
		e = tags.Spawn(struct{ flagged }{})
	}
	wantRefused(t, w, phrase,
		func() { w.Spawn() },
		func() { value.Set(e, alpha{}) },
		func() { tags.Remove(e) },
		func() { w.Clone(e, 1) },
		func() { link.Remove(source) },
		func() { w.Despawn(target) },
		func() { value.SetAll(ecs.NewQuery(w), alpha{}) },
		func() { value.RemoveAll(ecs.NewQuery(w)) })
	w.Despawn(e)
	wantRefused(t, w, phrase, func() { w.Clone(source, 2) })
	wantEqual(t, "alive once there is room", w.Alive(w.Spawn()), true)
}

func TestLimitOnComponentTypes(t *testing.T) {
	if !capped(t) {
		return
	}
	w := ecs.NewWorld()
	last := defineMany(t, w, archetype.MaxComponents-1)[archetype.MaxComponents-2] // Disabled is built in
	phrase := fmt.Sprint(archetype.MaxComponents, " component types")
	if _, err := ecs.Define(w, "one more", last.Type()); !errors.Is(err, ecs.ErrDefinition) || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v", err)
	}
	wantRefused(t, w, phrase,
		func() { ecs.ComponentOf[alpha](w) },
		func() { ecs.RelationOf[likes](w) },
		func() { ecs.NewQuery(w, ecs.With[beta]()) })
	e := w.Spawn()
	last.Set(e, reflect.ValueOf(int64(7)))
	wantEqual(t, "the last type's value", last.Get(e).Int(), 7)
}

func TestLimitOnTheSizeOfAComponent(t *testing.T) {
	if !capped(t) {
		return
	}
	w, phrase := ecs.NewWorld(), fmt.Sprint("the limit is ", column.MaxSize)
	for _, size := range []int{column.MaxSize + 1, 1 << 30} {
		huge := reflect.ArrayOf(size, reflect.TypeFor[byte]())
		if _, err := ecs.Define(w, "huge", huge); !errors.Is(err, ecs.ErrDefinition) || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got %v", err)
		}
		wantRefused(t, w, phrase, func() { ecs.DynamicOf(w, huge) })
	}
	wantRefused(t, w, phrase, func() { ecs.ReadResource[[column.MaxSize + 1]byte](w) })

	largest, e := ecs.DynamicOf(w, reflect.TypeFor[[column.MaxSize]byte]()), w.Spawn()
	largest.Set(e, reflect.New(largest.Type()).Elem())
	largest.Bytes(e)[column.MaxSize-1] = 7
	ecs.ComponentOf[flagged](w).Set(e, flagged{})
	wantEqual(t, "the last byte after a move", largest.Bytes(e)[column.MaxSize-1], 7)
}

func TestLimitOnObserversThatMultiply(t *testing.T) {
	if !capped(t) {
		return
	}
	for _, factor := range []int{2, 1000} {
		r := newRig[alpha](t, ecs.NewWorld())
		ecs.OnAdd(r.w, func(_ ecs.Entity, _ *alpha, c *ecs.Commands) {
			for range factor {
				r.pair.SpawnLater(c, pair[alpha]{})
			}
		})
		err := wantPanic(t, func() { r.spawn(alpha{}) }, "SpawnLater")
		wantEqual(t, "is ErrUnsettled", errors.Is(err, ecs.ErrUnsettled), true)
		must(t, r.w.Check())
	}
}
