package bench_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/colonnade-ecs/colonnade/bench"
)

func ExampleRun() {
	var out bytes.Buffer
	err := bench.Run(context.Background(), &out, bench.RunOptions{
		Selection: bench.Selection{Workloads: []string{"frame"}, Strategies: []string{"bitmask", "tree"}, Entities: []int{100}},
		Time:      15 * time.Millisecond,
		Format:    "json",
	})
	var found struct {
		Results []struct{ Strategy, Checksum string }
	}
	if err == nil {
		err = json.Unmarshal(out.Bytes(), &found)
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	a, b := found.Results[0], found.Results[1]
	fmt.Println(a.Strategy, "and", b.Strategy, "agree:", a.Checksum == b.Checksum)
	// Output: bitmask and tree agree: true
}
