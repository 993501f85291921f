// Package suite is the catalogue of what ecsbench runs: every workload, every
// storage strategy, and scenario files as workloads.
//
//	if w.Supports(s) {
//		bytes, err := w.Estimate(s, params)
//		trial, err := w.Prepare(s, params)
//	}
package suite

import (
	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/rival"
	"github.com/colonnade-ecs/colonnade/bench/internal/scenario"
	"github.com/colonnade-ecs/colonnade/bench/internal/tables"
	"github.com/colonnade-ecs/colonnade/bench/internal/workload"
)

type (
	// A Workload is a named thing to time.
	Workload = workload.Workload
	// A Strategy is a named way to store entities.
	Strategy = model.Strategy
	// Params are the settings of a trial.
	Params = workload.Params
	// A Trial is a workload set up on one strategy.
	Trial = workload.Trial
	// A Part is a piece of a step that can be timed alone.
	Part = workload.Part
	// An Axis is a setting that a sweep can vary.
	Axis = workload.Axis
)

// The axes, for Workload.Honours.
const (
	AxisEntities = workload.Entities
	AxisTables   = workload.Tables
	AxisWidth    = workload.Width
	AxisChurn    = workload.Churn
	AxisWorkers  = workload.Workers
)

// The limits of Params.
const (
	MaxEntities = workload.MaxEntities
	MaxWorkers  = workload.MaxWorkers
	MaxTables   = workload.MaxTables
	MaxWidth    = workload.MaxWidth
)

// Workloads returns the built-in workloads, in the order that reports show them.
func Workloads() []Workload { return workload.Builtin() }

// Strategies returns the strategies, in the order that reports show them.
func Strategies() []Strategy {
	return []Strategy{
		tables.Rows, tables.Columns, tables.SIMD, tables.Toggled,
		rival.SparseSet, rival.Bitmask, rival.Tree, rival.Map, rival.Objects, rival.Slices,
	}
}

// LoadScenario reads a scenario file as a workload. An error in the file reads "file:line: cause".
func LoadScenario(path string) (Workload, error) {
	simulation, err := scenario.Load(path)
	if err != nil {
		return Workload{}, err
	}
	return simulation.Workload(), nil
}
