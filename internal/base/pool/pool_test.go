package pool

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

type batchFunc func(worker, task int)

func (f batchFunc) Do(worker, task int) { f(worker, task) }

func TestEachTaskRunsOnceAndAWorkerRunsOneAtATime(t *testing.T) {
	for _, size := range []int{1, 2, 5} {
		p := New(size)
		for round := range 500 {
			runs, busy := make([]int, 1+round%40), make([]atomic.Bool, size)
			p.Run(batchFunc(func(worker, task int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d runs two tasks", worker)
				}
				runs[task]++
				runtime.Gosched()
				busy[worker].Store(false)
			}), len(runs))
			for task, n := range runs {
				if n != 1 {
					t.Fatalf("%d workers ran task %d of %d %d times", size, task, len(runs), n)
				}
			}
			if round%100 == 99 {
				p.Close()
			}
		}
	}
}

func TestTheTasksOfAStalledWorkerAreStolen(t *testing.T) {
	p := New(2)
	defer p.Close()
	var done atomic.Int32
	p.Run(batchFunc(func(_, task int) {
		for task == 0 && done.Load() < 9 {
			time.Sleep(time.Millisecond)
		}
		done.Add(1)
	}), 10)
	if done.Load() != 10 {
		t.Errorf("%d tasks ran", done.Load())
	}
}

func TestTheCallerSleepsUntilASlowWorkerEnds(t *testing.T) {
	p := New(2)
	defer p.Close()
	began, ended := make(chan struct{}), false
	p.Run(batchFunc(func(_, task int) {
		if task == 0 {
			<-began
			return
		}
		close(began)
		time.Sleep(20 * time.Millisecond)
		ended = true
	}), 2)
	if !ended {
		t.Error("Run returned early")
	}
}

func TestGoexitOnTheCallerDropsTheTasksNotBegun(t *testing.T) {
	p, ran, exited := New(1), 0, make(chan struct{})
	go func() {
		defer close(exited)
		p.Run(batchFunc(func(int, int) { ran++; runtime.Goexit() }), 5)
	}()
	<-exited
	if p.Run(batchFunc(func(int, int) { ran += 10 }), 2); ran != 21 {
		t.Errorf("got %d, want one task and then two", ran)
	}
}
