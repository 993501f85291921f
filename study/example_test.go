package study_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/colonnade-ecs/colonnade/study"
)

type Parameters struct {
	Steps int     `help:"length of the walk"`
	Bias  float64 `help:"chance of a step to the right"`
}

type Results struct{ End int }

func walk(p Parameters, seed uint64) (Results, error) {
	r, end := rand.New(rand.NewPCG(seed, 0)), 0
	for range p.Steps {
		if end--; r.Float64() < p.Bias {
			end += 2
		}
	}
	return Results{End: end}, nil
}

func ExampleStudy_Main() {
	study.Study[Parameters, Results]{Defaults: Parameters{Steps: 100, Bias: 0.5}, Run: walk}.Main()
}

func ExampleStudy_Command() {
	dir, err := os.MkdirTemp("", "walks")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	walks := study.Study[Parameters, Results]{Defaults: Parameters{Steps: 100, Bias: 0.5}, Run: walk}
	var summary strings.Builder
	walks.Command(context.Background(), []string{"-bias", "0.5..0.7:0.1", "-replicates", "50", "-out", dir}, &summary, io.Discard)
	table, _, _ := strings.Cut(summary.String(), "wrote")
	fmt.Print(table)
	// Output:
	// Bias   runs   End
	// 0.5    50     1.56 ± 2.7
	// 0.6    50     20.08 ± 2.7
	// 0.7    50     40.08 ± 2.6
}
