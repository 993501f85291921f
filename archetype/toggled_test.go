package archetype

import (
	"reflect"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/mask"
)

type toggledText struct {
	Toggled
	Text string
}

// A toggledRig is a store with an ordinary component, a toggled one, and the bundle of both.
type toggledRig struct {
	*Store
	number, text *Component
	both         *Bundle
	value        struct {
		Number int64
		Text   toggledText
	}
}

func newToggledRig() *toggledRig {
	r := &toggledRig{Store: NewStore(4)}
	r.number, r.text = r.NewComponent(column.TypeOf(reflect.TypeFor[int64]())), r.NewComponent(column.TypeOf(reflect.TypeFor[toggledText]()))
	r.both = NewBundle(Field{r.number, 0}, Field{r.text, 8})
	r.value.Number, r.value.Text.Text = 7, "seven"
	return r
}

func TestWholeTablesGainAndLoseBundlesWithToggledComponents(t *testing.T) {
	r := newToggledRig()
	bare, holders := r.SpawnN(10, NewBundle(), nil), r.NewFilter(func(mask.Mask) bool { return true })
	holders.Require(r.text)
	holders.Take(r.text)
	e := r.Spawn(Entity{}, r.both, column.Addr(&r.value)) // so that the rows are copied, and not handed over
	r.InsertAll(bare, r.both, column.Addr(&r.value))
	holders.Blocks()
	for i := range holders.NumChunks() {
		c := holders.ChunkAt(i)
		for _, v := range column.Slice[toggledText](c.First(r.text, column.SizeOf[toggledText]()), c.Len()) {
			if v.Text != "seven" {
				t.Errorf("a row has %q", v.Text)
			}
		}
	}
	if err := r.Check(); err != nil || holders.Count() != 11 || !r.TableOf(e).Mask().Equal(mask.Of(r.number.ID())) {
		t.Errorf("%d rows have the component, in the table %v: %v", holders.Count(), r.TableOf(e).Mask(), err)
	}
	r.RemoveAll(r.TableOf(e), r.both)
	if err := r.Check(); err != nil || holders.Count() != 0 || bare.Len() != 11 {
		t.Errorf("%d rows still have the component: %v", holders.Count(), err)
	}
}

func TestHandleThatIsNotAliveGetsNoToggledComponent(t *testing.T) {
	r := newToggledRig()
	dead := r.Spawn(Entity{}, r.both, column.Addr(&r.value))
	reserved := r.Reserve()
	r.Despawn(dead)
	for _, e := range []Entity{{}, dead, {dead.slot, dead.gen + 1}, reserved, {99, 1}} {
		if r.AddToggled(e, r.text, 0) != nil || r.RemoveToggled(e, r.text) || r.Insert(e, r.both, column.Addr(&r.value)) != nil {
			t.Errorf("%v passes for alive", e)
		}
	}
	if err := r.Check(); err != nil {
		t.Error(err)
	}
}

func TestCheckFindsADamagedSheet(t *testing.T) {
	for want, damage := range map[string]func(*sheet){
		"past the end":     func(sh *sheet) { sh.bits[0] |= 1 << 3 },
		"was not released": func(sh *sheet) { sh.bits[0] &^= 1 },
		"counts 3 values":  func(sh *sheet) { sh.strips[0].len++ },
		"counts 2":         func(sh *sheet) { sh.open++ },
		"not indexed":      func(sh *sheet) { sh.block = nil },
	} {
		r := newToggledRig()
		damage(r.SpawnN(2, r.both, column.Addr(&r.value)).tail.sheets)
		if err := r.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
