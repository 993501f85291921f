package vec

import (
	"bytes"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestPiecesChangeNoBit(t *testing.T) {
	forEachOperation(t, acrossPieces[float32], acrossPieces[float64])
}

func acrossPieces[F Float](t *testing.T, op operation[F]) {
	if !simd {
		t.Skip("only assembly works in pieces")
	}
	piece := pieceBytes / width[F]()
	lengths := []int{piece + 1, 2*piece + 77}
	if !testing.Short() {
		lengths = append(lengths, piece, piece+groupBytes/width[F](), 2*piece, 3*piece-1)
	}
	for _, n := range lengths {
		memory := ordinary[F](uint64(n), 2*n+1)
		op.check(t, memory, 1, n+1, n, 0.7)
		if !testing.Short() {
			op.check(t, memory, 0, 3, n, 0.7)
			op.check(t, memory, piece, 0, n, 0.7)
			memory[n/2] = F(math.NaN())
			op.check(t, memory, 1, n+1, n, 0.7)
		}
	}
	x := make([]F, 2*piece)
	if allocs := testing.AllocsPerRun(10, func() { op.call(x, x, 1) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

// Listing all goroutines stops the world as the collector does, and tells where each stopped.
func TestCollectorCanStopALongOperationMidway(t *testing.T) {
	if !simd {
		t.Skip("Go code can be stopped anywhere")
	}
	x, stacks := make([]float64, 64*pieceBytes/8), make([]byte, 1<<16)
	for _, op := range operations[float64]() {
		var seen atomic.Bool
		var wg sync.WaitGroup
		wg.Go(func() {
			for !seen.Load() {
				op.call(x, x, 1)
			}
		})
		for start := time.Now(); !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("vec.inPieces")); {
			if time.Since(start) > 20*time.Second {
				t.Errorf("%s never stopped between two pieces", op.name)
				break
			}
			time.Sleep(time.Millisecond)
		}
		seen.Store(true)
		wg.Wait()
	}
}
