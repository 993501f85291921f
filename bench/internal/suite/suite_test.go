package suite

import (
	"fmt"
	"testing"
)

func prepare(t testing.TB, w Workload, s Strategy, p Params) *Trial {
	t.Helper()
	trial, err := w.Prepare(s, p)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trial.Close)
	return trial
}

func play(trial *Trial, rounds int) *Trial {
	for range rounds {
		if trial.Reset != nil {
			trial.Reset()
		}
		trial.Op()
	}
	return trial
}

func checkAgreement(t *testing.T, w Workload, p Params) {
	t.Helper()
	sums := map[uint64][]string{}
	for _, s := range Strategies() {
		if w.Supports(s) {
			sum := play(prepare(t, w, s, p), 5).Checksum()
			sums[sum] = append(sums[sum], s.Name)
		}
	}
	if len(sums) != 1 {
		t.Errorf("strategies by checksum: %v", sums)
	}
}

func TestStrategiesAgree(t *testing.T) {
	for _, w := range Workloads() {
		for i, p := range []Params{
			{Entities: 1, Churn: new(1.0)},
			{Entities: 300, Fusion: true, Workers: 3, Seed: 7},
			{Entities: 150, Width: 24, Tables: 4, Churn: new(0.6), TimeSystems: true},
			{Entities: 150, Width: 16, Tables: 1, Churn: new(0.0), Fusion: true},
		} {
			t.Run(fmt.Sprint(w.Name, "/", i), func(t *testing.T) { checkAgreement(t, w, p) })
		}
	}
}
