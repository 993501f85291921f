package record

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	fever struct {
		ecs.Toggled
		Heat  int
		Chart *[]int `ecs:"shared"`
	}
	masked struct{ ecs.Toggled }
	knows  struct{}
)

// A toggled component cuts a block into many chunks, and its values lie apart from the others.
func TestToggledComponentsAreRecordedAcrossAResume(t *testing.T) {
	t.Chdir(t.TempDir())
	const patients = 5000
	isIll := func(i, step int) bool { return (i/(step+1))%3 != 0 }
	type patient struct {
		Pos   position
		Fever fever
	}
	var all []ecs.Entity
	for _, steps := range []int{2, 4} {
		w := ecs.NewWorld()
		s := scheduler.New(w)
		all = nil
		ecs.BundleOf[struct{ position }](w).SpawnFunc(patients, func(i int, e ecs.Entity, b *struct{ position }) {
			b.X, all = float64(i), append(all, e)
		})
		ok(t, ecs.EdgesOf[knows](w).Set(all[0], all[1], knows{}))
		ecs.ComponentOf[masked](w).Set(all[7], masked{})
		s.Add("spread", func(sys *scheduler.System) scheduler.Job {
			ill := ecs.ComponentOf[fever](sys)
			return scheduler.Serial(func() error {
				for i, e := range all {
					if step := int(sys.Steps()); isIll(i, step) {
						ill.SetLater(sys.Commands(), e, fever{Heat: i + step})
					} else {
						ill.RemoveLater(sys.Commands(), e)
					}
				}
				return nil
			})
		})
		r := New(w, s)
		Entities[patient](r, "ill.csv", Where(ecs.Without[masked]()))
		ok(t, r.RunTo(t.Context(), steps, "run.ckpt", time.Hour))
		s.Close()
	}
	var want strings.Builder
	want.WriteString("step,entity,Pos_X,Pos_Y,Fever_Heat\n")
	for step := range 4 {
		for i, e := range all {
			if isIll(i, step) && i != 7 {
				fmt.Fprintf(&want, "%d,%v,%d.0,0.0,%d\n", step, e, i, i+step)
			}
		}
	}
	if got := string(read(t, "ill.csv")); got != want.String() {
		t.Errorf("got %d bytes, want %d, which begin:\n%.200s\n%.200s", len(got), want.Len(), got, &want)
	}
}
