package ecs_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
)

// Commands look ahead only in a large world, which no other test of them has.
func TestScatteredCommandsInALargeWorldDoWhatTheyDoOneByOne(t *testing.T) {
	type (
		tag     struct{}
		nothing struct{}
		burning struct {
			ecs.Toggled
			Heat int32
		}
	)
	const entities = 110_000
	play := func(later bool) uint64 {
		w, random := ecs.NewWorld(), rand.New(rand.NewPCG(1, 2))
		as, tags, burns, empty := ecs.ComponentOf[wideA](w), ecs.ComponentOf[tag](w), ecs.ComponentOf[burning](w), ecs.BundleOf[nothing](w)
		cmds := ecs.NewCommands(w)
		ecs.BundleOf[wide](w).SpawnN(entities, wide{})
		for i := range 3000 {
			// Handles recur, so some are dead by their turn, and others lie past the last slot.
			e := archetype.EntityOf(1<<32 | uint64(1+400*random.IntN(300)))
			switch random.IntN(8) {
			case 0:
				as.SetLater(cmds, e, wideA{X: float64(i)})
			case 1:
				as.RemoveLater(cmds, e)
			case 2:
				tags.SetLater(cmds, e, tag{})
			case 3:
				burns.SetLater(cmds, e, burning{Heat: int32(i)})
			case 4:
				burns.RemoveLater(cmds, e)
			case 5:
				empty.SetLater(cmds, e, nothing{})
			case 6:
				empty.SpawnLater(cmds, nothing{})
			default:
				cmds.Despawn(e)
			}
			if !later || i == 2999 {
				if err := cmds.Apply(); err != nil {
					t.Fatal(err)
				}
			}
		}
		return w.Hash()
	}
	if together, singly := play(true), play(false); together != singly {
		t.Errorf("the hash is %x, and %x when each command is applied at once", together, singly)
	}
}

func TestDynamicSetLaterCopiesAVariableWhenItIsRecorded(t *testing.T) {
	w, value := ecs.NewWorld(), wideA{X: 1}
	e, cmds := w.Spawn(), ecs.NewCommands(w)
	ecs.DynamicOf(w, reflect.TypeFor[wideA]()).SetLater(cmds, e, reflect.ValueOf(&value).Elem())
	value.X = 2
	if err := cmds.Apply(); err != nil {
		t.Fatal(err)
	}
	if got := ecs.ComponentOf[wideA](w).Get(e); got == nil || got.X != 1 {
		t.Errorf("got %v, want X = 1", got)
	}
}
