// Package interp runs a lane.Func, slowly, to show what it means. Tests use it to
// tell a fault in the front end from one in a back end.
package interp

import (
	"encoding/binary"
	"slices"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
)

// Memory gives the bytes of each root: of all rows, of a shared parameter, or of a
// table up to its capacity. In a shared parameter, the length and capacity of a
// slice are read where Go keeps them, and its pointer is not.
type Memory func(*flow.Root) []byte

// Run runs f on groups of so many lanes, from the first row on. It stops before a
// group that traps or would pass the last row, and returns how many rows it has done.
// It panics if f touches anything outside memory.
func Run(f *lane.Func, lanes, rows int, memory Memory) (done int) {
	m := &machine{lanes: lanes, memory: memory, values: map[*lane.Value][]num.Const{}, arrays: map[*lane.Array][]byte{}}
	m.run(f.Setup)
	for m.first+lanes <= rows && m.run(f.Body) {
		m.first += lanes
	}
	return m.first
}

type machine struct {
	lanes, first int
	memory       Memory
	values       map[*lane.Value][]num.Const
	arrays       map[*lane.Array][]byte
}

func (m *machine) get(v *lane.Value) []num.Const {
	if v.Kind == lane.Const {
		return slices.Repeat([]num.Const{v.Const()}, m.lanes)
	}
	return m.values[v]
}

func (m *machine) anyLane(mask *lane.Value) bool {
	return slices.Contains(m.get(mask), num.Truth(true))
}

// run reports whether the list ran to its end.
func (m *machine) run(list []*lane.Value) bool {
	for _, v := range list {
		switch v.Kind {
		case lane.Compute, lane.Load:
			result := make([]num.Const, m.lanes)
			for i := range result {
				result[i] = m.compute(v, i)
			}
			m.values[v] = result
		case lane.Store:
			for i, x := range m.get(v.Args[0]) {
				copy(m.bytes(v, v.Args[1:], i), binary.LittleEndian.AppendUint64(nil, x.Bits))
			}
		case lane.Trap:
			if m.anyLane(v.Args[0]) {
				return false
			}
		case lane.If:
			if !m.anyLane(v.Args[0]) {
				for skipped := range lane.All(v.Body) {
					m.values[skipped] = slices.Repeat([]num.Const{{Type: skipped.Type}}, m.lanes)
				}
			} else if !m.run(v.Body) {
				return false
			}
		case lane.Loop:
			if !m.loop(v) {
				return false
			}
		}
	}
	return true
}

func (m *machine) loop(loop *lane.Value) bool {
	for arg := 0; arg == 0 || m.anyLane(loop.Args[0]); arg = 1 {
		next := map[*lane.Value][]num.Const{}
		for _, v := range loop.Body {
			if v.Kind == lane.Phi {
				next[v] = m.get(v.Args[arg])
			}
		}
		for phi, x := range next {
			m.values[phi] = x
		}
		if !m.run(loop.Body) {
			return false
		}
	}
	return true
}

func (m *machine) compute(v *lane.Value, i int) num.Const {
	if v.Kind == lane.Load {
		at := i
		if v.Uniform && len(v.Args) > 1 {
			at = slices.Index(m.get(v.Args[1]), num.Truth(true)) // the lanes outside the mask get it too
		}
		var word [8]byte
		copy(word[:], m.bytes(v, v.Args, at))
		return num.Const{Type: v.Type, Bits: num.Raw(v.Mem.Type, binary.LittleEndian.Uint64(word[:])).Bits}
	}
	args := make([]num.Const, len(v.Args))
	for j, arg := range v.Args {
		if args[j] = arg.Const(); arg.Kind != lane.Const {
			args[j] = m.values[arg][i]
		}
	}
	return num.Eval(v.Op, v.Type, args...)
}

// bytes returns what lane i of a load or store touches, which is nothing outside its mask.
func (m *machine) bytes(v *lane.Value, indexAndMask []*lane.Value, i int) []byte {
	if len(indexAndMask) > 1 && m.get(indexAndMask[1])[i].Bits == 0 {
		return nil
	}
	var index int64
	if len(indexAndMask) > 0 {
		index = int64(m.get(indexAndMask[0])[i].Bits)
	}
	size := int64(v.Mem.Type.Size())
	if array := v.Mem.Array; array != nil {
		if m.arrays[array] == nil {
			m.arrays[array] = make([]byte, array.Len*size*int64(m.lanes))
		}
		return m.arrays[array][(index*int64(m.lanes)+int64(i))*size:][:size]
	}
	all := slices.Clip(m.memory(v.Mem.Root))
	if root := v.Mem.Root; root.Space == flow.Row {
		all = slices.Clip(all[int64(m.first+i)*root.Size:][:root.Size])
	}
	return all[v.Mem.Offset+index*v.Mem.Stride:][:size]
}
