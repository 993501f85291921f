package modeltest

// The component mixed has a registered interface, and a shared pointer that OnLoad binds.

import (
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
	core "github.com/colonnade-ecs/colonnade/internal/world"
)

// A mood is held by value or by pointer, by turns.
type (
	mood interface{ level() uint8 }
	calm uint8
	wary struct{ Levels []uint8 }
)

func (c calm) level() uint8  { return uint8(c) }
func (w *wary) level() uint8 { return w.Levels[0] }

func init() { ecs.RegisterInterface[mood](calm(0), &wary{}) }

func makeMood(v uint8) mood {
	if v%2 == 0 {
		return calm(v)
	}
	return &wary{[]uint8{v}}
}

// assets are what shared fields point to.
var assets [256]uint8

func bindMixed(p *mixed) error {
	if p.N != 0 {
		p.Asset = &assets[p.N]
	}
	return nil
}

// wholeAssets allows a nil Asset, as a system's tracker reports it.
func (p *mixed) wholeAssets() bool {
	if p.N == 0 {
		return p.Mood == nil && p.Asset == nil
	}
	return p.Mood != nil && p.Mood.level() == p.N && (p.Asset == nil || p.Asset == &assets[p.N])
}

// checkAssets verifies that no value in the world has lost its asset.
func (r *library) checkAssets() {
	if r.components[kMixed] == nil {
		return
	}
	var all []entity
	for t := range r.core().Store().Occupied() {
		all = core.AppendLast(all, t, t.Len())
	}
	values := r.component(kMixed).dynamic()
	for _, e := range all {
		v := values.Get(e)
		if !v.IsValid() {
			continue
		} else if v.Type() != reflect.TypeFor[mixed]() {
			v = v.FieldByName("Value") // of the toggled twin
		}
		p := v.Addr().Interface().(*mixed)
		expect((p.Asset == nil) == (p.N == 0), "a shared field outlasts checkpoints and scenes")
	}
}
