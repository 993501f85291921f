package record_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/record"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type Position struct{ X, Y float64 }
type Species string

type Bird struct {
	Pos  Position
	Kind Species
}

type Census struct {
	Flown   float64 `column:"metres"`
	Nesting [2]int
	Log     []string `column:"-"`
}

func fly(sys *scheduler.System) scheduler.Job {
	pos, census := ecs.Write[Position](ecs.NewQuery(sys)), ecs.WriteResource[Census](sys)
	return scheduler.Serial(func() error {
		for _, p := range ecs.Each(pos) {
			p.X += 0.5
			census.Flown += 0.5
		}
		return nil
	})
}

func Example() {
	defer inTemporaryFolder()()
	ctx := context.Background()
	w := ecs.NewWorld()
	ecs.BundleOf[Bird](w).Spawn(Bird{Position{0, 2}, "swift"})
	s := scheduler.New(w)
	defer s.Close()

	s.Add("fly", fly)
	rec := record.New(w, s)
	record.Entities[Bird](rec, "birds.csv", record.Every(10))
	record.Resource[Census](rec, "census.parquet")
	if err := rec.RunTo(ctx, 30, "run.ckpt", time.Minute); err != nil {
		panic(err)
	}

	text, _ := os.ReadFile("birds.csv")
	fmt.Printf("%s", text)
	// Output:
	// step,entity,Pos_X,Pos_Y,Kind
	// 0,1v1,0.5,2.0,"swift"
	// 10,1v1,5.5,2.0,"swift"
	// 20,1v1,10.5,2.0,"swift"
}

func ExampleRecorder_Close() {
	defer inTemporaryFolder()()
	w := ecs.NewWorld()
	ecs.BundleOf[Bird](w).Spawn(Bird{})
	s := scheduler.New(w)
	defer s.Close()
	s.Add("fly", fly)
	rec := record.New(w, s)
	record.Resource[Census](rec, "census.csv")

	for ecs.ReadResource[Census](w).Flown < 1 {
		if err := s.Step(); err != nil {
			panic(err)
		}
	}
	if err := rec.Close(); err != nil {
		panic(err)
	}

	text, _ := os.ReadFile("census.csv")
	fmt.Printf("%s", text)
	// Output:
	// step,metres,Nesting_0,Nesting_1
	// 0,0.5,0,0
	// 1,1.0,0,0
}

func inTemporaryFolder() (leave func()) {
	home, err := filepath.Abs(".")
	must(err)
	dir, err := os.MkdirTemp("", "record")
	must(err)
	must(os.Chdir(dir))
	return func() { must(os.Chdir(home)); must(os.RemoveAll(dir)) }
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
