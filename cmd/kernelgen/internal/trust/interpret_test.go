//go:build linux && amd64

package trust_test

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/compile"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/interp"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

// interpretPasses repeats the samples on what each pass made, and names the first pass after which one goes wrong.
func interpretPasses(k *compile.Kernel, samples []driver.Sample) error {
	type pass struct {
		name   string
		result *lane.Func
		lanes  int
	}
	passes := []pass{{"masks", k.Masked, 2}, {"simplify", k.Simple, 8}}
	for _, code := range k.Code {
		passes = append(passes, pass{"lower, for " + code.Name, code.Lowered, code.Lanes})
	}
	rare := slices.ContainsFunc(slices.Collect(flow.Stmts(k.LaneFlow.Body)), func(s *flow.Stmt) bool { return s.Kind == flow.Rare })
	for _, p := range passes {
		for _, s := range samples {
			if err := interpret(p.result, p.lanes, s, rare); err != nil {
				return fmt.Errorf("in the interpreter, after %s: %s: %w", p.name, s.Title, err)
			}
		}
	}
	return nil
}

// interpret compares the interpreter with the portable code. If rare, it may give up a group in which no row panics.
func interpret(f *lane.Func, lanes int, s driver.Sample, rare bool) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("it panics: %v", problem)
		}
	}()
	var memory [][]byte
	for _, before := range s.Before {
		memory = append(memory, slices.Clone(before))
	}
	done := interp.Run(f, lanes, s.Rows, func(root *flow.Root) []byte {
		if root.Space == flow.Table {
			return s.Tables[root.Param]
		}
		return memory[root.Param]
	})
	if done > s.Good || done < s.Good/lanes*lanes && !rare || done < s.Done/lanes*lanes {
		return fmt.Errorf("it did %d rows, and the assembly %d, of which %d do not panic", done, s.Done, s.Good)
	}
	// The driver cannot tell which rows are rare, so only here is the assembly held to the others.
	if s.Done < driver.Expected(s.Rows, done) {
		return fmt.Errorf("it did %d rows, but the assembly only %d", done, s.Done)
	}
	for i, root := range f.Params {
		want := s.Before[i]
		if end := done * int(root.Size); root.Space == flow.Row {
			want = slices.Concat(s.After[i][:end], want[end:])
		}
		if !bytes.Equal(memory[i], want) {
			at := 0
			for memory[i][at] == want[at] {
				at++
			}
			return fmt.Errorf("byte %d of %s[%d] is %#x, want %#x", at%int(root.Size), root.Name, at/int(root.Size), memory[i][at], want[at])
		}
	}
	return nil
}
